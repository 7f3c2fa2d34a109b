import itertools

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sklearn_metrics

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation import metrics, weighted_metrics

# Few distinct scores, so that most examples have ties.
labelled_scores = st.lists(
    st.tuples(st.integers(0, 8).map(lambda n: n / 8), st.booleans()), min_size=3, max_size=30
)
NAMES = ["auroc", "auc_pr", "auarc", "pearson", "spearman", "ucce", "qcce"]


def columns(pairs):
    scores, labels = np.array(pairs, dtype=float).T
    assume(np.ptp(scores) > 0 and np.ptp(labels) > 0)
    return scores, labels


@given(labelled_scores)
def test_metrics_agree_with_scikit_learn_and_scipy(pairs):
    scores, labels = columns(pairs)
    precision, recall, _ = sklearn_metrics.precision_recall_curve(labels, scores)
    expected = {
        "auroc": sklearn_metrics.roc_auc_score(labels, scores),
        "auc_pr": sklearn_metrics.auc(recall, precision),
        "pearson": stats.pearsonr(scores, labels).statistic,
        "spearman": stats.spearmanr(scores, labels).statistic,
    }
    assert {name: getattr(metrics, name)(scores, labels) for name in expected} == pytest.approx(
        expected
    )


@given(labelled_scores.map(lambda pairs: pairs[:5]))
def test_auarc_is_the_mean_over_every_order_of_the_ties(pairs):
    scores, labels = columns(pairs)
    areas = [
        np.mean(np.cumsum(labels[list(order)]) / np.arange(1, len(order) + 1))
        for order in itertools.permutations(range(len(scores)))
        if np.all(np.diff(scores[list(order)]) >= 0)
    ]
    assert metrics.auarc(scores, labels) == pytest.approx(np.mean(areas))


@pytest.mark.parametrize("name", NAMES)
@given(pairs=labelled_scores, seed=st.integers(0, 99))
def test_counts_stand_for_repeated_items(name, pairs, seed):
    scores, labels = np.array(pairs, dtype=float).T
    counts = np.random.default_rng(seed).integers(0, 4, len(scores))
    repeated = np.repeat(scores, counts), np.repeat(labels, counts)
    assume(counts.sum() >= 3 and all(np.ptp(column) > 0 for column in repeated))
    [weighted] = getattr(weighted_metrics, name)(scores, labels, counts[None].astype(float))
    assert weighted == pytest.approx(getattr(metrics, name)(*repeated))


def test_cases_worked_on_paper():
    assert metrics.auroc([0.1, 0.4, 0.4, 0.8], [0, 0, 1, 1]) == 3.5 / 4
    assert metrics.auarc([0.1, 0.2, 0.3], [1, 0, 1]) == pytest.approx((1 + 1 / 2 + 2 / 3) / 3)
    assert metrics.auc_pr([0.9, 0.5, 0.1], [1, 0, 1]) == pytest.approx(1 / 2 + (1 / 2 + 2 / 3) / 4)
    # Confidences 0.95 and 0.91 share a bin, with a gap of 0.43; 0.25 has a gap of 0.25.
    assert metrics.ucce([0.05, 0.09, 0.75], [1, 0, 0]) == pytest.approx((2 * 0.43 + 0.25) / 3)
    assert metrics.ucce([0.9, 0.85], [1, 0]) == pytest.approx(0.375)
    assert metrics.ucce([1.7, -1], [0, 1]) == 0


def test_qcce_matches_ten_slices_of_the_sorted_scores():
    rng = np.random.default_rng(0)
    uncertainty, factuality = np.sort(rng.random(50)), rng.random(50)
    gaps = (1 - uncertainty - factuality).reshape(10, 5).mean(axis=1)
    assert metrics.qcce(uncertainty, factuality) == pytest.approx(np.abs(gaps).mean())


def test_qcce_does_not_depend_on_the_order_of_ties():
    assert metrics.qcce([0.5] * 20, [0] * 10 + [1] * 10) == pytest.approx(0)


def test_within_answer_auroc_skips_answers_with_one_class():
    scores = [[0.1, 0.9], [0.8, 0.7], [0.3, 0.3], [0.5, 0.6], []]
    is_false = [[0, 1], [0, 1], [0, 1], [1, 1], []]
    assert metrics.within_answer_auroc(scores, is_false) == (1 + 0 + 0.5) / 3


def test_an_infinite_score_ranks_as_the_most_uncertain():
    assert metrics.auroc([np.inf, np.inf, 0.99], [1, 1, 0]) == 1


@pytest.mark.parametrize(
    ("metric", "scores", "labels", "message"),
    [
        (metrics.auroc, [0.1, 0.2], [1, 1], "same label"),
        (metrics.auc_pr, [0.1, 0.2], [0, 0], "same label"),
        (metrics.auarc, [0.3, 0.3], [0, 1], "Every score is the same"),
        (metrics.auroc, [], [], "at least 2"),
        (metrics.pearson, [0.1, 0.2], [0, 1], "at least 3"),
        (metrics.pearson, [0.1, 0.3 - 0.2, 0.1], [0, 1, 0], "Every score is the same"),
        (metrics.spearman, [0.1, 0.2, 0.3], [1, 1, 1], "equally factual"),
        (metrics.qcce, [0.1], [1], "at least 2"),
        (metrics.within_answer_auroc, [[0.1], [0.2]], [[0], [1]], "No answer has both"),
        (metrics.within_answer_auroc, [], [], "No answer has both"),
    ],
)
def test_an_undefined_metric_says_why(metric, scores, labels, message):
    with pytest.raises(UndefinedMetricError, match=message):
        metric(scores, labels)


def test_a_missing_score_is_refused():
    with pytest.raises(ValueError, match="missing"):
        metrics.auroc([None, 0.2], [1, 0])
