import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from handlens.learning.calibration import calibrate, softmax
from handlens.learning.linear_fit import fit_linear
from handlens.learning.ridge import fit_ridge
from tests.helpers import SEEDS


def clouds(sizes, width, seed, distance=2.0, telling=None):
    labels = np.repeat(range(len(sizes)), sizes)
    centres = np.random.default_rng(99).normal(size=(len(sizes), width))
    centres[:, telling or width :] = 0
    centres *= distance / np.linalg.norm(centres, axis=1, keepdims=True)
    return centres[labels] + np.random.default_rng(seed).normal(size=(len(labels), width)), labels


def fit(values, labels, groups=None, families=None):
    families = np.zeros(values.shape[1], int) if families is None else families
    groups = np.arange(len(labels)) if groups is None else groups
    options = {"weights": [1] * (families.max() + 1), "rooted": np.zeros(len(families), bool)}
    return fit_linear(values, labels, groups, families=families, **options)[0]


@given(SEEDS, st.sampled_from([1, 3, 24, 60]), st.sampled_from([0.01, 1.0]))
def test_ridge_and_its_left_out_predictions_equal_refits(seed, width, penalty):
    random = np.random.default_rng(seed)
    design, targets = random.normal(size=(24, width)), random.normal(size=(24, 2))
    groups = random.integers(0, 9, 24)
    coefficients, residuals, left_out = fit_ridge(design.__getitem__, targets, groups, penalty)
    reference = Ridge(penalty, fit_intercept=False)
    np.testing.assert_allclose(coefficients, reference.fit(design, targets).coef_.T, atol=1e-8)
    np.testing.assert_allclose(residuals, targets - reference.predict(design), atol=1e-7)
    for group in set(groups):
        in_group = groups == group
        expected = reference.fit(design[~in_group], targets[~in_group]).predict(design[in_group])
        np.testing.assert_allclose(left_out[in_group], expected, atol=1e-7)


@pytest.mark.parametrize("grid", [(1, 3), (1, 7), (6, 6)])
@pytest.mark.parametrize("sizes", [[20], [10, 30]])
def test_classes_that_lie_between_others_are_not_masked(grid, sizes):
    random, places = np.random.default_rng(0), 5 * np.indices(grid).reshape(2, -1).T
    centres, classes = places @ np.linalg.qr(random.normal(size=(8, 2)))[0].T, range(len(places))
    labels, truth = np.repeat(classes, np.resize(sizes, len(places))), np.repeat(classes, 100)
    values, new = (
        centres[classes] + random.normal(size=(len(classes), 8)) for classes in (labels, truth)
    )
    shares = fit(values, labels).probabilities(new)
    accuracy = (shares.argmax(axis=1) == truth).mean()
    assert accuracy > 0.9  # the true centres give 0.98
    assert accuracy - 0.15 < shares.max(axis=1).mean() < accuracy + 0.03


def test_calibration_recovers_the_true_sharpness():
    random = np.random.default_rng(0)
    scores = random.normal(size=(20_000, 3))
    labels = (2.5 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert calibrate(scores, labels, np.ones(3), 20_000).inverse_temperature == pytest.approx(
        2.5, rel=0.03
    )


def test_a_few_faultless_rows_give_no_certainty():
    labels = np.arange(8) % 2
    inverse_temperature = calibrate(np.eye(2)[labels], labels, np.ones(2), 8).inverse_temperature
    assert softmax(np.array([inverse_temperature, 0]))[0] == pytest.approx(0.9, abs=1e-3)


@pytest.mark.parametrize("distance", [0.001, 1.5, 3])
def test_confidence_matches_accuracy(distance):
    values, labels = clouds([500] * 3, 100, 0, distance)
    shares = np.array(
        [fit(*clouds([80] * 3, 100, seed, distance)).probabilities(values) for seed in range(1, 9)]
    )
    assert shares.max(axis=2).mean() == pytest.approx(
        (shares.argmax(axis=2) == labels).mean(), abs=0.04
    )


@pytest.mark.parametrize("width", [10, 600])
def test_a_rare_class_is_not_swamped(width):
    head = fit(*clouds([200, 15], width, 0, 2.5))
    values, labels = clouds([500, 500], width, 1, 2.5)
    right = head.probabilities(values).argmax(axis=1) == labels
    assert abs(right[:500].mean() - right[500:].mean()) < 0.2


def test_the_telling_family_gains_weight():
    values, labels = clouds([60] * 3, 160, 0, 2, telling=80)
    families = np.arange(160) // 80
    apart, together = (
        np.abs(fit(values, labels, families=numbering).coefficients)
        for numbering in (families, None)
    )
    assert apart[80:].sum() / apart.sum() < 0.8 * together[80:].sum() / together.sum()


def test_constant_features_and_wild_values_are_harmless():
    values, labels = clouds([20, 20], 30, 0, 6)
    values[:, 0] = 0.1
    head = fit(values, labels)
    values[:, :2] = 1e30
    assert (head.probabilities(values).argmax(axis=1) == labels).all()


@pytest.mark.parametrize("groups", [[0, 0, 1, 1], [0, 1, 2, 2], [0, 0, 0, 0]])
def test_classes_of_one_group_still_fit(groups):
    values, labels = clouds([2, 2], 20, 0, 9)
    assert fit(values, labels, np.array(groups)).probabilities(values).argmax(axis=1).tolist() == [
        0,
        0,
        1,
        1,
    ]
