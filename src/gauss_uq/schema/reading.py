"""A result in words, for people. The CLI, the playground and notebooks all show this one."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from gauss_uq.schema.gaps import Gaps, by_reason, gaps_of
from gauss_uq.schema.printable import excerpt, one_line
from gauss_uq.schema.result import Fact, Mark, Result, Source

Trust = Literal["ok", "doubt", "distrust", "unjudged"]

DOUBT_FROM = 0.3
DISTRUST_FROM = 0.5
# From best to worst.
MEANINGS: dict[Trust, str] = {
    "ok": "the samples bear it out",
    "doubt": "weak support",
    "distrust": "contradicted or unsupported",
    "unjudged": "no verdict, so unsafe",
}
WHY_NOT_SCORED = {
    "abstained": "the response is a refusal",
    "no_claims": "the response states no fact",
    "insufficient_samples": "no sample could be used",
}
CAVEAT = "Samples can agree and still be wrong."
DOCUMENTS_CAVEAT = "A fact that the documents don't state may still be true."
MOSTLY_UNCHECKED = "Most of the answer wasn't checked, and the scores say nothing of that part."

_SOURCE_VERBS = {"supported": "agrees", "contradicted": "disagrees", "not_mentioned": "is silent"}
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Passage:
    """A stretch of the response, its facts' indices, and the worst of their bands, if any."""

    text: str
    facts: list[int]
    trust: Trust | None


@dataclass(frozen=True)
class Reading:
    """What to show of a result.

    Attributes:
        trust: The answer's band: that of its worst fact, and never `ok` beside a warning or if
            most of the answer is unchecked.
        fact_trust: Each fact's band.
        passages: The whole response, in order.
        unplaced: One for each fact with no span, holding the fact's own text.
    """

    trust: Trust
    headline: str
    summary: str
    cautions: list[str]
    fact_trust: list[Trust]
    passages: list[Passage]
    unplaced: list[Passage]


def trust_of(fact: Fact, scoring_version: int = 1) -> Trust:
    """A fact's band. Of the three scores, only `gauss_plus` has a fixed scale."""
    score = fact.scores.get("gauss_plus")
    if score is None or fact.uncertainty is None:
        return "unjudged"
    if round(score, 2) >= DISTRUST_FROM:
        return "distrust"
    if round(score, 2) >= DOUBT_FROM or fact.marks or fact.verdict not in (None, "supported"):
        return "doubt"
    # In version 1, sound neighbours pull a score down even when most samples don't support it.
    if scoring_version == 1 and fact.supported <= fact.contradicted + fact.not_mentioned:
        return "doubt"
    return "ok"


def is_unsafe(trust: Trust) -> bool:
    return trust in ("distrust", "unjudged")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def summary_of(result: Result) -> str:
    """The answer's score and what it rests on, or why there is none."""
    if result.uncertainty is None:
        return f"{why_not_scored(result).capitalize()}. Nothing in it has been checked."
    interval = "" if result.interval is None else " ({:.2f} to {:.2f})".format(*result.interval)
    method = "" if result.method == "gauss_plus" else f", by {result.method}"
    basis = [] if result.options.documents is None else [(result.options.documents, "document")]
    if has_samples(result):
        basis.append((result.sample_counts.used, "sample"))
    evidence = " and ".join(counted(*each) for each in basis)
    risk = "" if result.risk is None else f" Risk of a wrong fact: {result.risk:.2f}."
    return f"Uncertainty {result.uncertainty:.2f}{interval} from {evidence}{method}.{risk}"


def has_documents(result: Result) -> bool:
    return result.options.documents is not None


def has_samples(result: Result) -> bool:
    """False for an answer that was checked against documents alone."""
    return not has_documents(result) or result.sample_counts.used > 0


def why_not_scored(result: Result) -> str:
    if result.status == "insufficient_samples" and has_documents(result):
        return "no fact got a verdict against the documents"
    return WHY_NOT_SCORED[result.status]


def deciders_of(result: Result) -> str:
    """What the scores came from, such as "the documents and samples"."""
    deciders = sorted({fact.decided_by for fact in result.facts if fact.decided_by})
    return f"the {' and '.join(deciders or ['samples'])}"


