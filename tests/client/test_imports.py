"""The clients and the schema need three libraries, and nothing else from gauss-uq."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

import gauss_uq
from gauss_uq_app.reference.examples import REPLIES
from support.requirements import with_requirements

PRELUDE = """
import json, sys

blocked, job = json.load(sys.stdin)

class Blocker:
    def find_spec(self, name, path, target=None):
        if name in blocked:
            raise ModuleNotFoundError(f"{name} is blocked", name=name)

sys.meta_path.insert(0, Blocker())
for name in blocked:
    sys.modules.pop(name, None)

import httpx

sent = []

def answer(request):
    sent.append(json.loads(request.content))
    return httpx.Response(200, json=job)

transport = httpx.MockTransport(answer)
"""


@pytest.fixture(scope="module")
def run():
    """Runs a program that can import only httpx, pydantic, tqdm, and what they require."""
    allowed = set().union(*map(with_requirements, ["httpx", "pydantic", "tqdm"]))
    others = {
        module
        for module, distributions in packages_distributions().items()
        if not allowed & set(map(canonicalize_name, distributions))
    } - {"gauss_uq", *sys.stdlib_module_names}

    def run(program, also_blocked=(), folder=None):
        job = REPLIES["scored"] | {"result": REPLIES["scored"]["result"] | {"job_id": "abc"}}
        return subprocess.run(
            [sys.executable, "-c", PRELUDE + program],
            input=json.dumps([[*others, *also_blocked], job]),
            cwd=folder,
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize("library", ["numpy", "rich", "httpx_retries"])
def test_other_libraries_are_blocked(run, library):
    assert f"{library} is blocked" in run(f"import {library}").stderr


def test_scoring_and_displaying_need_no_other_library(run):
    done = run("""
import gauss_uq.schema, gauss_uq.client
print(*sorted({name.split(".")[1] for name in sys.modules if name.startswith("gauss_uq.")}))
from gauss_uq import Client
print(Client(transport=transport).score(response="A.", samples=["B."])._repr_html_()[:4])
""")
    assert (done.stderr, done.stdout) == ("", "client errors schema\n<div\n")


def test_the_client_works_under_another_name_without_the_rest(run, tmp_path):
    source, package = Path(gauss_uq.__file__).parent, tmp_path / "renamed"
    for folder in ("client", "schema"):
        shutil.copytree(source / folder, package / folder)
    shutil.copy(source / "errors.py", package)
    program = """
import importlib, pathlib
for file in pathlib.Path("renamed").glob("*/[a-z]*.py"):
    importlib.import_module(".".join(file.with_suffix("").parts))
from renamed.client import Client
client = Client(transport=transport)
result = client.score(response="A.", samples=["B."])
client.filter(result, max_uncertainty=0.5)
print(json.dumps([result._repr_html_(), sent[-1]]))
"""
    done = run(program, also_blocked=["gauss_uq"], folder=tmp_path)
    assert done.stderr == ""
    assert json.loads(done.stdout) == [None, {"job_id": "abc", "max_uncertainty": 0.5}]
