"""Small spots and thin lines, sought tile by tile: what a shrunk photo no longer shows."""

import re
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.descriptor import Options
from handlens.descriptors.features import Features
from handlens.descriptors.inputs import checked
from handlens.support.typed import Array, Floats, Pixels

#: A picture is divided into this many tiles along each side.
TILES = 16
#: Marks are sought at this many sizes, each twice the last.
_SIZES = 4
#: The planes of YCrCb, each with the word for more of it and for less.
_SHADES = (("bright", "dark"), ("red", "green"), ("blue", "yellow"))
#: Colour varies less than brightness does, so a spot of colour counts for more.
_GAINS = (1, 3, 3)
_MARKS = tuple(
    name
    for size in range(_SIZES)
    for name in (
        *(f"{shade}_{kind}{2 << size}" for kind in ("dash", "line") for shade in _SHADES[0]),
        *(f"{shade}_spot{4 << size}" for pair in _SHADES for shade in pair),
    )
)
_MEASURES, _RANKS = ("contrast", "salience"), ("strongest", "excess")
#: The excess is over the tile of this rank, since one mark can cross several.
_RIVAL = 6
#: A mark is compared with the pixels this far from its middle.
_REACH = 3
_RING = np.zeros((2 * _REACH + 1,) * 2, np.uint8)
_RING[[0, 6, 3, 3, 1, 1, 5, 5], [3, 3, 0, 6, 1, 5, 1, 5]] = 1
#: A dash is this long, and a line is three dashes in a row.
_DASH = 16
#: Responses are pooled in cells of this side. Salience is against those of the cells around.
CELL, _SURROUNDINGS = 4, (15, 15)


