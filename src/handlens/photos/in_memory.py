"""Arrays and Pillow images, made ready for decoding."""

import hashlib
import io
from functools import partial

import numpy as np
from PIL import Image

from handlens.photos import first_decoding
from handlens.photos.arrays import as_pixels
from handlens.photos.decode import DECODE_AGAIN, decoded
from handlens.photos.header import header_of, profile_of
from handlens.photos.samples import is_deep
from handlens.photos.view import FULL_VIEW, View
from handlens.support.typed import Array, Pixels


def opened_picture(picture: Array | Image.Image) -> tuple[Image.Image, bytes]:
    """Return what `decoded` takes, and a SHA-256 of the pixels.

    Where the pixels depend on the view, both cover the picture as it was given.
    """
    source, varies = _source(picture)
    pixels = np.ascontiguousarray(_pixels(source, FULL_VIEW))
    digest, image = hashlib.sha256(repr(pixels.shape).encode()), Image.fromarray(pixels)
    digest.update(pixels.data)
    if varies:
        image.info[DECODE_AGAIN] = partial(_pixels, source)
        digest.update(source if isinstance(source, bytes) else source.tobytes())
    return image, digest.digest()


def _source(picture: Array | Image.Image) -> tuple[Array | Image.Image | bytes, bool]:
    """Return the picture, and whether views differ on it. Its file stands in if that holds more."""
    if not isinstance(picture, Image.Image):
        array = np.asarray(picture)
        return array, array.dtype.name == "uint16"
    header = header_of(picture)
    stream = getattr(picture, "fp", None)
    only_in_file = header.stream or (header.codes and "nclx_profile" not in picture.info)
    varies = is_deep(picture, header) or (
        profile_of(picture, header) != first_decoding.profile_of(picture)
    )
    if varies and only_in_file and stream and not picture.tell():
        stream.seek(0)
        return bytes(stream.read()), True
    return picture, varies


def _pixels(source: Array | Image.Image | bytes, view: View) -> Pixels:
    if isinstance(source, np.ndarray):
        return as_pixels(source, view)
    with decoded(io.BytesIO(source) if isinstance(source, bytes) else source, view) as pixels:
        return pixels
