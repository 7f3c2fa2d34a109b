"""Of the segments that were read for a statement, those to quote."""

from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.value_checks import shows_another_value

_MOST_QUOTES = 3  # for a clause


def supporting(lookup: Lookup, clause: int) -> list[int]:
    """The best segment for a clause, those with its values, and any that add its other words."""
    terms, index = lookup.statement.clauses[clause], lookup.index
    agreeing = [c.agreeing for c in lookup.matches[clause].values if c.agreeing in lookup.chosen]
    fair = [
        each
        for each in sorted(lookup.chosen, key=lambda each: -lookup.fits[1 + clause, each])
        if each in agreeing or not shows_another_value(terms.part.text, index.segments[each].text)
    ]
    quoted = list(dict.fromkeys([*(each for each in fair if each in agreeing), *fair[:1]]))
    names = {word.stem for word in terms.words if word.is_name}
    wanted = {word.stem for word in terms.words}
    for each in fair:
        added = wanted.intersection(index.stems[each]).difference(*(index.stems[q] for q in quoted))
        # A field says one thing, so one word of it is telling.
        is_telling = len(added) > 1 or added & names or (added and index.segments[each].path)
        if is_telling and len(quoted) < _MOST_QUOTES:
            quoted.append(each)
    return quoted


def contradicting(lookup: Lookup, clause: int) -> list[int]:
    """The segment with the rival value or else the most telling, and any that takes it back."""
    first = lookup.matches[clause].excerpt_to_quote(contradicts=True)
    return [
        each for each in lookup.index.qualified(first) if each == first or each in lookup.chosen
    ]
