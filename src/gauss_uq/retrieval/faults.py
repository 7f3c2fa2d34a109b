"""Finding the words at fault in a part, and what the references say in their place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gauss_uq.retrieval.index import ReferenceIndex
from gauss_uq.retrieval.keywords import Keyword, keywords, stems_of
from gauss_uq.retrieval.matches import Match
from gauss_uq.retrieval.search_terms import SearchTerms
from gauss_uq.retrieval.value_checks import PLAIN_RIVAL, agrees
from gauss_uq.text import Span
from gauss_uq.text.values import Value

_SHORT_PART = 45  # characters; with nothing to put in a word's place, such a part is marked whole
_LONGEST_REPLACEMENT = 4  # words


@dataclass(frozen=True)
class Fault:
    """`span` is a range of the part's own text."""

    span: Span
    expected: str | None = None


@dataclass(frozen=True)
class Opinion:
    """One reference's match for a part, and whether it contradicts the part."""

    match: Match
    index: ReferenceIndex
    contradicts: bool


def wrong_words(terms: SearchTerms, opinions: Sequence[Opinion]) -> list[Fault]:
    """The values and words for which the contradicting references have others."""
    faults = list(_wrong_values(terms, opinions))
    if against := [opinion for opinion in opinions if opinion.contradicts]:
        faults += _replaced_words(terms, against, len(opinions))
    return sorted(faults, key=lambda fault: fault.span)


def _wrong_values(terms: SearchTerms, opinions: Sequence[Opinion]) -> Iterator[Fault]:
    for position, value in enumerate(terms.values):
        checks = [(o.match.values[position], o.contradicts) for o in opinions]
        rivals = [
            check.rival
            for check, contradicts in checks
            if check.rival and contradicts and check.closeness >= PLAIN_RIVAL / 2
        ]
        backing = sum(check.agreeing is not None and not check.rival for check, _ in checks)
        if len(rivals) > backing:
            yield Fault(value.span, _agreed_value(rivals, len(opinions)))


def _agreed_value(rivals: Sequence[Value], references: int) -> str | None:
    # Sorted, so that the references' order doesn't decide among spellings.
    ordered = sorted(rivals, key=lambda rival: rival.text)
    largest = max(([r.text for r in ordered if agrees(each, r)] for each in ordered), key=len)
    is_agreed = is_agreement(len(largest), len(rivals), references)
    return Counter(largest).most_common(1)[0][0] if is_agreed else None


def is_agreement(count: int, speaking: int, references: int) -> bool:
    return 2 * count > speaking and count >= min(2, references)


def _replaced_words(
    terms: SearchTerms, against: Sequence[Opinion], references: int
) -> Iterator[Fault]:
    """Runs of words in whose place most of the contradicting references have the same others."""
    excerpts = [opinion.index.excerpts[opinion.match.best].text for opinion in against]
    stems = [stems_of(excerpt) for excerpt in excerpts]
    own = list(keywords(terms.part.text))
    in_values = {at for value in terms.values for at in range(*value.span)}
    lacking = [
        word
        for word in own
        if word.span[0] not in in_values and 2 * sum(word.stem in s for s in stems) < len(stems)
    ]
    for run in _runs(lacking, own, terms.part.text):
        before, after = own[: own.index(run[0])][-1:], own[own.index(run[-1]) + 1 :][:1]
        found = [_in_place_of(run, before, after, terms, excerpt) for excerpt in excerpts]
        votes = Counter(frozenset(stems_of(text)) for text in sorted(found) if text)
        for agreed, count in votes.most_common(1):
            if is_agreement(count + 1, len(against), references + 1) and count >= min(
                2, references
            ):
                texts = sorted(text for text in found if stems_of(text) == agreed)
                yield Fault((run[0].span[0], run[-1].span[1]), Counter(texts).most_common(1)[0][0])


def _in_place_of(
    run: list[Keyword],
    before: list[Keyword],
    after: list[Keyword],
    terms: SearchTerms,
    excerpt: str,
) -> str:
    """The excerpt's new words that have the same neighbour as the run, and are of its kind."""
    words = list(keywords(excerpt))
    is_name = any(word.is_name for word in run)
    new = [w for w in words if w.stem not in terms.stems and not w.stem[0].isdigit()]
    candidates = _runs([w for w in new if excerpt[w.span[0]].isupper() == is_name], words, excerpt)
    for candidate in candidates:
        left = words[: words.index(candidate[0])][-1:]
        right = words[words.index(candidate[-1]) + 1 :][:1]
        is_anchored = any(
            a and b and a[0].stem == b[0].stem for a, b in ((before, left), (after, right))
        )
        is_only_name = is_name and len(candidates) == 1
        if (is_anchored or is_only_name) and len(candidate) <= _LONGEST_REPLACEMENT:
            return excerpt[candidate[0].span[0] : candidate[-1].span[1]]
    return ""


def unknown_words(terms: SearchTerms, opinions: Sequence[Opinion]) -> list[Fault]:
    """In a long part that the references mostly have, the values and words that they lack."""
    text = terms.part.text
    rare = len(opinions) // 4  # one sample in a few may repeat the error
    unknown = [w for w in terms.words if sum(o.index.has(w.stem) for o in opinions) <= rare]
    values = [
        Fault(value.span)
        for position, value in enumerate(terms.values)
        if sum(o.match.values[position].agreeing is not None for o in opinions) <= rare
    ]
    if 2 * (len(unknown) + len(values)) > len(terms.words) + len(terms.values):
        return []
    own = list(keywords(text))
    names = _runs([word for word in unknown if word.is_name], own, text)
    runs = names if names or values or len(text) <= _SHORT_PART else _runs(unknown, own, text)
    return values + [Fault((run[0].span[0], run[-1].span[1])) for run in runs]


def _runs(chosen: Sequence[Keyword], words: list[Keyword], text: str) -> list[list[Keyword]]:
    """The chosen words, grouped where no other keyword or punctuation stands between them."""
    runs: list[list[Keyword]] = []
    wanted, previous = set(chosen), None
    for word in words:
        if word in wanted:
            gap = text[previous.span[1] : word.span[0]] if previous in wanted and previous else ","
            if set(gap) & set(",;:()"):
                runs.append([])
            runs[-1].append(word)
        previous = word
    return runs
