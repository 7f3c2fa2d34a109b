"""Finding the words at fault in a part, and what the references say in their place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gauss_uq.retrieval.expected import Reference, expected_terms, expected_value
from gauss_uq.retrieval.index import ExcerptIndex
from gauss_uq.retrieval.keywords import Keyword, basis_spans, keywords, stems_of
from gauss_uq.retrieval.matches import Match
from gauss_uq.retrieval.search_terms import SearchTerms
from gauss_uq.retrieval.value_checks import PLAIN_RIVAL
from gauss_uq.text import Span
from gauss_uq.text.edits import overlaps

_SHORT_PART = 45  # characters; with nothing to put in a word's place, such a part is marked whole
_LONGEST_REPLACEMENT, _SHORTEST_ADDITION = 4, 3  # words
_MOSTLY_NEW = 0.7  # of a part's keywords
_CUE = re.compile(
    r"(?i)\b(?:cannot|\w+n['’]t|not|never|no|only|except|without"
    r"|any|every|always|must|at least|at most)\b"
)


@dataclass(frozen=True)
class Fault:
    """`span` is a range of the part's own text."""

    span: Span
    expected: str | None = None


@dataclass(frozen=True)
class Opinion:
    """One reference's match for a part, and whether it contradicts the part."""

    match: Match
    index: ExcerptIndex
    contradicts: bool

    @property
    def excerpt(self) -> str:
        return self.index.excerpts[self.match.best].text


def wrong_words(terms: SearchTerms, opinions: Sequence[Opinion]) -> list[Fault]:
    """The plainest faults: values with rivals and unknown names, or else words that are denied."""
    against = [opinion for opinion in opinions if opinion.contradicts]
    replaced = list(_replaced_words(terms, against, opinions)) if against else []
    faults = list(_wrong_values(terms, opinions))
    names = [word for word in _unknown(terms, opinions) if word.is_name]
    if faults or against:
        for run in _runs(names, list(keywords(terms.part.text)), terms.part.text):
            start, end = _span_of(run)
            same = (fault for fault in replaced if fault.span[0] < end and start < fault.span[1])
            faults.append(next(same, Fault((start, end))))
    faults = faults or replaced + list(_lone_cues(terms, against))
    for span, term in expected_terms(terms, _references(opinions)):
        faults = [f for f in faults if not overlaps(f.span, span)] + [Fault(span, term)]
    return sorted(set(faults), key=lambda fault: fault.span)


def _lone_cues(terms: SearchTerms, against: Sequence[Opinion]) -> Iterator[Fault]:
    """A "not", "only" or "any" that none of the contradicting excerpts has."""
    theirs = {cue.lower() for opinion in against for cue in _CUE.findall(opinion.excerpt)}
    for cue in _CUE.finditer(terms.part.text) if against else ():
        if cue[0].lower() not in theirs:
            yield Fault(cue.span())


def _unknown(terms: SearchTerms, opinions: Sequence[Opinion]) -> list[Keyword]:
    return [w for w in terms.words if _is_rare([o.index.has(w.stem) for o in opinions])]


def _is_rare(found: Sequence[bool]) -> bool:
    return sum(found) <= len(found) // 4  # one sample in a few may repeat the error


def _outside_values(words: Sequence[Keyword], terms: SearchTerms) -> list[Keyword]:
    in_values = {at for value in terms.values for at in range(*value.span)}
    return [word for word in words if word.span[0] not in in_values]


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
            yield Fault(value.span, expected_value(terms, position, _references(opinions)))


def _references(opinions: Sequence[Opinion]) -> list[Reference]:
    return [(opinion.match, opinion.index) for opinion in opinions]


def is_agreement(count: int, speaking: int, references: int) -> bool:
    return 2 * count > speaking and count >= min(2, references)


def _replaced_words(
    terms: SearchTerms, against: Sequence[Opinion], opinions: Sequence[Opinion]
) -> Iterator[Fault]:
    """Runs of words in whose place most of the contradicting references have the same others."""
    excerpts = [opinion.excerpt for opinion in against]
    stems = [stems_of(excerpt) for excerpt in excerpts]
    own = list(keywords(terms.part.text))
    lacking = [
        word
        for word in _outside_values(own, terms)
        if 2 * sum(word.stem in s for s in stems) < len(stems)
    ]
    text, unknown, references = terms.part.text, _unknown(terms, opinions), len(opinions)
    for whole in _runs(lacking, own, text):
        # Most of a long run is only worded otherwise, so its likeliest words are tried alone.
        rare = [word for word in whole if word in unknown]
        likeliest = [word for word in rare if word.is_name] or rare or whole
        run = _runs(likeliest, own, text)[0]
        before, after = own[: own.index(run[0])][-1:], own[own.index(run[-1]) + 1 :][:1]
        found = [_in_place_of(run, before, after, terms, excerpt) for excerpt in excerpts]
        votes = Counter(frozenset(stems_of(text)) for text in sorted(found) if text)
        for agreed, count in votes.most_common(1):
            # About half is enough here, since the same thing is often said in other words.
            if 2 * (count + 1) > len(against) and count >= min(2, references):
                texts = sorted(text for text in found if stems_of(text) == agreed)
                yield Fault(_span_of(run), Counter(texts).most_common(1)[0][0])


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
    """In a part that the references mostly have, the values and words that they lack."""
    text = terms.part.text
    own, unknown = list(keywords(text)), _unknown(terms, opinions)
    values = [
        Fault(value.span)
        for position, value in enumerate(terms.values)
        if _is_rare([o.match.values[position].agreeing is not None for o in opinions])
    ]
    if len(unknown) + len(values) > _MOSTLY_NEW * len(own):
        return []
    names = _runs([word for word in unknown if word.is_name], own, text)
    if opinions[0].match.consensus.has_other_basis:
        values += map(Fault, basis_spans(text))
    if names or values or len(text) <= _SHORT_PART:
        return values + [Fault(_span_of(run)) for run in names]
    # Words that the references have elsewhere, but not in what they say of this.
    nearby = [stems_of(opinion.excerpt) for opinion in opinions]
    stray = [
        word
        for word in _outside_values(own, terms)
        if (word in unknown or not any(word.stem in stems for stems in nearby))
        and word.stem not in terms.given
    ]
    runs = sorted(_runs(stray, own, text), key=len, reverse=True)
    is_addition = bool(runs) and len(runs[0]) >= _SHORTEST_ADDITION
    return [Fault(_span_of(run)) for run in runs[: 1 if is_addition else None]]


def _span_of(run: Sequence[Keyword]) -> Span:
    return run[0].span[0], run[-1].span[1]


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
