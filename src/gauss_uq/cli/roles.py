"""`gauss-uq gateway` and `gauss-uq worker`: one role in one process.

Their packages import this one, so they are loaded by name.
"""

import socket
from contextlib import suppress
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from gauss_uq.cli.service_flags import Embedder, Host, LlmModel, LlmUrl, NliModel, Port, RedisUrl


class WorkerRole(StrEnum):
    GPU = "gpu"
    CPU = "cpu"


def gateway(
    host: Host = None,
    port: Port = None,
    redis_url: RedisUrl = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    embedder: Embedder = None,
    nli_model: NliModel = None,
    fd: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run only the HTTP gateway, for containers and clusters.

    It needs a Redis, and the same LLM and model settings as its workers.
    """
    from gauss_uq.settings import load_settings

    settings = load_settings(
        host=host,
        port=port,
        redis_url=redis_url,
        llm_url=llm_url,
        llm_model=llm_model,
        embedder=embedder,
        nli_model=nli_model,
    )
    listener = None if fd is None else socket.socket(fileno=fd)  # from `serve`
    import_module("gauss_uq_app.main").run_gateway(settings, listener)


def worker(
    role: Annotated[WorkerRole, typer.Argument(help="Which queue to take work from.")],
    redis_url: RedisUrl = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    embedder: Embedder = None,
    nli_model: NliModel = None,
    heartbeat_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="For health checks: touched every second while the worker is ready for jobs.",
        ),
    ] = None,
) -> None:
    """Run one worker, for containers and clusters.

    The gpu worker samples, decomposes, embeds and judges; it runs on a CPU where there is no GPU.
    The cpu worker aligns and scores. The service needs at least one of each.
    """
    from gauss_uq.settings import load_settings

    settings = load_settings(
        redis_url=redis_url,
        llm_url=llm_url,
        llm_model=llm_model,
        embedder=embedder,
        nli_model=nli_model,
    )

    def beat() -> None:
        if heartbeat_file is not None:
            with suppress(OSError):  # the health check will fail, which is enough
                heartbeat_file.touch()

    import_module("gauss_uq_workers.main").run_worker(role.value, settings, beat)
