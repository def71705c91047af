"""How unlike the others each thing on a tray is in colour."""

import numpy as np

from handlens.support.typed import Array, Floats, Integers, Mask, Pixels

_NEIGHBOURS = 15


def mean_within(labels: Integers, values: Array, count: int) -> Floats:
    """Return, for labels 1 to `count`, the mean of each layer of `values` at every other pixel."""
    sparse = labels[::2, ::2]
    owners, layers = sparse[sparse > 0], np.atleast_3d(values)[::2, ::2][sparse > 0].T
    sums = np.stack([np.bincount(owners, layer, count + 1) for layer in layers], axis=1)
    return np.asarray(sums / np.maximum(np.bincount(owners, minlength=count + 1), 1)[:, None])[1:]


def neighbours_of(centres: Floats, known: Mask) -> Integers:
    """Return, for each piece, the nearest of the `known` ones."""
    places, chosen = centres @ np.array([1, 1j]), np.flatnonzero(known)
    count = min(_NEIGHBOURS, len(chosen))
    nearest = [
        np.argpartition(np.abs(part[:, None] - places[chosen]), count - 1)[:, :count]
        for part in np.array_split(places, 1 + len(places) // 256)
    ]
    return np.asarray(chosen[np.concatenate(nearest)])


def strangeness_of(picture: Pixels, labels: Integers, near: Integers) -> Floats:
    """Return how far each colour is from those `near` it: 1 where no stain would take it."""
    colours = mean_within(labels, picture, len(near))
    light = colours.sum(axis=1, keepdims=True) + 1
    tint = np.abs(colours / light - np.median((colours / light)[near], axis=1)).sum(axis=1)
    brightness = light[:, 0] / np.median(light[near, 0], axis=1)
    return np.asarray(np.maximum(tint / 0.55, np.abs(np.log(brightness)) / 1.2))
