"""A result as a table for people to read."""

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gauss_uq.cli.terminal import one_line, printable
from gauss_uq.schema import Fact, Filtered, Result

DOUBT_FROM = 0.3
DISTRUST_FROM = 0.5
LEGEND = (
    "Uncertainty runs from 0 to 1. Yes, No and Silent count the samples that support a fact, "
    "contradict it and don't mention it. Samples can agree and still be wrong."
)

_QUOTE_CHARS = 200
_WIDE = 64
_WHY_NOT_SCORED = {
    "abstained": "the response is a refusal",
    "no_claims": "the response states no fact",
    "insufficient_samples": "no sample could be used",
}


def result_view(title: str, result: Result, width: int) -> RenderableType:
    parts: list[RenderableType] = [_headline(title, result)]
    if result.status == "scored":
        parts.append(_facts(result, width))
    if result.anchors is not None:
        parts.append(
            Text(f"There is no response, so sample {result.anchors.chosen + 1} was scored.")
        )
    if dropped := result.sample_counts.dropped:
        causes = ", ".join(f"{count} {one_line(cause)}" for cause, count in dropped.items())
        parts.append(Text.assemble(("Samples left out: ", "yellow"), causes))
    parts += [
        Text.assemble(("Warning: ", "yellow"), one_line(warning.message))
        for warning in result.warnings
    ]
    if result.filter is not None:
        parts.append(_filtered(result.filter))
    return Group(*parts)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _headline(title: str, result: Result) -> Text:
    headline = Text.assemble((f"{title}: ", "bold"))
    if result.uncertainty is None:
        why = _WHY_NOT_SCORED[result.status]
        return headline.append("NOT SCORED", "bold magenta").append(f" ({result.status}): {why}.")
    distrusted = sum(_advice(fact)[0] in ("DISTRUST", "UNJUDGED") for fact in result.facts)
    headline.append(
        f"distrust {distrusted} of {counted(len(result.facts), 'fact')}.",
        "bold red" if distrusted else "bold",
    )
    headline.append(f" Uncertainty {result.uncertainty:.2f}")
    if result.interval is not None:
        headline.append(" ({:.2f} to {:.2f})".format(*result.interval))
    headline.append(f" from {counted(result.sample_counts.used, 'sample')}")
    return headline.append("." if result.method == "gauss_plus" else f", by {result.method}.")


def _advice(fact: Fact) -> tuple[str, str]:
    """A word and its colour. Of the three scores, only `gauss_plus` has a fixed scale."""
    score = fact.scores.get("gauss_plus")
    if score is None or fact.uncertainty is None:
        return "UNJUDGED", "bold magenta"
    if round(score, 2) >= DISTRUST_FROM:
        return "DISTRUST", "bold red"
    # Sound neighbours pull a fact's score down, even when most samples don't support it.
    if round(score, 2) >= DOUBT_FROM or fact.supported <= fact.contradicted + fact.not_mentioned:
        return "doubt", "yellow"
    return "ok", "green"


def _facts(result: Result, width: int) -> Table:
    calibrated = any(fact.probability_false is not None for fact in result.facts)
    names = ["Uncertainty", *["P(false)"] * calibrated, "Yes", "No", "Silent"]
    wide = width >= _WIDE + 10 * calibrated + 8 * (result.filter is not None)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    if result.filter is not None:
        table.add_column("Filter", no_wrap=True)
    table.add_column("Trust", no_wrap=True)
    for name in names if wide else ():
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column("Fact", overflow="fold")
    for index, fact in enumerate(result.facts):
        word, colour = _advice(fact)
        scores = [fact.uncertainty, *[fact.probability_false] * calibrated]
        numbers = ["-" if score is None else f"{score:.2f}" for score in scores]
        numbers += map(str, (fact.supported, fact.contradicted, fact.not_mentioned))
        lines = [Text(one_line(fact.text), "bold" if word.isupper() else "")]
        if not wide:
            lines.append(Text(", ".join(map(" ".join, zip(names, numbers, strict=True))), "dim"))
        if word != "ok":
            lines += _explanation(fact)
        cells = [Text(word, colour), *map(Text, numbers if wide else ()), Text("\n").join(lines)]
        if result.filter is not None:
            kept = index in result.filter.kept
            cells.insert(0, Text("kept") if kept else Text("DROPPED", "bold"))
        table.add_row(*cells)
    return table


def _explanation(fact: Fact) -> list[Text]:
    lines = []
    against = [quote for quote in fact.evidence if quote.verdict == "contradicted"]
    for quote in (against or [q for q in fact.evidence if q.verdict == "supported"])[:1]:
        words = one_line(quote.quote)
        words = words if len(words) <= _QUOTE_CHARS else f"{words[:_QUOTE_CHARS]}..."
        verb = "disagrees" if against else "agrees"
        lines.append(Text(f'> Sample {quote.sample + 1} {verb}: "{words}"', "cyan"))
    if fact.unjudged:
        lines.append(Text(f"> No verdict from {counted(fact.unjudged, 'sample')}.", "cyan"))
    return lines


def _filtered(filtered: Filtered) -> RenderableType:
    if not filtered.text:
        return Text.assemble(("Filtered text: ", "bold"), "empty, since no fact was kept.")
    total = counted(len(filtered.kept) + len(filtered.dropped), "fact")
    return Group(
        Text(f"\nFiltered text, with {len(filtered.kept)} of {total}:", "bold"),
        Padding.indent(Text(printable(filtered.text)), 2),
    )
