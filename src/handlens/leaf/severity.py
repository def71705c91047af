"""How much of each leaf is affected. This never looks at the diagnosis."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.leaf.outline import Leaves, find_lesions
from handlens.support.typed import Mask, Pixels

#: Below this share, marks cannot be told from dust, and the leaf counts as free of lesions.
_LEAST_AFFECTED = 0.0005
#: The narrowest leaf, in pixels of the working picture, whose rim does not swamp it.
NARROWEST = 16
_LEAF_OUTLINE, _LESION_OUTLINE = (0, 110, 255), (255, 0, 200)


@dataclass(frozen=True, eq=False)
class Blade:
    """One leaf of a picture. Its masks cover `box`; lengths are in the picture's pixels."""

    box: tuple[slice, slice]
    leaf: Mask
    lesions: Mask
    lesion_count: int
    longest_lesion: float
    length: float
    cut_by_frame: bool

    @property
    def width(self) -> float:
        return np.count_nonzero(self.leaf) / self.length

    @property
    def affected_percent(self) -> float:
        return float(100 * np.count_nonzero(self.lesions) / np.count_nonzero(self.leaf))


def measure_blades(picture: Pixels, leaves: Leaves) -> list[Blade]:
    blades = []
    for number in range(1, leaves.count + 1):
        whole = leaves.labels == number
        left, top, width, height = cv2.boundingRect(whole.view(np.uint8))
        margin = 8 + min(width, height) // 4  # some background, so that the leaf is found again
        box = (
            slice(max(0, top - margin), top + height + margin),
            slice(max(0, left - margin), left + width + margin),
        )
        leaf = np.ascontiguousarray(whole[box])
        lesions = find_lesions(np.ascontiguousarray(picture[box]), leaf)
        if np.count_nonzero(lesions) < _LEAST_AFFECTED * np.count_nonzero(leaf):
            lesions[:] = False
        cut = (
            left == 0
            or top == 0
            or left + width == whole.shape[1]
            or top + height == whole.shape[0]
        )
        count = cv2.connectedComponents(lesions.view(np.uint8))[0] - 1
        blades.append(Blade(box, leaf, lesions, count, _longest(lesions), _longest(leaf), cut))
    return blades


def alone(picture: Pixels, leaves: Leaves, blade: Blade) -> Pixels:
    """Return a picture of one leaf, its neighbours painted over with the background's colour."""
    others = ((leaves.labels[blade.box] > 0) & ~blade.leaf).view(np.uint8)
    hidden = (cv2.dilate(others, np.ones((7, 7), np.uint8)) > 0) & ~blade.leaf
    return np.where(hidden[:, :, None], leaves.background, picture[blade.box])


def overlay(picture: Pixels, blades: list[Blade]) -> Pixels:
    """Outline each leaf in blue and its lesions in magenta, with its number and percentage."""
    canvas, scale = picture.copy(), max(0.35, max(picture.shape) / 1500)
    for blade in blades:
        corner = blade.box[1].start, blade.box[0].start
        for mask, colour in ((blade.leaf, _LEAF_OUTLINE), (blade.lesions, _LESION_OUTLINE)):
            outlines = cv2.findContours(
                mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner
            )[0]
            cv2.drawContours(canvas, outlines, -1, colour, 1 + (scale > 0.7))
    for number, blade in enumerate(blades, start=1):
        text = (
            f"{number}: {blade.affected_percent:.1f}%" if blade.width >= NARROWEST else str(number)
        )
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
        row, column = np.argwhere(blade.leaf)[0] + (blade.box[0].start, blade.box[1].start)
        left, bottom = (
            int(max(0, min(column, canvas.shape[1] - width - 8))),
            int(max(row, height + 10)),
        )
        cv2.rectangle(
            canvas, (left, bottom - height - 10), (left + width + 8, bottom), _LEAF_OUTLINE, -1
        )
        cv2.putText(
            canvas,
            text,
            (left + 4, bottom - 5),
            cv2.FONT_HERSHEY_SIMPLEX,
            scale,
            (255, 255, 255),
            1,
            cv2.LINE_AA,
        )
    return canvas


def _longest(mask: Mask) -> float:
    """Return the greatest straight length of any piece."""
    outlines = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return max((2 * cv2.minEnclosingCircle(outline)[1] + 1 for outline in outlines), default=0.0)
