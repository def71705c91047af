"""The bit depth of a set of 16-bit photos. Alone, a dark one would pass for one of fewer bits."""

import contextlib
from collections.abc import Sequence

import numpy as np
from PIL import Image

from handlens.photos.arrays import colour_and_alpha
from handlens.photos.bit_depth import known_bits, needed_bits
from handlens.photos.formats import open_image
from handlens.photos.header import header_of
from handlens.photos.samples import deep_samples, is_deep, load_with_header, stated_bits
from handlens.photos.source import Photo, PhotoFile
from handlens.photos.view import DEPTHS
from handlens.support.typed import Array

_MOST_PHOTOS = 32


def least_bits_of(photos: Sequence[Photo]) -> int:
    """Return the `View.least_bits` that scales these photos alike: what the brightest needs.

    Up to 32 are looked at, spread over the set. Of 8-bit files, only the header is read.
    """
    bits = DEPTHS[0]
    for photo in photos[:: max(1, -(-len(photos) // _MOST_PHOTOS))]:
        with contextlib.suppress(Exception):  # an unreadable photo is reported when it is measured
            bits = max(bits, _bits_needed_by(photo))
        if bits == DEPTHS[-1]:
            break
    return bits


def _bits_needed_by(photo: Photo) -> int:
    if isinstance(photo, PhotoFile):
        with photo.stream() as stream:
            return _bits_of_image(open_image(stream))
    if isinstance(photo.picture, Image.Image):
        return _bits_of_image(photo.picture) if photo.picture.mode.startswith("I") else DEPTHS[0]
    return _bits_of_samples(photo.picture, None) if photo.picture.itemsize == 2 else DEPTHS[0]


def _bits_of_image(image: Image.Image) -> int:
    if not is_deep(image, header_of(image)):
        return DEPTHS[0]
    header = load_with_header(image)
    return _bits_of_samples(deep_samples(image, header), stated_bits(image, header))


def _bits_of_samples(samples: Array | None, stated: int | None) -> int:
    """A picture whose depth is known says nothing of the others: it may have another origin."""
    if samples is None or samples.dtype.name not in ("uint16", "int16", "int32"):
        return DEPTHS[0]
    colour = colour_and_alpha(np.squeeze(samples))[0]
    return DEPTHS[0] if known_bits(colour, stated) else needed_bits(colour)
