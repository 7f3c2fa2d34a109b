import os
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest
import typer
from typer.testing import CliRunner

from gauss_uq import errors
from gauss_uq.cli import exit_codes
from gauss_uq.cli.main import app
from support.service import GAUSS_UQ

COMMANDS = typer.main.get_command(app).commands


def run(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    env = os.environ | (env or {})
    return subprocess.run([*GAUSS_UQ, *arguments], env=env, text=True, **options)


def test_version():
    assert run("--version").stdout == f"gauss-uq {version('gauss-uq')}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_examples_that_use_its_real_flags(name):
    shown = CliRunner().invoke(app, [name, "--help"], color=True).stdout
    assert "\x1b" not in shown
    examples = [line for line in shown.split("Examples:")[1].splitlines() if "gauss-uq " in line]
    assert any(f"gauss-uq {name}" in example for example in examples)
    for example in examples:
        command, *words = shlex.split(example.split("gauss-uq ")[-1].split("|")[0], comments=True)
        known = {flag for parameter in COMMANDS[command].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known


def test_a_gateway_takes_the_same_model_flags_as_its_workers(monkeypatch):
    started = []
    monkeypatch.setattr("gauss_uq_app.main.run_gateway", lambda given, _: started.append(given))
    CliRunner().invoke(app, ["gateway", "--embedder", "a/b", "--nli-model", "c/d"])
    assert [(given.embedder, given.nli_model) for given in started] == [("a/b", "c/d")]


def test_help_loads_nothing_slow():
    shown = run("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "numpy", "fastapi", "celery", "httpx", "redis"}


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_a_closed_pipe_ends_the_run_quietly(flag):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(flag, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (exit_codes.PIPE_CLOSED, "")


def test_an_expected_error_is_one_line_that_names_the_setting():
    done = run("gateway", env={"GAUSS_UQ_PORT": "eighty"})
    assert (done.returncode, done.stdout) == (exit_codes.USAGE, "")
    assert done.stderr.startswith("Error: GAUSS_UQ_PORT")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("role", ["gateway", "worker cpu"])
def test_a_role_warns_of_a_misspelt_variable(role):
    done = run(*role.split(), env={"GAUSS_UQ_REDIS_ULR": "redis://:sesame@redis"}, timeout=60)
    assert done.returncode == exit_codes.USAGE
    assert "Did you mean GAUSS_UQ_REDIS_URL?" in done.stderr
    assert "sesame" not in done.stderr


def test_an_unknown_flag_is_a_usage_error():
    assert run("serve", "--prot", "1").returncode == exit_codes.USAGE


def test_a_crash_shows_no_local_variables():
    program = (
        "from gauss_uq.cli.main import app, main\n"
        "@app.command()\n"
        "def crash(text: str): 1 / 0\n"
        "main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "crash", "a private answer"], capture_output=True, text=True
    )
    assert done.returncode == exit_codes.FAILED
    assert "ZeroDivisionError" in done.stderr
    assert "private" not in done.stderr


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (errors.LLMRequiredError, exit_codes.USAGE),
        (errors.InvalidFileError, exit_codes.USAGE),
        (errors.QueueFullError, exit_codes.UNAVAILABLE),
        (errors.ModelError, exit_codes.UNAVAILABLE),
        (errors.DeadlineError, exit_codes.FAILED),
    ],
)
def test_exit_code_of_an_error(error, code):
    assert exit_codes.for_error(error("cause")) == code
