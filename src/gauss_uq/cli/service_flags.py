"""The flags that `serve`, `gateway`, `worker` and `doctor` share."""

from pathlib import Path
from typing import Annotated

import typer

Host = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Where to listen; 127.0.0.1 by default. Beyond loopback, set GAUSS_UQ_API_KEYS.",
    ),
]
Port = Annotated[
    int | None, typer.Option(metavar="N", help="The port; 8000 by default, 0 for any free one.")
]
RedisUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="A running Redis. If the URL holds a password, set GAUSS_UQ_REDIS_URL instead.",
    ),
]
DataDir = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER",
        help="Where the private Redis keeps jobs; ~/.local/share/gauss-uq by default.",
    ),
]
LlmUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="An OpenAI-compatible server, or several with commas."),
]
LlmModel = Annotated[
    str | None, typer.Option(metavar="NAME", help="Its model, if it serves more than one.")
]
Embedder = Annotated[
    str | None, typer.Option(metavar="NAME", help="The embedding model, or its folder.")
]
NliModel = Annotated[
    str | None, typer.Option(metavar="NAME", help="The local judge, or its folder.")
]
