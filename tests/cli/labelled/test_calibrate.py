import re
from pathlib import Path

import pytest

from gauss_uq import Client
from gauss_uq.errors import CalibrationMismatchError
from gauss_uq.schema.arguments import read_calibration
from support.labelled_rows import judged_rows


def request_of(row):
    return {name: row[name] for name in ("response", "facts", "samples", "support")}


def test_the_file_filters_as_the_command_says(cli, write, scorer):
    rows = judged_rows(19)
    ended = cli("calibrate", write(*rows), "--error-rate=0.25")
    assert ended.code == 0, ended.err
    assert re.search(r"0\.01 +too few answers +99", ended.out)
    assert "calibration error of 0." in ended.out

    rule = {"calibration": "calibration.json", "error_rate": 0.25}
    results = [scorer.filter(request_of(row), **rule) for row in rows]
    kept = [[row["labels"][i] for i in r.filter.kept] for row, r in zip(rows, results, strict=True)]
    share = sum(map(len, kept)) / (4 * len(rows))
    printed = re.search(r"0\.25 +\S+ +(\S+)% +3", ended.out)[1]
    assert float(printed) == pytest.approx(100 * share, abs=3)
    # The threshold is the 5th lowest of 19, and scores move a little with batching.
    assert sum(not all(labels) for labels in kept) in (4, 5)
    assert all(0 < fact.probability_false < 1 for result in results for fact in result.facts)
    with pytest.raises(CalibrationMismatchError, match="alpha"):
        scorer.filter(request_of(rows[0]), options={"alpha": 0.2}, **rule)


def test_an_answer_that_no_evidence_settles_still_lowers_the_threshold(cli, write, llm, documents):
    invented = {"response": "Zebras knit.", "samples": ["Zebras knit."], "support": [[1]]}
    file = write(*judged_rows(2), invented | {"facts": ["Zebras knit."]})
    ended = cli("calibrate", file, "--documents", documents)
    assert "1 with no evidence found" in " ".join(ended.out.split())
    calibration = read_calibration("calibration.json")
    assert len(calibration.lowest_false) == 3
    *labelled, unsettled = calibration.lowest_false
    assert calibration.threshold(0.25) == unsettled < min(labelled)


def test_url_stores_it_in_the_service(cli, write, service):
    rows = judged_rows(9)
    ended = cli("calibrate", write(*rows), "--output=fitted/a.json", "--url", service.url)
    calibration = read_calibration("fitted/a.json")
    assert calibration.id in ended.out
    with Client(service.url) as client:
        assert client.calibration(calibration.id) == calibration
        result = client.filter(request_of(rows[0]), calibration=calibration.id, error_rate=0.2)
    assert result.filter.threshold == calibration.threshold(0.2)


@pytest.mark.parametrize(
    ("last_row", "flags", "message"),
    [
        ({"labels": [True] * 4}, [], "both true and false facts"),
        ({"options": {"alpha": 0.1}}, [], "they differ in alpha"),
        ({}, ["--error-rate=1"], "must be above 0 and below 1"),
        ({}, ["--error-rate=nan"], "must be above 0 and below 1"),
    ],
)
def test_a_failed_fit_leaves_the_old_file(cli, write, last_row, flags, message):
    first, last = judged_rows(2)
    Path("calibration.json").write_text("old")
    ended = cli("calibrate", write(first | {"labels": [True] * 4}, last | last_row), *flags)
    assert ended.code != 0
    assert message in ended.err
    assert Path("calibration.json").read_text() == "old"
