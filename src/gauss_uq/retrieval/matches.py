"""Setting one part of a fact against each reference: what to read, and what the words show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray

from gauss_uq.retrieval.index import ReferenceIndex
from gauss_uq.retrieval.keywords import Keyword, keywords, stems_of
from gauss_uq.retrieval.subjects import Sentence
from gauss_uq.retrieval.value_checks import PLAIN_RIVAL, ValueCheck, check_value, respelt
from gauss_uq.text import without_citations
from gauss_uq.text.parts import Part
from gauss_uq.text.values import Kind, Value, find_values

# The reader does far better on a wide premise, which costs twice as much. So it reads widely the
# few references that fit a part best, and the others narrowly or, if they are far off, not at all.
_READ_WIDELY = 3
_LEAST_FIT, _LEAST_FIT_OF_THE_REST = 0.35, 0.75
_WORTH_READING = 0.3  # a rival's closeness
_MOST_VALUES = 24
_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|lack\w*|exclud\w+"
    r"|except|avoid|instead of|rather than)\b|n['’]t\b"
)
_DOUBT = re.compile(
    r"(?i)\b(?:whether|unknown|unclear|uncertain|unconfirmed|unproven|myth|misconception|false"
    r"|untrue|debunked|rumou?r\w*|alleged\w*|supposedly|den(?:y|ies|ied)|doubt\w*)\b"
)


@dataclass(frozen=True)
class SearchTerms:
    """A part, ready to be looked for.

    Attributes:
        sentence: The fact that it is a part of, with its subject.
        values: The values in its own words, other than addresses of links.
        words: Its other keywords, less those that the query gave or that name the subject.
        given: The stems of the query, which a reference needn't repeat.
    """

    part: Part
    sentence: Sentence
    values: tuple[Value, ...]
    words: tuple[Keyword, ...]
    stems: frozenset[str]
    context: frozenset[str]
    given: frozenset[str]


@dataclass(frozen=True)
class Match:
    """A part set against one reference.

    Attributes:
        best: The index of the excerpt that bears most on the part.
        pair: The premise and the hypothesis to read; None if the reference is too far off.
        cosine: Between the part and the closest excerpt.
        coverage: The share of the part's words and values that the reference has anywhere.
        near_coverage: The share of its whole statement's that the best excerpt has.
        missing_names: The words of its names that the reference has nowhere.
        values: A check for each of its values.
        clash: From 0 to 1, how surely the reference lacks a value and has another in its place.
        misplaced: The same, for a value that the reference has only further off.
        is_verbatim: The reference has the part's fact word for word, so nothing is read.
        denies: Only one of the part and the best excerpt has a negation, or a doubt.
    """

    best: int
    pair: tuple[str, str] | None
    cosine: float
    coverage: float
    near_coverage: float
    missing_names: int
    values: tuple[ValueCheck, ...]
    clash: float
    misplaced: float
    denies: bool
    is_verbatim: bool = False

    def excerpt_to_quote(self, contradicts: bool) -> int:
        """The one with the value that decides, or else the best."""
        if contradicts:
            places = [c.rival_excerpt for c in self.values if c.closeness >= PLAIN_RIVAL]
        else:
            places = [check.agreeing for check in self.values]
        return next((place for place in places if place is not None), self.best)


def search_terms(part: Part, sentence: Sentence, given: frozenset[str]) -> SearchTerms:
    found = find_values(part.text)
    cited = stems_of(part.text) - stems_of(without_citations(part.text))
    in_values = {at for value in found for at in range(*value.span)}
    own = [k for k in keywords(part.text) if k.span[0] not in in_values and k.stem not in cited]
    values = [v for v in found if v.kind is not Kind.URL and cited.isdisjoint(stems_of(v.text))]
    known = given | stems_of(sentence.subject or "")
    words = [word for word in own if word.stem not in known]
    statement = respelt(part.statement, find_values(part.statement), ())
    return SearchTerms(
        part=replace(part, statement=statement),
        sentence=sentence,
        values=tuple(values[:_MOST_VALUES]),
        words=tuple(words if words or values else own),
        stems=frozenset(stems_of(statement)),
        context=frozenset(stems_of(f"{part.context} {sentence.subject or ''}")),
        given=given,
    )


def match_part(
    terms: SearchTerms,
    indexes: Sequence[ReferenceIndex],
    cosines: Sequence[NDArray[np.float32]],
    repeated: Sequence[int | None],
) -> list[Match]:
    """One match for each reference.

    Args:
        cosines: Between the part and each of the reference's excerpts.
        repeated: The excerpt in which the reference has the part's fact word for word, if any.
    """
    ranks = [i.rank(terms.stems, terms.context, c) for i, c in zip(indexes, cosines, strict=True)]
    fits = sorted({max(ranked.values()) for ranked in ranks}, reverse=True)
    wide_from = max(min(fits[:_READ_WIDELY], default=0), _LEAST_FIT)
    return [
        _match(terms, index, ranked, cosine, max(ranked.values()) >= wide_from)
        if excerpt is None
        else _verbatim(terms, excerpt)
        for index, ranked, cosine, excerpt in zip(indexes, ranks, cosines, repeated, strict=True)
    ]


def _verbatim(terms: SearchTerms, excerpt: int) -> Match:
    return Match(
        best=excerpt,
        pair=None,
        cosine=1.0,
        coverage=1.0,
        near_coverage=1.0,
        missing_names=0,
        values=(ValueCheck(agreeing=excerpt),) * len(terms.values),
        clash=0.0,
        misplaced=0.0,
        denies=False,
        is_verbatim=True,
    )


def _match(
    terms: SearchTerms,
    index: ReferenceIndex,
    ranked: dict[int, float],
    cosines: NDArray[np.float32],
    wide: bool,
) -> Match:
    best = next(iter(ranked))
    checks = [check_value(value, terms.values, index, ranked) for value in terms.values]
    found = [index.has(word.stem) for word in terms.words]
    found += [check.agreeing is not None for check in checks]
    wording = {stem for stem in terms.stems if not stem[0].isdigit()}

    def share_in(excerpt: int) -> float:
        return len(wording & index.stems[excerpt]) / max(len(wording), 1)

    def strength(check: ValueCheck) -> float:
        if (excerpt := check.rival_excerpt) is None:
            return 0.0
        on_topic = max(_ramp(float(cosines[excerpt]), 0.3, 0.6), _ramp(share_in(excerpt), 0.2, 0.6))
        return check.closeness * on_topic

    places = [c.rival_excerpt for c in checks if c.closeness >= _WORTH_READING] + [
        c.agreeing for c in checks
    ]
    needed = [place for place in places if place is not None]
    pair = None
    if wide or ranked[best] >= _LEAST_FIT_OF_THE_REST:
        pair = _pair(terms, index, index.choose(ranked, terms.stems, needed, wide))
    statement, excerpt = terms.part.statement, index.excerpts[best].titled
    return Match(
        best=best,
        pair=pair,
        cosine=float(cosines.max()),
        coverage=(sum(found) + 0.25) / (len(found) + 0.5),
        near_coverage=share_in(best),
        missing_names=sum(word.is_name and not index.has(word.stem) for word in terms.words),
        values=tuple(checks),
        clash=max((strength(c) for c in checks if c.agreeing is None), default=0.0),
        misplaced=max((strength(c) for c in checks if c.agreeing is not None), default=0.0),
        denies=any(
            bool(cue.search(statement)) != bool(cue.search(excerpt)) for cue in (_NEGATION, _DOUBT)
        ),
    )


def _pair(terms: SearchTerms, index: ReferenceIndex, chosen: list[int]) -> tuple[str, str]:
    part, fact = terms.part, terms.sentence
    hypothesis = part.statement
    has_pronoun = bool(fact.pronoun) and hypothesis.startswith(fact.text[: fact.span[1]])
    # Two pronouns are read as one subject, which is wrong where the reference has several.
    subjects = {index.sentences[excerpt].subject for excerpt in chosen} - {None}
    is_known = any(sentence.subject == fact.subject for sentence in index.sentences)
    if has_pronoun and is_known and subjects - {fact.subject}:
        hypothesis, has_pronoun = replace(fact, text=hypothesis).naming(fact.subject), False
    texts = {}
    for excerpt in chosen:
        sentence = index.sentences[excerpt]
        text = respelt(sentence.text, index.values(excerpt), terms.values)
        is_cut_off = sentence.pronoun and not has_pronoun and excerpt - 1 not in chosen
        if is_cut_off and text.startswith(sentence.text[: sentence.span[1]]):
            text = replace(sentence, text=text).naming(sentence.subject)
        texts[excerpt] = text
    premise = index.premise(texts)
    # A label counts only where the reference has its words: "Children" does, "Why it works" not.
    if (label := stems_of(part.label)) and label <= stems_of(premise):
        hypothesis = f"{part.label}: {hypothesis}"
    topic = _unspoken_topic(terms, premise)
    if not (terms.given or has_pronoun or any(map(_is_name, subjects))):
        topic = fact.subject if _is_name(fact.subject) and fact.subject not in premise else ""
    if topic:
        premise = f"About {topic}: {premise}"
    return premise, hypothesis


def _is_name(subject: str | None) -> TypeGuard[str]:
    return subject is not None and not subject.split()[-1].islower()


def _unspoken_topic(terms: SearchTerms, premise: str) -> str:
    """The part's subject, if it comes from the query and the premise takes it for granted."""
    statement = terms.part.statement
    run = list(takewhile(lambda word: word.stem in terms.given, keywords(statement)))[:2]
    if not run or len(run) == len(terms.stems) or {w.stem for w in run} <= stems_of(premise):
        return ""
    topic = statement[run[0].span[0] : run[-1].span[1]]
    has_article = statement[: run[0].span[0]] in ("The ", "Your ", "A ", "An ", "For ")
    is_subject = topic in (terms.sentence.subject or "") or (len(run) > 1 and topic.count(" ") == 1)
    return topic if has_article or (is_subject and run[0].span[0] == 0) else ""


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
