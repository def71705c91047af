"""The outline of every grain in a photo of many."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.grain.backdrop import Backdrop, backdrop_around, find_backdrop
from handlens.grain.touching import is_single, notch_depth, part_clump, sides_of
from handlens.regions.resizing import stretched, within, zoomed
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array, Floats, Pixels

#: Pictures are resized until a usual grain is this many pixels wide.
_WORKING_WIDTH = 22
_MOST_PIXELS = 12_000_000
NARROWEST = 5
MOST_GRAINS = 10_000
#: How far the background may usually stray from plain, as a share of the grains' contrast.
_MOST_GRAININESS = 0.025
#: In squared grain widths: anything smaller is dust.
_DUST = 0.2
_TOO_MANY = f"more than the limit of {MOST_GRAINS:,} grains: take several photos"
HEAP = (
    "the grains lie in a heap, or the background is not plain: spread them in one layer on a plain "
    "sheet of another colour"
)


class NoGrainsError(UnreadablePhotoError):
    """A photo decodes, but its grains cannot be counted. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Scatter:
    """The `outlines` of all things in `picture`, which is the photo resized by `zoom`.

    `width` is a usual grain's, in the pixels of `picture`.
    """

    picture: Pixels
    zoom: float
    width: float
    outlines: list[Array]
    backdrop: Backdrop


