"""The command's frame: the list of subcommands, `--version`, and how errors end a run."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from gauss_uq.cli import exit_codes
from gauss_uq.cli.calibrate import calibrate
from gauss_uq.cli.doctor import doctor
from gauss_uq.cli.evaluate import evaluate
from gauss_uq.cli.filter import filter
from gauss_uq.cli.roles import gateway, worker
from gauss_uq.cli.score import score
from gauss_uq.cli.serve import serve
from gauss_uq.errors import GaussError
from gauss_uq.method.pot_backends import disable_pot_backends


def _verbatim(title: str, *lines: str) -> str:
    # Typer doesn't rewrap a paragraph that starts with \b.
    return "\n".join([f"\b\n{title}:", *(f"  {line}" for line in lines)])


app = typer.Typer(
    name="gauss-uq",
    no_args_is_help=True,
    add_completion=False,
    # Plain help starts faster, keeps examples pasteable and reads the same in a pipe.
    rich_markup_mode=None,
    # Rich tracebacks can show local variables, which hold users' text and keys.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\n\n".join(
        [
            _verbatim("Examples", "gauss-uq serve", "gauss-uq score examples/request.json"),
            _verbatim(
                "Exit codes", *(f"{code:<4}{text}" for code, text in exit_codes.MEANINGS.items())
            ),
        ]
    ),
)


def _add(command: Callable[..., None], *examples: str) -> None:
    """Register a subcommand under its function's name."""
    app.command(epilog=_verbatim("Examples", *examples))(command)


# Subcommands, in the order that --help lists them.
_add(
    serve,
    "gauss-uq serve",
    "gauss-uq serve --llm-url http://127.0.0.1:11434/v1 --llm-model qwen3:8b",
    "gauss-uq serve --vllm Qwen/Qwen3-4B-Instruct-2507",
    "GAUSS_UQ_API_KEYS=$KEY gauss-uq serve --host 0.0.0.0 --port 8080",
)
_add(
    score,
    "gauss-uq score examples/request.json",
    "gauss-uq score answers.csv --samples 5 --output results.csv",
    "gauss-uq score answers.csv --encoding cp1250",
    "gauss-uq score answers.jsonl --fail-above 0.4 --url http://127.0.0.1:8000",
    "gauss-uq score answers.jsonl --fail-risk-above 0.8 --fail-unchecked-above 0.5",
    "gauss-uq score chats.jsonl --documents-from tool,system",
    "cat answers.jsonl | gauss-uq score - --json | jq .uncertainty",
)
_add(
    filter,
    "gauss-uq filter examples/request.json --max-uncertainty 0.5",
    "gauss-uq filter answers.xlsx --top-k-percent 20 --output filtered.csv",
    "gauss-uq filter answers.jsonl --calibration calibration.json --error-rate 0.1",
    "gauss-uq filter examples/request.json --top-k-percent 30 --json | jq -r .filter.text",
)
_add(
    evaluate,
    "gauss-uq evaluate labelled.jsonl",
    "gauss-uq evaluate labelled.jsonl --vary alpha=0,1 --vary samples=3,5 --baseline luq",
    "gauss-uq evaluate queries.jsonl --llm-url http://127.0.0.1:8001/v1 --documents manuals/",
)
_add(
    calibrate,
    "gauss-uq calibrate labelled.jsonl --output calibration.json",
    "gauss-uq calibrate labelled.jsonl --error-rate 0.15 --url http://127.0.0.1:8000",
)
_add(doctor, "gauss-uq doctor", "gauss-uq doctor --llm-url http://127.0.0.1:8001/v1")
_add(
    gateway,
    "gauss-uq gateway --redis-url redis://127.0.0.1:6379/0",
    "GAUSS_UQ_API_KEYS=$KEY gauss-uq gateway --host 0.0.0.0 --redis-url redis://redis:6379/0",
)
_add(
    worker,
    "gauss-uq worker gpu --redis-url redis://redis:6379/0 --llm-url http://vllm:8000/v1",
    "gauss-uq worker cpu --redis-url redis://redis:6379/0",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gauss-uq {version('gauss-uq')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn which facts in a long LLM answer can't be trusted.

    Settings are environment variables that start with GAUSS_UQ_. A flag overrides its variable.
    """


def _run() -> int | str | None:
    try:
        app(prog_name="gauss-uq")
    except GaussError as error:
        print(f"Error: {error.detail}", file=sys.stderr)
        return exit_codes.for_error(error)
    except SystemExit as stop:
        # Typer and Rich both turn a closed pipe into exit code 1, which means something else here.
        if isinstance(stop.__context__, BrokenPipeError):
            raise stop.__context__ from None
        return stop.code
    return exit_codes.OK


def main() -> None:
    disable_pot_backends()
    stdout = sys.stdout
    try:
        code = _run()
        stdout.flush()
    except BrokenPipeError:
        # Or the interpreter would try the flush again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stdout.fileno())
        code = exit_codes.PIPE_CLOSED
    except KeyboardInterrupt:
        code = exit_codes.INTERRUPTED
    sys.exit(code)
