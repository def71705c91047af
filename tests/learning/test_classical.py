import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from handlens.learning.boosted import BoostedHead
from handlens.learning.knn import KnnHead
from handlens.learning.svm import SvmHead
from handlens.learning.tree import TreeHead
from handlens.learning.vote import VoteHead
from tests.helpers import SEEDS
from tests.learning.test_linear import clouds


@given(SEEDS, st.integers(2, 5))
def test_the_svm_agrees_with_scikit_learn(seed, classes):
    (values, labels), (new, _) = (clouds([12] * classes, 6, seed + step) for step in (0, 1))
    reference = make_pipeline(StandardScaler(), SVC(C=10, gamma=1 / 6, break_ties=True)).fit(
        values, labels
    )
    scores = SvmHead.fit_once(values, labels, cost=10, gamma=1, scaling="standard").scores(new)
    np.testing.assert_array_equal(scores.argmax(axis=1), reference.predict(new))
    if classes > 2:
        np.testing.assert_allclose(scores, reference.decision_function(new), atol=1e-6)


def test_the_trees_agree_with_xgboosts_classifier():
    values, labels = clouds([30] * 3, 6, 0)
    reference = xgboost.XGBClassifier(n_estimators=20, learning_rate=0.1, max_depth=3).fit(
        values, labels
    )
    head = BoostedHead.fit_once(values, labels, rounds=20, eta=0.1, max_depth=3)
    np.testing.assert_allclose(
        head.probabilities(values), reference.predict_proba(values), atol=1e-6
    )


def test_open_settings_are_chosen_on_inner_folds():
    values, labels = clouds([30] * 3, 6, 0, 3)
    choices = {"cost": [10], "gamma": [500, 1], "scaling": ["standard"]}
    head, left_out = SvmHead.tuned(values, labels, np.arange(90), choices)
    assert head.gamma == pytest.approx(1 / 6)
    assert left_out.max(axis=1).mean() == pytest.approx(
        (left_out.argmax(axis=1) == labels).mean(), abs=0.06
    )


@pytest.mark.parametrize(
    ("fit", "settings", "reference"),
    [
        (
            SvmHead.fit_once,
            {"cost": 3, "gamma": 1, "degree": 1},
            SVC(C=3, kernel="linear", break_ties=True),
        ),
        (
            SvmHead.fit_once,
            {"cost": 3, "gamma": 0.1, "degree": 3},
            SVC(C=3, kernel="poly", gamma=0.1, coef0=1, break_ties=True),
        ),
        (KnnHead.fit_once, {"neighbours": 5}, KNeighborsClassifier(5)),
        (
            TreeHead.fit_once,
            {"criterion": "entropy", "leaf": 2},
            DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0),
        ),
    ],
)
@given(SEEDS, st.integers(2, 4))
def test_the_grain_papers_heads_agree_with_scikit_learn(fit, settings, reference, seed, classes):
    (values, labels), (new, _) = (clouds([15] * classes, 5, seed + step) for step in (0, 1))
    expected = make_pipeline(MinMaxScaler(), reference).fit(values, labels).predict(new)
    np.testing.assert_array_equal(
        fit(values, labels, **settings).scores(new).argmax(axis=1), expected
    )


def test_the_majority_wins_and_the_svm_breaks_ties():
    (values, labels), (new, _) = (clouds([40] * 4, 5, seed, 1) for seed in (0, 1))
    head = VoteHead.fit_once(
        values, labels, cost=10, gamma=0.8, neighbours=5, criterion="gini", leaf=1
    )
    svm, knn, tree = (
        member.scores(new).argmax(axis=1) for member in (head.svm, head.knn, head.tree)
    )
    assert ((knn == tree) & (knn != svm)).any()
    np.testing.assert_array_equal(head.scores(new).argmax(axis=1), np.where(knn == tree, knn, svm))