def find_grains(photo: Pixels, taught: Floats | None = None) -> Scatter:
    """Outline grains, clumps that cannot be parted, and foreign things, in reading order.

    `taught` is a map of the chance that each place is a grain, which then stands in for colour.
    """
    glance = within(photo, 1600)
    backdrop = find_backdrop(glance) if taught is None else backdrop_around(glance, taught > 0.5)
    if backdrop is None:
        raise NoGrainsError("nothing stands out from the background: use a sheet of another colour")
    width, squares = _usual_size(
        backdrop.strength(glance) if taught is None else stretched(taught, glance.shape)
    )
    width *= photo.shape[1] / glance.shape[1]
    if width < NARROWEST:
        raise NoGrainsError(f"the grains are under {NARROWEST} pixels wide: come closer")
    zoom = min(_WORKING_WIDTH / width, np.sqrt(_MOST_PIXELS / photo[..., 0].size))
    picture, width = zoomed(photo, zoom), width * zoom
    if taught is None:
        strength = _evened(backdrop.strength(picture), width)
        mask = (strength > 0.5).view(np.uint8) | _odd_things(picture, backdrop, strength, width)
    else:
        strength = np.asarray(
            cv2.GaussianBlur(stretched(taught, picture.shape), (0, 0), width / 20)
        )
        mask = (strength > 0.5).view(np.uint8)
    mask = np.asarray(cv2.medianBlur(mask, 3), np.uint8)
    if np.count_nonzero(mask) > 3 * MOST_GRAINS * width**2:
        raise NoGrainsError(_TOO_MANY)
    borders = stretched((backdrop.borders() & (taught is None)).astype(np.uint8), mask.shape)
    outlines = [
        part
        for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        if -cv2.contourArea(outline, oriented=True) > _DUST * width**2  # holes run the other way
        and not _is_surround(outline, borders, width)
        for part in _parted(outline, mask, strength, width, squares * width**2)
    ]
    if not outlines:
        raise NoGrainsError(HEAP)
    if len(outlines) > MOST_GRAINS:
        raise NoGrainsError(_TOO_MANY)
    outlines.sort(key=lambda outline: (outline[0, 0, 1] // (6 * width), outline[0, 0, 0]))
    return Scatter(picture, zoom, width, outlines, backdrop)


def _usual_size(strength: Floats) -> tuple[float, float]:
    """Return the median width of the grains that lie apart, and their area in squares of it."""
    mask = (strength > 0.5).view(np.uint8)
    bare = cv2.blur(strength, (5, 5))[::3, ::3][
        cv2.dilate(mask, np.ones((7, 7), np.uint8))[::3, ::3] == 0
    ]
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    apart = []
    for outline in outlines:
        area = -cv2.contourArea(outline, oriented=True)
        if area > 6 and not touches_frame(outline, mask.shape):
            length, width = sides_of(outline)
            if notch_depth(outline) < 0.12 * width + 0.7 and length < 7 * width:
                apart.append((width - 0.5, area))
    if not apart or not len(bare) or np.median(np.abs(bare)) > _MOST_GRAININESS:
        raise NoGrainsError(HEAP)
    widths, areas = np.array(sorted(apart)).T
    # By length, specks of dust do not count, nor does one coin.
    weights = np.cumsum(np.sqrt(areas))
    width = float(widths[np.searchsorted(weights, weights[-1] / 2)])
    return width, float(np.median(areas[np.abs(widths / width - 1) < 0.3])) / (width - 0.5) ** 2


def touches_frame(outline: Array, shape: tuple[int, ...]) -> bool:
    left, top, columns, rows = cv2.boundingRect(outline)
    return min(left, top, shape[1] - left - columns, shape[0] - top - rows) < 1


def _evened(strength: Floats, width: float) -> Floats:
    """Bring grains that lie in a shadow up to the strength of the others."""
    small = zoomed(strength, min(1, 4 / width))
    highest = cv2.blur(cv2.dilate(small, np.ones((7, 7), np.uint8)), (3, 3))
    return np.asarray(strength / stretched(np.clip(highest, 0.65, 1), strength.shape))


def _odd_things(picture: Pixels, backdrop: Backdrop, strength: Floats, width: float) -> Pixels:
    """Return what is neither grain-coloured, background nor shadow: stones, husks, dark kernels."""
    small = zoomed(picture, min(1, 8 / width)).astype(np.float32)
    background, things = (
        stretched(layer, small.shape) for layer in (backdrop.background, backdrop.things)
    )
    sums = np.ones((1, 3), np.float32)
    light = cv2.transform(small * background, sums) / (cv2.transform(background**2, sums) + 1)
    away = small - np.clip(light, 0.45, 1.1)[..., None] * background
    odd = (
        cv2.transform(away**2, sums) > 0.05 * cv2.transform((things - background) ** 2, sums) + 400
    )
    odd &= stretched(strength, small.shape) <= 0.5
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    thick = cv2.morphologyEx(odd.view(np.uint8) * np.uint8(255), cv2.MORPH_OPEN, disc)
    return np.asarray(stretched(thick, picture.shape) >> 7, np.uint8)


def _parted(
    outline: Array, mask: Pixels, strength: Floats, width: float, area: float
) -> list[Array]:
    left, top, columns, rows = cv2.boundingRect(outline)
    if is_single(outline, width) and not 1.6 * width < sides_of(outline)[1] < 2.6 * width:
        return [outline]
    box = np.s_[top : top + rows, left : left + columns]
    shape = np.zeros((rows, columns), np.uint8)
    cv2.drawContours(shape, [outline], -1, (1,), cv2.FILLED, offset=(-left, -top))
    labels = cv2.connectedComponents(shape & mask[box])[1]  # a ring may enclose other grains
    shape = (labels == labels[outline[0, 0, 1] - top, outline[0, 0, 0] - left]).view(np.uint8)
    parts = part_clump(np.pad(shape, 2), np.pad(strength[box], 2), width, area)
    return [part + np.array([left - 2, top - 2], np.int32) for part in parts]


def _is_surround(outline: Array, borders: Pixels, width: float) -> bool:
    """Tell the edge of a sheet or tray: it is long and straight, or lies between backgrounds."""
    if borders[outline[:, 0, 1], outline[:, 0, 0]].mean() > 0.7:
        length, breadth = sides_of(outline)
        filled = cv2.contourArea(outline) > 0.65 * length * breadth
        return not (filled and 0.8 * width < breadth < 1.3 * width and 1.5 < length / width < 5)
    longest = 8 if touches_frame(outline, borders.shape) else 20
    corners = cv2.approxPolyDP(outline, width / 4, closed=True)[:, 0]
    return bool(np.hypot(*(corners - np.roll(corners, 1, 0)).T).max() > longest * width)
