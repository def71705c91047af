"""Buckets of similar points, so that a search for near pairs takes time in step with the points."""

from collections.abc import Callable, Iterator

import numpy as np

from handlens.support.typed import Floats, Integers

_POINTS_AT_ONCE = 8192


def buckets(
    points: Callable[[Integers], Floats], count: int, size: int, tries: int = 2
) -> Iterator[Integers]:
    """Yield sets of at most `size` point numbers, in rising order, in which near points often meet.

    `points` returns the rows asked for. They are halved along random directions until the sets are
    small enough, and this is done `tries` times over. No more than `size` points are one set.
    """
    everything = np.arange(count)
    if count <= size:
        yield everything
        return
    depth = int(np.ceil(np.log2(count / size)))
    width = points(everything[:1]).shape[1]
    directions = np.random.default_rng(0).standard_normal((width, tries * depth), np.float32)
    parts = np.array_split(everything, 1 + count // _POINTS_AT_ONCE)
    heights = np.concatenate([points(part) @ directions for part in parts])
    for columns in np.arange(tries * depth).reshape(tries, depth):
        sets = [everything]
        for column in columns:
            ordered = (rows[np.argsort(heights[rows, column])] for rows in sets)
            sets = [half for rows in ordered for half in np.array_split(rows, 2)]
        yield from map(np.sort, sets)
