"""A user's own judge in `Scorer`."""

import math
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from gauss_uq import Scorer, Settings
from gauss_uq.errors import ModelError, SettingsError
from support.local_models import default_embedder
from support.scripted_llm import ScriptedLLM, biography

REQUEST = {
    "response": "Mars is red. Mars has nine moons.",
    "samples": ["Mars is red. Mars has two moons.", "Mars is red.", "Mars is cold. Mars is red."],
}


def verbatim(facts, references):
    return [[(1, 0) if fact in text else (0, 1) for text in references] for fact in facts]


def scorer_with(judge, name="mine", **settings):
    scorer = Scorer(Settings(**settings), judge=SimpleNamespace(name=name, judge=judge))
    scorer.models.embedder, scorer.models.nli = default_embedder(), None
    return scorer


def test_its_verdicts_decide_and_its_name_is_in_the_fingerprint():
    result = scorer_with(verbatim).score(REQUEST, options={"baselines": ["luq"]})
    assert [(fact.supported, fact.contradicted) for fact in result.facts] == [(3, 0), (0, 3)]
    assert [quote.quote for quote in result.facts[0].evidence][:1] == ["Mars is red."]
    assert (result.models.judge, result.options.judge) == ("mine", "nli")
    assert result.fingerprint != scorer_with(verbatim, "other").score(REQUEST).fingerprint


@pytest.mark.parametrize("options", [{}, {"judge": "llm"}, {"preset": "paper"}])
def test_no_llm_judge_is_called(options):
    request = {"query": "Who was Ada Verne?", "response": biography(9), "n_samples": 3}
    with ScriptedLLM() as llm, scorer_with(verbatim, llm_url=llm.url) as scorer:
        result = scorer.score(request, options=options)
        assert {call.kind for call in llm.calls} == {"sample", "decompose"}
    assert (result.status, result.models.judge) == ("scored", "mine")


@pytest.mark.parametrize("missing", [(math.nan, math.nan), (1, math.nan), (None, None)])
def test_no_verdict_gives_no_score(missing):
    scorer = scorer_with(lambda facts, references: [[(1, 0)] * 3, [missing] * 3])
    result = scorer.filter(REQUEST, max_uncertainty=1)
    assert (result.facts[1].uncertainty, result.filter.dropped) == (None, [1])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "returned a NoneType"),
        ([[0.5] * 3] * 2, r"in shape \(2, 3, 2\), and returned shape \(2, 3\)"),
        ([[(1, 0)] * 3, [(1, 0)]], "Its reply isn't that"),
        ([[("yes", "no")] * 3] * 2, "Its reply isn't that"),
        ([[(1, 0)] * 3, [(1, 0), (1, 0), (0.8, 0.8)]], r"facts\[1\] and references\[2\]"),
        ([[(-0.1, 0)] * 3] * 2, "from 0 to 1"),
        ([[(math.inf, -math.inf)] * 3] * 2, "from 0 to 1"),
    ],
)
def test_a_wrong_reply_is_an_error_that_names_the_cause(reply, cause):
    with pytest.raises(ModelError, match=f"`mine` .*{cause}"):
        scorer_with(lambda facts, references: reply).score(REQUEST)


def test_its_exception_is_the_cause():
    with pytest.raises(ModelError, match="ZeroDivisionError") as raised:
        scorer_with(lambda facts, references: 1 / 0).score(REQUEST)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    "judge",
    ["llm", verbatim, SimpleNamespace(judge=verbatim), SimpleNamespace(name="", judge=verbatim)],
)
def test_what_is_not_a_judge_is_refused(judge):
    with pytest.raises(SettingsError, match="`name`"):
        Scorer(judge=judge)


def test_the_manuals_example(capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    section = page.split("## Your own judge")[1]
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "same-words-1 [2, 0]\n"
