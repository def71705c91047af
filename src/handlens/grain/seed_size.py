"""Finding how large a photo's seeds are, and showing them to the seed finder at its own size."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.grain.scatter import (
    HEAP,
    MOST_GRAINS,
    MOST_PIXELS,
    NARROWEST,
    TOO_MANY,
    NoGrainsError,
)
from handlens.grain.seed_finder import SEED_WIDTH, Seen, look_at, numbered_things
from handlens.grain.touching import outlines_of, sides_of
from handlens.outlines.network import chances
from handlens.regions.resizing import stretched, zoomed
from handlens.support.typed import Array, Floats, Mask, Pixels

#: Seeds are looked for with the photo's longer side at the first length, and then at ever `_STEP`
#: times more, but in a middle part no longer than the second.
_FIRST_SIDE, _LONGEST_PART, _STEP = 64, 1000, 2.5
#: Seeds that the finder is this sure of say what the lot is like.
_CLEAR = 0.85
#: The finder's outlines are a little generous. At these log odds, drawn seeds get their true width.
_EDGE = 1.0


@dataclass(frozen=True, eq=False)
class Things:
    """What was found in a picture: an outline, a width and two chances for each thing."""

    outlines: list[Array]
    widths: Floats
    thing: Floats
    foreign: Floats

    @property
    def seeds(self) -> Mask:
        """Those that are clearly seeds."""
        return (self.thing > _CLEAR) & (self.foreign < 0.5)

    @property
    def width(self) -> float:
        """The usual seed's width. By width, crumbs count less."""
        widths = np.sort(self.widths[self.seeds])
        return float(widths[np.searchsorted(widths.cumsum(), widths.sum() / 2)])


def seen_at_their_size(photo: Pixels, guess: float | None) -> tuple[Seen, float]:
    """Return the finder's view with the seeds at its own size, and their width in the photo."""
    width = guess or _search(photo)
    for _ in range(3):
        zoom = min(SEED_WIDTH / max(width, NARROWEST), np.sqrt(MOST_PIXELS / photo[..., 0].size))
        things = things_in(seen := look_at(zoomed(photo, zoom)), seen.thing.shape)
        if not things.seeds.any():
            if guess:
                return seen_at_their_size(photo, None)
            raise NoGrainsError(HEAP)
        width, before = things.width / zoom, width
        if abs(np.log(width / before)) < 0.15:
            break
    return seen, width


def _search(photo: Pixels) -> float:
    """Return the seeds' width at the size where most of them show clearly."""
    longest, best, width = max(photo.shape[:2]), 0.0, 0.0
    side = float(_FIRST_SIDE)
    while side < longest * SEED_WIDTH / NARROWEST:
        zoom = side / longest
        top, left = (
            max(0, round((length - _LONGEST_PART / zoom) / 2)) for length in photo.shape[:2]
        )
        part = photo[top : len(photo) - top, left : photo.shape[1] - left]
        things = things_in(seen := look_at(zoomed(part, zoom)), seen.thing.shape)
        if things.seeds.sum() * photo.size / part.size > 2 * MOST_GRAINS:
            raise NoGrainsError(TOO_MANY)
        evidence = float((things.thing[things.seeds] - _CLEAR).sum())
        if evidence > best:
            best, width = evidence, things.width / zoom
        if best > 0.5 and (evidence < best or width * zoom > 0.6 * SEED_WIDTH):
            break
        side *= _STEP
    if width < NARROWEST:
        raise NoGrainsError(HEAP)
    return width


def things_in(seen: Seen, shape: tuple[int, ...]) -> Things:
    """Return the things as they lie in a picture of this shape."""
    labels = numbered_things(seen)
    if (count := int(labels.max()) + 1) > 2 * MOST_GRAINS:
        raise NoGrainsError(TOO_MANY)
    inside = labels > 0
    owners, depth = labels[inside], seen.depth[inside]
    thing, foreign = (
        np.bincount(owners, depth * values, count) / (np.bincount(owners, depth, count) + 1e-9)
        for values in (chances(seen.thing[inside]), seen.foreign[inside])
    )
    if shape[:2] != labels.shape:
        grown = np.where(
            inside, labels, cv2.dilate(labels.astype(np.uint16), np.ones((3, 3), np.uint8))
        )
        grown = cv2.resize(
            grown.astype(np.uint16), shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT
        )
        labels = np.asarray(grown * (stretched(seen.thing, shape) > _EDGE))
    outlines = outlines_of(labels)
    widths = np.array([sides_of(outline)[1] - 0.5 for outline in outlines.values()])
    return Things([*outlines.values()], widths, thing[[*outlines]], foreign[[*outlines]])
