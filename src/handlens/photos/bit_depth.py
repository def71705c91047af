"""How many of a picture's 16 bits its camera used. Industrial cameras fill 10, 12 or 14."""

import math

import numpy as np

from handlens.photos.view import DEPTHS
from handlens.support.typed import Array

_MOST_SAMPLES = 2**20


def white_of(samples: Array, stated_bits: int | None, least_bits: int) -> int:
    """Return the value that stands for white among these integer samples, alpha excluded."""
    bits = known_bits(samples, stated_bits) or max(least_bits, needed_bits(samples))
    return (1 << bits) - 1


def known_bits(samples: Array, stated_bits: int | None) -> int | None:
    """Return the depth if the file states it, or the spacing of the levels in use shows it."""
    if stated_bits == 16:
        return 16
    highest, spare = int(samples.max()), _spare_bits(samples)
    if stated_bits:
        # A PNG ought to stretch its significant bits over all 16, but not every writer does.
        stretched = spare > stated_bits - 8 or spare == 16 - stated_bits < stated_bits - 8
        return 16 if stretched or highest >> stated_bits else stated_bits
    if spare >= 4:  # an 8-bit picture that was multiplied, or one whose bits were moved to the top
        return 8 + spare if 8 + spare in DEPTHS and not highest >> (8 + spare) else 16
    return None


def needed_bits(samples: Array) -> int:
    """Return the least usual depth that holds the samples, with 256 levels at their spacing."""
    needed = max(int(samples.max()).bit_length(), 8 + _spare_bits(samples))
    return next((bits for bits in DEPTHS if bits >= needed), 16)


def _spare_bits(samples: Array) -> int:
    """Return log2 of the even spacing of the levels in use, or 0 if they have none."""
    rows = samples[:: 1 + samples.size // _MOST_SAMPLES]
    levels = np.flatnonzero(np.bincount(rows.astype(int).clip(0, 65535).ravel()))
    if len(levels) == 1 or not (levels % 257).any():  # flat, or stretched from 8 bits
        return 8
    gaps = np.diff(levels)
    is_even = len(gaps) >= 4 and np.median(gaps) <= gaps.min() + 1
    return round(math.log2(gaps.min())) if is_even else 0
