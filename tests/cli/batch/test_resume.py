import csv
import json
from pathlib import Path

import pytest

from gauss_uq.cli import exit_codes
from gauss_uq.files.result_file import open_results
from gauss_uq.schema import SCORING_VERSION

both_formats = pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])


def stored(name):
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in Path(name).read_text().splitlines()]
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def outline(name):
    return [(int(r["line"]), r.get("status", "error"), r.get("uncertainty")) for r in stored(name)]


@both_formats
def test_a_run_that_was_killed_anywhere_resumes(remote, write, judged, name):
    tall = judged(1, response='Ada was a "chemist".\nThe tower is 300 metres tall.')
    rows = write(judged(), judged(), tall)
    assert remote("score", rows, "-o", name).code == 0
    whole, expected = Path(name).read_bytes(), outline(name)
    assert len(expected) == 3
    cuts = {0: 3, 2: 3, 30: 3, len(whole) // 2 + 100: 2, len(whole) - 1: 1, len(whole): 0}
    if name.endswith(".csv"):
        cuts[whole.index(b".\nThe tower") + 2] = 1
    for cut, missing in cuts.items():
        Path(name).write_bytes(whole[:cut])
        ended = remote("score", rows, "-o", name, "--json")
        assert (ended.code, len(ended.records), outline(name)) == (0, missing, expected)


@both_formats
def test_failed_rows_are_tried_again_and_take_their_place(remote, write, judged, name):
    first, mended, last = judged(id="a"), judged(0.5, id="b"), judged(1, id="c")
    assert remote("score", write(first, "{", last), "-o", name).code == exit_codes.BAD_ROWS
    assert remote("score", write(first, "{", last), "-o", name).code == exit_codes.BAD_ROWS
    assert [status for _, status, _ in outline(name)] == ["scored", "error", "scored"]
    ended = remote("score", write(first, "", mended, last, judged(id="d")), "-o", name, "--json")
    assert (ended.code, [record["id"] for record in ended.records]) == (0, ["b", "d"])
    assert [f"{r['id']}{r['line']}" for r in stored(name)] == ["a1", "b3", "c4", "d5"]


@both_formats
def test_earlier_results_count_for_fail_above(remote, write, judged, name):
    remote("score", write(judged(1), judged(0)), "-o", name)
    ended = remote("score", "rows.jsonl", "-o", name, "--fail-above", 0.3)
    assert ended.code == exit_codes.ABOVE_THRESHOLD
    assert "1 of 2 answers: line 2" in ended.err


@both_formats
def test_results_are_never_mixed(cli, remote, write, judged, name):
    rows = write(judged(id="a"), judged(id="b"))
    fingerprint = remote("score", rows, "-o", name, "--json").records[0]["fingerprint"]

    def assert_refused(cause, run, *arguments):
        before = Path(name).read_bytes()
        ended = run(*arguments, "-o", name)
        assert (ended.code, Path(name).read_bytes()) == (exit_codes.USAGE, before)
        assert cause in ended.err

    assert_refused("other flags", remote, "score", rows, "--samples", 2)
    assert_refused("another command", remote, "filter", rows, "--top-k-percent", 5)
    assert_refused("other models", cli, "score", rows)
    assert_refused("line 2", remote, "score", write(judged(id="a"), judged(1, id="b")))
    assert_refused("line 1", remote, "score", write(judged(id="b")))
    Path(name).write_bytes(Path(name).read_bytes().replace(fingerprint.encode(), b"older"))
    longer = write(judged(id="a"), judged(id="b"), judged(id="c"))
    assert_refused("another fingerprint", remote, "score", longer)


@both_formats
@pytest.mark.parametrize("content", ["notes", '{"id": 1, "status": "scored"}\n', "id,line\n1,2\n"])
def test_another_file_is_left_alone(cli, write, judged, name, content):
    Path(name).write_text(content)
    ended = cli("score", write(judged()), "-o", name)
    assert (ended.code, Path(name).read_text()) == (exit_codes.USAGE, content)
    assert "didn't write" in ended.err


def test_a_file_resumes_in_the_scoring_version_that_began_it(remote, write, judged):
    rows, other = write(judged(id="a")), 3 - SCORING_VERSION
    remote("score", rows, "-o", "out.jsonl")
    write(judged(id="a"), judged(id="b"))
    refused = remote("score", rows, "-o", "out.jsonl", "--scoring-version", other)
    assert (refused.code, "another version" in refused.err) == (exit_codes.USAGE, True)
    ended = remote("score", rows, "-o", "out.jsonl", "--json", "--scoring-version", SCORING_VERSION)
    assert [record["id"] for record in ended.records] == ["b"]


def test_the_version_flag_overrides_rows_and_ignores_a_column_of_that_name(remote, write, judged):
    rows = write(judged(), judged(options={"scoring_version": 1}), judged(scoring_version=1))
    ended = remote("score", rows, "--json", "--scoring-version", 2)
    assert [record["scoring_version"] for record in ended.records] == [2, 2, 2]


def test_two_runs_cannot_share_a_file(cli, write, judged):
    with open_results(Path("out.csv"), None, None):
        assert "Another run" in cli("score", write(judged()), "-o", "out.csv").err


def test_csv_holds_no_formula(remote, write):
    fact = '=HYPERLINK("x") is a link.'
    row = {"id": "@a", "response": fact, "facts": [fact], "samples": ["b"], "support": [[1]]}
    remote("filter", write(row, {"id": "-1+1"}), "--top-k-percent", 0, "-o", "out.csv")
    good, bad = stored("out.csv")
    assert (good["id"], bad["id"], bad["status"]) == ("'@a", "'-1+1", "error")
    assert good["response"] == good["most_uncertain_fact"] == good["filtered_text"] == f"'{fact}"
