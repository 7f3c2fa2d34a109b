"""Links and commands are checked where the samples have a counterpart, and listed where not."""

import pytest

PLAN = "The plan has 5 GB of storage."
LINKED = f"{PLAN} See [the pricing page](https://example.com/pricing) for details."


def reasons(result):
    return {each.reason for each in result.unchecked}


def test_a_pointer_is_supported_by_the_same_link(scorer):
    samples = [f"{PLAN} Prices are at https://example.com/pricing."] * 2
    result = scorer.score(response=LINKED, samples=samples)
    assert [fact.verdict for fact in result.facts] == ["supported", "supported"]
    assert result.facts[1].text == "See the pricing page for details."


def test_a_target_that_the_samples_give_otherwise_is_marked(scorer):
    samples = [f"{PLAN} See [pricing](https://example.com/plans)."] * 2
    [mark] = scorer.score(response=LINKED, samples=samples).facts[1].marks
    assert (mark.text, mark.expected) == (
        "https://example.com/pricing",
        "https://example.com/plans",
    )


def test_a_link_with_no_counterpart_is_listed_and_not_flagged(scorer):
    result = scorer.score(response=LINKED, samples=[PLAN, PLAN])
    assert [fact.text for fact in result.facts] == [PLAN]
    assert "link" in reasons(result)


@pytest.mark.parametrize(
    "claim",
    ["See [aspirin is safe](https://example.com/a).", "Refunds are free at example.com/a."],
)
def test_a_claim_beside_a_link_is_still_a_fact(scorer, claim):
    result = scorer.score(response=f"{PLAN} {claim}", samples=[PLAN, PLAN])
    assert [fact.verdict == "supported" for fact in result.facts] == [True, False]


def test_a_command_is_checked_only_against_a_counterpart(scorer):
    def answer(command):
        return f"{PLAN}\n\nTo redo the last commit:\n```sh\n{command}\n```"

    wrong = answer("git commit --append")
    _, command = scorer.score(response=wrong, samples=[answer("git commit --amend")] * 2).facts
    assert [(mark.text, mark.expected) for mark in command.marks] == [("--append", "--amend")]
    alone = scorer.score(response=wrong, samples=[PLAN, PLAN])
    assert (len(alone.facts), reasons(alone)) == (1, {"heading", "code"})
