"""What lies on a plain background under uneven light.

Saved grain models depend on these steps: `kernel.py` finds a small kernel in a large photo by them.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.regions.resizing import stretched, within
from handlens.support.typed import Array, Floats, Mask, Pixels

_SEARCH_SIDE, _MAP_SIDE = 800, 160
#: Things nearer than this to the background, in 8-bit levels, cannot be outlined.
LEAST_CONTRAST = 18
#: Where things are darker than the background, so is their shadow: brightness then counts little.
_DARKNESS_WEIGHT = 0.15


@dataclass(frozen=True, eq=False)
class Backdrop:
    """Small maps over the frame: the `background`'s colour, and the usual one of `things` on it."""

    background: Floats
    things: Floats

    def strength(self, picture: Pixels) -> Floats:
        """Return a map that is 0 on the background, 1 on a usual thing, and 0.5 at its edge."""
        step = self.things - self.background
        along = self.background / (_norm(self.background)[..., None] + 1)
        darker = np.minimum(_dot(step, along), 0)[..., None]
        axis = step - (1 - _DARKNESS_WEIGHT) * darker * along
        # Where glare makes the background as pale as the things, its noise must not be lifted.
        contrast = _dot(axis, step)
        axis /= np.maximum(contrast, 0.3 * np.median(contrast) + 1)[..., None]
        strength = stretched(-_dot(axis, self.background), picture.shape)
        for channel, weight in zip(cv2.split(picture), cv2.split(axis), strict=True):
            strength += stretched(weight, picture.shape) * channel
        return strength

    @property
    def contrast(self) -> float:
        """How far the things usually are from the background, in 8-bit levels."""
        return float(np.median(_norm(self.things - self.background)))

    def borders(self) -> Mask:
        """Return a small map of where one background gives way to another."""
        jump: Array = cv2.morphologyEx(
            self.background, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8)
        )
        return np.asarray(_norm(jump) > 0.35 * self.contrast)


def find_backdrop(picture: Pixels) -> Backdrop | None:
    """Return None if nothing stands out."""
    search = cv2.GaussianBlur(within(picture, _SEARCH_SIDE), (3, 3), 0)
    small = within(search, _MAP_SIDE)
    colours = search.astype(np.float32)
    ridges = cv2.morphologyEx(search, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    steep = _norm(ridges.astype(np.float32))
    edges = steep > max(_otsu(steep), LEAST_CONTRAST / 2)
    if not edges.any():
        return None
    calm = 1 - cv2.dilate(edges.view(np.uint8), np.ones((5, 5), np.uint8))
    patches, stats = cv2.connectedComponentsWithStats(calm, connectivity=4)[1:3]
    # Soft shadows and glare belong to the wide calm patches, however far their colour is.
    shares = stats[:, cv2.CC_STAT_AREA] / patches.size
    outer = np.isin(np.arange(len(stats)), [*patches[[0, -1]].flat, *patches[:, [0, -1]].flat])
    wide = (shares > np.where(outer, 0.02, 0.2))[patches.astype(int)] & calm.view(bool)
    if wide.mean() > 0.3:
        rough = _spread(colours, wide, small.shape, 1)
    else:
        rough = cv2.medianBlur(small, _MAP_SIDE // 3 | 1).astype(np.float32)
    away = _norm(colours - stretched(rough, search.shape))
    bare = wide | (calm.view(bool) & (away < np.median(steep[edges]) / 3))
    if not bare.any():
        return None
    background = _spread(colours, bare, small.shape, 1)
    step = colours - stretched(background, search.shape)
    away = _norm(step)
    apart = ~wide & (away > max(_otsu(away), LEAST_CONTRAST))
    if not apart.any():
        return None
    # The strongest half are things, not their blurred edges or shadows.
    usual = np.median(step[apart & (away >= np.median(away[apart]))], axis=0)
    alike = apart & (_dot(step, usual) > 0.8 * away * np.linalg.norm(usual))
    inner = cv2.erode(alike.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    core = inner if np.count_nonzero(inner) > 0.1 * np.count_nonzero(alike) else alike
    things = _spread(colours, core if core.any() else apart, small.shape, _MAP_SIDE / 20)
    return Backdrop(background, things)


def backdrop_around(picture: Pixels, things: Mask) -> Backdrop | None:
    """Return the colours of known `things` and of the rest, or None if either is missing."""
    search = within(picture, _SEARCH_SIDE)
    cover = stretched(things.astype(np.float32), search.shape) > 0.5
    if cover.all() or not cover.any():
        return None
    colours, shape = search.astype(np.float32), within(search, _MAP_SIDE).shape
    return Backdrop(
        _spread(colours, ~cover, shape, 1), _spread(colours, cover, shape, _MAP_SIDE / 20)
    )


def _spread(colours: Floats, known: Mask, shape: tuple[int, ...], finest: float) -> Floats:
    """Return a small map of the `known` pixels' colour, carried smoothly across the gaps."""
    weights: Array = known.astype(np.float32)
    sums, weights = (
        cv2.resize(plane, shape[1::-1], interpolation=cv2.INTER_AREA)
        for plane in (colours * weights[..., None], weights)
    )
    spread, least = sums.sum(axis=(0, 1)) / weights.sum(), 0.05 * weights.mean()
    for sigma in finest * np.array([9, 3, 1]):
        if sigma < _MAP_SIDE / 3:
            near = cv2.GaussianBlur(weights, (0, 0), sigma)[..., None]
            spread = (cv2.GaussianBlur(sums, (0, 0), sigma) + least * spread) / (near + least)
    return np.asarray(spread, np.float32)


def _otsu(levels: Floats) -> float:
    clipped = cv2.convertScaleAbs(levels)
    return float(cv2.threshold(clipped, 0, 1, cv2.THRESH_OTSU)[0])


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("...c,...c->...", first, second))


def _norm(colours: Floats) -> Floats:
    return np.sqrt(_dot(colours, colours))
