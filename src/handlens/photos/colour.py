"""Any colour mode and profile to 8-bit sRGB."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import ExifTags, Image

from handlens.photos.arrays import scaled_to_eight_bits

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform


def to_eight_bits(image: Image.Image) -> Image.Image:
    """Return `image` in a mode that can be resized: L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        twelve_bits = image.getexif().get(ExifTags.Base.BitsPerSample) == 12
        white = 1 if image.mode == "F" else 4095 if twelve_bits else 65535
        return Image.fromarray(scaled_to_eight_bits(np.asarray(image), white))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert an L, RGB or CMYK image from its ICC profile, if it has one, to sRGB."""
    transform = _transform(profile, image.mode) if profile else None
    if transform is not None:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB"):
            return None
        return ImageCms.buildTransform(
            source,
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # so that threads can share the transform
        )
    except (ImageCms.PyCMSError, OSError):
        return None  # damaged, or made for another colour mode: viewers ignore it too
