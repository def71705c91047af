import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from handlens.learning.classical_fit import fit_boosted, fit_classical, fit_svm
from tests.helpers import SEEDS
from tests.learning.test_linear import clouds


@given(SEEDS, st.integers(2, 5))
def test_the_svm_agrees_with_scikit_learn(seed, classes):
    (values, labels), (new, _) = (clouds([12] * classes, 6, seed + step) for step in (0, 1))
    reference = make_pipeline(StandardScaler(), SVC(C=10, gamma=1 / 6, break_ties=True)).fit(
        values, labels
    )
    scores = fit_svm(values, labels, cost=10, gamma=1).scores(new)
    np.testing.assert_array_equal(scores.argmax(axis=1), reference.predict(new))
    if classes > 2:
        np.testing.assert_allclose(scores, reference.decision_function(new), atol=1e-6)


def test_the_trees_agree_with_xgboosts_classifier():
    values, labels = clouds([30] * 3, 6, 0)
    reference = xgboost.XGBClassifier(n_estimators=20, learning_rate=0.1, max_depth=3).fit(
        values, labels
    )
    head = fit_boosted(values, labels, rounds=20, eta=0.1, max_depth=3)
    np.testing.assert_allclose(
        head.probabilities(values), reference.predict_proba(values), atol=1e-6
    )


def test_open_settings_are_chosen_on_inner_folds():
    values, labels = clouds([30] * 3, 6, 0, 3)
    head, left_out = fit_classical(
        "svm", {"cost": [10], "gamma": [500, 1]}, values, labels, np.arange(90)
    )
    assert head.gamma == pytest.approx(1 / 6)
    assert left_out.max(axis=1).mean() == pytest.approx(
        (left_out.argmax(axis=1) == labels).mean(), abs=0.06
    )
