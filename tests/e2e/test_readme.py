"""The README's request and program, run as they are written."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.default_reader

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def block(language, holding=""):
    [code] = [code for name, code in BLOCKS if name == language and holding in code]
    return code


def output(program, code, service):
    command = [program, "-c", code.replace("http://127.0.0.1:8000", service.url)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def assert_shows(shown, real):
    if isinstance(shown, dict):
        for name, value in shown.items():
            assert_shows(value, real[name])
    elif isinstance(shown, list):
        for pair in zip(shown, real, strict=True):
            assert_shows(*pair)
    elif isinstance(shown, float):
        assert real == pytest.approx(shown, abs=0.05)  # int8 and fp32 differ a little
    else:
        assert real == shown


def test_the_request_gives_the_reply_that_is_shown(service):
    reply = output("sh", block("sh", "@examples/request.json"), service)
    assert_shows(json.loads(block("json")), json.loads(reply))


def test_the_request_with_documents_names_its_source(service):
    [fact] = json.loads(output("sh", block("sh", '"documents"'), service))["result"]["facts"]
    assert (fact["marks"][0]["expected"], fact["sources"][0]["span"]) == ("$5", [0, 27])


def test_the_program_prints_what_its_last_comment_says(service):
    program = block("python")
    assert output(sys.executable, program, service) == program.rpartition("\n# ")[2]
