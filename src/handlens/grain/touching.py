"""Parting grains that touch.

One grain is convex. A clump is first broken at every neck and dark seam, which gives too many
parts; neighbours that together are convex are joined again; and a part that still has notches is
cut from one notch to another.
"""

from itertools import combinations

import cv2
import numpy as np

from handlens.support.typed import Array, Floats, Integers, Pixels

#: The deepest notch that one grain may have, in grain widths. A lost germ leaves about 0.12.
NOTCH = 0.17
#: A seam as dark as the background weighs like this many half widths of distance from the edge.
_SEAM_WEIGHT = 2.0
#: In squared grain widths: a smaller part of a clump is not a grain of its own.
_SLIVER = 0.35
#: Parts stay apart across a seam that lies this far below their summits.
_SEAM = 0.25
_MOST_NOTCHES = 10


def part_clump(shape: Pixels, strength: Floats, width: float, area: float) -> list[Array]:
    """Return the outline of each grain in one connected `shape`, which has an empty margin.

    `strength` is high on grains and low in the seams between them; `width` and `area` are a
    usual grain's.
    """
    depth = cv2.distanceTransform(shape, cv2.DIST_L2, 5)
    shade = cv2.GaussianBlur(np.clip(strength, 0, 1.5), (0, 0), width / 16)
    height = cv2.GaussianBlur(np.minimum(depth / (width / 2), 1.2), (0, 0), width / 10)
    height += _SEAM_WEIGHT * shade
    outlines = _joined(_basins(shape, height), height, width, area)
    return [piece for outline in outlines for piece in _cut(outline, width)]


def notch_depth(outline: Array) -> float:
    """Return how far an outline falls short of its convex hull, at most."""
    return float(_depths(outline).max())


def sides_of(outline: Array) -> tuple[float, float]:
    """Return the length and width of the smallest rectangle around an outline's pixels."""
    short, long = sorted(cv2.minAreaRect(outline)[1])
    return long + 1, short + 1


def is_single(outline: Array, width: float) -> bool:
    """Tell whether an outline is convex enough to be one grain."""
    if (depth := notch_depth(outline)) < NOTCH * width:
        return True
    return depth < NOTCH * min(sides_of(outline)[1], 1.5 * width) or is_bent(outline, width)


def is_bent(outline: Array, width: float) -> bool:
    """Tell a slender grain that curves, from two that meet: it has no waist and no notch."""
    length, breadth = sides_of(outline)
    slender = length > 3.3 * width and breadth < 1.45 * width
    return slender and notch_depth(outline) < 0.08 * length and not _notches(outline, width, 0.6)


def _depths(outline: Array) -> Floats:
    points = outline[:, 0].astype(np.float32)
    hull = cv2.convexHull(points)[:, 0]
    sides = np.concatenate([hull[1:], hull[:1]]) - hull
    normals = sides[:, ::-1] * np.array([1, -1], "f4") / (np.hypot(*sides.T)[:, None] + 1e-9)
    return np.asarray(
        np.abs(normals @ points.T - (hull * normals).sum(axis=1)[:, None]).min(axis=0)
    )


def _basins(shape: Pixels, height: Floats) -> Integers:
    """Number each pixel by the summit that it climbs to; 0 outside the shape."""
    heights, inside = np.where(shape, height, -1).ravel(), np.flatnonzero(shape)
    steps = np.add.outer(shape.shape[1] * np.arange(-1, 2), np.arange(-1, 2)).ravel()
    onward = np.zeros(shape.size, np.int32)
    onward[inside] = inside + steps[heights[inside[:, None] + steps].argmax(axis=1)]
    while ((further := onward[onward[inside]]) != onward[inside]).any():
        onward[inside] = further
    onward[inside] = 1 + np.unique(further, return_inverse=True)[1]
    return onward.reshape(shape.shape)


def passes_between(parts: Integers, height: Floats) -> list[tuple[float, int, int]]:
    """Return the highest pass between each pair of neighbouring parts, the highest first."""
    found = []
    for step in (1, parts.shape[1]):
        here, there = parts.ravel()[:-step], parts.ravel()[step:]
        at = np.flatnonzero((here != there) & (here > 0) & (there > 0))
        level = np.minimum(height.ravel()[at], height.ravel()[at + step])
        found.append([level, np.minimum(here[at], there[at]), np.maximum(here[at], there[at])])
    levels, first, second = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-levels, kind="stable")
    best = order[np.sort(np.unique((first << 16 | second)[order], return_index=True)[1])]
    return list(
        zip(levels[best].tolist(), first[best].tolist(), second[best].tolist(), strict=True)
    )


