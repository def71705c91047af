"""Shares of a lot with their 95% intervals, and its composition by variety."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from handlens.grain.rows import Grain
from handlens.support.proportions import wilson
from handlens.support.typed import Floats, Integers, Mask

if TYPE_CHECKING:
    from handlens.model.model import Model

_DRAWS, _ROUNDS = 1000, 300


@dataclass(frozen=True)
class Share:
    """A `share` from 0 to 1 of `n` grains, with its 95% interval."""

    share: float
    interval: tuple[float, float]
    n: int


@dataclass(frozen=True)
class Composition:
    """The shares add up to 1. They are `corrected` unless the model has no score."""

    varieties: dict[str, Share]
    unfamiliar: Share
    corrected: bool


def share_of(photos: Integers, has: Mask, weights: Floats, doubtful: Mask) -> Share | None:
    """Return the weighted share of things that have a trait, or None if there is no thing.

    `photos` numbers each thing's photo. The interval holds whichever way the `doubtful` fall.
    """
    if not len(photos):
        return None
    photos = np.unique(photos, return_inverse=True)[1]
    hits, totals = (np.bincount(photos, own).astype(float) for own in (has * weights, weights))
    least, share, most = (
        min(1.0, float(weights @ counted / totals.sum()))
        for counted in (has & ~doubtful, has, has | doubtful)
    )
    worth = _worth(hits, totals, totals.sum() ** 2 / (weights @ weights))
    highest = 1.0 if (has | doubtful).all() else wilson(most, worth)[1]
    return Share(share, (wilson(least, worth)[0], highest), len(weights))


def composition_of(photos: Sequence[Sequence[Grain]], model: Model) -> Composition | None:
    """Find the mixture that, through the model's own mistakes, would give these answers."""
    names = [*model.classes, None]
    said = [[grain.variety for grain in grains if grain.variety_status] for grains in photos]
    counts = np.array(
        [[varieties.count(name) for name in names] for varieties in said if varieties], float
    )
    if not len(counts):
        return None
    total, classes = counts.sum(), len(model.classes)
    worths = [_worth(hits, counts.sum(axis=1), total) for hits in counts.T]
    random = np.random.default_rng(0)
    seen = counts.sum(axis=0)
    observed = np.vstack([seen, random.gamma(seen * min(worths) / total, size=(_DRAWS, len(seen)))])
    # Row: what a grain is, the last being any other variety. Column: what the model calls it.
    confusion = np.tile(np.eye(len(names)), (len(observed), 1, 1))
    if model.score is not None:
        tested = np.array(model.score.confusion) + 1e-3 * np.eye(classes)
        doubted = model.score.unfamiliar_share
        tested = np.column_stack([tested * (1 - doubted), tested.sum(axis=1) * doubted])
        confusion[0, :-1] = tested
        confusion[1:, :-1] = random.gamma(tested + 0.5 / len(names), size=(_DRAWS, *tested.shape))
    confusion /= confusion.sum(axis=2, keepdims=True)
    best, *draws = _unmixed(observed / (observed.sum(axis=1, keepdims=True) + 1e-300), confusion)
    shares = []
    for share, worth, (low, high) in zip(
        best.tolist(), worths, np.quantile(draws, [0.025, 0.975], axis=0).T, strict=True
    ):
        least, most = wilson(share, worth)  # draws alone would make a count of zero certain
        shares.append(Share(share, (min(least, float(low)), max(most, float(high))), round(total)))
    return Composition(
        dict(zip(model.classes, shares, strict=False)), shares[-1], model.score is not None
    )


def _unmixed(observed: Floats, confusion: Floats) -> Floats:
    """Return the likeliest mixture for each row, by expectation-maximisation."""
    mixture = observed
    for _ in range(_ROUNDS):
        expected = (mixture[:, None] @ confusion)[:, 0]
        mixture = mixture * (confusion @ (observed / (expected + 1e-300))[..., None])[..., 0]
    return mixture


def _worth(hits: Floats, totals: Floats, grains: float) -> float:
    """Return how many independent grains these are worth: fewer, if the photos disagree."""
    share, photos = hits.sum() / totals.sum(), len(totals)
    between = ((hits - share * totals) ** 2).sum() / totals.sum() ** 2 * photos / max(photos - 1, 1)
    return float(min(grains, share * (1 - share) / between) if between > 1e-12 else grains)
