"""Verdicts, marks, risk and unchecked text in an evaluation. No model is loaded."""

import html
import json
import re

import pytest

from gauss_uq.evaluation.outcomes import Label, LabelledAnswer, Observation
from gauss_uq.evaluation.report import page
from gauss_uq.evaluation.runner import Study
from gauss_uq.evaluation.summarize import summarize
from gauss_uq.evaluation.summary import Evaluation
from gauss_uq.evaluation.variants import BASE, Variant
from gauss_uq.schema import Usage
from support.shown_results import TALK, TRUE, WRONG, answer, flawed, hostile, mostly_code


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr(page, "plots", lambda evaluation: [])


def evaluate(*rows):
    """Each row is a result, and then its facts' labels."""
    answers = [
        LabelledAnswer(line, None, {BASE: Observation(result, [Label(label) for label in labels])})
        for line, (result, *labels) in enumerate(rows, 1)
    ]
    return summarize(Study([Variant()], answers, [], [], Usage()), source="rows", resamples=100)


def words(evaluation):
    body = page.render_page(evaluation).partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture
def evaluation():
    missed = answer(TRUE, {TRUE: "supported"}, risk=0.05)
    unsure = answer(f"{TRUE} {WRONG}", {TRUE: "supported", WRONG: None}, risk=1)
    return evaluate(
        (flawed(), True, False), (mostly_code(), True), (missed, False), (unsure, None, True)
    )


def test_verdicts_are_counted_against_labels(evaluation):
    assert {row.verdict: (row.true_facts, row.false_facts) for row in evaluation.verdicts} == {
        "supported": (2, 1),
        "contradicted": (0, 1),
        "disputed": (0, 0),
        "unverified": (0, 0),
        None: (1, 0),
    }
    assert "supported 2 1 33.3% contradicted 0 1 100.0%" in words(evaluation)


def test_risk_is_measured_on_the_answers_that_the_labels_settle(evaluation):
    risk = evaluation.risk
    assert (risk.answers, risk.auroc.value) == (3, 0.5)
    assert (risk.mean.value, risk.share_wrong.value) == pytest.approx((1.08 / 3, 2 / 3))
    assert evaluate((flawed(), True, None)).risk is None


def test_the_page_shows_each_answers_findings_with_the_mostly_unchecked_first(evaluation):
    text = words(evaluation)
    assert "Unchecked, and so in no figure: 2 parts of 2 answers (1 talk, 1 code)." in text
    assert "Mostly unchecked: 1 answer." in text
    assert re.findall(r"line (\d): risk", text) == ["2", "4", "1", "3"]
    assert "line 1: risk 0.93; 13% has no score" in text
    assert f'contradicted false {WRONG} Marked: "1702", expected "1720"' in text
    assert f'unchecked talk "{TALK}"' in text


def test_the_json_has_each_answers_findings(evaluation):
    saved = json.loads(evaluation.to_json())["answers"][0]
    expected = flawed().model_dump(mode="json")
    assert (saved["risk"], saved["unchecked"]) == (0.93, expected["unchecked"])
    assert saved["facts"][1]["verdict"] == "contradicted"
    assert saved["facts"][1]["marks"] == expected["facts"][1]["marks"]


def test_findings_stay_text_in_the_page():
    shown = page.render_page(evaluate((hostile(), False)))
    assert shown.count("&lt;script&gt;") >= 5
    assert not re.search("<script|[\x1b\x9b\u202e]", shown)


def test_an_evaluation_of_the_first_release_renders_and_claims_nothing_new(evaluation):
    facts = {"__all__": {"verdict", "marks"}}
    answers = {"risk": True, "unchecked": True, "unchecked_share": True, "facts": facts}
    later = {"verdicts": True, "risk": True, "coverage": {"unchecked"}}
    stored = evaluation.model_dump_json(exclude=later | {"answers": {"__all__": answers}})
    text = words(Evaluation.model_validate_json(stored))
    assert "Ranking facts" in text
    assert not re.search("[Rr]isk|[Uu]nchecked|against labels|None", text)
