"""A few training photos as they might have come out on another day."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from handlens.extraction.changes import KINDS, Change
from handlens.extraction.extract import Measured, measure_photos
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.learning.steadying import Changed
from handlens.photos.source import Photo
from handlens.support.typed import Integers

#: One photo in ten is changed, within these bounds. A photo may be changed in several ways.
_FEWEST, _MOST = 48, 96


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
    sources, changes = zip(
        *(pick for rows in splits for pick in _picks(rows, digests)), strict=True
    )
    results = measure_photos([photos[row] for row in sources], steps, reading, changes=changes)
    found = [
        (result.values, row, change.quality is None)
        for result, row, change in zip(results, sources, changes, strict=True)
        if isinstance(result, Measured)
    ]
    return Changed(*map(np.array, zip(*found, strict=True))) if found else None


def _picks(rows: Integers, digests: Sequence[bytes]) -> Iterator[tuple[int, Change]]:
    """Yield each row to be changed with its change, equally many of each of the `KINDS`."""
    each = min(max(len(rows) // 10, _FEWEST), _MOST) // len(KINDS)
    uses: Counter[bytes] = Counter()  # the grains of one tray share its digest
    for kind in KINDS:
        seeded = []
        for row in rows.tolist():
            uses[digests[row]] += 1
            seeded.append(
                (hashlib.sha256(b"%d " % uses[digests[row]] + digests[row]).digest(), row)
            )
        yield from ((row, Change.random(kind, seed)) for seed, row in sorted(seeded)[:each])
