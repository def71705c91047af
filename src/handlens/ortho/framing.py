"""How a filed photo is turned, levelled and cropped. The file itself is never changed.

A place in a picture is a complex number: across and down from its middle, in units of its longer
side. So a framing holds for the picture at any size.
"""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from handlens.support.typed import Array, Pixels

Box = tuple[float, float, float, float]
#: A top edge whose levels vary less than this is a plain backdrop.
_PLAIN = 12


@dataclass(frozen=True)
class Framing:
    """Quarter `turns` and then degrees of `tilt`, both anticlockwise, and then a `box` to keep.

    The box is its left, top, right and bottom. Without one, the whole picture is kept.
    """

    turns: int = 0
    tilt: float = 0.0
    box: Box | None = None

    @property
    def spin(self) -> complex:
        """What a place in the upright picture is multiplied by to level it."""
        return cmath.rect(1, -math.radians(self.tilt))

    @property
    def clockwise(self) -> float:
        """Its whole turn, in degrees from -180 to 180."""
        return round((180 - 90 * self.turns - self.tilt) % 360 - 180, 1)

    def applied(self, picture: Pixels) -> Pixels:
        """What lies beyond the photo's edge gets a plain backdrop's colour, or else is black."""
        upright = turned(picture, self.turns)
        if not self.tilt and not self.box:
            return upright
        left, top, right, bottom = self.box or box_round(corners_of(upright) * self.spin)
        shape = np.maximum(1, np.rint(max(upright.shape) * np.array([bottom - top, right - left])))
        middle, side = complex(left + right, top + bottom) / 2, max(right - left, bottom - top)
        is_plain = upright[0].std(axis=0).max() < _PLAIN
        fill = np.median(upright[0], axis=0) if is_plain else np.zeros(3)
        return window(upright, middle / self.spin, side / self.spin, shape.astype(int), fill)


def turned(picture: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(picture, turns))


def window(
    picture: Pixels, middle: complex, side: complex, shape: Array, fill: Array | None = None
) -> Pixels:
    """Return the picture whose place `p` shows this one's `middle + side * p`.

    Without a `fill`, the picture's edge is drawn out.
    """
    step = side * max(picture.shape[:2]) / max(shape)
    first = max(picture.shape[:2]) * middle
    first += (
        complex(picture.shape[1] - 1, len(picture) - 1) - step * complex(*(shape[::-1] - 1))
    ) / 2
    warp = np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]])
    return np.asarray(
        cv2.warpAffine(
            picture,
            warp,
            shape[::-1].tolist(),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
            borderValue=(0,) if fill is None else fill.tolist(),
        ),
        np.uint8,
    )


def places_in(shape: Array | tuple[int, ...], grid: tuple[int, ...]) -> Array:
    """Return the middle of each cell, when a picture of this shape is cut into such a grid."""
    down, across = (
        ((np.arange(cells) + 0.5) / cells - 0.5) * side / max(shape[:2])
        for side, cells in zip(shape[:2], grid[:2], strict=True)
    )
    return np.asarray(across + 1j * down[:, None])


def corners_of(picture: Pixels) -> Array:
    across, down = np.array(picture.shape[1::-1]) / max(picture.shape[:2]) / 2
    return corners_of_box((-across, -down, across, down))


def corners_of_box(box: Box | Array) -> Array:
    left, top, right, bottom = box
    places = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
    return np.asarray(places)


def box_round(places: Array) -> Box:
    left, top = float(places.real.min()), float(places.imag.min())
    return left, top, float(places.real.max()), float(places.imag.max())


def lie_in(places: Array, picture: Pixels) -> Array:
    far = corners_of(picture)[2]
    return np.asarray((abs(places.real) <= far.real) & (abs(places.imag) <= far.imag))
