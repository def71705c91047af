"""What every descriptor returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import DTypeLike

from handlens.support.typed import Array, Floats


@dataclass(frozen=True, eq=False)
class Features:
    """Named values: `values` is a flat array, `names` its names, `features[name]` one value.

    A name joins one label from each of `axes`. Names are made when first asked for, since a
    large picture can have millions.
    """

    values: Floats
    axes: tuple[Sequence[str], ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple("_".join(labels) for labels in product(*self.axes))

    def as_dict(self) -> dict[str, float]:
        return dict(zip(self.names, self.values.tolist(), strict=True))

    def __getitem__(self, name: str) -> float:
        if name not in self.names:
            raise KeyError(name)
        return float(self.values[self.names.index(name)])

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        shown = zip(product(*self.axes), self.values[:4], strict=False)
        pairs = ", ".join(f"{'_'.join(labels)}={value:.4g}" for labels, value in shown)
        return f"Features({pairs}{f', ... {len(self)} in all' if len(self) > 4 else ''})"


def numbered(prefix: str, count: int) -> list[str]:
    """Return the labels prefix0, prefix1, ..."""
    return [f"{prefix}{number}" for number in range(count)]
