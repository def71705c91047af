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


@dataclass(frozen=True, eq=False)
class Breakage:
    """`length` is a whole kernel's; `source` is "given", "kernels" or, if none is whole, "widths".

    Grains under three quarters of it are `broken`, unless the length was not given and both their
    ends show that they grew so small. If none is whole, a snapped end counts too.
    """

    length: float
    source: str
    broken: Mask


def find_broken(pieces: Pieces, given: float | None) -> Breakage:
    """`given` is a whole kernel's length, in the pieces' pixels. Some piece must be `graded`."""
    lengths, widths, graded = pieces.lengths, pieces.widths, pieces.graded
    grown = graded & (pieces.bulges > _SNAPPED) & (lengths > 1.3 * widths)
    if given is not None:
        short = graded & (lengths < HEAD_RICE * given)
        return Breakage(given, "given", short)
    whole, source = _USUAL_RATIO * float(np.median(widths[graded])), "widths"
    # The longest size that is common among rounded kernels, and that few snapped pieces share.
    ranked = np.sort(lengths[grown])
    alike = np.searchsorted(ranked, 1.08 * ranked) - np.searchsorted(ranked, ranked / 1.08)
    for length in ranked[alike >= 0.6 * alike.max(initial=0)][::-1]:
        sized = graded & (np.abs(lengths / length - 1) < 0.12)
        if np.count_nonzero(sized & grown) >= max(0.55 * sized.sum(), 0.03 * graded.sum()):
            near = grown & (np.abs(lengths / length - 1) < 0.18)
            whole, source = float(np.median(lengths[near])), "kernels"
            break
    short = graded & (lengths < HEAD_RICE * whole)
    if source == "widths":
        return Breakage(whole, source, short | (graded & (pieces.bulges < _SNAPPED)))
    # Where whole kernels vary in length, a clean break tells more than their middle length does.
    longer = np.quantile(lengths[grown], 0.9)
    short |= graded & (pieces.bulges < _SNAPPED / 2) & (lengths < HEAD_RICE * longer)
    stout = widths > 1.15 * np.median(widths[graded])
    small = grown & (pieces.bulges > _GROWN) & (stout | (lengths > 0.58 * whole))
    return Breakage(whole, source, short & ~small)
