"""The report's plots, as SVG. They hold no text from the user's file."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gauss_uq.evaluation.summary import Evaluation, ScoreSummary
from gauss_uq.evaluation.variants import BASE, SCORES

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#555555", "#E69F00", "#56B4E9"]
_COLOURS = dict(zip(SCORES, _PALETTE, strict=True))
_GUIDE: dict[str, Any] = {"color": "#999999", "linestyle": ":", "linewidth": 1, "zorder": 0}
_STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#eeeeee",
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 3.5,
    "svg.hashsalt": "gauss-uq",
}


@dataclass(frozen=True)
class Plot:
    """`svg` is None where the data give nothing to draw."""

    title: str
    caption: str
    svg: bytes | None


def plots(evaluation: Evaluation) -> Iterator[Plot]:
    scores = [score for score in evaluation.scores if score.variant == BASE]
    yield _plot(
        "ROC",
        "Flagging facts from the most uncertain down. It needs true and false facts.",
        ("Share of true facts flagged", "Share of false facts flagged"),
        lambda axes: _against_diagonal(axes, scores, "roc", marker=""),
    )
    yield _plot(
        "Accuracy against rejection",
        "The share of true facts left as the most uncertain of all facts are rejected.",
        ("Share of facts rejected", "Share of the rest that is true"),
        lambda axes: _curves(axes, scores, "rejection", marker=""),
    )
    yield _plot(
        "Reliability",
        "Facts in 10 bins of confidence. On the diagonal, a score reads as a probability.",
        ("Confidence, 1 − score", "Share of facts that are true"),
        lambda axes: _against_diagonal(axes, scores, "reliability", marker="o"),
    )
    yield _plot(
        "Veracity gain",
        "The mean rise in an answer's share of true facts under `top_k_percent`, over the answers "
        f"that keep a fact. The band is the 95% interval of `{evaluation.main}`.",
        ("k, the percentage of each answer's facts dropped", "Gain in the share of true facts"),
        lambda axes: _veracity_gain(axes, scores, evaluation.main),
    )
    if evaluation.variants[0].has_documents:
        return
    yield _plot(
        "Convergence",
        f"How far an answer's `{evaluation.main}` is from its value with all references, as a "
        "mean over answers. It needs at least 2 references.",
        ("References", "Distance from the full score"),
        lambda axes: _convergence(axes, evaluation),
    )


def _plot(title: str, caption: str, names: tuple[str, str], draw: Callable[[Axes], None]) -> Plot:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(4.8, 4), layout="constrained")
        axes = figure.subplots()
        draw(axes)
        if not axes.get_legend_handles_labels()[1]:
            return Plot(title, caption, None)
        axes.set(xlabel=names[0], ylabel=names[1])
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1, fontsize=8)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Plot(title, caption, svg.getvalue())


def _curves(axes: Axes, scores: Sequence[ScoreSummary], name: str, marker: str) -> None:
    for score in scores:
        if curve := score.curves.get(name):
            axes.plot(curve.x, curve.y, marker=marker, **_look(score))


def _against_diagonal(axes: Axes, scores: Sequence[ScoreSummary], name: str, marker: str) -> None:
    _curves(axes, scores, name, marker)
    axes.plot([0, 1], [0, 1], **_GUIDE)


def _veracity_gain(axes: Axes, scores: Sequence[ScoreSummary], main: str) -> None:
    axes.axhline(0, **_GUIDE)
    for score in scores:
        gains = {k: gain.value for k, gain in score.veracity_gain.items() if gain.value is not None}
        if gains:
            axes.plot(list(gains), list(gains.values()), marker="o", **_look(score))
        band = {k: gain.interval for k, gain in score.veracity_gain.items() if gain.interval}
        if band and score.name == main:
            low, high = zip(*band.values(), strict=True)
            axes.fill_between(list(band), low, high, color=_COLOURS[main], alpha=0.12, linewidth=0)


def _convergence(axes: Axes, evaluation: Evaluation) -> None:
    if found := evaluation.variants[0].convergence:
        counts, colour = found.references, _COLOURS[evaluation.main]
        axes.plot(counts, found.gap, "o-", color=colour, label="in their order")
        axes.plot(counts, found.deviation, "s-", color="#555555", label="ε, 95% of resamples")
        axes.plot(counts, found.half_width, "--", color="#E69F00", label="the bound at D")
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _look(score: ScoreSummary) -> dict[str, Any]:
    # Scores can coincide, so that one line would hide another.
    dashed = score.score in ("plain_support", "dis_rating")
    return {"label": score.name, "color": _COLOURS[score.score], "ls": "--" if dashed else "-"}
