"""A photo to upright sRGB pixels at the size of a view.

Saved models depend on these steps: a change to the pixels they give needs a new `View.decoding`.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image

from handlens.photos import first_decoding
from handlens.photos.arrays import over_white
from handlens.photos.budget import PixelBudget
from handlens.photos.colour import to_srgb
from handlens.photos.formats import open_image
from handlens.photos.samples import eight_bits
from handlens.photos.tiff import ORIENTATION_TO_APPLY, UnusualTiff
from handlens.photos.view import FULL_VIEW, View
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.faults import computer_fault
from handlens.support.typed import Pixels

#: The key, in the `info` of a decoded picture, of a function that decodes it for another view.
DECODE_AGAIN = (0, 1)
_BUDGET = PixelBudget(100_000_000)
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@contextmanager
def decoded(photo: IO[bytes] | Image.Image, view: View) -> Iterator[Pixels]:
    """Yield the photo as uint8 RGB of shape (rows, columns, 3).

    A full-size picture counts against the process's pixel budget until the block ends, so blocks
    must not be nested.
    """
    with ExitStack() as held:
        try:
            pixels = _decode(photo, view, held)
        except HandlensError as error:
            raise UnreadablePhotoError(str(error)) from None
        except Exception as error:  # decoders raise many kinds on a damaged file
            reason = computer_fault(error) or "the file is damaged or cut short"
            raise UnreadablePhotoError(reason) from error
        if view.fit != "full":
            held.close()
        yield pixels


def _decode(photo: IO[bytes] | Image.Image, view: View, held: ExitStack) -> Pixels:
    image = _opened(photo, view)
    cost = image.width * image.height
    box = None
    # JPEG can decode at 1/2, 1/4 or 1/8. Below twice the working size, texture would shift.
    rows, columns = view.shape(image.height, image.width)
    may_reduce = view.fit != "full" and not isinstance(photo, Image.Image)
    # Asked for a draft, HEIC gives its thumbnail, which may be blurred or show an earlier edit.
    may_reduce &= image.format != "HEIF" or view.decoding == 1
    if may_reduce and (draft := image.draft(None, (2 * columns, 2 * rows))):
        box = draft[1]
        if not image.info.get("progressive"):
            cost = image.width * image.height
    held.enter_context(_BUDGET.hold(cost))
    stored = image
    if view.decoding == 1 and not isinstance(stored, UnusualTiff):
        image, profile = first_decoding.eight_bits(stored)
    else:
        image, profile = eight_bits(stored, view.least_bits)
    turn = _turn_to_upright(stored)
    del stored
    if image.mode.endswith("A"):
        image = over_white(image)
    if view.fit != "full":
        image = image.resize((columns, rows), Image.Resampling.BICUBIC, box, reducing_gap=3)
    image = to_srgb(image, profile)
    return _as_array(image if turn is None else image.transpose(turn))


def _opened(photo: IO[bytes] | Image.Image, view: View) -> Image.Image:
    if not isinstance(photo, Image.Image):
        return open_image(photo, view.decoding)
    if DECODE_AGAIN in photo.info and (whole := FULL_VIEW.decoded_like(view)) != FULL_VIEW:
        return Image.fromarray(photo.info[DECODE_AGAIN](whole))
    return photo


def _as_array(image: Image.Image) -> Pixels:
    """Copy in bands that stay in the CPU's cache, which is quicker than `np.asarray`."""
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    rows = max(1, 2**16 // image.width)
    for top in range(0, image.height, rows):
        band = pixels[top : top + rows]
        padded = image.crop((0, top, image.width, top + len(band))).tobytes("raw", "RGBX")
        cv2.cvtColor(
            np.frombuffer(padded, np.uint8).reshape(len(band), -1, 4), cv2.COLOR_RGBA2RGB, band
        )
    return pixels


def _turn_to_upright(image: Image.Image) -> Image.Transpose | None:
    try:
        replaced = image.info.get(ORIENTATION_TO_APPLY)
        return _TO_UPRIGHT.get(replaced or image.getexif().get(ExifTags.Base.Orientation, 1))
    except SyntaxError, ValueError, OSError:
        return None  # damaged metadata does not spoil sound pixels
