"""Where in a photo the evidence for one class against another lies.

Two estimates of how far the margin falls without an area are averaged. Covering it is faithful to
every feature but coarse; the embedding's own patches are sharper but leave the rest out.
"""

import cv2
import numpy as np

from handlens.descriptors.embedding import dinov2_by_patch
from handlens.extraction.extract import extract
from handlens.extraction.steps import Columns
from handlens.extraction.workers import Reading
from handlens.model.model import Model
from handlens.photos.source import Photo, PhotoArray, picture_of
from handlens.photos.view import View
from handlens.support.typed import Floats, Pixels

#: The covering window's side, as a share of the picture's, and its positions along each side.
_WINDOW, _POSITIONS = 0.2, 9
HEAT_SIDE = 45


def heat_map(
    model: Model, columns: Columns, photo: Photo, best: int, second: int, jobs: int | None
) -> Floats:
    """Return a square grid over the whole frame, in log odds of class `best` against `second`."""
    picture = picture_of(photo, View("square", max(step.view.side for step in model.recipe.steps)))
    maps, head = [_by_covering(model, picture, best, second, jobs)], model.judge.head
    weights = (
        head.coefficients[:, best] - head.coefficients[:, second]
    ) * head.scaler.inverse_spread
    for index, step in enumerate(model.recipe.steps):
        if step.descriptor == "dinov2_embedding":
            own = columns.of_steps([index])[0]
            patches = (
                dinov2_by_patch(picture, **step.options) - head.scaler.centre[own]
            ) @ weights[own]
            maps.append(
                cv2.resize(patches - np.median(patches), (HEAT_SIDE, HEAT_SIDE)) * _WINDOW**2
            )
    return np.asarray(np.mean(maps, axis=0))


def _by_covering(model: Model, picture: Pixels, best: int, second: int, jobs: int | None) -> Floats:
    """Cover one window after another; each spot gets the mean fall of the windows on it."""
    starts = np.linspace(0, 1 - _WINDOW, _POSITIONS)
    corners = [(top, left) for top in starts for left in starts]
    pictures = [_covered(picture, _window(*corner, len(picture))) for corner in corners]
    sources = [PhotoArray("", own) for own in pictures]
    scores = model.judge.head.scores(
        extract(sources, model.recipe.steps, Reading(jobs, False, False)).values
    )
    margins = scores[:, best] - scores[:, second]
    falls, counts = np.zeros((2, HEAT_SIDE, HEAT_SIDE))
    # The usual fall is the effect of any smudge, and says nothing about place.
    for corner, fall in zip(corners, np.median(margins) - margins, strict=True):
        falls[_window(*corner, HEAT_SIDE)] += fall
        counts[_window(*corner, HEAT_SIDE)] += 1
    return np.asarray(falls / np.maximum(counts, np.median(counts)))


def _window(top: float, left: float, side: int) -> tuple[slice, slice]:
    rows, columns = (
        slice(round(start * side), round((start + _WINDOW) * side)) for start in (top, left)
    )
    return rows, columns


def _covered(picture: Pixels, window: tuple[slice, slice]) -> Pixels:
    """Paint a window over from its surroundings: a flat patch would itself be news to the model."""
    hole = np.zeros(picture.shape[:2], np.uint8)
    hole[window] = 1
    return np.asarray(cv2.inpaint(picture, hole, 3, cv2.INPAINT_NS), np.uint8)
