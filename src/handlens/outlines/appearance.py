"""What the pixel head sees of a picture. Saved outliners depend on these steps.

Every distance is a share of the picture's size, so a photo and its smaller copy look alike.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.descriptors.embedding import BLOCKS, WIDTH, dinov2_grid
from handlens.outlines.greys import DAMAGE, SUBJECT
from handlens.regions.resizing import stretched
from handlens.support.typed import Array, Floats, Integers, Pixels

#: A pixel's surroundings are measured on a grid of at most this many cells, squared.
_CELLS = 360
#: The patches' scores meet the colours on a sketch of this many pixels, squared.
_SKETCH = 128
_BINS = 24
TOKEN_WIDTH = len(BLOCKS) * WIDTH
MOST_PATCHES = 1024
#: The lowest value and the span of each channel that the bins cover.
_LAB_RANGES = ((0, 100), (-60, 120), (-40, 120))
#: How many values `measured` gives, and how many `Hints.of` gives: in all and for each question.
MEASURED, SHARED_HINTS, HINTS_A_QUESTION = 15, 4, 4


@dataclass(frozen=True, eq=False)
class Appearance:
    """A picture with its `tokens` by patch, and its CIELAB colours by cell and in a `sketch`.

    `surroundings` has, for each cell, the colours blurred at three scales and their local spread.
    """

    picture: Pixels
    tokens: Floats
    class_token: Floats
    cells: Floats
    surroundings: Floats
    sketch: Floats

    def at(self, pixels: Integers) -> tuple[Floats, Integers]:
        """Return the colours and the cells of pixels, both counted in reading order."""
        (height, width), (down, across) = self.picture.shape[:2], self.cells.shape[:2]
        rows, columns = np.divmod(pixels, width)
        cells = (2 * rows + 1) * down // (2 * height) * across
        cells += (2 * columns + 1) * across // (2 * width)
        return _lab(self.picture.reshape(-1, 3).take(pixels, axis=0)[None])[0], cells

    def measured(self, colours: Floats, cells: Integers) -> Floats:
        """Return a row for each pixel: its colour, its contrast at three scales, and the spread."""
        around = self.surroundings.take(cells, axis=0)
        around[:, :9] -= np.tile(colours, 3)
        return np.hstack([colours, around])


def appearance_of(picture: Pixels, patches: int) -> Appearance:
    cells = _lab(_with_side(picture, min(_CELLS, _side(picture))))
    sketch, side = _with_side(cells, _SKETCH), _side(cells)
    near, middle = (_blurred(cells, side / parts) for parts in (300, 100))
    far = stretched(_blurred(sketch, _SKETCH / 30), cells.shape)
    spread = np.log(np.sqrt(_blurred(np.square(cells - middle), side / 100)) + np.float32(0.5))
    surroundings: Array = cv2.merge([near, middle, far, spread]).reshape(-1, MEASURED - 3)
    return Appearance(picture, *dinov2_grid(picture, patches), cells, surroundings, sketch)


class Hints:
    """What the patches' `scores`, of shape (rows, columns, questions), suggest about each pixel.

    For each question that is the score itself, the score blurred, the score bent to the edges in
    the picture, and the mean score of the pixel's colour in this picture. To those come the pixel's
    difference from the colour of the sound subject, and how usual its colour is there.
    """

    def __init__(self, scores: Floats, sketch: Floats, shape: tuple[int, ...]) -> None:
        spread = np.clip(stretched(scores, sketch.shape), 0, 1)
        sound = np.maximum(spread[..., SUBJECT] - spread[..., DAMAGE], 0) ** 4 + np.float32(1e-6)
        self._sound_colour = np.einsum("rc,rck->k", sound, sketch) / sound.sum()
        bins, questions = _bins(sketch.reshape(-1, 3)), cv2.split(spread)
        counts, usual = _by_colour(bins, None) + np.float32(0.05), _by_colour(bins, sound)
        means = [_by_colour(bins, score) / counts for score in questions]
        self._by_colour = np.column_stack([*means, np.log(usual / usual.sum() + np.float32(1e-5))])
        planes = [scores, _blurred(scores, 1.2), *(_guided(score, sketch) for score in questions)]
        self._by_cell = [
            stretched(plane, shape).reshape(shape[0] * shape[1], -1) for plane in planes
        ]

    def of(self, colours: Floats, cells: Integers) -> Floats:
        """Return a row for each pixel. Its first columns are the hints, one kind after another."""
        plain, blurred, *guided = (plane.take(cells, axis=0) for plane in self._by_cell)
        bent = [np.einsum("pk,pk->p", line[:, :3], colours) + line[:, 3] for line in guided]
        by_colour = self._by_colour.take(_bins(colours), axis=0)
        return np.column_stack([blurred, plain, *bent, by_colour, colours - self._sound_colour])


def suggested_damage(hinted: Floats) -> Floats:
    """Return the mean of the sharp hints of damage, from the rows of `Hints.of`."""
    questions = (hinted.shape[1] - SHARED_HINTS) // HINTS_A_QUESTION
    return np.asarray(hinted[:, questions + DAMAGE : -SHARED_HINTS : questions].mean(axis=1))


def _guided(score: Array, sketch: Floats) -> Floats:
    """Return, for each place, three slopes and an offset that turn a colour into a score."""

    def mean(plane: Array) -> Array:
        return np.asarray(cv2.blur(plane, (9, 9)))

    colour, level = mean(sketch), mean(score)[..., None]
    variance = cv2.transform(mean(sketch * sketch) - colour * colour, np.ones((1, 3), np.float32))
    slopes = (mean(sketch * score[..., None]) - colour * level) / (variance[..., None] + 20)
    return mean(np.dstack([slopes, level[..., 0] - np.einsum("rck,rck->rc", slopes, colour)]))


def _bins(colours: Floats) -> Integers:
    lightness, a, b = (
        np.clip((channel - lowest) * (_BINS / span), 0, _BINS - 1).astype(np.int32)
        for channel, (lowest, span) in zip(colours.T, _LAB_RANGES, strict=True)
    )
    return np.asarray((lightness * _BINS + a) * _BINS + b)


def _by_colour(bins: Integers, weights: Array | None) -> Floats:
    """Return a smoothed histogram of the colours."""
    sums = np.bincount(bins, None if weights is None else weights.ravel(), _BINS**3)
    cube = _blurred(sums.astype(np.float32).reshape(_BINS, _BINS, _BINS), 0.8)
    along = cv2.GaussianBlur(cube.reshape(-1, _BINS), (5, 1), 0.8)
    return np.asarray(along.ravel())


def _blurred(planes: Array, sigma: float) -> Array:
    size = 2 * max(1, round(2.5 * sigma)) + 1
    return np.asarray(cv2.GaussianBlur(planes, (size, size), sigma))


def _lab(pixels: Array) -> Floats:
    return np.asarray(cv2.cvtColor(pixels * np.float32(1 / 255), cv2.COLOR_RGB2Lab))


def _side(picture: Array) -> float:
    """Return the side of a square with as many pixels."""
    return float(np.sqrt(picture.shape[0] * picture.shape[1]))


def _with_side(picture: Array, side: float) -> Array:
    size = [max(1, round(length * side / _side(picture))) for length in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
