"""How much of each leaf is affected. This never looks at the diagnosis."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.leaf.finding import Outlined
from handlens.outlines.drawing import DOUBTED_COLOUR, SUBJECT_COLOUR, draw_damage, draw_outline
from handlens.outlines.greys import BACKGROUND, SOUND
from handlens.support.typed import Mask, Pixels

#: Below this share, marks cannot be told from dust, and the leaf counts as free of lesions.
_LEAST_AFFECTED = 0.0005
#: The narrowest leaf, in pixels of the working picture, whose rim does not swamp it.
_NARROWEST = 8
TOO_SMALL = "the leaf is too few pixels wide: come closer"


@dataclass(frozen=True, eq=False)
class Blade:
    """One leaf of a picture. Its masks cover `box`; lengths are in the picture's pixels.

    `doubt` says why its figures must not be used. `has_traces` is set if it has any damage, even
    too little to count as `lesions`.
    """

    box: tuple[slice, slice]
    leaf: Mask
    lesions: Mask
    has_traces: bool
    kind_percent: dict[str, float]
    doubt: str | None
    lesion_count: int
    longest_lesion: float
    cut_by_frame: bool

    @property
    def affected_percent(self) -> float:
        return float(100 * np.count_nonzero(self.lesions) / np.count_nonzero(self.leaf))


def measure_blades(leaves: Outlined) -> list[Blade]:
    blades = []
    for number, doubt in enumerate(leaves.doubts, start=1):
        whole = leaves.labels == number
        left, top, width, height = cv2.boundingRect(whole.view(np.uint8))
        margin = 8 + min(width, height) // 4  # some background, so that the leaf is found again
        box = (
            slice(max(0, top - margin), top + height + margin),
            slice(max(0, left - margin), left + width + margin),
        )
        leaf = np.ascontiguousarray(whole[box])
        greys, area = leaves.greys[box], np.count_nonzero(leaf)
        damage = leaf & (greys != SOUND)
        lesions = damage & (np.count_nonzero(damage) >= _LEAST_AFFECTED * area)
        by_kind = {
            name: round(100 * int(np.count_nonzero(lesions & (greys == grey))) / int(area), 2)
            for grey, name in leaves.kinds.items()
            if len(leaves.kinds) > 1
        }
        doubt = doubt or (TOO_SMALL if area / _longest(leaf) < _NARROWEST else None)
        cut = (
            left == 0
            or top == 0
            or left + width == whole.shape[1]
            or top + height == whole.shape[0]
        )
        count = cv2.connectedComponents(lesions.view(np.uint8))[0] - 1
        traces, longest = bool(damage.any()), _longest(lesions)
        blades.append(Blade(box, leaf, lesions, traces, by_kind, doubt, count, longest, cut))
    return blades


def alone(picture: Pixels, leaves: Outlined, blade: Blade) -> Pixels:
    """Return a picture of one leaf, its neighbours painted over with the background's colour."""
    others = ((leaves.labels[blade.box] > 0) & ~blade.leaf).view(np.uint8)
    hidden = (cv2.dilate(others, np.ones((7, 7), np.uint8)) > 0) & ~blade.leaf
    bare = picture[::4, ::4][leaves.greys[::4, ::4] == BACKGROUND]
    colour = np.median(bare, axis=0) if len(bare) else np.full(3, 255)
    return np.where(hidden[:, :, None], colour.astype(np.uint8), picture[blade.box])


def overlay(picture: Pixels, leaves: Outlined, blades: list[Blade]) -> Pixels:
    """Outline each leaf and its lesions, with its number and percentage."""
    canvas, scale = picture.copy(), max(0.35, max(picture.shape) / 1500)
    colours = [DOUBTED_COLOUR if blade.doubt else SUBJECT_COLOUR for blade in blades]
    counted = np.zeros_like(leaves.greys)
    for blade in blades:
        np.copyto(counted[blade.box], leaves.greys[blade.box], where=blade.lesions)
    draw_damage(canvas, counted, leaves.kinds)
    for number, colour in enumerate(colours, start=1):
        draw_outline(canvas, leaves.labels == number, colour)
    for number, (blade, colour) in enumerate(zip(blades, colours, strict=True), start=1):
        text = f"{number}: " + ("left out" if blade.doubt else f"{blade.affected_percent:.1f}%")
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
        row, column = np.argwhere(blade.leaf)[0] + (blade.box[0].start, blade.box[1].start)
        left, bottom = (
            int(max(0, min(column, canvas.shape[1] - width - 8))),
            int(max(row, height + 10)),
        )
        cv2.rectangle(canvas, (left, bottom - height - 10), (left + width + 8, bottom), colour, -1)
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
