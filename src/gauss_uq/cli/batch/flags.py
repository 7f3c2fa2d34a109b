"""The arguments that `score` and `filter` both take."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from gauss_uq.cli.model_flags import ModelFlags, finite

File = Annotated[
    str,
    typer.Argument(metavar="FILE", help="JSON, JSON Lines, CSV, TSV or xlsx; - is standard input."),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The encoding of FILE, such as cp1250. UTF-8, UTF-16 and Windows-1252 need none.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one result a line, as JSON.")]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write to a .jsonl or .csv file. Run again to resume.",
    ),
]
FailAbove = Annotated[
    float | None,
    typer.Option(
        metavar="X",
        min=0,
        callback=finite,
        help="Exit with 4 if an answer's uncertainty is above X, or if it couldn't be scored.",
    ),
]
FailRiskAbove = Annotated[
    float | None,
    typer.Option(
        metavar="X",
        min=0,
        max=1,
        callback=finite,
        help="Exit with 4 if an answer's risk of a wrong fact is above X, or is unknown.",
    ),
]
FailUncheckedAbove = Annotated[
    float | None,
    typer.Option(
        metavar="X",
        min=0,
        max=1,
        callback=finite,
        help="Exit with 4 if the unchecked share of an answer is above X, or is unknown.",
    ),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--url", metavar="URL", help="Use a running service. Its key is read from GAUSS_UQ_API_KEY."
    ),
]
Concurrency = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, max=64, help="Rows at once. Default: 4 with --url or an LLM, else 1."
    ),
]
CalibrationFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="From `gauss-uq calibrate`: gives each fact's chance of being false."
    ),
]


@dataclass(frozen=True)
class BatchArguments:
    """One run of `score` or `filter`.

    Attributes:
        rule: The filter rule's fields; empty to take each row's own; None for `score`.
        action: `action` and `mark_note`, for every row, unless they are the defaults.
    """

    file: str
    as_json: bool
    output: Path | None
    fail_above: float | None
    url: str | None
    concurrency: int | None
    calibration: Path | None
    flags: ModelFlags
    rule: dict[str, Any] | None = None
    fail_risk_above: float | None = None
    fail_unchecked_above: float | None = None
    encoding: str | None = None
    action: dict[str, str] = field(default_factory=dict)
