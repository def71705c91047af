"""Validation in front of the compiled loops, which check nothing themselves.

They get C-ordered read-only uint8 arrays, so that each is compiled for one signature only.
"""

from collections.abc import Collection, Sequence
from numbers import Integral

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.photos.arrays import as_pixels
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Pixels

#: The channels of each colour space, in order.
CHANNELS = {
    "grey": ("level",),
    "rgb": ("red", "green", "blue"),
    "hsv": ("hue", "saturation", "value"),
    "lab": ("lightness", "a", "b"),
    "ycbcr": ("y", "cb", "cr"),
}
_FROM_RGB = {
    "grey": cv2.COLOR_RGB2GRAY,
    "hsv": cv2.COLOR_RGB2HSV,
    "lab": cv2.COLOR_RGB2Lab,
    "ycbcr": cv2.COLOR_RGB2YCrCb,
}
_MAX_PIXELS = 2**31 - 1  # the loops count in 32 bits


def frozen(array: Array) -> Array:
    """Return a C-ordered read-only view of `array`, copying only if the order needs it."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


#: What the loops get in place of a mask when every pixel counts.
NO_MASK: Pixels = frozen(np.zeros((0, 0), np.uint8))


def prepared(
    image: ArrayLike, mask: ArrayLike | None, space: str = "grey"
) -> tuple[Pixels, Pixels]:
    """Return the picture in `space` (2-D if grey), and the mask as 0 and 1, or `NO_MASK`."""
    pixels, inside = checked(image, mask)
    return in_space(pixels, space), inside


def checked(image: ArrayLike, mask: ArrayLike | None) -> tuple[Pixels, Pixels]:
    """As `prepared`, but the picture stays grey or RGB as it came."""
    pixels = as_pixels(image)
    if pixels.shape[0] * pixels.shape[1] > _MAX_PIXELS:
        raise HandlensError("the picture has more than 2 gigapixels: measure it in parts")
    if mask is None:
        return frozen(pixels), NO_MASK
    inside = np.asarray(mask)
    if inside.shape != pixels.shape[:2]:
        raise HandlensError(
            f"the mask has shape {inside.shape}, but must have the picture's {pixels.shape[:2]}"
        )
    inside = inside.view(np.uint8) if inside.dtype == np.bool_ else inside
    # Even a bool array is looked at: one made by Pillow holds 255 for True.
    if inside.dtype != np.uint8 or inside.max() > 1:
        inside = (inside != 0).view(np.uint8)
    return frozen(pixels), frozen(inside)


def in_space(pixels: Array, space: str) -> Pixels:
    """Convert grey or RGB pixels to a colour space, on OpenCV's 8-bit scales."""
    one_of("space", space, CHANNELS)
    if pixels.ndim == 2 and space != "grey":
        pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    if pixels.ndim == 3 and space != "rgb":
        pixels = cv2.cvtColor(pixels, _FROM_RGB[space])
    if space == "ycbcr":
        luma, red, blue = cv2.split(pixels)
        pixels = cv2.merge([luma, blue, red])
    return frozen(pixels)


def eroded(mask: Pixels, footprint: Pixels) -> Pixels:
    """Keep the pixels whose whole footprint is inside `mask`. The frame does not erode."""
    return frozen(cv2.erode(mask, footprint)) if mask.size else mask


def black_rows(grey: Pixels, mask: Pixels) -> Array:
    """Tell which rows are wholly black and unmasked. The loops count those unread."""
    black = np.zeros(len(grey), bool) if mask.size else grey[:, 0] == 0
    return black & (grey.max(axis=1) == 0) if np.count_nonzero(black) else black


def bounds(mask: Pixels) -> tuple[slice, slice]:
    """Return the rows and columns of the smallest box around `mask`; empty if it is."""
    left, top, width, height = cv2.boundingRect(mask)
    return slice(top, top + height), slice(left, left + width)


def one_of(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise HandlensError(f"{option} must be one of {', '.join(choices)}, not {value!r}")


def positions(option: str, chosen: Sequence[str], choices: Sequence[str]) -> list[int]:
    """Return where each of `chosen` stands in `choices`."""
    if isinstance(chosen, str) or len(chosen) == 0:
        raise HandlensError(f"{option} must be a list of one or more of {', '.join(choices)}")
    for name in chosen:
        one_of(option, name, choices)
    return [choices.index(name) for name in chosen]


def whole(option: str, value: object, lowest: int, highest: int) -> int:
    if not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise HandlensError(
            f"{option} must be a whole number from {lowest} to {highest}, not {value!r}"
        )
    return int(value)


def whole_pair(
    option: str, value: object, lowest: int, highest: int, meaning: str = "rows, columns"
) -> tuple[int, int]:
    if not isinstance(value, tuple | list | np.ndarray) or len(value) != 2:
        raise HandlensError(f"{option} must be a pair ({meaning}), not {value!r}")
    return whole(option, value[0], lowest, highest), whole(option, value[1], lowest, highest)
