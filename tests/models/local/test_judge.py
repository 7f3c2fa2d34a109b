"""The version 1 judge. Only verdicts that are clear of a tie in every precision are pinned."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gauss_uq.cache import MemoryCache
from gauss_uq.errors import JobCanceledError
from gauss_uq.models.local import NliJudge
from gauss_uq.run import Run
from gauss_uq.settings import Settings
from support.judge_cases import CASES, PLAIN_CASES
from support.local_models import default_judge, passage

VERDICTS = ["supported", "contradicted", "not_mentioned"]
TOWER = ["The Eiffel Tower stands in Paris.", "It was completed in 1889."]
FILLER = [f"Kiosk number {number} on the square sells postcards." for number in range(60)]


def judge(facts, *samples, run=None):
    references = [passage(*sample) for sample in samples]
    return default_judge().judge(passage(*facts), references, run or Run()).verdicts


def verdict(fact, sample):
    support, contradiction = judge([fact], sample)[0, 0]
    return VERDICTS[np.argmax([support, contradiction, 1 - support - contradiction])]


def test_reads_paraphrases_and_denials_on_other_subjects():
    outcomes = [
        (expected, verdict(fact, sample))
        for sample, facts in CASES
        for expected in VERDICTS
        for fact in facts[expected]
    ]
    assert np.mean([expected == found for expected, found in outcomes]) >= 0.85
    assert not [pair for pair in outcomes if pair[0] != "supported" and pair[1] == "supported"]


@pytest.mark.parametrize(("sample", "false", "true"), PLAIN_CASES)
def test_plain_cases_where_the_sample_says_it(sample, false, true):
    assert (verdict(false, sample), verdict(true, sample)) == ("contradicted", "supported")


def test_a_pronoun_in_the_sample_stands_for_its_subject():
    facts = ["The Eiffel Tower was completed in 1889.", "The tower was completed in 1921."]
    verdicts = judge(facts, TOWER)
    assert verdicts.shape == (2, 1, 2)
    assert np.all(np.diag(verdicts[:, 0]) > 0.9)


@pytest.mark.parametrize("sample", ["It was completed in 1889.", "The tower was finished in 1889."])
def test_a_sample_need_not_name_the_subject_at_all(sample):
    assert verdict("The Eiffel Tower was completed in 1889.", [sample]) == "supported"
    assert verdict("The Eiffel Tower was completed in 1921.", [sample]) == "contradicted"


def test_a_pronoun_does_not_confirm_the_name_that_was_asked_for():
    facts = passage("Christopher Marlowe wrote Hamlet.", query="Who wrote Hamlet?")
    verdicts = default_judge().judge(facts, [passage("He wrote Hamlet.")], Run()).verdicts
    assert verdicts[0, 0, 0] < 0.5
    assert verdict("Sydney is the capital.", ["It is Canberra."]) != "supported"


def test_two_pronouns_for_different_things_are_not_one_subject():
    sample = ["The Louvre is a museum.", "It opened in 1793.", *TOWER]
    wrong = judge(["The Eiffel Tower is in Paris.", "It opened in 1793."], sample)
    right = judge(["The Louvre is in Paris.", "It opened in 1793."], sample)
    assert wrong[1, 0, 0] < 0.5 < right[1, 0, 0]


@pytest.mark.parametrize(
    "sample",
    [
        "The drug does not cure migraines.",
        "Nobody knows whether the drug cures migraines.",
        "It is a myth that the drug cures migraines.",
    ],
)
def test_shared_words_alone_are_not_support(sample):
    assert verdict("The drug cures migraines.", [sample]) != "supported"


def test_an_unrelated_sample_is_not_read_and_contradicts_nothing():
    run = Run()
    support, contradiction = judge(["Gold is mined in South Africa."], TOWER, run=run)[0, 0]
    assert support + contradiction < 0.25
    assert run.usage.judge_pairs == 0


def test_support_in_the_last_of_many_sentences_counts():
    fact = "The Eiffel Tower was completed in 1889."
    assert verdict(fact, [TOWER[0], *FILLER, "The tower was finished in 1889."]) == "supported"


def test_an_error_at_the_end_of_an_endless_fact_counts():
    start = " and ".join(["the kiosks sell postcards"] * 50)
    true, false = (f"{start}, and the tower is {what}made of iron." for what in ("", "not "))
    assert verdict(true, [true]) == "supported"
    assert verdict(false, [true]) != "supported"


@pytest.mark.parametrize("text", ["", "…", "</s></s> <s>", "埃菲尔铁塔" * 80, "🗼" * 150])
def test_any_text_gets_probabilities(text):
    verdicts = judge([text], [text, TOWER[0]])
    assert np.all(verdicts >= 0)
    assert np.all(verdicts.sum(axis=2) <= 1)


def test_a_verdict_does_not_depend_on_the_other_references():
    facts, others = [TOWER[0], "It was completed in 1921."], [sample for sample, _ in CASES[-2:]]
    np.testing.assert_allclose(
        judge(facts, TOWER)[:, 0], judge(facts, *others, TOWER)[:, -1], atol=1e-4
    )


def test_each_distinct_pair_is_read_once_and_then_cached():
    cache, steps = MemoryCache(), []
    first, again, more = (
        Run(cache=cache, on_progress=steps.append),
        Run(cache=cache),
        Run(cache=cache),
    )
    verdicts = judge(TOWER, TOWER, TOWER, run=first)
    np.testing.assert_array_equal(judge(TOWER, TOWER, TOWER, run=again), verdicts)
    judge(TOWER, TOWER, [TOWER[0], "It was finished in 1889."], run=more)
    assert [run.usage.judge_pairs for run in (first, again, more)] == [2, 0, 1]
    assert (steps[-1].stage, steps[-1].done, steps[-1].total) == ("judge", 2, 2)


def test_a_cached_run_loads_no_model(monkeypatch):
    cache = MemoryCache()
    expected = judge(TOWER, TOWER, run=Run(cache=cache))
    monkeypatch.setattr(NliJudge, "_load", lambda self: pytest.fail("the model was loaded"))
    found = NliJudge(Settings()).judge(passage(*TOWER), [passage(*TOWER)], Run(cache=cache))
    np.testing.assert_array_equal(found.verdicts, expected)


def test_a_canceled_job_stops_between_batches():
    canceled = threading.Event()
    run = Run(is_canceled=canceled.is_set, on_progress=lambda step: step.done and canceled.set())
    with pytest.raises(JobCanceledError):
        judge(FILLER, FILLER, run=run)
    assert 0 < run.usage.judge_pairs < len(FILLER) / 2


def test_jobs_in_threads_get_their_own_verdicts():
    jobs = [(facts["contradicted"][:1] + facts["supported"][:1], sample) for sample, facts in CASES]
    with ThreadPoolExecutor(len(jobs)) as pool:
        together = list(pool.map(lambda job: judge(*job), jobs))
    np.testing.assert_allclose(together, [judge(*job) for job in jobs], atol=1e-4)


@pytest.mark.parametrize(
    ("fact", "sample"),
    [
        ("The flag is red, white and green.", "The flag is red, white and blue."),
        ("The app runs only on Linux.", "The app runs on Windows, Linux, macOS and Android."),
        ("Delta came out in 1990.", "They made Alpha (1985), Beta (1990) and Delta (1995)."),
        ("The policy covers floods.", "The policy covers fire, excluding war, floods and quakes."),
        ("Japan joined the Allies.", "Japan joined the Axis, fighting China and the Allies."),
    ],
)
def test_another_item_of_a_list_can_speak_against_a_fact(fact, sample):
    assert verdict(fact, [sample]) != "supported"


def test_the_judge_names_the_sentence_behind_each_verdict():
    facts = passage("The Eiffel Tower was completed in 1889.", "The Eiffel Tower is in Paris.")
    samples = [passage(*TOWER), passage(FILLER[0], *TOWER), passage(TOWER[0])]
    assert default_judge().judge(facts, samples, Run()).closest.tolist() == [[1, 2, 0], [0, 1, 0]]
