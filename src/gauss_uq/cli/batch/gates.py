"""The limits that an answer must pass for the command to succeed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gauss_uq.cli.batch.flags import Batch
from gauss_uq.files.gist import Gist


@dataclass
class Gate:
    """One `--fail…` flag. A row that lacks the figure fails it."""

    flag: str
    limit: float
    figure_of: Callable[[Gist], float | None]
    failing: list[str] = field(default_factory=list)

    def check(self, title: str, gist: Gist) -> None:
        figure = self.figure_of(gist)
        if gist.status != "scored":
            self.failing.append(f"{title} not scored")
        elif figure is None:
            self.failing.append(f"{title} has no such figure")
        elif figure > self.limit:
            self.failing.append(f"{title} at {figure:.3f}")


def gates_of(batch: Batch) -> list[Gate]:
    offered: list[tuple[str, float | None, Callable[[Gist], float | None]]] = [
        ("--fail-above", batch.fail_above, lambda gist: gist.uncertainty),
        ("--fail-risk-above", batch.fail_risk_above, lambda gist: gist.risk),
        ("--fail-unchecked-above", batch.fail_unchecked_above, lambda gist: gist.gaps.share),
    ]
    return [Gate(flag, limit, figure) for flag, limit, figure in offered if limit is not None]
