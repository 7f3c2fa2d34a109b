import json
import sys
from dataclasses import dataclass

import pytest

from gauss_uq.cli.main import main


@dataclass
class Ended:
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("COLUMNS", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gauss-uq", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ended(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def remote(cli, service):
    """Run it against the shared service, which has its models loaded already."""
    return lambda *arguments: cli(*arguments, "--url", service.url)


@pytest.fixture
def write(tmp_path):
    """Write rows as JSON Lines; a string is written as it is."""

    def write_rows(*rows):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / "rows.jsonl").write_text("\n".join(lines) + "\n")
        return "rows.jsonl"

    return write_rows


@pytest.fixture
def judged():
    """A request whose second fact has the given verdict from each of three samples."""

    def request(verdict=0, **fields):
        facts = ["Ada was a chemist.", "The tower is 300 metres tall."]
        return {
            "response": " ".join(facts),
            "facts": facts,
            "samples": [" ".join(facts)] * 2 + ["Ada was a chemist in Lyon."],
            "support": [[1, 1, 1], [verdict] * 3],
            **fields,
        }

    return request
