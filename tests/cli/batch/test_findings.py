"""Verdicts, marks, risk and unchecked text in the commands' output. No model is loaded."""

import csv
import json
import re
from contextlib import nullcontext
from pathlib import Path

import pytest

from gauss_uq.cli import exit_codes
from gauss_uq.cli.batch.engine import Engine
from gauss_uq.files.csv_output import FIRST_RELEASE_COLUMNS
from gauss_uq.schema import Result
from support.release import export_release
from support.shown_results import (
    TALK,
    TRUE,
    WRONG,
    answer,
    as_first_release,
    flawed,
    hostile,
    mostly_code,
)

both_formats = pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
RESULTS = {
    "flawed": flawed(),
    "code": mostly_code(),
    "hostile": hostile(),
    "sound": answer(TRUE, {TRUE: "supported"}, uncertainty=0.1, risk=0.1),
    "vague": answer(TRUE, {TRUE: "unverified"}, {TRUE: None}, risk=0.7),
    "talk": answer(TALK, {}, (), {TALK: "talk"}, status="no_claims", uncertainty=None),
    "old": Result.model_validate(as_first_release(flawed())),
}
RELEASED_RUN = """
import contextlib, io
from gauss_uq.cli.batch.engine import Engine
from gauss_uq.cli.main import app
from gauss_uq.schema import Result
Engine.running = lambda self: contextlib.nullcontext()
Engine._call = lambda self, fields: Result(**given["result"])
try:
    app(given["arguments"])
except SystemExit as stop:
    print(stop.code)
"""


@pytest.fixture
def score(cli, write, monkeypatch):
    """Score the named `RESULTS`."""
    monkeypatch.setattr(Engine, "running", lambda self: nullcontext())
    monkeypatch.setattr(Engine, "_call", lambda self, fields: RESULTS[fields["response"]])

    def run(names, *flags, command="score"):
        rows = ({"id": name, "response": name, "samples": ["-"]} for name in names.split())
        return cli(command, write(*rows), *flags)

    return run


def table(name="out.csv"):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_table_shows_every_finding(score):
    out = score("flawed vague").out
    assert "Risk of a wrong fact: 0.93." in out
    assert re.search(rf"{TRUE} +supported\n", out)
    assert re.search(rf'{WRONG} +contradicted\n +> Marked: "1702", expected "1720"\n', out)
    assert f'Unchecked: 1 part (1 talk); 13% of the answer has no score.\n  talk: "{TALK}"' in out
    assert re.search("unverified\n +> Marked: the whole fact", out)


