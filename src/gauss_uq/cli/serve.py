"""`gauss-uq serve`."""

from typing import Annotated

import typer

from gauss_uq.cli.service_flags import (
    DataDir,
    Embedder,
    Host,
    LlmModel,
    LlmUrl,
    NliModel,
    Port,
    RedisUrl,
)


def serve(
    host: Host = None,
    port: Port = None,
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    vllm: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Run this model in vLLM, and use it as the LLM."),
    ] = None,
    embedder: Embedder = None,
    nli_model: NliModel = None,
) -> None:
    """Run the whole service on this machine.

    Starts a private Redis unless given one, then the gateway and both workers, and restarts any
    of them that dies. Ctrl-C stops them all. Jobs and results outlive a restart.
    """
    from gauss_uq.cli.supervisor.service import run_service

    run_service(
        {
            "host": host,
            "port": port,
            "data_dir": data_dir,
            "redis_url": redis_url,
            "llm_url": llm_url,
            "llm_model": llm_model,
            "vllm": vllm,
            "embedder": embedder,
            "nli_model": nli_model,
        }
    )
