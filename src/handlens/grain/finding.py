"""Choosing how to outline a tray, and saying how far the count can be trusted."""

from collections.abc import Sequence

import numpy as np

from handlens.grain.backdrop import LEAST_CONTRAST
from handlens.grain.by_colour import outline_by_colour
from handlens.grain.pieces import CLUMP, FOREIGN, Pieces, measure_pieces
from handlens.grain.rows import Grain
from handlens.grain.scatter import HEAP, NOTHING, NoGrainsError, Scatter
from handlens.grain.touching import notch_depth
from handlens.support.typed import Floats, Pixels

#: With more of its grains in clumps, in a pile or in doubt than this, a count is a rough one.
_MOST_CLUMPED, _MOST_PILED, _MOST_MISCOUNTED = 0.25, 0.1, 0.08
#: With this share in doubt, it is no count at all.
_HOPELESS = 0.4
_PILED = "some grains lie in a pile, or on a patch of their own colour: spread them out"
_IN_DOUBT = (
    "several things may or may not be grains: look at the overlay, and correct it in the app, "
    "teach the outlines, or use a plain sheet with the grains clear of the frame"
)
#: Fewer things than this do not show what a usual grain is like.
_FEWEST = 12


def find_things(
    photo: Pixels, taught: Floats | None, *, by_colour_alone: bool
) -> tuple[Scatter, Pieces]:
    """Outline by colour, and with the seed finder unless that shows a clean tray.

    `taught` is a map of the chance that each place is a grain.
    """
    if by_colour_alone:
        return _checked(scatter := outline_by_colour(photo), measure_pieces(scatter))
    width, clean = None, None
    try:
        pieces = measure_pieces(scatter := outline_by_colour(photo, only_if_plain=True))
        clean = (scatter, pieces) if taught is None and _is_clean(scatter, pieces) else None
        if pieces.graded.sum() >= max(_FEWEST, 0.85 * len(pieces.kinds)):
            width = scatter.width / scatter.zoom
    except NoGrainsError as error:
        if taught is None and str(error) == NOTHING:
            raise
    if clean and len(clean[0].outlines) >= _FEWEST:
        return _checked(*clean)
    from handlens.grain.by_network import outline_by_network  # a clean tray starts without it

    try:
        scatter = outline_by_network(photo, width, taught)
        return _checked(scatter, measure_pieces(scatter))
    except NoGrainsError:
        if clean is None:
            raise
        return _checked(*clean)


def _is_clean(scatter: Scatter, pieces: Pieces) -> bool:
    """Tell whether everything looks like one kind of grain.

    Grains that overlap have the colour of their neighbours. A stone or a husk seldom has.
    """
    widths, is_clump = pieces.widths / scatter.width, pieces.kinds == CLUMP
    misshapen = is_clump | (widths > 1.3) | (widths < 0.6)
    bulky = (scatter.outlines[at] for at in np.flatnonzero((widths > 1.5) & (pieces.covered == 0)))
    return bool(
        not scatter.passed_over
        and not (pieces.kinds == FOREIGN).any()
        and is_clump.mean() < _MOST_CLUMPED / 2
        and (pieces.strangeness < np.where(misshapen, 0.08, 0.25)).all()
        and all(notch_depth(outline) > 0.1 * scatter.width for outline in bulky)
    )


def _checked(scatter: Scatter, pieces: Pieces) -> tuple[Scatter, Pieces]:
    clumped = pieces.areas[pieces.kinds == CLUMP].sum()
    # In a heap, what seems to be the background is more grains.
    hopeless = 0.4 * _HOPELESS if scatter.backdrop.contrast < LEAST_CONTRAST else _HOPELESS
    is_heap = scatter.sightings and scatter.sightings.miscounted > hopeless * pieces.counts.sum()
    if is_heap or not pieces.graded.any() or clumped > pieces.areas[pieces.graded].sum():
        raise NoGrainsError(HEAP, scatter)
    return scatter, pieces


def count_doubt(scatter: Scatter, grains: Sequence[Grain]) -> str | None:
    """Return why the count may be well off, or None. A person who corrects a thing has looked."""
    count = sum(grain.count for grain in grains)
    if sum(grain.count for grain in grains if grain.kind == "clump") > _MOST_CLUMPED * count:
        return "many grains lie in clumps: spread them out more"
    if scatter.sightings and scatter.sightings.piled > _MOST_PILED:
        return _PILED
    if scatter.sightings is None or any(grain.corrected == "by hand" for grain in grains):
        return None
    # A grain with about half of it in the frame may be counted or not.
    square = (scatter.width / scatter.zoom) ** 2
    halves = sum(grain.kind == "cut" and 0.5 < grain.area_px / square < 1.5 for grain in grains)
    miscounted = scatter.sightings.miscounted + halves / 3
    return _IN_DOUBT if miscounted > _MOST_MISCOUNTED * count else None
