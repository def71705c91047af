"""A few training photos as they might have come out on another day."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.extraction.changes import Change
from handlens.extraction.extract import Measured, measure_photos
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.photos.source import Photo
from handlens.support.typed import Floats, Integers

#: One photo in ten is changed, within these bounds. In a very small set, some are changed twice.
_FEWEST, _MOST = 48, 96


@dataclass(frozen=True, eq=False)
class Changed:
    """A row of `values` for each changed photo, and in `sources` the row of the photo itself."""

    values: Floats
    sources: Integers

    def of_rows(self, rows: Integers) -> Self | None:
        """Keep any made from these rising `rows`, with their sources as places in `rows`."""
        if not (kept := np.isin(self.sources, rows)).any():
            return None
        return type(self)(self.values[kept], np.searchsorted(rows, self.sources[kept]))


def measure_changed(
    photos: Sequence[Photo],
    digests: Sequence[bytes],
    splits: Sequence[Integers],
    steps: Sequence[Step],
    reading: Reading,
) -> Changed | None:
    """Change and measure some photos from each of the `splits`, which are lists of rows.

    The photos' content decides which and how, so adding a few leaves most in the cache.
    """
    picks = [pick for rows in splits for pick in _picks(rows, digests)]
    changes = [Change.random(seed) for seed, _ in picks]
    results = measure_photos([photos[row] for _, row in picks], steps, reading, changes=changes)
    found = [
        (result.values, row)
        for result, (_, row) in zip(results, picks, strict=True)
        if isinstance(result, Measured)
    ]
    return Changed(*map(np.array, zip(*found, strict=True))) if found else None


def _picks(rows: Integers, digests: Sequence[bytes]) -> list[tuple[bytes, int]]:
    """Return a seed and a row for each change to be made."""
    uses: Counter[bytes] = Counter()  # the grains of one tray share its digest
    picks = []
    for _ in range(1 if len(rows) >= _FEWEST else 2):
        seeds = []
        for row in rows.tolist():
            uses[digests[row]] += 1
            seeds.append(hashlib.sha256(b"%d " % uses[digests[row]] + digests[row]).digest())
        picks += sorted(zip(seeds, rows.tolist(), strict=True))
    return picks[: min(max(len(rows) // 10, _FEWEST), _MOST)]
