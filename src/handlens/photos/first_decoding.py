"""Decoding 1, for the models and galleries of handlens 0.2.0. Its pixels must never change.

It takes all 16 bits to be in use, knows no colour space but an ICC profile's, and passes over
every profile whose name starts with "sRGB". Where `decoding` is 1, `formats` also takes a TIFF's
first picture, `decode` a HEIC's thumbnail, and `arrays` all 16 bits.
"""

import numpy as np
from PIL import ExifTags, Image

from handlens.photos.arrays import scaled_to_eight_bits
from handlens.photos.colour import is_named_srgb, resizable


def eight_bits(image: Image.Image) -> tuple[Image.Image, bytes | None]:
    """Load `image`. Return it in a mode that can be resized, and the profile to convert it from."""
    image.load()
    profile = profile_of(image)
    if not image.mode.startswith(("I", "F")):
        return resizable(image), profile
    twelve_bits = image.getexif().get(ExifTags.Base.BitsPerSample) == 12
    white = 1 if image.mode == "F" else 4095 if twelve_bits else 65535
    return Image.fromarray(scaled_to_eight_bits(np.asarray(image), white)), profile


def profile_of(image: Image.Image) -> bytes | None:
    profile: bytes | None = image.info.get("icc_profile")
    return None if not profile or is_named_srgb(profile) else profile