def source_in_words(source: Source) -> str:
    """Such as `Document 1 (returns) disagrees: "…"`. People count documents from 1."""
    names = [_short(str(name)) for name in (source.id, source.path) if name is not None]
    place = f" ({', '.join(names)})" if names else ""
    verb = _SOURCE_VERBS[source.verdict]
    # A JSON field has quotation marks of its own.
    quote = excerpt(source.quote)[1:-1] if source.path else excerpt(source.quote)
    return f"Document {source.document + 1}{place} {verb}: {quote}"


def _short(name: str) -> str:
    line = one_line(name)
    return line if len(line) <= _LONGEST_NAME else f"{line[:_LONGEST_NAME]}..."


def grounds_of(fact: Fact, result: Result) -> list[str]:
    """What decided a fact, where that isn't plain, and the documents' quotes."""
    if not has_documents(result):
        return []
    quotes = list(map(source_in_words, fact.sources))
    if fact.decided_by is None:
        return ["No verdict from the documents.", *quotes]
    if fact.decided_by == "samples":
        return ["Decided by the samples, since the documents don't settle it.", *quotes]
    if fact.verdict == "unverified":
        return [f"The documents don't state {'all of ' if quotes else ''}it.", *quotes]
    return ["Decided by the documents.", *quotes] if has_samples(result) else quotes


def mark_in_words(mark: Mark) -> str:
    expected = "" if mark.expected is None else f", expected {excerpt(mark.expected)}"
    return f"{excerpt(mark.text)}{expected}"


def gaps_in_words(gaps: Gaps) -> str:
    """Such as "3 parts (2 talk, 1 code); 40% of the answer has no score"."""
    parts = f"{counted(sum(gaps.reasons.values()), 'part')} ({by_reason(gaps.reasons)})"
    return (
        parts
        if gaps.share is None
        else f"{parts}; {percent(gaps.share)} of the answer has no score"
    )


def percent(share: float) -> str:
    """Rounding never makes a little look like none, or most look like all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def read(result: Result) -> Reading:
    bands = [trust_of(fact, result.scoring_version) for fact in result.facts]
    cautions = [warning.message for warning in result.warnings]
    if dropped := result.sample_counts.dropped:
        causes = ", ".join(f"{count} {cause}" for cause, count in dropped.items())
        cautions.append(f"Samples left out: {causes}.")
    is_mostly_unchecked = result.status == "scored" and gaps_of(result).are_most
    if is_mostly_unchecked:
        cautions.append(MOSTLY_UNCHECKED)
    trust, headline = _headline(result, bands, cautions, is_mostly_unchecked)
    unplaced = [
        Passage(fact.text, [index], bands[index])
        for index, fact in enumerate(result.facts)
        if fact.span is None
    ]
    passages = _passages(result, bands)
    return Reading(trust, headline, summary_of(result), cautions, bands, passages, unplaced)


def _headline(
    result: Result, bands: list[Trust], cautions: list[str], is_mostly_unchecked: bool
) -> tuple[Trust, str]:
    if result.uncertainty is None or not bands:
        return "unjudged", "Not scored"
    facts = counted(len(bands), "fact")
    if unsafe := sum(map(is_unsafe, bands)):
        return "distrust", f"Distrust {unsafe} of {facts}"
    if doubted := bands.count("doubt"):
        return "doubt", f"Doubt {doubted} of {facts}"
    if is_mostly_unchecked:
        return "doubt", "Mostly unchecked"
    if cautions:
        return "doubt", "No fact stands out, but read the warnings"
    return "ok", f"{deciders_of(result).capitalize()} bear out {len(bands)} of {facts}"


def _passages(result: Result, bands: list[Trust]) -> list[Passage]:
    """Cut at every span's ends, since supplied facts' spans can overlap."""
    spans = {index: fact.span for index, fact in enumerate(result.facts) if fact.span is not None}
    cuts = {0, len(result.response)}.union(*spans.values())
    passages = []
    for start, end in pairwise(sorted(cuts)):
        facts = [index for index, span in spans.items() if span[0] <= start and end <= span[1]]
        trust = _worst(bands[index] for index in facts)
        passages.append(Passage(result.response[start:end], facts, trust))
    return passages


def _worst(bands: Iterable[Trust]) -> Trust | None:
    return max(bands, key=list(MEANINGS).index, default=None)
