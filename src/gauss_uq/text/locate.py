"""Where in the response each supplied fact came from."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from gauss_uq.text.answer import ParsedAnswer
from gauss_uq.text.claims import Claim, Span
from gauss_uq.text.sentences import is_finished
from gauss_uq.text.thinking import VisibleText
from gauss_uq.text.v1_stems import v1_stems
from gauss_uq.text.words import has_digit, is_verb, words_of

# A place for a fact, and how well it fits, from 0 to 1.
Candidate = tuple[Span, float]

_MOST_CANDIDATES = 8
# Claims looked at for each word of a fact, which keeps the search linear.
_MOST_POSTINGS = 50
# What it costs to place a fact before the previous one.
_STEP_BACK = 0.3
_STEP_FORWARD = 0.02


def locate_facts(facts: Sequence[str], response: str, answer: ParsedAnswer) -> list[Span | None]:
    """Each fact's sentence, item or row; None for a fact that the response doesn't state."""
    exact = _ExactMatcher(response, answer.claims)
    similar = _WordMatcher(facts, answer.claims)
    options = []
    for fact in facts:
        span = exact.find(fact)
        options.append([(span, 1.0)] if span else similar.find(fact))
    return _best_path(options)


def count_uncovered(claims: Sequence[Claim], spans: Iterable[Span | None]) -> int:
    """How many of the claims no span overlaps."""
    starts, ends = [claim.span[0] for claim in claims], [claim.span[1] for claim in claims]
    covered: set[int] = set()
    for start, end in filter(None, spans):
        covered.update(range(bisect_right(ends, start), bisect_left(starts, end)))
    return len(claims) - len(covered)


def wording(text: str) -> str:
    """Equal for texts that differ only in case, markup and punctuation."""
    return " ".join(words_of(text.casefold()))


class _ExactMatcher:
    """Places copies of the response's own words. A repeated one takes the next place each time."""

    def __init__(self, response: str, claims: Sequence[Claim]) -> None:
        self._visible = VisibleText(response)
        self._claims = claims
        self._ends = [claim.span[1] for claim in claims]
        self._places: defaultdict[str, list[Span]] = defaultdict(list)
        for claim in claims:
            for key in {wording(claim.text), wording(response[slice(*claim.span)])}:
                self._places[key].append(claim.span)
        self._position = 0

    def find(self, fact: str) -> Span | None:
        span: Span | None
        if places := self._places.get(wording(fact)):
            span = places[bisect_left(places, (self._position, 0)) % len(places)]
        else:
            span = self._find_verbatim(fact.strip())
        if span:
            self._position = span[1]
        return span

    def _find_verbatim(self, fact: str) -> Span | None:
        """For a caller who splits sentences differently, or counts a heading as a fact."""
        text = self._visible.text
        start = text.find(fact, self._visible.from_source((self._position, 0))[0])
        start = start if start >= 0 else text.find(fact)
        end = start + len(fact)
        if start < 0 or not wording(fact):
            return None
        if text[max(0, start - 1) : start].isalnum() and fact.isascii():
            return None
        if fact[-1].isalnum() and text[end : end + 1].isalnum() and fact.isascii():
            return None
        span = self._visible.to_source((start, end))
        index = bisect_right(self._ends, span[0])
        if index == len(self._claims) or self._claims[index].span[0] >= span[1]:
            return span if is_finished(fact) or len(fact.split()) > 1 else None
        around = self._claims[index].span
        before = text[max(0, start - 4) : start].strip()
        is_sentence = span[0] <= around[0] or is_finished(before)
        return span if is_sentence and (is_finished(fact) or span[1] >= around[1]) else None


class _WordMatcher:
    """Finds the claims that share a fact's rarer words."""

    def __init__(self, facts: Sequence[str], claims: Sequence[Claim]) -> None:
        self._claims = claims
        # With its heading, which alone tells "It is a capital" under Oslo from that under Rome.
        self._stems = [{*v1_stems(claim.text), *v1_stems(claim.statement)} for claim in claims]
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        for index, claim in enumerate(claims):
            for stem in set(v1_stems(claim.text)):
                self._postings[stem].append(index)
        # A subject that the facts keep naming says little about their place.
        self._in_facts = Counter(stem for fact in facts for stem in set(v1_stems(fact)))

    def find(self, fact: str) -> list[Candidate]:
        weights = {
            stem: 1 / math.sqrt(max(1, len(self._postings[stem])) * self._in_facts[stem])
            for stem in v1_stems(fact)
        }
        nearby = {index for stem in weights for index in self._postings[stem][:_MOST_POSTINGS]}
        predicate = _predicate(fact) or set(weights)
        total = sum(weights.values())
        candidates = []
        for index in sorted(nearby):
            if self._states(index, predicate):
                shared = sum(weights[stem] for stem in weights if stem in self._stems[index])
                candidates.append((self._claims[index].span, shared / total))
        return sorted(candidates, key=lambda found: -found[1])[:_MOST_CANDIDATES]

    def _states(self, index: int, predicate: set[str]) -> bool:
        missing = predicate - self._stems[index]
        if any(has_digit(stem) and not self._postings[stem] for stem in missing):
            return False
        return 2 * len(missing) <= len(predicate)


def _predicate(fact: str) -> set[str]:
    """The stems from the first verb on: a shared subject alone doesn't place a fact."""
    words = words_of(fact)
    verb = next((index for index, word in enumerate(words) if is_verb(word)), 0)
    return set(v1_stems(" ".join(words[verb:])))


def _best_path(options: list[list[Candidate]]) -> list[Span | None]:
    """One candidate for each fact, favouring the order in which the facts came (Viterbi)."""
    placeable = [index for index, candidates in enumerate(options) if candidates]
    previous: list[Candidate] = [((0, 0), 0.0)]
    choices: list[list[int]] = []
    for index in placeable:
        steps = [
            max(
                (score + fit - _step_cost(before, span), -choice)
                for choice, (before, score) in enumerate(previous)
            )
            for span, fit in options[index]
        ]
        choices.append([-choice for _, choice in steps])
        previous = [(span, step[0]) for (span, _), step in zip(options[index], steps, strict=True)]
    spans: list[Span | None] = [None] * len(options)
    choice = max(range(len(previous)), key=lambda last: previous[last][1])
    for index, back in zip(reversed(placeable), reversed(choices), strict=True):
        spans[index] = options[index][choice][0]
        choice = back[choice]
    return spans


def _step_cost(before: Span, after: Span) -> float:
    if after == before:
        return 0.0
    return _STEP_BACK if after < before else _STEP_FORWARD
