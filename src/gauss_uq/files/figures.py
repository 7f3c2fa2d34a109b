"""The figures of a row's result that decide a run's summary and exit code."""

from dataclasses import dataclass, field
from typing import Self

from gauss_uq.schema import Result
from gauss_uq.schema.gaps import Gaps, gaps_of


@dataclass(frozen=True)
class RowFigures:
    """The defaults are those of a row that failed."""

    status: str = "error"
    uncertainty: float | None = None
    risk: float | None = None
    gaps: Gaps = field(default_factory=lambda: Gaps({}, None))

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(result.status, result.uncertainty, result.risk, gaps_of(result))
