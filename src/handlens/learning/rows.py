"""A fold's rows of a feature table, without a second table in memory."""

from dataclasses import dataclass

import numpy as np

from handlens.support.typed import Floats, Integers


@dataclass(frozen=True, eq=False)
class Rows:
    """Indexed like `table[chosen]`, but only the part that is asked for is copied."""

    table: Floats
    chosen: Integers

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, part: Integers | slice) -> Floats:
        return self.table[self.chosen[part]]


def in_parts(count: int) -> list[Integers]:
    """Return the row numbers, at most 1,024 at a time."""
    return np.array_split(np.arange(count), 1 + count // 1024)
