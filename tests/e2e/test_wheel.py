"""The wheel works with no checkout in sight."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.service import running_service

ROOT = Path(__file__).parents[2]
PACKAGES = ("src/gauss_uq", "app/gauss_uq_app", "workers/gauss_uq_workers")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the wheel installed in it. Dependencies come from this environment."""
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", *offline, "--target", site, ROOT],
        check=True,
    )
    return site


def test_the_wheel_holds_every_file_of_the_three_packages(site):
    def files(package):
        paths = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(package) for path in paths if path.is_file()}

    for package in PACKAGES:
        assert files(site / Path(package).name) == files(ROOT / package)


def test_score_runs_from_the_wheel(site, tmp_path):
    shutil.copy(ROOT / "examples" / "request.json", tmp_path)
    output = subprocess.check_output(
        [site / "bin" / "gauss-uq", "score", "request.json", "--json"],
        env=os.environ | {"PYTHONPATH": str(site)},
        cwd=tmp_path,
    )
    assert json.loads(output)["status"] == "scored"


def test_serve_runs_from_the_wheel_and_its_request_works_when_pasted(site, tmp_path):
    # A file of the user's must not stand in for a library in any child.
    (tmp_path / "redis.py").write_text("raise SystemExit('imported from the current folder')")
    env = {"PYTHONPATH": str(site), "GAUSS_UQ_API_KEYS": "first-key,second-key"}
    with running_service(tmp_path, env, command=[site / "bin" / "gauss-uq"]) as service:
        (pasted,) = re.findall(r"^curl .*?\n\n", service.output(), re.MULTILINE | re.DOTALL)
        reply = subprocess.check_output(
            pasted,
            shell=True,
            env=os.environ | {"GAUSS_UQ_API_KEY": "second-key", "no_proxy": "127.0.0.1"},
        )
        with service.client() as client:
            assert client.get("/docs").status_code == 200
    paris, year, iron = json.loads(reply)["result"]["facts"]
    assert max(paris["uncertainty"], iron["uncertainty"]) < 0.5 < year["uncertainty"]
    assert "first-key" not in service.output() + service.log()
