"""The small network that tells seeds from their background and from each other, at one size.

`scripts/build_seed_finder.py` makes it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from handlens.grain.touching import passes_between, points_of
from handlens.outlines.network import chances
from handlens.support.onnx_session import onnx_session
from handlens.support.typed import Floats, Integers, Pixels

SHIPPED_FINDER = Path(__file__).with_name("seed_finder.onnx")
#: In pixels: the width of seed that it knows best, and the unit of the way to a thing's middle.
SEED_WIDTH, WAY_UNIT = 14, 16
#: Levels are raised to this power, so that dark seeds show too.
GAMMA = 0.6
_STRIDE, _TILE, _OVERLAP = 16, 1024, 64
#: In pixels: how far votes scatter about a middle, and the least distance between two middles.
_SCATTER, _APART = 2.0, 5
_FEWEST_VOTES = 12
_DEEP, _SOLID, _FOREIGN = 0.5, 0.98, 0.7


@dataclass(frozen=True, eq=False)
class Seen:
    """For each pixel: the log odds of a `thing`, its chance of being `foreign`, its `depth` from 0
    at an edge to 1 along the middle, and the `way` down and across to that middle, in pixels."""

    thing: Floats
    foreign: Floats
    depth: Floats
    way: Floats


def look_at(picture: Pixels) -> Seen:
    """Run the network over a picture, in tiles if it is large."""
    white = float(cv2.blur(picture, (3, 3)).max()) + 8
    levels = np.asarray(2 * (np.arange(256) / white) ** GAMMA - 1, np.float32)
    rows, columns = picture.shape[:2]
    answers = np.empty((5, rows, columns), np.float32)
    for top in range(0, rows, _TILE):
        for left in range(0, columns, _TILE):
            above, before = min(top, _OVERLAP), min(left, _OVERLAP)
            tile = picture[
                top - above : top + _TILE + _OVERLAP, left - before : left + _TILE + _OVERLAP
            ]
            kept = answers[:, top : top + _TILE, left : left + _TILE]
            kept[:] = _answers(tile, levels)[
                :, above : above + kept.shape[1], before : before + kept.shape[2]
            ]
    return Seen(answers[0], chances(answers[1]), chances(answers[2]), WAY_UNIT * answers[3:])


def _answers(tile: Pixels, levels: Floats) -> Floats:
    below, beside = (-side % _STRIDE for side in tile.shape[:2])
    padded = cv2.copyMakeBorder(tile, 0, below, 0, beside, cv2.BORDER_REPLICATE)
    given = np.ascontiguousarray(cv2.LUT(padded, levels).transpose(2, 0, 1))
    return np.asarray(_session().run(None, {"picture": given[None]})[0][0])


@cache
def _session() -> Any:
    return onnx_session(str(SHIPPED_FINDER))


def numbered_things(seen: Seen) -> Integers:
    """Number the things from 1. Each pixel votes for a middle, and joins the nearest one."""
    inside, shape = seen.thing > 0, seen.thing.shape
    votes = np.rint(np.array(np.nonzero(inside)) + seen.way[:, inside]).astype(int)
    voted = np.ravel_multi_index(tuple(votes), shape, mode="clip")
    tally = np.bincount(voted, minlength=inside.size).astype(np.float32).reshape(shape)
    support = cv2.GaussianBlur(tally, (0, 0), _SCATTER) * (2 * np.pi * _SCATTER**2)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _APART + 1,) * 2)
    middles = (support == cv2.dilate(support, disc)) & (support > _FEWEST_VOTES)
    labels = np.zeros(shape, np.int32)
    if middles.any():
        nearest = cv2.distanceTransformWithLabels((~middles).view(np.uint8), cv2.DIST_L2, 3)[1]
        labels[inside] = nearest.ravel()[voted]
    return _mended(labels, seen)


def _mended(labels: Integers, seen: Seen) -> Integers:
    """Join two things whose border runs deep, if together they are convex or foreign."""
    owners, points = np.arange(labels.max() + 1), points_of(labels)
    for depth, *pair in passes_between(labels, seen.depth):
        first, second = owners[pair].tolist()
        if depth > _DEEP and first != second:
            both = np.concatenate([points[first], points[second]])
            is_convex = len(both) > _SOLID * cv2.contourArea(cv2.convexHull(both))
            if is_convex or seen.foreign[both[:, 1], both[:, 0]].mean() > _FOREIGN:
                points[first], owners[owners == second] = both, first
    return owners[labels]
