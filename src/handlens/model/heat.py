"""Where in a photo the evidence for one class against another lies.

Two estimates of how far the margin falls without an area are averaged. Covering it is faithful to
every feature but coarse; the embedding's own patches are sharper but leave the rest out.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from handlens.descriptors.embedding import dinov2_by_patch
from handlens.extraction.steps import Columns, Step, measure
from handlens.extraction.workers import Reading, in_order
from handlens.learning.linear import LinearHead
from handlens.model.recipe import Recipe
from handlens.photos.source import Photo, picture_of
from handlens.support.typed import Floats, Pixels

#: The covering window's side, as a share of the picture's, and its positions along each side.
_WINDOW, _POSITIONS = 0.2, 9
HEAT_SIDE = 45
_FOR, _AGAINST = (230, 80, 0), (0, 114, 178)
#: A fall in log odds below this is never drawn at full strength, lest noise look like evidence.
_FAINTEST = 0.3


def heat_map(
    recipe: Recipe,
    head: LinearHead,
    columns: Columns,
    photo: Photo,
    best: int,
    second: int,
    jobs: int | None,
) -> Floats:
    """Return a square grid over the whole frame, in log odds of class `best` against `second`."""
    steps, picture, px_per_mm = recipe.steps, picture_of(photo, recipe.view), photo.px_per_mm
    maps = [_by_covering(steps, head, picture, px_per_mm, best, second, jobs)]
    weights = (
        head.coefficients[:, best] - head.coefficients[:, second]
    ) * head.scaler.inverse_spread
    for index, step in enumerate(steps):
        if (
            step.descriptor == "dinov2_embedding"
            and step.subject == step.region == "frame"
            and not step.keep
        ):
            places = columns.of_steps([index])[0]
            patches = (
                dinov2_by_patch(picture, **step.options) - head.scaler.centre[places]
            ) @ weights[places]
            maps.append(
                cv2.resize(patches - np.median(patches), (HEAT_SIDE, HEAT_SIDE)) * _WINDOW**2
            )
    return np.asarray(np.mean(maps, axis=0))


def heated(picture: Pixels, heat: Floats) -> Pixels:
    """Tint a grey copy, so that the photo's own colours cannot pass for heat."""
    blurred = np.asarray(cv2.GaussianBlur(heat, (0, 0), 1.5), float)
    smooth = blurred / max(np.abs(blurred).max(), _FAINTEST)
    strength = cv2.resize(smooth, picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)[:, :, None]
    grey = 40 + 0.8 * cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[:, :, None]
    cover = 0.7 * np.abs(strength) ** 1.3
    return np.asarray((1 - cover) * grey + cover * np.where(strength > 0, _FOR, _AGAINST), np.uint8)


def _by_covering(
    steps: Sequence[Step],
    head: LinearHead,
    picture: Pixels,
    px_per_mm: float | None,
    best: int,
    second: int,
    jobs: int | None,
) -> Floats:
    """Cover one window after another; each spot gets the mean fall of the windows on it."""
    starts = np.linspace(0, 1 - _WINDOW, _POSITIONS)
    corners = [(top, left) for top in starts for left in starts]

    def scores_without(corner: tuple[float, float]) -> Floats:
        covered = _covered(picture, _window(*corner, picture.shape))
        return head.scores(
            np.concatenate(measure(covered, steps, px_per_mm), dtype=np.float32)[None]
        )

    scores = np.concatenate(list(in_order(scores_without, corners, Reading(jobs, progress=False))))
    margins = scores[:, best] - scores[:, second]
    falls, counts = np.zeros((2, HEAT_SIDE, HEAT_SIDE))
    # The usual fall is the effect of any smudge, and says nothing about place.
    for corner, fall in zip(corners, np.median(margins) - margins, strict=True):
        falls[_window(*corner, falls.shape)] += fall
        counts[_window(*corner, falls.shape)] += 1
    return np.asarray(falls / np.maximum(counts, np.median(counts)))


def _window(top: float, left: float, shape: tuple[int, ...]) -> tuple[slice, slice]:
    rows, columns = (
        slice(round(start * side), round((start + _WINDOW) * side))
        for start, side in zip((top, left), shape, strict=False)
    )
    return rows, columns


def _covered(picture: Pixels, window: tuple[slice, slice]) -> Pixels:
    """Paint a window over from its surroundings: a flat patch would itself be news to the model."""
    hole = np.zeros(picture.shape[:2], np.uint8)
    hole[window] = 1
    return np.asarray(cv2.inpaint(picture, hole, 3, cv2.INPAINT_NS), np.uint8)
