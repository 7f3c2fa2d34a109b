"""The arguments that `evaluate` and `calibrate` both take."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from gauss_uq.cli.model_flags import ModelFlags

Split = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use only the rows with this `split`.")
]
Limit = Annotated[int | None, typer.Option(metavar="N", min=1, help="Use only the first N rows.")]
Documents = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER", help="Have the LLM label unlabelled facts from these text files."
    ),
]
DocumentsEncoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="As --encoding, for the files of --documents.")
]
UseSerper = Annotated[
    bool,
    typer.Option(
        "--serper",
        help="Have the LLM label unlabelled facts from a web search, which sees them. "
        "Needs GAUSS_UQ_SERPER_API_KEY.",
    ),
]
WriteLabels = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Save the rows with their samples and labels, as .jsonl."),
]
CacheFile = Annotated[
    Path | None,
    typer.Option(
        "--cache",
        metavar="FILE",
        help="Where model work is kept, so that another run resumes. "
        "Default: gauss-uq-cache.sqlite.",
    ),
]


@dataclass(frozen=True)
class StudyArguments:
    """Which rows to read, and how to score and label them."""

    file: str
    split: str | None
    limit: int | None
    documents: Path | None
    serper: bool
    write_labels: Path | None
    cache: Path | None
    concurrency: int | None
    flags: ModelFlags
    encoding: str | None
    documents_encoding: str | None
