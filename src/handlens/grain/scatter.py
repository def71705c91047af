"""The outline of every thing in a photo of many grains."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.grain.backdrop import Backdrop
from handlens.regions.resizing import zoomed
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array, Floats, Integers, Pixels

#: Pictures are resized until a usual grain is this many pixels wide.
_WORKING_WIDTH = 22
MOST_PIXELS = 12_000_000
NARROWEST = 5
MOST_GRAINS = 10_000
#: In squared grain widths: anything smaller is dust.
DUST = 0.2
TOO_MANY = f"more than the limit of {MOST_GRAINS:,} grains: take several photos"
TOO_SMALL = f"the grains are under {NARROWEST} pixels wide: come closer"
NOTHING = "nothing stands out from the background: use a sheet of another colour"
HEAP = (
    "the grains lie in a heap, or the background hides them: spread them in one layer on a plain "
    "sheet of another colour"
)


@dataclass(frozen=True, eq=False)
class Sightings:
    """The seed finder's chance that each outline is `foreign`, and by how many seeds it expects to
    have `miscounted`. `piled` is the area of seed colour that adjoins the seeds but is none
    of them, as a share of theirs."""

    foreign: Floats
    miscounted: float
    piled: float


@dataclass(frozen=True, eq=False)
class Scatter:
    """The `outlines` of all things in `picture`, which is the photo resized by `zoom`.

    `width` is a usual grain's, in the pixels of `picture`. `sightings` is None if the things were
    outlined by their colour. Something within the frame may then have been `passed_over` as the
    edge of a sheet.
    """

    picture: Pixels
    zoom: float
    width: float
    outlines: list[Array]
    backdrop: Backdrop
    sightings: Sightings | None = None
    passed_over: bool = False


class NoGrainsError(UnreadablePhotoError):
    """A photo decodes, but its grains cannot be counted. `found` has whatever was outlined."""

    def __init__(self, reason: str, found: Scatter | None = None) -> None:
        super().__init__(reason)
        self.found = found


def at_working_size(photo: Pixels, width: float) -> tuple[Pixels, float]:
    """Return a photo whose grains have this width, resized for measuring, and the zoom."""
    if width < NARROWEST:
        raise NoGrainsError(TOO_SMALL)
    zoom = float(min(_WORKING_WIDTH / width, np.sqrt(MOST_PIXELS / photo[..., 0].size)))
    return zoomed(photo, zoom), zoom


def reading_order(outlines: list[Array], width: float) -> list[int]:
    """Return the outlines' places from left to right, in bands from the top down."""
    if not outlines:
        raise NoGrainsError(HEAP)
    if len(outlines) > MOST_GRAINS:
        raise NoGrainsError(TOO_MANY)
    columns, rows = np.transpose([outline[0, 0] for outline in outlines])
    return [*map(int, np.lexsort((columns, rows // (6 * width))))]


def labels_of(outlines: list[Array], shape: tuple[int, ...]) -> Integers:
    """Return a picture in which each outline is filled with its number, from 1."""
    labels = np.zeros(shape[:2], np.uint16)
    for number, outline in enumerate(outlines, 1):
        cv2.drawContours(labels, [outline], -1, (number,), cv2.FILLED)
    return labels


def touches_frame(outline: Array, shape: tuple[int, ...]) -> bool:
    left, top, columns, rows = cv2.boundingRect(outline)
    return min(left, top, shape[1] - left - columns, shape[0] - top - rows) < 1
