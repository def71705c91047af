"""The arrays of a saved file, by their paths. Each is checked, so damage cannot give answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.support.typed import Array

#: What is to be saved, by name: arrays, single numbers, and folders of these. None is left out.
type Tree = Mapping[str, Array | float | Tree | None]


def flattened(tree: Tree, folder: str = "") -> dict[str, Array]:
    """Return the arrays by their paths. A single number becomes an array of length 1."""
    arrays: dict[str, Array] = {}
    for name, value in tree.items():
        if isinstance(value, Mapping):
            arrays |= flattened(value, f"{folder}{name}/")
        elif value is not None:
            arrays[folder + name] = (
                value if isinstance(value, np.ndarray) else np.array([value], float)
            )
    return arrays


@dataclass(frozen=True)
class Stored:
    """The arrays below one `folder`. `stored / "name"` goes into a folder within it."""

    arrays: Mapping[str, Array]
    folder: str = ""

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.arrays, f"{self.folder}{name}/")

    def __contains__(self, name: str) -> bool:
        return self.folder + name in self.arrays

    def array(self, name: str, kind: str, *shape: int | None) -> Array:
        """Return an array of a NumPy `kind` such as "f8". A side of None has any length but 0."""
        array = self.arrays[self.folder + name]
        sides = zip(array.shape, shape, strict=True)
        if array.dtype.str[1:] != kind or not all(
            has if want is None else has == want for has, want in sides
        ):
            raise ValueError(f"{self.folder}{name} has the wrong type or shape")
        return array

    def number(self, name: str) -> float:
        return float(self.array(name, "f8", 1)[0])
