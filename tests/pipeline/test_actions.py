"""The filter's three actions on a result that is at hand. No model is loaded."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gauss_uq.errors import InvalidRequestError
from gauss_uq.pipeline.actions import change_of
from gauss_uq.pipeline.filter_rule import parse_rule
from gauss_uq.pipeline.finish import finish
from gauss_uq.schema import Correction, Corrections, Unchecked
from gauss_uq.text import find_unchecked, parse_answer, strip_thinking
from gauss_uq.text.edits import Edit
from support.awkward_text import awkward_texts
from support.desk import RISKY, SAFE, result

BASE = result()
NONE_FOUND = Corrections(version=1, sentences=[])


def filtered(scored, note=None, **fields):
    rule, _ = parse_rule(
        fields if "top_k_percent" in fields else {"max_uncertainty": 0.5} | fields, note
    )
    return finish(scored, rule, None).filter


def fact(text, span, uncertainty):
    return BASE.facts[0].model_copy(update={"text": text, "span": span, "uncertainty": uncertainty})


def correction(response, span, edit, facts, uncertainty=0.2):
    changes = [change_of(edit, response, facts)]
    return Correction(span=span, changes=changes, uncertainty=uncertainty, rewritten=False)


def with_correction(scored=BASE):
    at = scored.response.index("1702")
    made = correction(scored.response, BASE.facts[1].span, Edit(at, at + 4, "1820"), [1])
    return scored.model_copy(update={"corrections": Corrections(version=1, sentences=[made])})


def edits(filtered):
    return [(change.before, change.after, change.facts) for change in filtered.changes]


def test_each_action_lists_its_edits():
    assert edits(filtered(BASE)) == [(f" {RISKY}", "", [1])]
    assert edits(filtered(BASE, action="mark")) == [("", " [unverified]", [1])]
    corrected = filtered(with_correction(), action="correct")
    assert edits(corrected) == [("1702", "1820", [1])]
    assert (corrected.kept, corrected.dropped, corrected.corrected) == ([0], [1], [1])
    assert filtered(with_correction()).text == SAFE


def test_the_requests_note_outranks_the_setting():
    assert filtered(BASE, "(?)", action="mark").text.endswith("1702. (?)")
    assert filtered(BASE, "(?)", action="mark", mark_note="⚠").text.endswith("1702. ⚠")


@pytest.mark.parametrize(
    "fields",
    [
        {"mark_note": "?"},
        {"action": "mark", "mark_note": " "},
        {"action": "mark", "mark_note": "a\nb"},
        {"action": "mark", "mark_note": "a" * 201},
    ],
)
def test_a_bad_note_is_refused(fields):
    with pytest.raises(InvalidRequestError, match="mark_note"):
        filtered(BASE, **fields)


def test_a_correction_must_pass_the_rule_and_be_needed():
    def text(**rule):
        return filtered(with_correction(), action="correct", **rule).text

    assert text(max_uncertainty=0.2) == text(top_k_percent=50) == f"{SAFE} It was built in 1820."
    assert text(max_uncertainty=0.15) == SAFE
    assert text(max_uncertainty=0.95) == BASE.response
    assert text(top_k_percent=100) == ""


def test_correcting_without_corrections_is_an_error_and_not_a_removal():
    with pytest.raises(InvalidRequestError, match="Pass the request"):
        filtered(BASE, action="correct")


def test_a_corrected_fact_never_comes_back_in_its_old_words():
    unplaced = result(facts=[*BASE.facts, fact("It is red.", None, 0.9)])
    joined = filtered(with_correction(unplaced), action="correct")
    assert (joined.text, joined.corrected) == (SAFE, [])
    repeated = with_correction(result(response=f"{BASE.response} {RISKY}"))
    assert filtered(repeated, action="correct").text == f"{SAFE} It was built in 1820."


def without_facts(response, status="no_claims", **fields):
    unchecked = [Unchecked(**vars(each)) for each in find_unchecked(response, None, [])]
    fields |= {"unchecked": unchecked, "corrections": NONE_FOUND}
    return result(response=response, status=status, facts=[], **fields)


@pytest.mark.parametrize(
    ("response", "status", "passes"),
    [
        ("```py\nprint(1)\n```", "no_claims", {"remove", "mark", "correct"}),
        ("Sure! Run this:\n\n```sh\nls\n```", "no_claims", {"remove", "mark", "correct"}),
        ("Hello! How can I help?", "no_claims", {"mark", "correct"}),
        ("I don't know.", "abstained", {"mark", "correct"}),
        (RISKY, "no_claims", set()),
    ],
)
def test_an_answer_with_no_facts(response, status, passes):
    scored = without_facts(f"<think>Hm.</think>\n{response}", status)
    for action in ("remove", "mark", "correct"):
        assert filtered(scored, action=action).text == (response if action in passes else "")


def test_code_is_withheld_if_every_sample_failed():
    counts = {"requested": 2, "drawn": 2, "used": 0, "dropped": {"failed": 2}}
    assert filtered(without_facts("```sh\nls\n```", sample_counts=counts)).text == ""


PARTS = [
    *("It is big.", "It is *old*.[1]", "**It is red. It is new.**", "[It is far.](https://a.org)"),
    *(" ", " ", "\n", "\n\n", "\r\n", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n## Title\n", "\n---\n"),
    *("<think>Hm.</think>", "\n```sh\nls\nrm a\n```\n", "\n\n|a|b|\n|-|-|\n|x|1|\n|y|2|\n\n"),
    '\n\n{"a": 1, "b": ["c", "d"]}\n\n',
]


@settings(max_examples=250)
@given(
    awkward_texts() | st.lists(st.sampled_from(PARTS), max_size=12).map("".join),
    st.randoms(use_true_random=False),
)
def test_applying_the_changes_gives_the_text(response, random):
    answer = parse_answer(response)
    facts, made = [], []
    for each in sorted((*answer.claims, *answer.code), key=lambda each: each.span):
        first = len(facts)
        texts = [each.text, "It is blue."][: random.choice([1, 1, 2])]
        facts += [fact(text, each.span, random.choice([0.1, 0.1, 0.9, None])) for text in texts]
        if random.random() < 0.3:
            edit = Edit(each.span[0], each.span[0] + 1, "Ω")
            made.append(correction(response, each.span, edit, range(first, len(facts))))
    facts += [fact("It is lost.", None, 0.9)] * (random.random() < 0.1)
    scored = result(
        response=response, facts=facts, corrections=Corrections(version=1, sentences=made)
    )
    for action in ("remove", "mark", "correct"):
        outcome = filtered(scored, action=action)
        text, limit = response, len(response)
        for change in reversed(outcome.changes):
            start, end = change.span
            assert 0 <= start <= end <= limit
            assert response[start:end] == change.before != change.after
            text, limit = text[:start] + change.after + text[end:], start
        assert text == outcome.text
        assert {index for each in outcome.changes for index in each.facts} <= set(outcome.dropped)
        if action == "mark" and facts:
            assert {i for each in outcome.changes for i in each.facts} == set(outcome.dropped)
            assert outcome.dropped or text == strip_thinking(response)