def _joined(parts: Integers, height: Floats, width: float, area: float) -> list[Array]:
    """Join parts across the highest passes first, and return the outlines of what remains."""
    points = points_of(parts)
    summits = [float(height[own[:, 1], own[:, 0]].max(initial=0)) for own in points.values()]
    owner = np.arange(len(points))
    passes = passes_between(parts, height)

    outlines: dict[tuple[int, ...], Array] = {}

    def union(*parts: int) -> Array:
        """A part only ever grows, so its number and size name it."""
        key = (*parts, *(len(points[number]) for number in parts))
        if key not in outlines:
            outlines[key] = _outline(np.concatenate([points[number] for number in parts]))
        return outlines[key]

    def breadth(part: int) -> float:
        return sides_of(union(part))[1]

    def same_ridge(first: int, second: int, drop: float) -> bool:
        return drop < 0.04

    def one_grain(first: int, second: int, drop: float) -> bool:
        both = union(first, second)
        widest = max(breadth(first), breadth(second), width)
        allowed = NOTCH * widest * (1 if drop < _SEAM else 0.6)
        return (sides_of(both)[1] < 1.3 * widest and notch_depth(both) < allowed) or (
            drop < _SEAM and is_bent(both, width)
        )

    def overlapped(first: int, second: int, drop: float) -> bool:
        if drop > _SEAM or len(points[first]) + len(points[second]) > 1.25 * area:
            return False
        both = union(first, second)
        return sides_of(both)[1] < 1.3 * width and notch_depth(both) < 1.5 * NOTCH * width

    def sliver(first: int, second: int, drop: float) -> bool:
        return min(len(points[first]), len(points[second])) < _SLIVER * width**2

    for belong_together in (same_ridge, one_grain, sliver, one_grain, overlapped):
        for level, *pair in passes:
            first, second = owner[pair].tolist()
            drop = min(summits[first], summits[second]) - level
            if first != second and belong_together(first, second, drop):
                points[first] = np.concatenate([points[first], points.pop(second)])
                summits[first] = max(summits[first], summits[second])
                owner[owner == second] = first
    return [union(number) for number, pixels in points.items() if len(pixels)]


def outlines_of(labels: Integers) -> dict[int, Array]:
    """Return the outline of the largest patch of each label but 0."""
    return {label: _outline(points) for label, points in points_of(labels).items() if len(points)}


def points_of(labels: Integers) -> dict[int, Integers]:
    """Return the column and row of each label's pixels. Label 0 gets none."""
    inside = np.flatnonzero(labels)
    inside = inside[np.argsort(labels.ravel()[inside], kind="stable")]
    starts = np.cumsum(np.bincount(labels.ravel()[inside]))[:-1]
    places = np.stack(np.divmod(inside, labels.shape[1])[::-1], axis=1).astype(np.int32)
    return dict(enumerate(np.split(places, starts)))


def _outline(points: Integers) -> Array:
    left, top, columns, rows = cv2.boundingRect(points)
    shape = np.zeros((rows, columns), np.uint8)
    shape[points[:, 1] - top, points[:, 0] - left] = 1
    found = cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=(left, top))
    return max(found[0], key=len)


def _cut(outline: Array, width: float) -> list[Array]:
    """Cut between the two notches that leave the most convex halves, and so on with each half."""
    if is_single(outline, width) or cv2.contourArea(outline) < 1.6 * width**2:
        return [outline]
    best, halves = np.inf, [outline]
    for start, stop in combinations(_notches(outline, width), 2):
        pair = [outline[start : stop + 1], np.concatenate([outline[stop:], outline[: start + 1]])]
        areas = [cv2.contourArea(half) for half in pair]
        if min(areas) < 0.6 * width**2 or sum(areas) > cv2.contourArea(outline) + 1:
            continue
        hollow = sum(cv2.contourArea(cv2.convexHull(half)) for half in pair) - sum(areas)
        cost = hollow + 0.1 * width * np.linalg.norm(outline[start] - outline[stop])
        if cost < best:
            best, halves = cost, pair
    if len(halves) == 1:
        return halves
    return [piece for half in halves for piece in _cut(half, width)]


def _notches(outline: Array, width: float, least: float = 0.3) -> list[int]:
    """Return the places along an outline where it turns inwards by `least` radians, in order."""
    points, reach = outline[:, 0].astype(np.float32), max(2, round(width / 3))
    before, after = points - np.roll(points, reach, 0), np.roll(points, -reach, 0) - points
    bend = np.arctan2(
        before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0], (before * after).sum(axis=1)
    )
    bend *= -np.sign(cv2.contourArea(outline, oriented=True))
    found: list[int] = []
    while len(found) < _MOST_NOTCHES and bend.max() > least:
        found.append(int(bend.argmax()))
        bend[(found[-1] + np.arange(-reach, reach + 1)) % len(bend)] = 0
    return sorted(found)
