"""Rows with `documents` or `wrong_spans`. Only plain cases are asserted of the local judge."""

import json
from pathlib import Path

import pytest

from gauss_uq.errors import CalibrationMismatchError
from gauss_uq.pipeline import gather
from gauss_uq.schema.arguments import read_calibration
from support.labelled_rows import FACTS, judged_rows

QUICK = "--json", "--resamples", 100
POLICY = "Shoes can be returned within 30 days of delivery. The shop is in Leeds."
TRUE, FALSE = "The shop is in Leeds.", "Shoes can be returned within 90 days of delivery."
RIGHT = {"documents": [POLICY], "response": TRUE, "wrong_spans": []}
WRONG = {"documents": [POLICY], "response": f"{TRUE} {FALSE}", "wrong_spans": [[51, 58]]}
REFUSAL = RIGHT | {"response": "I'm sorry, I can't help with that.", "wrong_spans": [[0, 9]]}


def figures_of(evaluation, variant=0):
    return {n: m["value"] for n, m in evaluation["span_figures"][variant]["metrics"].items()}


def test_documents_alone_give_the_figures_and_a_refusal_stays_in_the_count(cli, write):
    file = write(RIGHT, WRONG, REFUSAL, WRONG | {"documents": 7})
    ended = cli("evaluate", file, *QUICK, "--write-labels=again.jsonl")
    [evaluation] = ended.records
    assert ended.code == 3
    assert [score["name"] for score in evaluation["scores"]] == ["gauss_plus"]
    figures = figures_of(evaluation)
    assert (figures["answer_precision"], figures["answer_recall"]) == (1, 0.5)
    assert (figures["answer_balanced_accuracy"], figures["sentence_auroc"]) == (0.75, 1)
    assert 0 < figures["span_recall"] <= 7 / 16
    coverage = evaluation["coverage"]
    assert coverage["spans"] == {
        "answers": 3,
        "wrong_answers": 2,
        "claimless": 1,
        "wrong_spans": 2,
        "in_no_fact": 1,
    }
    left_out = [(row["cause"], row["in_span_figures"]) for row in coverage["left_out"]]
    assert left_out == [("abstained", True), ("bad_row", False)]

    saved = json.loads(Path("again.jsonl").read_text().splitlines()[1])
    assert {name: value for name, value in saved.items() if name != "id"} == WRONG
    printed = " ".join(cli("evaluate", "again.jsonl", "--resamples=100").out.split())
    assert "Finding wrong answers" in printed
    assert "In no fact: 1 of 2 wrong spans." in printed
    assert "Convergence" not in printed


def test_a_row_that_the_judge_fails_on_is_a_failure(cli, write, monkeypatch):
    check = gather.check_documents

    def fail_on_two_facts(facts, *rest):
        unjudged = {"uncertainty": None, "verdict": None, "marks": []} if len(facts) > 1 else {}
        return [each.model_copy(update=unjudged) for each in check(facts, *rest)]

    monkeypatch.setattr(gather, "check_documents", fail_on_two_facts)
    ended = cli("evaluate", write(RIGHT, WRONG), *QUICK)
    assert (ended.code, ended.records[0]["coverage"]["spans"]["answers"]) == (3, 1)
    assert "line 2: The judge gave no verdict against the documents." in ended.err


def test_wrong_spans_label_rows_with_samples_as_labels_do(cli, write):
    labelled = judged_rows(3)
    spanned = []
    for row in labelled:
        false = (fact for fact, is_true in zip(FACTS, row["labels"], strict=True) if not is_true)
        spans = [[at := row["response"].index(fact), at + 3] for fact in false]
        spanned.append({k: v for k, v in row.items() if k != "labels"} | {"wrong_spans": spans})
    [by_labels] = cli("evaluate", write(*labelled), *QUICK, "--vary=beta=0").records
    [by_spans] = cli("evaluate", write(*spanned), *QUICK, "--vary=beta=0").records
    assert by_spans["scores"] == by_labels["scores"]
    assert by_labels["span_figures"] == []
    assert [each["variant"] for each in by_spans["span_figures"]] == ["base", "smoothing=0"]
    auroc = by_labels["scores"][0]["metrics"]["auroc"]["value"]
    assert figures_of(by_spans)["sentence_auroc"] == pytest.approx(auroc)


def test_documents_go_with_labels_and_with_samples(cli, write):
    row = {"documents": [POLICY], "response": WRONG["response"], "samples": [FALSE] * 3}
    row |= {"facts": [TRUE, FALSE], "labels": [True, False]}
    [evaluation] = cli("evaluate", write(row), *QUICK).records
    auroc = {score["name"]: score["metrics"]["auroc"]["value"] for score in evaluation["scores"]}
    # Every sample repeats the mistake, and only `gauss_plus` reads the documents.
    assert (auroc["gauss_plus"], auroc["plain_support"]) == (1, 0)


@pytest.mark.parametrize(
    "flag", ["--vary=samples=3", "--vary=alpha=0", "--vary=scoring_version=1", "--baseline=luq"]
)
def test_a_comparison_that_needs_samples_is_refused_before_any_work(cli, write, flag):
    ended = cli("evaluate", write(RIGHT, WRONG), flag)
    assert ended.code == 2
    assert "can't apply: these rows have documents and no samples" in ended.err
    assert not Path("gauss-uq-cache.sqlite").exists()


def test_wrong_spans_cant_follow_an_anchor_that_may_be_any_sample(cli, write):
    row = {"response": TRUE, "samples": [TRUE, FALSE], "wrong_spans": []}
    assert "about the response alone" in cli("evaluate", write(row), "--anchor=medoid").err


def test_a_calibration_on_documents_filters_answers_with_documents(cli, write, scorer):
    ended = cli("calibrate", write(RIGHT, WRONG, WRONG, REFUSAL))
    assert ended.code == 0, ended.err
    assert "In no fact: 1 of 3 wrong spans." in ended.out
    assert read_calibration("calibration.json").scale.judge == "nli+documents"
    rule = {"calibration": "calibration.json", "error_rate": 0.3}
    response = WRONG["response"]
    result = scorer.filter(response=response, documents=[POLICY], **rule)
    assert 0 in result.filter.kept
    assert result.filter.threshold == pytest.approx(result.facts[1].uncertainty, abs=0.05)
    with pytest.raises(CalibrationMismatchError, match="documents"):
        scorer.filter(response=response, samples=[POLICY], **rule)


def test_a_file_that_mixes_rows_with_and_without_documents_is_told_so(cli, write):
    file = write(WRONG, *judged_rows(2))
    refused = cli("calibrate", file)
    assert refused.code != 0
    assert "mixes rows with documents (1) and rows without (2)" in refused.err
    [evaluation] = cli("evaluate", file, *QUICK).records
    assert [score["name"] for score in evaluation["scores"]] == ["gauss_plus"]
    assert "They have documents and the rest have none" in "".join(evaluation["coverage"]["notes"])
