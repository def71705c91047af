"""Which grains are broken."""

from dataclasses import dataclass

import numpy as np

from handlens.grain.pieces import Pieces
from handlens.support.typed import Mask

#: IRRI: head rice is at least this share of a whole kernel's length.
HEAD_RICE = 0.75
_SNAPPED, _GROWN = 0.04, 0.06
#: Where no whole kernel shows its length, it is taken to be this many widths.
_USUAL_RATIO = 3
_STOUT = 1.8
#: A grain's length is known within this share of a whole kernel's.
_MARGIN = 0.03
#: In widths: with this much of an end against another grain, a grain may go on beneath it.
_COVERED = 0.6
#: No kernel is shorter or longer than this many widths.
_RATIOS = (0.9, 9)


@dataclass(frozen=True, eq=False)
class Breakage:
    """`length` is a whole kernel's; `source` is "given", "kernels" or, if none is whole, "widths".

    Grains under three quarters of it are `broken`, unless the length was not given and both their
    ends show that they grew so small. If none is whole, a snapped end counts too. Those that only
    look short because an end is `hidden` are not measured. The `doubtful` could be either.
    """

    length: float
    source: str
    broken: Mask
    hidden: Mask
    doubtful: Mask


def find_broken(pieces: Pieces, given: float | None) -> Breakage:
    """`given` is a whole kernel's length, in the pieces' pixels. Some piece must be `graded`."""
    lengths, widths, graded = pieces.lengths, pieces.widths, pieces.graded
    grown = _grown(pieces)
    whole, source = (given, "given") if given else _assumed_length(pieces, grown)
    short = graded & (lengths < HEAD_RICE * whole)
    broken = short
    if source == "widths":
        broken = short | (graded & (pieces.bulges < _SNAPPED))
    elif source == "kernels":
        # Where whole kernels vary in length, a clean break tells more than their usual length.
        longer = np.quantile(lengths[grown], 0.9)
        snapped = graded & (pieces.bulges < _SNAPPED / 2) & (lengths < HEAD_RICE * longer)
        stout = widths > 1.15 * np.median(widths[graded])
        small = grown & (pieces.bulges > _GROWN) & (stout | (lengths > 0.58 * whole))
        broken = (short | snapped) & ~small
    hidden = broken & (pieces.covered > _COVERED)
    hidden &= (graded & ~hidden).any()
    doubtful = (np.abs(lengths / whole - HEAD_RICE) < _MARGIN) | (broken != short)
    doubtful |= broken & (pieces.covered > _COVERED / 2)
    return Breakage(whole, source, broken & ~hidden, hidden, doubtful & graded & ~hidden)


def is_credible(pieces: Pieces, given: float) -> bool:
    """Tell whether these can be grains of a kind whose whole kernels have the `given` length."""
    if not _RATIOS[0] < given / np.median(pieces.widths[pieces.graded]) < _RATIOS[1]:
        return False
    assumed, source = _assumed_length(pieces, grown := _grown(pieces))
    is_plain = source == "kernels" and grown.sum() > 0.7 * pieces.graded.sum()
    return not is_plain or HEAD_RICE < assumed / given < 1 / HEAD_RICE


def _grown(pieces: Pieces) -> Mask:
    """Return the grains with two rounded ends. A chip is round too, unless the seeds are peas."""
    rounded, is_long = (
        pieces.graded & (pieces.bulges > _SNAPPED),
        pieces.lengths > 1.3 * pieces.widths,
    )
    peas = rounded & (pieces.bulges > _GROWN) & (pieces.lengths < 1.5 * pieces.widths)
    return np.asarray(rounded & (is_long | (peas.sum() > 0.6 * pieces.graded.sum())))


def _assumed_length(pieces: Pieces, grown: Mask) -> tuple[float, str]:
    """Return the longest size that is common among rounded kernels, and that few pieces share."""
    lengths, graded = pieces.lengths, pieces.graded
    width = float(np.median(pieces.widths[graded]))
    ranked = np.sort(lengths[grown])
    alike = np.searchsorted(ranked, 1.08 * ranked) - np.searchsorted(ranked, ranked / 1.08)
    for length in ranked[alike >= 0.6 * alike.max(initial=0)][::-1]:
        sized = graded & (np.abs(lengths / length - 1) < 0.12)
        if np.count_nonzero(sized & grown) >= max(0.55 * sized.sum(), 0.03 * graded.sum()):
            whole = float(np.median(lengths[grown & (np.abs(lengths / length - 1) < 0.18)]))
            # In a coarse photo, pieces look rounded. Unlike stout seeds, they differ in length.
            is_even = np.mean(np.abs(lengths[graded] / whole - 1) < 0.15) > 0.6
            if is_even or whole > _STOUT * width:
                return whole, "kernels"
    return _USUAL_RATIO * width, "widths"
