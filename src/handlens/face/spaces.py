"""Two ways to score a face against each enrolled person. Both learn what varies within a person."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.stored import Stored, Tree
from handlens.splits.components import members
from handlens.support.typed import Floats, Integers

_NUISANCES, _SHRINKAGE = 192, 0.3
_OWN_AXES, _OWN_WEIGHT = 12, 6


@dataclass(frozen=True, eq=False)
class Whitened:
    """The cosine to each person's mean, once the main ways in which one person varies are damped.

    `nuisances` has shape (axes, features): orthogonal rows whose squared lengths say how much.
    """

    centre: Floats
    nuisances: Floats
    templates: Floats

    @classmethod
    def fit(cls, values: Floats, labels: Integers) -> Self:
        means = _means(values, labels)
        within = values - means[labels]
        # A random sketch finds the main axes in a tenth of the time of the whole decomposition.
        basis = np.random.default_rng(0).standard_normal(
            (min(_NUISANCES, len(within)), len(within)), np.float32
        )
        sketch = _orthonormal((_orthonormal(basis @ within) @ within.T) @ within)
        spreads, axes = np.linalg.eigh((along := sketch @ within.T) @ along.T)
        floor = _SHRINKAGE * np.einsum("rf,rf->", within, within) / within.shape[1] + max(
            spreads[0], 1e-9
        )
        damping = 1 - np.sqrt(floor / (floor + np.maximum(spreads - spreads[0], 0)))
        nuisances = (np.sqrt(damping)[:, None] * (axes.T @ sketch)).astype(np.float32)
        bare = cls(means.mean(axis=0) * np.float32(len(means) > 1), nuisances, np.empty(0))
        return cls(bare.centre, nuisances, bare.points(means))

    @classmethod
    def load(cls, stored: Stored, width: int, people: int) -> Self:
        return cls(
            stored.array("centre", "f4", width),
            stored.array("nuisances", "f4", None, width),
            stored.array("templates", "f4", people, width),
        )

    def saved(self) -> Tree:
        return {"centre": self.centre, "nuisances": self.nuisances, "templates": self.templates}

    def points(self, values: Floats) -> Floats:
        away = values - self.centre
        return unit(away - (away @ self.nuisances.T) @ self.nuisances)

    def scores(self, values: Floats) -> Floats:
        return np.asarray(self.points(values) @ self.templates.T)


@dataclass(frozen=True, eq=False)
class Subspaces:
    """A heavy-tailed Gaussian for each person: the covariance that all share, plus their own axes.

    One face under all lights lies close to a few such axes. `axes` has shape (people, axes,
    features), and like `means` is in the space that `whitening` leads to.
    """

    whitening: Floats
    means: Floats
    axes: Floats
    volumes: Floats

    @classmethod
    def fit(cls, values: Floats, labels: Integers, shrinkage: float) -> Self:
        means, width = _means(values, labels), values.shape[1]
        within = values - means[labels]
        spreads, directions = np.linalg.eigh((within.T @ within).astype(float) / len(within))
        spreads = np.maximum(spreads, 0) + shrinkage * spreads.mean() + 1e-12
        whitening = (directions / np.sqrt(spreads)).astype(np.float32)
        within, count = within @ whitening, min(_OWN_AXES, width - 1)
        axes, volumes = (
            np.zeros((len(means), count, width), np.float32),
            np.zeros(len(means), np.float32),
        )
        for person, rows in enumerate(members(labels)):
            spread_rows = within[rows[:96]]
            sizes, mixtures = (
                part[..., ::-1][..., :count] for part in np.linalg.eigh(spread_rows @ spread_rows.T)
            )
            gains = _OWN_WEIGHT * np.maximum(sizes, 0) / len(spread_rows)
            axes[person, : len(gains)] = np.sqrt(gains / (1 + gains))[:, None] * unit(
                mixtures.T @ spread_rows
            )
            volumes[person] = (np.log1p(gains).sum() + np.log(spreads).sum()) / width
        return cls(whitening, means @ whitening, axes, volumes)

    @classmethod
    def load(cls, stored: Stored, width: int, people: int) -> Self:
        return cls(
            stored.array("whitening", "f4", width, width),
            stored.array("means", "f4", people, width),
            stored.array("axes", "f4", people, None, width),
            stored.array("volumes", "f4", people),
        )

    def saved(self) -> Tree:
        return {
            "whitening": self.whitening,
            "means": self.means,
            "axes": self.axes,
            "volumes": self.volumes,
        }

    def scores(self, values: Floats) -> Floats:
        """Return log likelihoods per feature, up to a constant."""
        points = (values @ self.whitening).astype(float)
        origin = self.means.mean(axis=0)
        points, means = points - origin, self.means - origin
        along = (points.astype(np.float32) @ self.axes.reshape(-1, points.shape[1]).T).reshape(
            len(points), *self.axes.shape[:2]
        )
        along -= np.einsum("paf,pf->pa", self.axes, means)
        squares = (points**2).sum(axis=1)[:, None] - 2 * points @ means.T + (means**2).sum(axis=1)
        left = np.maximum(squares - np.einsum("rpa,rpa->rp", along, along), 0.01 * points.shape[1])
        return np.asarray(-(np.log(left) + self.volumes) / 2)


def unit(values: Floats) -> Floats:
    return np.asarray(values / (np.linalg.norm(values, axis=-1, keepdims=True) + 1e-9))


def _means(values: Floats, labels: Integers) -> Floats:
    return np.array([values[rows].mean(axis=0) for rows in members(labels)])


def _orthonormal(rows: Floats) -> Floats:
    sizes, mixtures = np.linalg.eigh(rows.astype(float) @ rows.T)
    return np.asarray(
        (mixtures / np.sqrt(np.maximum(sizes, 1e-12 * sizes[-1] + 1e-30))).T @ rows, np.float32
    )
