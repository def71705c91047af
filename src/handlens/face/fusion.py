"""The face paper's chain: LDA inside PCA for each descriptor, CCA to fuse two, and an HMM."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from handlens.face.hmm import Hmms, baum_welch
from handlens.face.spaces import unit
from handlens.learning.classical import ClassicalHead
from handlens.learning.projected import Projection
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers

#: Added to the scatter within people, and to CCA's covariances, as shares of their mean variance.
_LDA_RIDGE, _CCA_RIDGE = 0.1, 0.01
#: A sequence has a mean square of 1, and no state's variance is under this.
VARIANCE_FLOOR = 0.5


def fit_fisher(values: Floats, labels: Integers) -> Projection:
    """LDA inside the PCA subspace in which the scatter within people has full rank."""
    people, centre = int(labels.max()) + 1, values.mean(axis=0, dtype=float)
    centred = values - centre.astype(values.dtype)
    spreads, mixtures = np.linalg.eigh((centred @ centred.T).astype(float))
    count = min(
        max(len(values) - people, people - 1),
        max(1, int(np.count_nonzero(spreads > 1e-6 * spreads[-1]))),
    )
    roots, mixtures = np.sqrt(np.maximum(spreads[-count:], 1e-12)), mixtures[:, -count:]
    points = mixtures * roots
    means = np.eye(people)[labels].T @ points / np.bincount(labels)[:, None]
    scatter = (within := points - means[labels]).T @ within / len(values)
    ridge = _LDA_RIDGE * np.trace(scatter) / count + 1e-6 * roots[-1] ** 2 / len(values)
    towards = np.linalg.solve(scatter + ridge * np.eye(count), means.T)
    sizes, axes = (part[..., :0:-1] for part in np.linalg.eigh(means @ towards))
    directions = towards @ axes / np.sqrt(np.maximum(sizes, 1e-9 * sizes[0] + 1e-30))
    return Projection(centre, centred.T.astype(float) @ (mixtures / roots @ directions), 0.0)


def fit_cca(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Return each centred set's canonical axes, the best correlated first."""
    whitenings = []
    for values in (first, second):
        spreads, axes = np.linalg.eigh(values.T @ values / len(values))
        whitenings.append(
            axes / np.sqrt(np.maximum(spreads, 0) + _CCA_RIDGE * spreads.mean() + 1e-30)
        )
    left, _, right = np.linalg.svd((first @ whitenings[0]).T @ second @ whitenings[1])
    return whitenings[0] @ left, whitenings[1] @ right.T


def fused(first: Projection, second: Projection, values: Floats) -> Projection:
    """Map both descriptors, side by side, to their canonical variates, pair after pair."""
    width = len(first.centre)
    mine, theirs = fit_cca(
        (values[:, :width] - first.centre) @ first.axes,
        (values[:, width:] - second.centre) @ second.axes,
    )
    axes = np.zeros((values.shape[1], 2 * mine.shape[1]))
    axes[:width, ::2], axes[width:, 1::2] = first.axes @ mine, second.axes @ theirs
    return Projection(np.concatenate([first.centre, second.centre]), axes, 0.0)


def as_sequences(points: Floats) -> Floats:
    return np.asarray(unit(points) * np.sqrt(points.shape[1]))


def hmm_epochs(sequences: Floats, labels: Integers) -> Iterator[Hmms]:
    """There is one state fewer than values. With more freedom, any person's model fits anyone."""
    return baum_welch(sequences, labels, max(1, sequences.shape[1] - 1), VARIANCE_FLOOR)


@dataclass(frozen=True, eq=False)
class HmmHead(ClassicalHead):
    """The person whose model has the best Viterbi path through the fused vector wins."""

    projection: Projection
    models: Hmms

    description = (
        "Each was reduced by LDA inside PCA, the two were fused by CCA, and a left-to-right HMM "
        "for each person scored the result."
    )
    needs_every_step = True
    #: The `first` columns are one descriptor, and the rest the other.
    settings = MappingProxyType({"first": 1, "epochs": 2})

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        first, second = np.hsplit(values, [settings["first"]])
        projection = fused(fit_fisher(first, labels), fit_fisher(second, labels), values)
        sequences = as_sequences((values - projection.centre) @ projection.axes)
        return cls(
            projection, next(islice(hmm_epochs(sequences, labels), settings["epochs"], None))
        )

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        means = stored.array("models/means", "f8", None, classes)
        variances, stays = (
            stored.array(f"models/{name}", "f8", *means.shape) for name in ("variances", "stays")
        )
        if variances.min() <= 0 or not 0 < stays.min() <= stays.max() < 1:
            raise ValueError("not probabilities")
        return cls(Projection.load(stored / "projection", width), Hmms(means, variances, stays))

    def parameters(self) -> Tree:
        models = self.models
        return {
            "projection": self.projection.saved(),
            "models": {"means": models.means, "variances": models.variances, "stays": models.stays},
        }

    def raw_scores(self, values: Floats) -> Floats:
        sequences = as_sequences(self.projection.apply(values))
        return np.asarray(self.models.viterbi(sequences) / sequences.shape[1])
