"""Classifiers on principal components."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from handlens.learning.classical import ClassicalHead
from handlens.learning.knn import KnnHead
from handlens.learning.stored import Stored, Tree
from handlens.learning.svm import SvmHead
from handlens.support.typed import Floats, Integers


@dataclass(frozen=True, eq=False)
class DiscriminantHead(ClassicalHead):
    """Linear discriminant analysis: `coefficients` has shape (features, classes)."""

    coefficients: Floats
    intercepts: Floats

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        """Classes share one covariance, and their priors are their shares."""
        sizes = np.bincount(labels)
        means = np.array([values[labels == k].mean(axis=0) for k in range(len(sizes))])
        within = values - means[labels]
        coefficients = np.linalg.pinv(within.T @ within / len(values), hermitian=True) @ means.T
        return cls(coefficients, np.log(sizes) - (means.T * coefficients).sum(axis=0) / 2)

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        return cls(
            stored.array("coefficients", "f8", width, classes),
            stored.array("intercepts", "f8", classes),
        )

    def parameters(self) -> Tree:
        return {"coefficients": self.coefficients, "intercepts": self.intercepts}

    def raw_scores(self, values: Floats) -> Floats:
        return np.asarray(np.einsum("rf,fc->rc", values, self.coefficients) + self.intercepts)


@dataclass(frozen=True, eq=False)
class Projection:
    """Onto principal `axes`, of shape (features, components); with `cosine`, to length 1."""

    centre: Floats
    axes: Floats
    cosine: float

    @classmethod
    def fit(cls, values: Floats, variance: float, cosine: bool) -> Self:
        """Keep the components that hold this share of variance, up to half as many as rows."""
        centre = values.mean(axis=0, dtype=float)
        centred = values - centre
        by_rows = len(values) < values.shape[1]
        products = centred @ centred.T if by_rows else centred.T @ centred
        spreads, axes = (part[..., ::-1] for part in np.linalg.eigh(products))
        count = 1 + np.searchsorted(np.cumsum(spreads), variance * spreads.sum())
        axes = axes[:, : min(count, max(1, len(values) // 2))]
        axes = centred.T @ axes if by_rows else axes
        return cls(centre, axes / (np.linalg.norm(axes, axis=0) + 1e-300), float(cosine))

    @classmethod
    def load(cls, stored: Stored, width: int) -> Self:
        return cls(
            stored.array("centre", "f8", width),
            stored.array("axes", "f8", width, None),
            stored.number("cosine"),
        )

    def saved(self) -> Tree:
        return {"centre": self.centre, "axes": self.axes, "cosine": self.cosine}

    def apply(self, values: Floats) -> Floats:
        points = np.einsum("rf,fc->rc", values - self.centre, self.axes)
        lengths = np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
        return np.asarray(points / lengths if self.cosine else points)


@dataclass(frozen=True, eq=False)
class ProjectedHead(ClassicalHead):
    """Another head, on principal components."""

    projection: Projection
    inner: ClassicalHead

    inner_kind: ClassVar[type[ClassicalHead]]
    settings = MappingProxyType({"variance": 0.95, "cosine": False})

    @classmethod
    def fit_each(
        cls, values: Floats, labels: Integers, candidates: Sequence[Mapping[str, Any]]
    ) -> Iterator[Self]:
        """Candidates that ask for the same projection share it."""
        projected: dict[tuple[float, bool], tuple[Projection, Floats]] = {}
        for settings in candidates:
            if (key := (settings["variance"], settings["cosine"])) not in projected:
                projection = Projection.fit(values, *key)
                projected[key] = projection, projection.apply(values)
            projection, points = projected[key]
            yield cls(projection, cls.inner_kind.fit_once(points, labels, **settings))

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        return next(cls.fit_each(values, labels, [settings]))

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        projection = Projection.load(stored / "projection", width)
        components = projection.axes.shape[1]
        return cls(
            projection, cls.inner_kind.from_parameters(stored / "inner", components, classes)
        )

    def parameters(self) -> Tree:
        return {"projection": self.projection.saved(), "inner": self.inner.parameters()}

    def raw_scores(self, values: Floats) -> Floats:
        return self.inner.raw_scores(self.projection.apply(values))


class PcaLdaHead(ProjectedHead):
    description = "Principal components entered a linear discriminant."
    inner_kind = DiscriminantHead


class PcaSvmHead(ProjectedHead):
    description = (
        "Principal components entered a support vector machine, tuned on four inner folds."
    )
    inner_kind = SvmHead
    settings = MappingProxyType({**ProjectedHead.settings, **SvmHead.settings})


class PcaKnnHead(ProjectedHead):
    description = "Principal components entered a nearest-neighbour vote."
    inner_kind = KnnHead
    settings = MappingProxyType({**ProjectedHead.settings, **KnnHead.settings})
