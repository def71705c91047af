"""Arrays of any usual type to 8-bit grey or RGB pixels."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from handlens.photos.bit_depth import white_of
from handlens.photos.view import FULL_VIEW, View
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Pixels


def as_pixels(picture: ArrayLike, view: View = FULL_VIEW) -> Pixels:
    """Return `picture` as uint8, of shape (rows, columns) or (rows, columns, 3).

    uint16 is scaled by its bit depth, as `view` decodes, and floats from 0 to 1; other integers
    must lie in 0..255. A last channel of alpha is laid over white.
    """
    array = np.asarray(picture)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise HandlensError(
            "a picture is an array of shape (rows, columns) or (rows, columns, 3) with at least "
            f"one pixel, not {array.shape}"
        )
    pixels = array if array.dtype == np.uint8 else _to_eight_bits(array, view)
    if pixels.ndim == 3 and pixels.shape[2] != 3:
        return np.asarray(over_white(Image.fromarray(np.ascontiguousarray(pixels))))
    return pixels


def over_white(image: Image.Image) -> Image.Image:
    """Lay an LA or RGBA image on white, as viewers show it: hidden colours cannot count."""
    paper = Image.new(image.mode[:-1], image.size, "white")
    paper.paste(image, mask=image)
    return paper


def scaled_to_eight_bits(array: Array, white: float) -> Pixels:
    """Map 0..`white` onto 0..255. Values outside that range are refused, never clipped."""
    lowest, highest = array.min(), array.max()
    slack = white / 512  # what still rounds to 0 or to 255
    if not (lowest >= -slack and highest <= white + slack):
        raise HandlensError(
            f"pixel values of type {array.dtype.name} must lie from 0 to {white:g}, but these run "
            f"from {lowest:g} to {highest:g}: convert the picture to 8 or 16 bits"
        )
    scaled = np.multiply(array, 255 / white, dtype=np.float32)
    pixels: Pixels = np.rint(scaled, out=scaled).astype(np.uint8)
    return pixels


def colour_and_alpha(array: Array) -> tuple[Array, Array | None]:
    """Split a picture into its grey or RGB samples and, if it has one, its alpha channel."""
    if array.ndim == 2 or array.shape[2] == 3:
        return array, None
    return array[:, :, 0] if array.shape[2] == 2 else array[:, :, :3], array[:, :, -1]


def opacity_of(alpha: Array, white: int) -> Pixels:
    """Scale alpha to 8 bits. It may use all 16 bits where the colours, up to `white`, do not."""
    return scaled_to_eight_bits(alpha, 65535 if 1 < white < alpha.max() else white)


def _to_eight_bits(array: Array, view: View) -> Pixels:
    if array.dtype.kind not in "buif":
        raise HandlensError(f"a picture is an array of numbers, not of {array.dtype.name}")
    if array.dtype.name != "uint16":
        return scaled_to_eight_bits(array, 1 if array.dtype.kind in "bf" else 255)
    if view.decoding == 1:
        return scaled_to_eight_bits(array, 65535)
    colour, alpha = colour_and_alpha(array)
    white = white_of(colour, None, view.least_bits)
    pixels = scaled_to_eight_bits(colour, white)
    return pixels if alpha is None else np.dstack([pixels, opacity_of(alpha, white)])
