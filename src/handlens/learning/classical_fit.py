"""Fitting the papers' classifiers. What a paper leaves open is chosen on inner folds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from handlens.learning.calibration import calibrate, softmax
from handlens.learning.classical import (
    BoostedHead,
    ClassicalHead,
    DiscriminantHead,
    KnnHead,
    ProjectedHead,
    Projection,
    SvmHead,
    TreeHead,
    VoteHead,
    load_xgboost,
)
from handlens.learning.fusion import HmmHead
from handlens.learning.linear import Scaler
from handlens.learning.rules import fit_rules
from handlens.splits.folds import assign_folds
from handlens.support.typed import Floats, Integers

_INNER_FOLDS = 4


def fit_svm(
    values: Floats,
    labels: Integers,
    *,
    cost: float,
    gamma: float,
    degree: int = 0,
    scaling: str = "range",
) -> SvmHead:
    """`scaling` is "range", for 0 to 1; or "standard", with `gamma` in units of 1 / features."""
    from sklearn.svm import SVC

    scaler = _range_scaler(values)
    if scaling == "standard":
        scaler, gamma = Scaler.fit(values, scaler.rooted), gamma / values.shape[1]
    kernel = {"kernel": "poly", "degree": degree, "coef0": 1} if degree else {}
    machine = SVC(C=cost, gamma=gamma, **kernel).fit(scaler.apply(values, np.inf), labels)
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
        sign * np.column_stack(duals),
        sign * machine.intercept_,
        float(gamma),
        float(degree),
    )


def fit_knn(values: Floats, labels: Integers, *, neighbours: int, scaled: bool = True) -> KnnHead:
    scaler, members = _range_scaler(values), labels[:, None] == np.arange(labels.max() + 1)
    if not scaled:
        scaler = replace(scaler, inverse_spread=np.ones(values.shape[1]))
    return KnnHead(scaler, scaler.apply(values, np.inf), members, float(neighbours))


def fit_tree(values: Floats, labels: Integers, *, criterion: str, leaf: int) -> TreeHead:
    """`leaf` is the fewest rows that a leaf may have."""
    from sklearn.tree import DecisionTreeClassifier

    grown = DecisionTreeClassifier(criterion=criterion, min_samples_leaf=leaf, random_state=0)
    tree = grown.fit(values, labels).tree_
    children = np.column_stack([tree.children_left, tree.children_right])
    return TreeHead(
        children, np.maximum(tree.feature, 0), tree.threshold.copy(), tree.value[:, 0].copy()
    )


def fit_vote(
    values: Floats,
    labels: Integers,
    *,
    cost: float,
    gamma: float,
    neighbours: int,
    criterion: str,
    leaf: int,
) -> VoteHead:
    return VoteHead(
        fit_svm(values, labels, cost=cost, gamma=gamma),
        fit_knn(values, labels, neighbours=neighbours),
        fit_tree(values, labels, criterion=criterion, leaf=leaf),
    )


def _range_scaler(values: Floats) -> Scaler:
    lowest, spread = values.min(axis=0).astype(float), np.ptp(values, axis=0).astype(float)
    return Scaler(np.zeros(len(lowest), bool), lowest, 1 / np.where(spread > 0, spread, np.inf))


def fit_boosted(values: Floats, labels: Integers, *, rounds: int, **settings: Any) -> BoostedHead:
    xgboost = load_xgboost()
    fixed = {"objective": "multi:softprob", "num_class": int(labels.max()) + 1, "nthread": 1}
    booster = xgboost.train(settings | fixed, xgboost.DMatrix(values, labels, nthread=1), rounds)
    return BoostedHead(np.frombuffer(booster.save_raw("json"), np.uint8))


def fit_discriminant(values: Floats, labels: Integers) -> DiscriminantHead:
    """Classes share one covariance, and their priors are their shares."""
    sizes = np.bincount(labels)
    means = np.array([values[labels == k].mean(axis=0) for k in range(len(sizes))])
    within = values - means[labels]
    coefficients = np.linalg.pinv(within.T @ within / len(values), hermitian=True) @ means.T
    return DiscriminantHead(coefficients, np.log(sizes) - (means.T * coefficients).sum(axis=0) / 2)


def fit_projection(values: Floats, *, variance: float, cosine: bool = False) -> Projection:
    """Keep the components that hold this share of the variance; at most half as many as rows."""
    centre = values.mean(axis=0, dtype=float)
    centred = values - centre
    by_rows = len(values) < values.shape[1]
    products = centred @ centred.T if by_rows else centred.T @ centred
    spreads, axes = (own[..., ::-1] for own in np.linalg.eigh(products))
    count = 1 + np.searchsorted(np.cumsum(spreads), variance * spreads.sum())
    axes = axes[:, : min(count, max(1, len(values) // 2))]
    axes = centred.T @ axes if by_rows else axes
    return Projection(centre, axes / (np.linalg.norm(axes, axis=0) + 1e-300), float(cosine))


_FITS: dict[str, Callable[..., ClassicalHead]] = {
    "svm": fit_svm,
    "knn": fit_knn,
    "tree": fit_tree,
    "vote": fit_vote,
    "xgboost": fit_boosted,
    "rules": fit_rules,
    "hmm": HmmHead.fit,
    "lda": fit_discriminant,
}


def fit_classical(
    kind: str,
    choices: Mapping[str, Sequence[Any]],
    values: Floats,
    labels: Integers,
    groups: Integers,
) -> tuple[ClassicalHead, Floats]:
    """Return the head with the best of `choices`, and each row's probabilities from an inner fold.

    Calibration only sharpens or flattens the scores, so the answers are the method's own.
    """
    folds, classes = assign_folds(labels, groups, _INNER_FOLDS, 0), labels.max() + 1

    candidates = [dict(zip(choices, own, strict=True)) for own in product(*choices.values())]
    tried = [(settings, np.zeros((len(labels), classes))) for settings in candidates]
    for test in (folds == fold for fold in np.unique(folds)):
        if len(np.unique(labels[~test])) == classes:
            heads = _heads(kind, candidates, values[~test], labels[~test])
            for (_, scores), head in zip(tried, heads, strict=True):
                scores[test] = head.scores(values[test])
    settings, scores = max(
        tried, key=lambda pair: np.count_nonzero(pair[1].argmax(axis=1) == labels)
    )
    sharpness = calibrate(scores, labels, np.ones(classes), len(np.unique(groups))).sharpness
    return replace(next(_heads(kind, [settings], values, labels)), sharpness=sharpness), softmax(
        sharpness * scores
    )


def _heads(
    kind: str, candidates: Sequence[Mapping[str, Any]], values: Floats, labels: Integers
) -> Iterator[ClassicalHead]:
    """Yield a head for each candidate. Those of a kind such as "pca-svm" share one projection."""
    fit, shared = _FITS[kind.removeprefix("pca-")], ("variance", "cosine")
    if not kind.startswith("pca-"):
        yield from (fit(values, labels, **own) for own in candidates)
        return
    projection = fit_projection(
        values, **{name: own for name, own in candidates[0].items() if name in shared}
    )
    points = projection.apply(values)
    for settings in candidates:
        own = {name: value for name, value in settings.items() if name not in shared}
        yield ProjectedHead(projection, fit(points, labels, **own))
