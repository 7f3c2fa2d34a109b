import random

import pytest
from sklearn import metrics

from gauss_uq.evaluation.span_figures import (
    is_called_wrong,
    span_figures,
    spans_in_no_fact,
    wrong_facts,
)
from support.labelled_rows import spanned_answers, with_facts


def test_the_figures_match_those_worked_out_by_hand():
    assert span_figures(spanned_answers()) == pytest.approx(
        {
            # Answers 1, 2 and 5 are wrong; 1 and 3 are called so.
            "answer_precision": 1 / 2,
            "answer_recall": 1 / 3,
            "answer_f1": 2 / 5,
            "answer_balanced_accuracy": (1 / 3 + 1 / 2) / 2,
            # The wrong facts have 0.9 and 0.5, and the others 0.1, 0.7 and 0.5.
            "sentence_auroc": (3 + 1.5) / 6,
            # 4 + 10 characters are marked, 6 + 2 + 3 are wrong, and 2 are both.
            "span_precision": 2 / 14,
            "span_recall": 2 / 11,
            "span_f1": 4 / 25,
        }
    )


def test_a_span_that_only_borders_a_fact_is_not_in_it():
    result = with_facts(((0, 10), 0.1), ((20, 30), 0.1), (None, 0.1))
    assert wrong_facts(result, [(10, 20)]) == [False, False, None]
    assert wrong_facts(result, [(9, 21)]) == [True, True, None]
    assert wrong_facts(result, []) == [False, False, False]
    assert spans_in_no_fact(result, [(10, 20), (9, 21), (30, 31)]) == 2


def test_an_answer_without_a_score_is_right_only_if_it_claims_nothing():
    statuses = "abstained", "no_claims", "insufficient_samples"
    assert [is_called_wrong(with_facts(status=each)) for each in statuses] == [False, False, True]
    unjudged = with_facts(((0, 5), None), ((5, 9), 1.0))
    assert span_figures([(unjudged, [(0, 2)])])["sentence_auroc"] == 1


def test_a_figure_that_the_rows_leave_undefined_is_none():
    assert set(span_figures([]).values()) == {None}
    assert set(span_figures([(with_facts(((0, 5), 0.1)), [])]).values()) == {None}
    missed = span_figures([(with_facts(((0, 5), 0.1)), [(0, 2)])])
    assert (missed["answer_precision"], missed["answer_f1"], missed["span_f1"]) == (None, 0, 0)


@pytest.mark.parametrize("seed", range(10))
def test_random_spans_give_what_scikit_learn_finds_character_by_character(seed):
    rng = random.Random(seed)

    def spans(least, most):
        return [tuple(sorted(rng.sample(range(41), 2))) for _ in range(rng.randint(least, most))]

    def mask(found):
        return [any(start <= at < end for start, end in found) for at in range(40)]

    pairs, answers, sentences, characters = [], [], [], []
    for _ in range(30):
        facts = [(span, rng.choice([0.1, 0.3, 0.5, 0.8]), *spans(0, 2)) for span in spans(1, 3)]
        wrong = spans(0, 2)
        pairs.append((with_facts(*facts), wrong))
        answers.append((bool(wrong), any(fact[1] > 0.5 for fact in facts)))
        sentences += [(any(mask(wrong)[slice(*span)]), score) for span, score, *_ in facts]
        marks = [mark for _, score, *own in facts if score > 0.5 for mark in own]
        characters += zip(mask(wrong), mask(marks), strict=True)
    expected = {
        "answer_balanced_accuracy": metrics.balanced_accuracy_score(*zip(*answers, strict=True)),
        "sentence_auroc": metrics.roc_auc_score(*zip(*sentences, strict=True)),
    }
    for of, items in ("answer", answers), ("span", characters):
        found = metrics.precision_recall_fscore_support(*zip(*items, strict=True), average="binary")
        expected |= {f"{of}_{n}": found[i] for i, n in enumerate(["precision", "recall", "f1"])}
    assert span_figures(pairs) == pytest.approx(expected)
