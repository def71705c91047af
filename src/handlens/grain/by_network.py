"""Outlining things with the seed finder, which copes with clutter, stones and crowds."""

from contextlib import suppress

import cv2
import numpy as np

from handlens.grain.backdrop import LEAST_CONTRAST, backdrop_around
from handlens.grain.scatter import (
    HEAP,
    NoGrainsError,
    Scatter,
    Sightings,
    at_working_size,
    labels_of,
    reading_order,
    touches_frame,
)
from handlens.grain.seed_size import Things, seen_at_their_size, things_in
from handlens.grain.strangeness import mean_within, neighbours_of, strangeness_of
from handlens.outlines.network import chances
from handlens.regions.resizing import stretched
from handlens.support.typed import Floats, Integers, Mask, Pixels

#: In squared seed widths: anything smaller is dust.
_DUST = 0.3
#: Things that the finder is less sure of than this are background.
_FAINT = 0.45
#: A taught outline is generous, but the seeds should fill this share of it.
_LEAST_OF_TAUGHT = 0.3


def outline_by_network(photo: Pixels, width: float | None, taught: Floats | None = None) -> Scatter:
    """`width` is a guess at the seeds' in the photo. `taught` is a map of the chance of a seed.

    If the finder makes little of a taught background, it is shown the photo without that.
    """
    if taught is None:
        return _outlined(photo, photo, width, None)
    with suppress(NoGrainsError):
        scatter = _outlined(photo, photo, width, taught)
        outlined = sum(map(cv2.contourArea, scatter.outlines)) / scatter.picture[..., 0].size
        if outlined > _LEAST_OF_TAUGHT * np.mean(taught > 0.5):
            return scatter
    return _outlined(photo, _on_plain(photo, taught), None, taught)


def _on_plain(photo: Pixels, taught: Floats) -> Pixels:
    """Return the photo with its taught background in the one colour that is usual there."""
    near = cv2.GaussianBlur(cv2.dilate(taught, np.ones((3, 3), np.uint8)), (0, 0), 1)
    bare = stretched(photo, taught.shape)[near <= max(near.min(), 0.5)]
    plain, cover = np.full_like(photo, np.median(bare, axis=0)), stretched(near, photo.shape)
    return np.asarray(cv2.blendLinear(photo, plain, cover, 1 - cover), np.uint8)


def _outlined(photo: Pixels, shown: Pixels, width: float | None, taught: Floats | None) -> Scatter:
    """Return the things that the finder sees in `shown`, as they lie in `photo`."""
    seen, width = seen_at_their_size(shown, width)
    picture, zoom = at_working_size(photo, width)
    things, width = things_in(seen, picture.shape), width * zoom
    if not things.seeds.any() or (backdrop := backdrop_around(picture, seen.thing > 0)) is None:
        raise NoGrainsError(HEAP)
    thing, foreign = _among_its_lot(things, picture, width, taught)
    areas = np.array([cv2.contourArea(outline) for outline in things.outlines])
    thing[areas < _DUST * width**2] = 0
    kept = np.flatnonzero(thing > _FAINT)
    kept = kept[reading_order([things.outlines[at] for at in kept], width)]
    outlines = [things.outlines[at] for at in kept]
    is_cut = np.array([touches_frame(outline, picture.shape) for outline in things.outlines])
    seed = (thing * (1 - foreign))[~is_cut]
    piled = _piled(picture, labels_of(outlines, picture.shape), foreign[kept] <= 0.5, width)
    sightings = Sightings(foreign[kept], float(np.minimum(seed, 1 - seed).sum()), piled)
    return Scatter(picture, zoom, width, outlines, backdrop, sightings)


def _piled(picture: Pixels, labels: Integers, is_seed: Mask, width: float) -> float:
    """To the finder, a pile is background or a foreign thing. It has the seeds' colour, though."""
    step = max(1, round(width / 5))
    colours, labels = (
        cv2.blur(picture, (step, step))[::step, ::step].astype("f4"),
        labels[::step, ::step],
    )
    seeds = np.append(False, is_seed)[labels]
    if not seeds.any() or labels.all():
        return 0
    unlike = np.linalg.norm(colours - np.median(colours[seeds], axis=0), axis=2)
    nearest = max(LEAST_CONTRAST, 0.2 * float(np.median(unlike[labels == 0])))
    alike = ~seeds & (unlike < nearest)
    square = np.ones((5, 5), np.uint8)
    patches = cv2.connectedComponents(
        cv2.morphologyEx(alike.view(np.uint8), cv2.MORPH_OPEN, square)
    )[1]
    adjoining = patches[cv2.dilate(seeds.view(np.uint8), square) > 0]
    return float(np.isin(patches, adjoining[adjoining > 0]).sum() / seeds.sum())


def _among_its_lot(
    things: Things, picture: Pixels, width: float, taught: Floats | None
) -> tuple[Floats, Floats]:
    """Return both chances again, allowing for how like the clear seeds each thing is.

    The finder sees only a thing's neighbours, which may be few.
    """
    labels, count = labels_of(things.outlines, picture.shape), len(things.outlines)
    centres = np.array([outline[:, 0].mean(axis=0) for outline in things.outlines])
    strangeness = strangeness_of(picture, labels, neighbours_of(centres, things.seeds))
    foreign = _log_odds(things.foreign) + np.clip(4 * (things.widths / width - 1.3), -1, 3)
    foreign += np.clip(6 * (strangeness - 0.15), -0.8, 1.2)
    thing = (
        _log_odds(things.thing) - 1.7 + np.clip(6 * (0.2 - strangeness), -0.8, 1) * (foreign < 0)
    )
    if taught is not None:
        as_taught = mean_within(labels, stretched(taught, picture.shape), count)[:, 0]
        thing += np.minimum(1.5 * _log_odds(as_taught), 2)
    return chances(thing), chances(foreign)


def _log_odds(chance: Floats) -> Floats:
    return np.asarray(np.log((chance + 1e-3) / (1.001 - chance)))
