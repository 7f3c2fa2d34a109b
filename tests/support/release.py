"""The first release's own code, taken from git, for tests of compatibility."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

COMMIT = "918787cd16d49ff244eef8a12c2bce12d2c45101"
_PRELUDE = """
import json, os, sys
import gauss_uq
assert gauss_uq.__file__.startswith(os.environ["PYTHONPATH"]), gauss_uq.__file__
given = json.load(sys.stdin)
"""


def export_release(folder):
    """Write the release's library into `folder`. Returns a function that runs a program on it."""
    command = ["git", "-C", Path(__file__).parents[2], "archive", f"{COMMIT}:src"]
    try:
        archive = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"needs git, and the repository's history back to {COMMIT[:7]}")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")

    def run(program, **given):
        """The program finds the keyword arguments in `given`, and prints one JSON value."""
        ended = subprocess.run(
            [sys.executable, "-c", _PRELUDE + program],
            input=json.dumps(given),
            env=os.environ | {"PYTHONPATH": str(folder)},
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    return run
