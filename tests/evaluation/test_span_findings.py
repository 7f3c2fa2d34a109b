"""The answer, sentence and span figures in an evaluation. No model is loaded."""

import html
import re

import pytest

from gauss_uq.evaluation.outcomes import Label, LabelledAnswer, LeftOut, Observation
from gauss_uq.evaluation.report import page, plots
from gauss_uq.evaluation.runner import Study
from gauss_uq.evaluation.span_figures import span_figures, wrong_facts
from gauss_uq.evaluation.summarize import summarize
from gauss_uq.evaluation.summary import Evaluation
from gauss_uq.evaluation.variants import BASE, Variant
from gauss_uq.schema import Usage
from support.labelled_rows import spanned_answers


def evaluate(pairs):
    answers, left_out = [], [LeftOut(99, None, "failed", "The judge failed.")]
    for line, (result, spans) in enumerate(pairs, 1):
        labels = [Label(not is_wrong) for is_wrong in wrong_facts(result, spans)]
        observed = {BASE: Observation(result, labels, wrong_spans=spans)}
        if labels:
            answers.append(LabelledAnswer(line, None, observed))
        else:
            left_out.append(LeftOut(line, None, result.status, "", spanned=observed))
    study = Study([Variant()], answers, left_out, [], Usage())
    return summarize(study, source="rows", resamples=200)


def test_each_figure_lies_in_an_interval_that_narrows_with_more_answers():
    few, many = (evaluate(spanned_answers() * n).span_figures[0].metrics for n in (6, 60))
    for name, value in span_figures(spanned_answers()).items():
        assert few[name].value == pytest.approx(value)
        (low, high), (wide_low, wide_high) = many[name].interval, few[name].interval
        assert wide_low <= low < value < high <= wide_high


def test_an_undefined_figure_says_why():
    found = evaluate(spanned_answers()[3:4]).span_figures[0].metrics
    assert all(measure.value is None and measure.message for measure in found.values())


def test_the_page_has_the_figures_and_nothing_that_needs_samples(monkeypatch):
    monkeypatch.setattr(plots, "_plot", lambda title, caption, *_: plots.Plot(title, caption, None))
    evaluation = Evaluation.model_validate_json(evaluate(spanned_answers()).to_json())
    body = page.render_page(evaluation).partition("<body>")[2]
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())
    assert "gauss_plus 0.500 (1) 0.333 (1) 0.400 (1) 0.417 (1)" in text
    assert "gauss_plus 0.750 (1) 0.143 (1) 0.182 (1) 0.160 (1)" in text
    assert "Over 5 answers" in text
    assert "In no fact: 1 of 4 wrong spans." in text
    assert "Left out of every figure: 1 row (1 failed)." in text
    assert "answer and span figures of evaluate : 1 row (1 refused to answer)." in text
    assert not re.search("gen_binary|plain_support|Convergence|Difference|alpha|None", text)
