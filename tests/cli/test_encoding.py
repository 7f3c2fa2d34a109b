"""`--encoding`, on each command that reads a file."""

import json
from pathlib import Path

import pytest

from gauss_uq.cli import exit_codes
from support.labelled_rows import judged_rows

COMMANDS = [["score"], ["filter", "--max-uncertainty=0.5"], ["evaluate"], ["calibrate"]]
REFUSAL = "I'm sorry, but I can't help with that."


@pytest.fixture
def polish(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text(f'id,response,sample_1\nŁódź,"{REFUSAL}",It is a city.\n', "cp1250")
    return path


@pytest.mark.parametrize("command", COMMANDS[:2], ids=lambda command: command[0])
def test_a_code_page_is_read_when_it_is_named(cli, polish, command):
    ended = cli(*command, polish, "--json", "--encoding", "cp1250")
    assert (ended.code, ended.records[0]["id"]) == (0, "Łódź")
    assert "--encoding" not in ended.err


def test_a_guess_is_noted_once(cli, polish):
    assert cli("score", polish, "--json").err.count("read as Windows-1252") == 1


def test_labelled_rows_in_a_code_page(cli):
    rows = (json.dumps(row | {"split": "Łódź"}, ensure_ascii=False) for row in judged_rows(2))
    Path("rows.jsonl").write_text("\n".join(rows), "cp1250")
    for command in ("evaluate", "calibrate"):
        ended = cli(command, "rows.jsonl", "--split", "test", "--encoding", "cp1250")
        assert "Its splits are 'Łódź'" in ended.err
        assert "read as Windows-1252" in cli(command, "rows.jsonl", "--split", "test").err


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    ("encoding", "cause"), [("polish", "isn't a known encoding"), ("utf-16", "isn't utf-16 text")]
)
def test_an_unknown_or_wrong_encoding_stops_the_run(cli, polish, command, encoding, cause):
    ended = cli(*command, polish, "--encoding", encoding)
    assert (ended.code, ended.out) == (exit_codes.USAGE, "")
    assert cause in ended.err


def test_the_folder_of_documents_has_its_own_encoding(cli, write):
    Path("manuals").mkdir()
    Path("manuals/city.txt").write_text("The mill stands in Łódź.", "cp1250")
    file = write(*judged_rows(2))
    ended = cli("evaluate", file, "--documents", "manuals", "--documents-encoding", "utf-8")
    assert "city.txt: it isn't utf-8 text" in ended.err
    assert "only with --documents" in cli("evaluate", file, "--documents-encoding", "utf-8").err
