"""`gauss-uq doctor`."""

import sys

import typer

from gauss_uq.cli import exit_codes
from gauss_uq.cli.service_flags import DataDir, Embedder, LlmModel, LlmUrl, NliModel, RedisUrl

_COLOURS = {"ok": "green", "note": "cyan", "warn": "yellow", "FAIL": "bold red"}


def doctor(
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    embedder: Embedder = None,
    nli_model: NliModel = None,
) -> None:
    """Check Redis, the models and the LLM, and say what to fix.

    Reads the same settings as `serve`. Each judge must tell support from contradiction on a few
    known pairs, which takes about ten short calls to each LLM server. Exits with 5 if a check
    fails.
    """

    from gauss_uq.cli.checks import run_checks
    from gauss_uq.cli.terminal import console_for, one_line
    from gauss_uq.settings import load_settings

    settings = load_settings(
        data_dir=data_dir,
        redis_url=redis_url,
        llm_url=llm_url,
        llm_model=llm_model,
        embedder=embedder,
        nli_model=nli_model,
    )
    console = console_for(sys.stdout)
    failures = 0
    for check in run_checks(settings):
        failures += check.level == "FAIL"
        console.print(f"{check.level:<6}", style=_COLOURS[check.level], end="")
        console.print(f"{check.subject}: {one_line(check.message)}", soft_wrap=True)
    if failures:
        console.print(f"\n{failures} {'check' if failures == 1 else 'checks'} failed.")
        raise typer.Exit(exit_codes.UNAVAILABLE)
    console.print("\nNo check failed.")
