"""The examples in the docstrings of the public names, run against the real service and models."""

import ast
import asyncio
import inspect
import textwrap
from contextlib import nullcontext
from pathlib import Path

import pytest

import gauss_uq
from gauss_uq import AsyncClient, Calibration, Client, Scorer, schema
from gauss_uq_app.reference.examples import REPLIES

REQUEST = {"response": "Mars has nine moons.", "samples": ["Mars has two moons."]}
SCHEMA_CLASSES = [
    *(schema.ScoreRequest, schema.FilterRequest, schema.Document, schema.Calibration),
    *(schema.Result, schema.Fact, schema.Job, schema.Estimate),
]


def example_of(thing):
    return textwrap.dedent(inspect.getdoc(thing).split("Example:\n")[1])


def methods_of(kind):
    """The public methods in the order of the source, since one example builds on another."""
    members = inspect.getmembers(kind, inspect.isfunction)
    methods = [method for name, method in members if name[0] != "_" and "close" not in name]
    return sorted(methods, key=lambda method: method.__code__.co_firstlineno)


@pytest.fixture
def names(service, scorer, tmp_path, monkeypatch):
    """What the examples take for granted."""
    result = scorer.score(REQUEST)
    scale = {"scale": schema.Scale.of(result), "fingerprint": result.fingerprint}
    monkeypatch.chdir(tmp_path)
    calibration = Calibration(**REPLIES["calibration"] | scale)
    Path("calibration.json").write_text(calibration.model_dump_json())
    public = {name: getattr(gauss_uq, name) for name in gauss_uq.__all__}
    with Client(service.url) as client:
        yield public | {
            "Document": schema.Document,
            "Path": Path,
            "Scorer": lambda: nullcontext(scorer),
            "client": client,
            "request": REQUEST,
            "result": result,
            "scorer": scorer,
        }


async def run(things, names, url):
    for thing in things:
        source = example_of(thing).replace("http://127.0.0.1:8000", url)
        code = compile(source, thing.__qualname__, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if coroutine := eval(code, names):
            await coroutine


@pytest.mark.parametrize("kind", [Scorer, Client, AsyncClient])
def test_the_examples_of_a_class_and_its_methods(kind, names, service, capsys):
    async def run_all():
        await run([kind], dict(names), service.url)
        async with AsyncClient(service.url) as client:
            if kind is AsyncClient:
                names["client"] = client
            await run(methods_of(kind), names, service.url)

    asyncio.run(run_all())
    assert float(capsys.readouterr().out.splitlines()[0]) > 0.5
    assert (names["text"], names["tokens"]) == ("", 0)
    assert names["calibration_id"].startswith("cal_")


def test_the_examples_of_the_schema_and_the_error(names, service, capsys):
    for kind in [*SCHEMA_CLASSES, gauss_uq.GaussError]:
        asyncio.run(run([kind], dict(names), service.url))
    assert capsys.readouterr().out.splitlines()[-1].startswith("invalid_request samples ")


@pytest.mark.parametrize("kind", SCHEMA_CLASSES)
def test_python_examples_stay_out_of_the_json_schema(kind):
    assert kind.model_json_schema()["description"] == kind.__doc__.splitlines()[0]
