"""Copies of one photo: exact, resized, saved again, flipped or quarter-turned.

Tiny thumbnails propose pairs. A pair is confirmed only if no spot of the larger thumbnails differs
by more than blur and compression explain: two look-alike kernels can correlate better than a
photo and its small copy, but somewhere their outlines part.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from handlens.splits.buckets import buckets
from handlens.splits.components import Components
from handlens.support.typed import Array, Floats, Integers

#: The largest local difference between copies, as a share of the picture's range of greys.
_TOLERANCE = 0.07
_LEAST_CORRELATION = 0.99
_MOST_COLOUR_GAP = 16
_MOST_GAIN = 1.5
#: A photo's candidates are tried best first, until this many have failed.
_MOST_FAILURES = 3
_PHOTOS_A_BUCKET = 1024


def turned(pictures: Array, turn: int) -> Array:
    """Return the `turn`-th of the eight flips and quarter turns of (count, rows, columns, ...)."""
    return np.rot90(pictures.swapaxes(1, 2) if turn >= 4 else pictures, turn, axes=(1, 2))


def duplicate_groups(digests: Sequence[bytes], sketches: Array) -> Integers:
    """Return a number for each photo, the same for all copies of one photo."""
    components = Components(len(digests))
    distinct = np.array(components.join_equal(digests))
    for row, candidates in _candidates(sketches["colour"][distinct]):
        first, failures = distinct[row], 0
        for other, turn in candidates:
            second = distinct[other]
            if components.root(first) == components.root(second):
                continue
            if _same_picture(sketches[first], sketches[second], turn):
                components.join(first, second)
            elif (failures := failures + 1) == _MOST_FAILURES:
                break
    return components.numbers()


def _candidates(thumbnails: Array) -> Iterator[tuple[int, Iterator[tuple[int, int]]]]:
    """Yield rows with the earlier (row, turn) pairs that resemble them, best first."""
    grey = thumbnails.sum(axis=3, dtype=np.float32)
    grey -= grey.mean(axis=(1, 2), keepdims=True)
    grey /= np.maximum(np.linalg.norm(grey, axis=(1, 2), keepdims=True), 1)

    def turns(rows: Integers) -> Array:
        ways = np.stack([turned(grey[rows], turn) for turn in range(8)], axis=1)
        return ways.reshape(len(rows), 8, -1)

    for rows in buckets(lambda rows: turns(rows).sum(axis=1), len(grey), _PHOTOS_A_BUCKET):
        ways = turns(rows)
        similar = (ways.reshape(8 * len(rows), -1) @ ways[:, 0].T).reshape(len(rows), 8, -1)
        for at, row in enumerate(rows.tolist()):
            turn, other = np.nonzero(similar[at, :, :at] > _LEAST_CORRELATION)
            if len(other):
                order = np.argsort(-similar[at, turn, other], kind="stable")
                yield row, zip(rows[other[order]].tolist(), turn[order].tolist(), strict=True)


def _same_picture(first: Array, second: Array, turn: int) -> bool:
    """Tell whether `first`, turned, shows the same as `second`."""
    grey, colour = (turned(first[name][None], turn)[0].astype(float) for name in ("grey", "colour"))
    other_grey, other_colour = (second[name].astype(float) for name in ("grey", "colour"))
    gain = other_colour.mean(axis=2).std() / colour.mean(axis=2).std()
    tint_gap = (
        np.diff(other_colour - gain * colour, axis=2).reshape(4, 4, 4, 4, 2).mean(axis=(1, 3))
    )
    if not 1 / _MOST_GAIN < gain < _MOST_GAIN or np.abs(tint_gap).max() > _MOST_COLOUR_GAP:
        return False
    allowed = _TOLERANCE * max(np.ptp(grey), np.ptp(other_grey), 24)
    return any(_unexplained(*pair) <= allowed for pair in ((grey, other_grey), (other_grey, grey)))


def _unexplained(source: Floats, target: Floats) -> float:
    """Return the worst local error left when a small symmetric filter maps source to target."""
    side = len(source)
    padded = cv2.copyMakeBorder(source, 2, 2, 2, 2, cv2.BORDER_REFLECT)
    terms = np.zeros((7, side, side))
    terms[-1] = 1
    for term, (down, right) in zip(
        terms, ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0)), strict=False
    ):
        for top in {2 - down, 2 + down}:
            for left in {2 - right, 2 + right}:
                term += padded[top : top + side, left : left + side]
    flat = terms.reshape(len(terms), -1)
    taps = np.linalg.solve(flat @ flat.T + 1e-3 * np.eye(len(flat)), flat @ target.ravel())
    error = target - (taps @ flat).reshape(side, side)
    return float(np.abs(cv2.GaussianBlur(error, (0, 0), 1)).max())
