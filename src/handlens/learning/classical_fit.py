"""Fitting the papers' classifiers. What a paper leaves open is chosen on inner folds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from handlens.learning.calibration import calibrate, softmax
from handlens.learning.classical import BoostedHead, SvmHead
from handlens.learning.linear import Scaler
from handlens.splits.folds import assign_folds
from handlens.support.typed import Floats, Integers

_INNER_FOLDS = 4


def fit_svm(values: Floats, labels: Integers, *, cost: float, gamma: float) -> SvmHead:
    """`gamma` is in units of 1 / features, on standardised features."""
    from sklearn.svm import SVC

    scaler = Scaler.fit(values, np.zeros(values.shape[1], bool))
    gamma /= values.shape[1]
    machine = SVC(C=cost, gamma=gamma).fit(scaler.apply(values, np.inf), labels)
    owners = np.repeat(machine.classes_, machine.n_support_)
    duals = [
        machine.dual_coef_[second - 1] * (owners == first)
        + machine.dual_coef_[first] * (owners == second)
        for first, second in combinations(machine.classes_, 2)
    ]
    sign = -1 if len(duals) == 1 else 1  # scikit-learn turns a lone pair round
    return SvmHead(
        scaler,
        machine.support_vectors_,
        sign * np.transpose(duals),
        sign * machine.intercept_,
        gamma,
    )


def fit_boosted(values: Floats, labels: Integers, *, rounds: int, **settings: Any) -> BoostedHead:
    import xgboost

    fixed = {"objective": "multi:softprob", "num_class": int(labels.max()) + 1, "nthread": 1}
    booster = xgboost.train(settings | fixed, xgboost.DMatrix(values, labels, nthread=1), rounds)
    return BoostedHead(np.frombuffer(booster.save_raw("json"), np.uint8))


_FITS: dict[str, Callable[..., SvmHead | BoostedHead]] = {"svm": fit_svm, "xgboost": fit_boosted}


def fit_classical(
    kind: str,
    choices: Mapping[str, Sequence[Any]],
    values: Floats,
    labels: Integers,
    groups: Integers,
) -> tuple[SvmHead | BoostedHead, Floats]:
    """Return the head with the best of `choices`, and each row's probabilities from an inner fold.

    Calibration only sharpens or flattens the scores, so the answers are the method's own.
    """
    folds, classes = assign_folds(labels, groups, _INNER_FOLDS, 0), labels.max() + 1

    def inner_scores(settings: Mapping[str, Any]) -> Floats:
        scores = np.zeros((len(labels), classes))
        for test in (folds == fold for fold in np.unique(folds)):
            if len(np.unique(labels[~test])) == classes:
                scores[test] = _FITS[kind](values[~test], labels[~test], **settings).scores(
                    values[test]
                )
        return scores

    candidates = [dict(zip(choices, own, strict=True)) for own in product(*choices.values())]
    tried = [(settings, inner_scores(settings)) for settings in candidates]
    settings, scores = max(
        tried, key=lambda pair: np.count_nonzero(pair[1].argmax(axis=1) == labels)
    )
    sharpness = calibrate(scores, labels, np.ones(classes), len(np.unique(groups))).sharpness
    return replace(_FITS[kind](values, labels, **settings), sharpness=sharpness), softmax(
        sharpness * scores
    )
