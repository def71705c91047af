"""Two ways to score a face against each enrolled person. Both learn what varies within a person."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.stored import Stored, Tree
from handlens.splits.components import members
from handlens.support.typed import Array, Floats, Integers

_NUISANCES, _SHRINKAGE = 192, 0.3
#: How many axes of their own a person has, and how much they count: by the most pixels that apply.
_OWN_AXES = {20: (19, 40), 40: (12, 15), math.inf: (12, 6)}
_RIVALS = 4
_NOISE_WEIGHT, _MOST_ROWS = 5, 96


@dataclass(frozen=True, eq=False)
class Whitened:
    """The cosine to each person's mean, once the main ways in which one person varies are damped.

    `nuisances` has shape (axes, features): orthogonal rows whose squared lengths say how much.
    """

    centre: Floats
    nuisances: Floats
    templates: Floats

    @classmethod
    def fit(cls, values: Floats, labels: Integers, most_axes: int = _NUISANCES) -> Self:
        means = means_of(values, labels)
        within = values - means[labels]
        # A random sketch finds the main axes in a tenth of the time of the whole decomposition.
        basis = np.random.default_rng(0).standard_normal(
            (min(_NUISANCES, most_axes, len(within)), len(within)), np.float32
        )
        sketch = _orthonormal((_orthonormal(basis @ within) @ within.T) @ within)
        spreads, axes = np.linalg.eigh((along := sketch @ within.T) @ along.T)
        floor = _SHRINKAGE * np.einsum("rf,rf->", within, within) / within.shape[1] + max(
            spreads[0], 1e-9
        )
        damping = 1 - np.sqrt(floor / (floor + np.maximum(spreads - spreads[0], 0)))
        nuisances = halved(np.sqrt(damping)[:, None] * (axes.T @ sketch))
        bare = cls(halved(means.mean(axis=0) * (len(means) > 1)), nuisances, np.empty(0))
        return cls(bare.centre, nuisances, halved(bare.points(means)))

    @classmethod
    def load(cls, stored: Stored, width: int, people: int) -> Self:
        return cls(
            floats(stored, "centre", width),
            floats(stored, "nuisances", None, width),
            floats(stored, "templates", people, width),
        )

    def saved(self) -> Tree:
        return {name: narrowed(array) for name, array in vars(self).items()}

    def damped(self, values: Floats) -> Floats:
        away = values - self.centre
        return np.asarray(away - (away @ self.nuisances.T) @ self.nuisances)

    def points(self, values: Floats) -> Floats:
        return unit(self.damped(values))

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
    #: The `directions` and `gains` from which `_whitening` makes it, if it was saved in that form.
    factors: tuple[Floats, Floats] | None = None

    @classmethod
    def fit(
        cls,
        values: Floats,
        labels: Integers,
        shrinkage: float,
        rank: int,
        noise: Floats | None = None,
    ) -> Self:
        """Beyond `rank` directions, all count alike. `noise` has samples of what probes add."""
        means, width = means_of(values, labels), values.shape[1]
        within = values - means[labels]
        count, own_weight = next(own for most, own in _OWN_AXES.items() if width <= most)
        shared = (within.T @ within).astype(float) / len(within)
        floor = shrinkage * shared.trace() / width + 1e-12
        if noise is not None:
            shared += _NOISE_WEIGHT * (noise.T @ noise) / len(noise)
        spreads, directions = (part[..., ::-1] for part in np.linalg.eigh(shared))
        spreads, rank = np.maximum(spreads, 0) + floor, min(rank, width - 1)
        spreads[rank:] = spreads[rank:].mean()
        factors = halved(directions[:, :rank]), (spreads[: rank + 1] ** -0.5).astype(np.float32)
        whitening = _whitening(*factors)
        within = within @ whitening
        axes, volumes = (
            np.zeros((len(means), count, width), np.float32),
            np.zeros(len(means), np.float32),
        )
        for person, rows in enumerate(members(labels)):
            sizes, found = _main_axes(within[rows], count)
            gains = own_weight * np.maximum(sizes, 0)
            axes[person, : len(gains)] = np.sqrt(gains / (1 + gains))[:, None] * found
            volumes[person] = (np.log1p(gains).sum() + np.log(spreads).sum()) / width
        return cls(whitening, means @ whitening, halved(axes), volumes, factors)

    @classmethod
    def load(cls, stored: Stored, width: int, people: int) -> Self:
        factors = None
        if "directions" in stored:
            directions = floats(stored, "directions", width, None)
            factors = directions, stored.array("gains", "f4", directions.shape[1] + 1)
        return cls(
            _whitening(*factors) if factors else stored.array("whitening", "f4", width, width),
            stored.array("means", "f4", people, width),
            floats(stored, "axes", people, None, width),
            stored.array("volumes", "f4", people),
            factors,
        )

    def saved(self) -> Tree:
        whitening = {"whitening": self.whitening}
        if self.factors:
            whitening = {"directions": narrowed(self.factors[0]), "gains": self.factors[1]}
        axes = narrowed(self.axes)
        return whitening | {"means": self.means, "axes": axes, "volumes": self.volumes}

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


def standing(scores: Floats) -> Floats:
    """Return how far each score stands above the few that follow the best in its row."""
    rivals = -np.sort(-scores, axis=-1)[..., 1 : 1 + _RIVALS]
    return np.asarray(scores - (rivals.mean(axis=-1, keepdims=True) if rivals.size else scores))


def unit(values: Floats) -> Floats:
    return np.asarray(values / (np.linalg.norm(values, axis=-1, keepdims=True) + 1e-9))


def halved(values: Array) -> Floats:
    """Round to what 16 bits hold, so that a matcher answers alike before and after it is saved."""
    return values.astype(np.float16).astype(np.float32)


def narrowed(values: Floats) -> Array:
    """Return the values in 16 bits if that loses nothing."""
    return values.astype(np.float16) if (halved(values) == values).all() else values


def floats(stored: Stored, name: str, *shape: int | None) -> Floats:
    """Read what `narrowed` wrote."""
    kind = "f2" if stored.arrays[stored.folder + name].itemsize == 2 else "f4"
    return stored.array(name, kind, *shape).astype(np.float32)


def _whitening(directions: Floats, gains: Floats) -> Floats:
    """Return the matrix that scales these directions by their gains, and all others by the last."""
    along = np.einsum("ak,bk->ab", directions * (gains[:-1] - gains[-1]), directions)
    return np.asarray(along + gains[-1] * np.eye(len(directions)), np.float32)


def _main_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """Return the greatest variances of the rows, and a unit axis for each."""
    if rows.shape[1] <= min(len(rows), _MOST_ROWS):
        sizes, axes = (part[..., ::-1][..., :count] for part in np.linalg.eigh(rows.T @ rows))
        return sizes / len(rows), axes.T
    rows = rows[:_MOST_ROWS]
    sizes, mixtures = (part[..., ::-1][..., :count] for part in np.linalg.eigh(rows @ rows.T))
    return sizes / len(rows), unit(mixtures.T @ rows)


def means_of(values: Floats, labels: Integers) -> Floats:
    return np.array([values[rows].mean(axis=0) for rows in members(labels)])


def _orthonormal(rows: Floats) -> Floats:
    sizes, mixtures = np.linalg.eigh(rows.astype(float) @ rows.T)
    return np.asarray(
        (mixtures / np.sqrt(np.maximum(sizes, 1e-12 * sizes[-1] + 1e-30))).T @ rows, np.float32
    )