def small_marks(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """The strongest spot, dash and line of each shade and size, wherever it lies.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
        At a size that still shows the marks.
    mask : array of shape (rows, columns), optional
        Pixels outside take the mean colour of those inside.

    Returns
    -------
    Features
        160 values, named like ``marks_bright_line2_contrast_strongest``; the number is the mark's
        width in pixels. Contrast is in grey levels, and salience is contrast as a multiple of that
        of the surroundings. `strongest` is the highest value in 16 x 16 tiles, and `excess` is that
        as a multiple of the sixth highest.

    Examples
    --------
    >>> plate = np.full((256, 256), 100, np.uint8)
    >>> plate[120:122, 60:160] = 180
    >>> handlens.descriptors.small_marks(plate)["marks_bright_line2_contrast_strongest"]
    60.0
    """
    tiles = np.sort(_by_tile(image, mask).reshape(len(_MARKS), len(_MEASURES), -1), axis=2)
    ranks = tiles[..., -1], tiles[..., -1] / (tiles[..., -_RIVAL] + 1)
    return Features(np.stack(ranks, axis=2).ravel(), (["marks"], _MARKS, _MEASURES, _RANKS))


def mark_places(picture: Pixels) -> Floats:
    """Return shape (values, tiles, tiles): for each of `small_marks`, 1 in the tile that set it."""
    tiles = _by_tile(picture, None).reshape(-1, TILES**2)
    places = np.eye(TILES**2)[tiles.argmax(axis=1)].reshape(-1, TILES, TILES)
    return np.repeat(places, len(_RANKS), axis=0)


def spottiness(picture: Pixels) -> Floats:
    """Return how strongly each cell of 4 x 4 pixels stands out as a spot, in any shade."""
    planes = cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb))
    size = [-(-side // CELL) for side in planes[0].shape[::-1]]
    total = np.zeros(size[::-1], np.float32)
    for _ in range(_SIZES - 1):
        for plane, gain in zip(planes, _GAINS, strict=True):
            response = cv2.max(*_spots(cv2.GaussianBlur(plane, (3, 3), 0))).astype(np.float32)
            total += gain * cv2.resize(response, size, interpolation=cv2.INTER_AREA)
        planes = [cv2.pyrDown(plane) for plane in planes]
    return total


def mark_in_words(name: str, options: Options) -> str:
    shade, kind, width, measure, rank = re.findall(r"[a-z]+|\d+", name)[1:]
    against = "" if rank == "strongest" else ", against other tiles,"
    return f"{measure.title()} of the strongest {shade} {kind} of {width} px{against} in the {{}}"


def _by_tile(image: ArrayLike, mask: ArrayLike | None) -> Floats:
    """Return each tile's highest value, as (marks, measures, tiles, tiles)."""
    pixels, inside = checked(image, mask)
    if pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)
    if inside.size:
        pixels = np.where(inside[..., None], pixels, np.array(cv2.mean(pixels, inside)[:3], "u1"))
    planes = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    found = []
    for _ in range(_SIZES):
        smooth = [cv2.GaussianBlur(plane, (3, 3), 0) for plane in planes]
        spots = (response for plane in smooth for response in _spots(plane))
        found += [_pooled(response) for response in (*_dashes_and_lines(smooth[0]), *spots)]
        planes = [cv2.pyrDown(plane) for plane in planes]
    return np.array(found)


def _pooled(response: Array) -> Floats:
    cell = np.ones((CELL, CELL), np.uint8)
    peaks = cv2.dilate(response, cell, anchor=(0, 0))[::CELL, ::CELL].astype(np.float32)
    measures = np.stack([peaks, peaks / (cv2.blur(peaks, _SURROUNDINGS) + 1)])
    for axis in (1, 2):
        starts = np.arange(TILES) * measures.shape[axis] // TILES
        measures = np.maximum.reduceat(measures, starts, axis)
    return measures


def _spots(plane: Array) -> tuple[Array, Array]:
    """Return how far each pixel lies above, and below, all of a ring around it."""
    above = cv2.subtract(plane, cv2.dilate(plane, _RING, borderType=cv2.BORDER_REPLICATE))
    return above, cv2.subtract(cv2.erode(plane, _RING, borderType=cv2.BORDER_REPLICATE), plane)


def _dashes_and_lines(plane: Array) -> list[Array]:
    """Return the contrast of bright and dark dashes, then lines, in the best of 16 directions."""
    halves = []
    for steep in (0, 1):
        level = cv2.transpose(plane) if steep else plane
        best = [np.zeros_like(level) for _ in range(4)]
        for quarters in range(steep - 4, steep + 4):
            for kept, response in zip(best, _along(level, quarters / 4), strict=True):
                cv2.max(kept, response, kept)
        halves.append([*map(cv2.transpose, best)] if steep else best)
    return [cv2.max(*pair) for pair in zip(*halves, strict=True)]


def _along(plane: Array, slope: float) -> Iterator[Array]:
    """Yield the four contrasts of marks that fall by `slope` rows in each column."""
    (rows, columns), margin, fall = plane.shape, 2 * _DASH, round(slope * _DASH)
    sums: Array = np.pad(plane, margin, "edge").astype(np.int16)
    top = left = float(margin)
    for step in (1, 2, 4, 8):  # each doubles the length that is summed
        down = abs(round(slope * step))
        upper, lower = sums[: len(sums) - down], sums[down:]
        first, second = (upper, lower) if slope >= 0 else (lower, upper)
        sums, top, left = (
            cv2.add(first[:, :-step], second[:, step:]),
            top - down / 2,
            left - step / 2,
        )
    means = cv2.convertScaleAbs(sums, alpha=1 / _DASH)
    # An edge differs from one side only, and so scores nothing.
    middle, sides = means[_REACH:-_REACH], (means[: -2 * _REACH], means[2 * _REACH :])
    dashes = cv2.subtract(middle, cv2.max(*sides)), cv2.subtract(cv2.min(*sides), middle)

    def at(contrast: Array, ahead: int) -> Array:
        row, column = int(top) - _REACH + ahead * fall, int(left) + ahead * _DASH
        return contrast[row : row + rows, column : column + columns]

    yield from (at(contrast, 0) for contrast in dashes)
    for contrast in dashes:
        near = cv2.dilate(contrast, np.ones((5, 1), np.uint8))  # a line may stray from the slope
        yield cv2.min(at(contrast, 0), cv2.min(at(near, -1), at(near, 1)))
