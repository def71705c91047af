"""Disjoint sets of photos."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from handlens.support.typed import Integers


class Components:
    """Union-find over the numbers 0 to `count` - 1."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def root(self, item: int) -> int:
        parents = self._parents
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    def join(self, first: int, second: int) -> None:
        lower, higher = sorted((self.root(first), self.root(second)))
        self._parents[higher] = lower

    def join_equal(self, keys: Iterable[Hashable]) -> list[int]:
        """Join the items whose keys are equal and not None. Returns the first item of each key."""
        firsts: dict[Hashable, int] = {}
        for item, key in enumerate(keys):
            if key is not None:
                self.join(firsts.setdefault(key, item), item)
        return list(firsts.values())

    def numbers(self) -> Integers:
        """Number the sets 0, 1, 2, ... in the order of their first items."""
        roots = [self.root(item) for item in range(len(self._parents))]
        return np.unique(roots, return_inverse=True)[1]


def joined(*keys: Sequence[Hashable]) -> Integers:
    """Number the items so that two are alike if any of their `keys` are equal and not None."""
    components = Components(len(keys[0]))
    for kind in keys:
        components.join_equal(kind)
    return components.numbers()


def members(numbers: Integers) -> list[Integers]:
    """Return the rows that have each number, in the numbers' order."""
    sizes = np.unique(numbers, return_counts=True)[1]
    return np.split(np.argsort(numbers, kind="stable"), np.cumsum(sizes)[:-1])