def test_a_narrow_table_keeps_them(score, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    out = score("flawed").out
    assert max(map(len, out.splitlines())) <= 60
    for shown in ("supported: Uncertainty 0.10", "contradicted: Uncertainty", 'expected "1720"'):
        assert shown in out


def test_a_long_list_of_unchecked_parts_says_that_it_is_cut(score, monkeypatch):
    parts = {f"Step {letter}": "heading" for letter in "abcdefghijklmnopqrstuvw"}
    many = answer(" ".join([TRUE, *parts]), {TRUE: "supported"}, (), parts, risk=0.1)
    monkeypatch.setitem(RESULTS, "many", many)
    out = score("many").out
    assert (out.count("heading: "), "23 parts" in out, "and 3 more" in out) == (20, True, True)


def test_little_or_nothing_checked_does_not_look_safe(score):
    ended = score("code talk sound")
    code, talk, sound = re.findall(r"^\w+ \(line.*", ended.out, re.MULTILINE)
    assert ("MOSTLY UNCHECKED" in code, "NOT SCORED" in talk) == (True, True)
    assert "UNCHECKED" not in sound
    assert f'talk: "{TALK}"' in ended.out
    assert "Mostly unchecked: 1 scored answer: code (line 1)." in ended.err


def test_json_has_the_fields_and_even_one_row_has_its_unchecked_text_counted(score):
    ended = score("flawed", "--json")
    assert Result(**ended.records[0]) == flawed()
    assert ended.err == "Unchecked: 1 part of 1 answer (1 talk).\n"


@both_formats
def test_the_summary_counts_unchecked_text_in_new_and_resumed_rows(score, name):
    for _ in range(2):
        err = score("flawed code sound talk", "-o", name).err
        assert "Unchecked: 3 parts of 3 answers (2 talk, 1 code)." in err
        assert "Mostly unchecked: 1 scored answer: code (line 2)." in err
    assert "4 done by an earlier run" in err


@both_formats
@pytest.mark.parametrize(
    ("flag", "failing"), [("--fail-risk-above", "flawed"), ("--fail-unchecked-above", "code")]
)
def test_a_gate_passes_only_what_is_known_to_be_under_it(score, name, flag, failing):
    assert score("sound", flag, 0.5).code == exit_codes.OK
    for _ in range(2):
        ended = score("sound flawed code talk old", flag, 0.5, "-o", name)
        assert ended.code == exit_codes.ABOVE_THRESHOLD
        assert re.search(
            rf"Failed {flag} 0.5: 3 of 5 answers: {failing} \(line \d\) at 0\.\d+, "
            r"talk \(line 4\) not scored, old \(line 5\) has no such figure",
            ended.err,
        )


def test_filter_has_the_gates_too_and_each_one_that_fails_is_named(score):
    gates = "--fail-above=0.9", "--fail-risk-above=0.5", "--fail-unchecked-above=0.1"
    ended = score("flawed", "--max-uncertainty=0.5", *gates, command="filter")
    assert re.findall(r"Failed (\S+)", ended.err) == ["--fail-risk-above", "--fail-unchecked-above"]


def test_csv_has_the_findings_after_the_first_releases_columns(score):
    score("flawed talk old", "-o", "out.csv")
    row, talk, old = table()
    assert tuple(row)[: len(FIRST_RELEASE_COLUMNS)] == FIRST_RELEASE_COLUMNS
    assert (row["risk"], row["most_uncertain_verdict"]) == ("0.93", "contradicted")
    assert row["marks"] == 'contradicted: "1702", expected "1720"'
    assert float(row["unchecked_share"]) == pytest.approx(5 / 38)
    assert json.loads(row["unchecked"]) == [{"span": [0, 6], "text": TALK, "reason": "talk"}]
    facts = json.loads(row["facts"])
    assert [fact["verdict"] for fact in facts] == ["supported", "contradicted"]
    assert facts[1]["marks"] == [{"span": [46, 50], "text": "1702", "expected": "1720"}]
    assert (talk["risk"], talk["unchecked_share"]) == ("", "1.0")
    assert (old["risk"], old["unchecked_share"], old["scoring_version"]) == ("", "", "1")


def test_findings_stay_text_in_a_terminal_and_a_spreadsheet(score):
    ended = score("hostile sound")
    assert not re.search("[\x1b\x9b\u202e]", ended.out + ended.err)
    assert re.search(r'Marked: "=1\+1.*\[red\]', ended.out)
    for _ in range(2):
        assert score("hostile", "-o", "out.csv").code == 0
    [row] = table()
    assert "=1+1" in row["marks"]
    assert not any(re.search(r'(^|[;\t\n])"*[=@]', cell) for cell in row.values())


def test_a_result_of_the_first_release_is_shown_as_it_was(score):
    ended = score("old sound")
    old = ended.out.partition("sound (line 2)")[0]
    assert re.search(rf"DISTRUST +0\.90 +0 +3 +0 +{WRONG}\n", old)
    assert not re.search("Verdict|Risk|Unchecked|None", old)
    assert "no record of unchecked text for 1 result" in ended.err


@both_formats
def test_a_file_that_the_first_release_began_is_resumed(score, write, tmp_path, name):
    rows = tmp_path / write({"id": "old", "response": "old", "samples": ["-"]})
    url = "--url", "http://service.test"  # never called
    arguments = ["score", str(rows), "-o", str(tmp_path / name), *url]
    release = export_release(tmp_path / "release")
    assert release(RELEASED_RUN, arguments=arguments, result=as_first_release(flawed())) == 0
    header = Path(name).read_bytes().splitlines()[0]

    ended = score("flawed old", "-o", name, "--scoring-version", 1, "--json", *url)
    assert (ended.code, [record["id"] for record in ended.records]) == (0, ["flawed"])
    assert "1 done by an earlier run" in ended.err
    if name.endswith(".csv"):
        assert Path(name).read_bytes().splitlines()[0] == header
        assert [tuple(row) for row in table()] == [FIRST_RELEASE_COLUMNS] * 2
        assert json.loads(table()[0]["facts"])[1]["verdict"] == "contradicted"
