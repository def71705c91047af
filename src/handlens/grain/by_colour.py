"""Outlining grains by their colour, which is quick and exact on a plain sheet."""

import cv2
import numpy as np

from handlens.grain.backdrop import Backdrop, find_backdrop
from handlens.grain.scatter import (
    DUST,
    HEAP,
    MOST_GRAINS,
    NOTHING,
    TOO_MANY,
    NoGrainsError,
    Scatter,
    at_working_size,
    labels_of,
    reading_order,
    touches_frame,
)
from handlens.grain.touching import NOTCH, is_single, notch_depth, part_clump, sides_of
from handlens.regions.resizing import stretched, within, zoomed
from handlens.support.typed import Array, Floats, Pixels

#: How far the background may usually stray from plain, as a share of the grains' contrast.
_MOST_GRAININESS = 0.025
#: A plain background has at most this share of edges, and this many specks and holes to a thing.
_MOST_BORDERS, _MOST_SPECKS = 0.03, 3
#: In grain widths: an awn is thinner than the first, and sticks out further than the second.
_AWN_WIDTH, _AWN_LENGTH = 0.3, 0.3


def outline_by_colour(photo: Pixels, *, only_if_plain: bool = False) -> Scatter:
    """Outline grains, clumps that cannot be parted, and things of other colours.

    `only_if_plain` gives up early on a background that is patchy or strewn with specks.
    """
    glance = within(photo, 1600)
    if (backdrop := find_backdrop(glance)) is None:
        raise NoGrainsError(NOTHING)
    if only_if_plain and backdrop.borders().mean() > _MOST_BORDERS:
        raise NoGrainsError(HEAP)
    width, squares = _usual_size(backdrop.strength(glance))
    width *= photo.shape[1] / glance.shape[1]
    picture, zoom = at_working_size(photo, width)
    width *= zoom
    strength = _evened(backdrop.strength(picture), width)
    mask = (strength > 0.5).view(np.uint8) | _odd_things(picture, backdrop, strength, width)
    mask = np.asarray(cv2.medianBlur(mask, 3), np.uint8)
    if np.count_nonzero(mask) > 3 * MOST_GRAINS * width**2:
        raise NoGrainsError(TOO_MANY)
    borders = stretched(backdrop.borders().astype(np.uint8), mask.shape)
    found = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    # Holes run the other way round.
    things = [own for own in found if -cv2.contourArea(own, oriented=True) > DUST * width**2]
    if only_if_plain and len(found) > _MOST_SPECKS * len(things) + 20:
        raise NoGrainsError(HEAP)
    outlines, passed_over = [], False
    for outline in things:
        if _is_surround(outline, borders, width):
            passed_over |= not touches_frame(outline, mask.shape)
        else:
            outlines += _parted(outline, mask, strength, width, squares * width**2)
    in_order = [outlines[place] for place in reading_order(outlines, width)]
    return Scatter(picture, zoom, width, in_order, backdrop, passed_over=passed_over)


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
    if notch_depth(outline) < NOTCH * width and not _may_be_two(outline, width):
        return [outline]
    box = np.s_[top : top + rows, left : left + columns]
    shape = np.zeros((rows, columns), np.uint8)
    cv2.drawContours(shape, [outline], -1, (1,), cv2.FILLED, offset=(-left, -top))
    labels = cv2.connectedComponents(shape & mask[box])[1]  # a ring may enclose other grains
    shape = (labels == labels[outline[0, 0, 1] - top, outline[0, 0, 0] - left]).view(np.uint8)
    shape, parts = _without_awns(np.pad(shape, 2), width), []
    for body in cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if is_single(body, width) and not _may_be_two(body, width):
            parts += [body] * (cv2.contourArea(body) > DUST * width**2)
        else:
            alone = np.asarray(labels_of([body], shape.shape) & shape, np.uint8)
            parts += part_clump(alone, np.pad(strength[box], 2), width, area)
    return [part + np.array([left - 2, top - 2], np.int32) for part in parts]


def _may_be_two(outline: Array, width: float) -> bool:
    return 1.6 * width < sides_of(outline)[1] < 2.6 * width


def _without_awns(shape: Pixels, width: float) -> Pixels:
    """Take off what is thin and long. Tips and the corners of broken grains stay."""
    probe, reach, beyond = (
        cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(side * width) | 1,) * 2)
        for side in (_AWN_WIDTH, 2 * _AWN_LENGTH, 2 * _AWN_LENGTH + 0.2)
    )
    body = np.asarray(cv2.morphologyEx(shape, cv2.MORPH_OPEN, probe), np.uint8)
    awns = shape > cv2.dilate(body, reach)
    if not body.any() or not awns.any():
        return shape
    return np.asarray(body | (shape > cv2.dilate(awns.view(np.uint8), beyond)), np.uint8)


def _is_surround(outline: Array, borders: Pixels, width: float) -> bool:
    """Tell the edge of a sheet or tray: it is long and straight, or lies between backgrounds."""
    if borders[outline[:, 0, 1], outline[:, 0, 0]].mean() > 0.7:
        length, breadth = sides_of(outline)
        filled = cv2.contourArea(outline) > 0.65 * length * breadth
        return not (filled and 0.8 * width < breadth < 1.3 * width and 1.5 < length / width < 5)
    longest = 8 if touches_frame(outline, borders.shape) else 20
    corners = cv2.approxPolyDP(outline, width / 4, closed=True)[:, 0]
    return bool(np.hypot(*(corners - np.roll(corners, 1, 0)).T).max() > longest * width)
