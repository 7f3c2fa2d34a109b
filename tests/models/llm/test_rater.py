import pytest

from support.scripted_llm import Say


def rate(llms, run, baseline):
    [score] = llms.rater(None).rate(baseline, ["Lyon is in France."], None, run)
    return score


@pytest.mark.parametrize(
    ("say", "score"),
    [
        (Say("True", odds={"True": 0.6, " true": 0.1, "False": 0.2}), 0.3),
        (Say("False", odds={"False": 0.9, "True": 0.05}), 0.95),
        (Say("False", odds={"False": 1.0}), 1.0),
        (Say("True"), None),
        (Say("The", odds={"The": 0.9, "True": 0.1}), None),
        (Say("<think>True</think>"), None),
    ],
)
def test_dis_single_is_one_minus_the_probability_of_true(llm, llms, run, say, score):
    llm.script = lambda call: say
    assert rate(llms, run, "dis_single") == pytest.approx(score)


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("10", 0),
        ("0", 1),
        ("7/10", 0.3),
        ("Rating: 7.5", 0.25),
        ("8.\n\nIt is", 0.2),
        ("<think>10</think>2", 0.8),
        ("11", None),
        ("-1", None),
        ("4/5", None),
        ("10 people say so", None),
        ("0 to 10", None),
        ("I'm sure.", None),
    ],
)
def test_dis_rating_is_one_minus_a_tenth_of_the_rating(llm, llms, run, reply, score):
    llm.script = lambda call: Say(reply)
    assert rate(llms, run, "dis_rating") == pytest.approx(score)


@pytest.mark.parametrize("baseline", ["dis_single", "dis_rating"])
def test_the_sampled_model_is_asked_once_about_each_fact_alone(llm, llms, run, baseline):
    llm.fail(Say("Hm", odds={"Hm": 1}), times=2)
    assert llms.rater("mine").rate(baseline, ["a"], "Q?", run) == [None]
    llm.calls.clear()
    for _ in range(2):
        assert None not in llms.rater("mine").rate(baseline, ["a", "b", "a"], "Q?", run)
    assert sorted(call.data("Statement") for call in llm.calls) == [["a"], ["b"]]
    assert {call.body["model"] for call in llm.calls} == {"mine"}
