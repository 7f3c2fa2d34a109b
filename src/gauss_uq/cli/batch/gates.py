"""The limits that an answer must pass for the command to succeed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gauss_uq.cli.batch.flags import BatchArguments
from gauss_uq.files.figures import RowFigures


@dataclass
class Gate:
    """One `--fail…` flag. A row that lacks the figure fails it."""

    flag: str
    limit: float
    figure_of: Callable[[RowFigures], float | None]
    failing: list[str] = field(default_factory=list)

    def check(self, title: str, figures: RowFigures) -> None:
        figure = self.figure_of(figures)
        if figures.status != "scored":
            self.failing.append(f"{title} not scored")
        elif figure is None:
            self.failing.append(f"{title} has no such figure")
        elif figure > self.limit:
            self.failing.append(f"{title} at {figure:.3f}")


def gates_of(batch: BatchArguments) -> list[Gate]:
    offered: list[tuple[str, float | None, Callable[[RowFigures], float | None]]] = [
        ("--fail-above", batch.fail_above, lambda figures: figures.uncertainty),
        ("--fail-risk-above", batch.fail_risk_above, lambda figures: figures.risk),
        ("--fail-unchecked-above", batch.fail_unchecked_above, lambda figures: figures.gaps.share),
    ]
    return [Gate(flag, limit, figure) for flag, limit, figure in offered if limit is not None]
