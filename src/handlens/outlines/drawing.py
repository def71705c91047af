"""Drawing a mask's outlines over its picture."""

import cv2
import numpy as np

from handlens.outlines.greys import Kinds
from handlens.support.typed import Array, Mask, Pixels

SUBJECT_COLOUR, DOUBTED_COLOUR = (0, 110, 255), (255, 140, 0)
#: For each kind of damage in turn: magenta, yellow, cyan, red, white and violet.
KIND_COLOURS = (
    (255, 0, 200), (255, 235, 0), (0, 235, 235), (255, 30, 30), (255, 255, 255), (150, 80, 255),
)  # fmt: skip


def draw_outline(canvas: Pixels, mask: Mask, colour: tuple[int, ...]) -> None:
    """Draw on an RGB or RGBA canvas."""
    outlines = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(canvas, outlines, -1, (*colour, 255), 1 + (max(canvas.shape) > 900))


def draw_damage(canvas: Pixels, greys: Array, kinds: Kinds) -> None:
    for grey, colour in zip(kinds, KIND_COLOURS, strict=False):
        draw_outline(canvas, greys == grey, colour)
