"""Where in a photo the evidence for one class against another lies.

Where a step's own values have places, as the network's patches and the tiles do, those give the
answer at once. The other steps are measured again with one window after another covered.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.descriptors.close_ups import close_ups_of
from handlens.descriptors.embedding import dinov2_by_patch
from handlens.descriptors.marks import mark_places
from handlens.extraction.steps import Columns, Step, measure
from handlens.extraction.workers import Reading, in_order
from handlens.learning.linear import LinearHead
from handlens.model.recipe import Recipe, is_pretrained
from handlens.photos.source import Photo, picture_of
from handlens.regions.resizing import within
from handlens.support.typed import Floats, Pixels

#: The covering window's side, as a share of the picture's, and its positions along each side.
#: There are fewer if each takes a pass through the network.
_FINE, _COARSE = (0.2, 7), (0.3, 4)
HEAT_SIDE = 45
_FOR, _AGAINST = (230, 80, 0), (0, 114, 178)
#: A fall in log odds below this is never drawn at full strength, lest noise look like evidence.
_FAINTEST = 0.3
#: A window is painted over at no more than this size.
_PAINTED_SIDE = 224
#: A window's top, left and side, as shares of the picture's.
type _Box = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Margin:
    """The log odds of class `best` against `second`, for a photo with these `values`."""

    head: LinearHead
    values: Floats
    best: int
    second: int

    def parts(self, values: Floats) -> Floats:
        pair = np.array([self.best]), np.array([self.second])
        return self.head.parts(values[None], *pair).ravel()

    def by_patch(self, patches: Floats, places: list[int]) -> Floats:
        """Return how far the margin would fall without a window around each of these patches."""
        head, slopes = self.head, self.head.coefficients[places]
        weights = (slopes[:, self.best] - slopes[:, self.second]) * head.scaler.inverse_spread[
            places
        ]
        scores = (patches - head.scaler.centre[places]) @ weights
        return np.asarray((scores - np.median(scores)) * _FINE[0] ** 2)


def heat_map(
    recipe: Recipe, columns: Columns, margin: Margin, photo: Photo, jobs: int | None
) -> Floats:
    """Return a square grid over the whole frame, in log odds."""
    heat = np.zeros((HEAT_SIDE, HEAT_SIDE))
    for view in dict.fromkeys(step.view for step in recipe.steps):
        picture, to_cover = picture_of(photo, view), []
        for index in (at for at, step in enumerate(recipe.steps) if step.view == view):
            placed = _placed(recipe.steps[index], picture, margin, columns.of_steps([index])[0])
            if placed is None:
                to_cover.append(index)
            else:
                heat += cv2.resize(placed, heat.shape, interpolation=cv2.INTER_AREA)
        if to_cover:
            steps, places = [recipe.steps[at] for at in to_cover], columns.of_steps(to_cover)[0]
            heat += _by_covering(steps, places, margin, picture, photo.px_per_mm, jobs)
    return heat


def _placed(step: Step, picture: Pixels, margin: Margin, places: list[int]) -> Floats | None:
    """Return a map of the evidence in one step, if its values have places of their own."""
    if step.keep or not step.subject == step.region == "frame":
        return None
    if step.descriptor == "dinov2_embedding":
        patches = margin.by_patch(dinov2_by_patch(picture, **step.options), places)
        return np.asarray(cv2.resize(patches, (HEAT_SIDE, HEAT_SIDE)), float)
    if step.descriptor == "small_marks":
        # A mark is evidence where it is stronger than usual. Its absence has no place.
        present = margin.head.scaler.apply(margin.values[None])[0, places] > 0
        return np.tensordot(margin.parts(margin.values)[places] * present, mark_places(picture), 1)
    if step.descriptor == "dinov2_close_ups":
        joined, windows = close_ups_of(picture)
        halves = np.vsplit(margin.by_patch(dinov2_by_patch(joined), places), 2)
        heat = np.zeros(picture.shape[:2])
        quarters = (quarter for half in halves for quarter in np.hsplit(half, 2))
        for window, quarter in zip(windows, quarters, strict=True):
            heat[window] += cv2.resize(quarter, heat[window].shape[::-1])
        return heat
    return None


def heated(picture: Pixels, heat: Floats) -> Pixels:
    """Tint a grey copy, so that the photo's own colours cannot pass for heat."""
    blurred = np.asarray(cv2.GaussianBlur(heat, (0, 0), 1.5), float)
    smooth = blurred / max(np.abs(blurred).max(), _FAINTEST)
    strength = cv2.resize(smooth, picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)[:, :, None]
    grey = 40 + 0.8 * cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[:, :, None]
    cover = 0.7 * np.abs(strength) ** 1.3
    return np.asarray((1 - cover) * grey + cover * np.where(strength > 0, _FOR, _AGAINST), np.uint8)


def _by_covering(
    steps: list[Step],
    places: list[int],
    margin: Margin,
    picture: Pixels,
    px_per_mm: float | None,
    jobs: int | None,
) -> Floats:
    """Cover one window after another; each spot gets the mean fall of the windows on it."""
    size, positions = _COARSE if any(map(is_pretrained, steps)) else _FINE
    starts = np.linspace(0, 1 - size, positions)
    boxes = [(top, left, size) for top in starts for left in starts]

    def margin_without(box: _Box) -> float:
        values = margin.values.copy()
        values[places] = np.concatenate(measure(_covered(picture, box), steps, px_per_mm))
        return float(margin.parts(values).sum())

    margins = np.array([*in_order(margin_without, boxes, Reading(jobs, progress=False))])
    falls, counts = np.zeros((2, HEAT_SIDE, HEAT_SIDE))
    # The usual fall is the effect of any smudge, and says nothing about place.
    for box, fall in zip(boxes, np.median(margins) - margins, strict=True):
        falls[_window(box, falls.shape)] += fall
        counts[_window(box, falls.shape)] += 1
    return np.asarray(falls / np.maximum(counts, np.median(counts)))


def _window(box: _Box, shape: tuple[int, ...]) -> tuple[slice, slice]:
    *corner, size = box
    rows, columns = (
        slice(round(start * side), round((start + size) * side))
        for start, side in zip(corner, shape, strict=False)
    )
    return rows, columns


def _covered(picture: Pixels, box: _Box) -> Pixels:
    """Paint a window over from its surroundings: a flat patch would itself be news to the model."""
    small = within(picture, _PAINTED_SIDE)
    hole = np.zeros(small.shape[:2], np.uint8)
    hole[_window(box, hole.shape)] = 1
    painted = cv2.resize(cv2.inpaint(small, hole, 3, cv2.INPAINT_NS), picture.shape[1::-1])
    covered, window = picture.copy(), _window(box, picture.shape)
    covered[window] = painted[window]
    return covered
