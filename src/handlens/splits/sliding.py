"""Aligning pictures of long parallel lines, such as a grass leaf that crosses the frame.

Such lines fit each other wherever they are slid or stretched along their length. Only the faint
details that cross them can say where.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from handlens.splits.warping import lucas_kanade, warped
from handlens.support.typed import Array, Floats, Mask

#: A picture is one of lines if it changes along them by less than this share of across them.
_MOST_CHANGE_ALONG = 0.1
_STRETCHES = (0.85, 0.92, 1, 1.08, 1.17)
#: How far a picture may slide: along, as a share of its length; and across, in pixels.
_MOST_ALONG, _MOST_ACROSS = 0.2, 2
_LINES_WEIGHT = np.float32(0.3)


@dataclass(frozen=True, eq=False)
class Lines:
    """A picture whose lines run in the direction `along`, with their middle at `centre`.

    `crossings` is its slope along the lines, at even strength, and `contrast` shows the lines.
    """

    along: Floats
    centre: Floats
    crossings: Floats
    contrast: Floats

    @classmethod
    def of(
        cls, plane: Floats, shown: Mask, pyramid: Sequence[Floats], centre: Floats
    ) -> Self | None:
        """Return None for a picture that has no one direction."""
        slopes = _slopes(np.nan_to_num(pyramid[1]), 1).reshape(2, -1)
        changes, directions = np.linalg.eigh(slopes @ slopes.T)
        if not changes[0] < _MOST_CHANGE_ALONG * changes[1]:
            return None
        along = directions[:, 0]
        across, down = _slopes(cv2.GaussianBlur(plane, (0, 0), 1), 3) / 8
        xx, yy, xy = (cv2.blur(term, (15, 9)) for term in (across**2, down**2, across * down))
        steepest = np.arctan2(2 * xy, xx - yy) / 2  # lines bend, so each place has its own
        x, y = -np.sin(steepest), np.cos(steepest)
        slope = (across * x + down * y) * np.sign(x * along[0] + y * along[1])
        inside = cv2.erode(shown.view(np.uint8), np.ones((5, 5), np.uint8))
        crossings = inside * slope / np.sqrt(cv2.blur(slope * slope, (9, 9)) + 0.05)
        return cls(along, centre, crossings.astype(np.float32), pyramid[0])


def slid(first: Lines, second: Lines, warp: Floats) -> Floats:
    """Return a warp that lays the crossing details on each other, from one that lays the lines."""
    warp = _unstretched(first, warp)
    crossings = second.crossings * np.float32(np.sign(warp[:2, :2] @ first.along @ second.along))
    sides = first.crossings.shape[::-1]
    length, width = (
        int(np.abs(direction) @ sides) for direction in (first.along, first.along[::-1])
    )

    def levelling(stretch: float) -> Floats:
        """Return the warp from a picture in which the lines lie level to the first."""
        matrix = np.eye(3)
        matrix[:2, :2] = np.column_stack([stretch * first.along, _normal(first.along)])
        matrix[:2, 2] = (sides - matrix[:2, :2] @ (length, width)) / 2
        return matrix

    room = int(_MOST_ALONG * length)
    level = warped(first.crossings, levelling(1), (width, length), 0)
    level = np.pad(level, [(_MOST_ACROSS,), (room,)])

    def best_slide(stretch: float) -> tuple[float, Floats]:
        other = warped(crossings, warp @ levelling(stretch), (width, length), 0)
        _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(level, other, cv2.TM_CCORR))
        slide = np.eye(3)
        slide[:2, 2] = room - x, _MOST_ACROSS - y
        return likeness, warp @ levelling(stretch) @ slide @ np.linalg.inv(levelling(1))

    _, start = max(map(best_slide, _STRETCHES), key=lambda found: found[0])
    fixed = first.crossings + _LINES_WEIGHT * first.contrast
    return lucas_kanade(fixed, crossings + _LINES_WEIGHT * second.contrast, start, 8)[0]


def _unstretched(first: Lines, warp: Floats) -> Floats:
    """Undo a warp's stretch and shear along the lines, which they cannot have told it."""
    along = warp[:2, :2] @ first.along
    along /= np.linalg.norm(along)
    widening = _normal(along) @ warp[:2, :2] @ _normal(first.along)
    linear = np.outer(along, first.along) + widening * np.outer(
        _normal(along), _normal(first.along)
    )
    upright = np.eye(3)
    upright[:2, :2], upright[:2, 2] = linear, warp[:2, 2] + (warp[:2, :2] - linear) @ first.centre
    return upright


def _normal(direction: Floats) -> Floats:
    return np.array([-direction[1], direction[0]])


def _slopes(plane: Array, size: int) -> Floats:
    return np.array([cv2.Sobel(plane, -1, *way, ksize=size) for way in ((1, 0), (0, 1))])
