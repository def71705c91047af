import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from handlens.evaluation.interval import accuracy_interval, difference_interval
from handlens.evaluation.metrics import score_of
from handlens.evaluation.validation import Answers
from tests.helpers import SEEDS


def score(labels, predicted):
    classes = [str(number) for number in range(max(labels.max(), predicted.max()) + 1)]
    predicted = np.atleast_2d(predicted)
    answers = Answers(np.eye(len(classes))[predicted], np.zeros_like(predicted))
    return score_of(classes, labels, answers, np.arange(len(labels)), "")


def test_the_orthodontic_papers_matrix(shared):
    counts = np.loadtxt(shared / "ortho-paper-confusion.csv", int, delimiter=",")
    predicted, labels = (
        np.repeat(axis.ravel(), counts.ravel()) for axis in np.indices(counts.shape)
    )
    found = score(labels, predicted)
    figures = found.accuracy, found.kappa, found.macro_precision, found.balanced_accuracy
    assert [round(100 * figure, 2) for figure in figures] == [94.28, 93.44, 95.30, 90.82]


@given(SEEDS, st.integers(2, 6))
def test_metrics_agree_with_scikit_learn(seed, classes):
    labels = np.arange(25) % classes
    predicted = np.random.default_rng(seed).integers(0, classes, 25)
    found = score(labels, predicted)
    assert found.confusion == metrics.confusion_matrix(labels, predicted).tolist()
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(labels, predicted))
    assert found.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(labels, predicted)
    )
    expected = metrics.precision_recall_fscore_support(
        labels, predicted, average=None, zero_division=0
    )
    table = [
        [figures.precision, figures.recall, figures.f1, figures.n]
        for figures in found.per_class.values()
    ]
    np.testing.assert_allclose(table, np.transpose(expected))
    specificity = metrics.recall_score(labels != 0, predicted != 0)
    assert found.per_class["0"].specificity == pytest.approx(specificity)


def test_repeats_are_averaged_and_add_no_evidence():
    labels, predicted = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1])
    assert score(labels, np.stack([predicted] * 3)) == score(labels, predicted)
    assert score(labels, np.stack([predicted, labels])).confusion == [[1.5, 0.5], [0, 2]]


@given(st.integers(0, 40), st.integers(1, 5))
def test_independent_photos_get_wilsons_interval_and_copies_do_not_narrow_it(hits, copies):
    right = np.repeat(np.arange(40) < hits, copies) * 1.0
    expected = stats.binomtest(hits, 40).proportion_ci(method="wilson")
    assert accuracy_interval(right, np.repeat(np.arange(40), copies)) == pytest.approx(expected)


@pytest.mark.parametrize("accuracy", [0.7, 0.97])
@pytest.mark.parametrize("likeness", [0.01, 0.3, 0.9])
@pytest.mark.parametrize("count", [8, 50])
def test_the_interval_covers_the_truth_with_dependent_groups(accuracy, likeness, count):
    random, total = np.random.default_rng(0), 1 / likeness - 1
    groups = np.repeat(np.arange(count), random.integers(2, 20, count))
    covered = 0
    for _ in range(400):
        chances = random.beta(accuracy * total, (1 - accuracy) * total, count)
        low, high = accuracy_interval(1.0 * (random.random(len(groups)) < chances[groups]), groups)
        covered += low <= accuracy <= high
    assert covered / 400 > 0.92


@given(SEEDS)
def test_roc_auc_agrees_with_scikit_learn_ties_included(seed):
    labels = np.arange(30) % 3
    shares = np.random.default_rng(seed).integers(1, 4, (30, 3))
    shares = shares / shares.sum(axis=1, keepdims=True)
    found = score_of("abc", labels, Answers(shares[None], np.zeros((1, 30))), np.arange(30), "")
    assert found.roc_auc == pytest.approx(metrics.roc_auc_score(labels, shares, multi_class="ovr"))


def test_calibration_error_and_the_ok_share_by_eye():
    shares = np.array([[[0.95, 0.05], [0.95, 0.05], [0.35, 0.65], [0.35, 0.65]]])
    found = score_of(
        "ab", np.array([0, 0, 0, 1]), Answers(shares, np.array([[0, 2, 0, 1]])), np.arange(4), ""
    )
    assert found.calibration_error == pytest.approx((0.05 + 0.15) / 2)
    assert (found.ok_share, found.ok_accuracy, found.unfamiliar_share) == (0.5, 0.5, 0.25)


@pytest.mark.parametrize(("better", "worse"), [(0.02, 0.02), (0.1, 0.02), (0.2, 0.2)])
@pytest.mark.parametrize("copies", [1, 4])
def test_the_paired_interval_covers_the_true_difference(better, worse, copies):
    random, groups, covered = np.random.default_rng(0), np.repeat(np.arange(60), copies), 0
    for _ in range(400):
        differences = random.choice([1.0, -1, 0], 60, p=[better, worse, 1 - better - worse])
        low, high = difference_interval(differences[groups], groups)
        covered += low <= better - worse <= high
    assert covered / 400 > 0.92
    assert high - low < 0.4
