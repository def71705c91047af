"""Any colour mode and profile to 8-bit sRGB."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from handlens.support.typed import Floats, Pixels

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

#: The many editions of the sRGB profile move a colour by less than this, on average.
_ROUNDING = 1.0


def resizable(image: Image.Image) -> Image.Image:
    """Return an 8-bit `image` in a mode that can be resized: L, LA, RGB, RGBA or CMYK."""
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


def fine_levels_to_srgb(levels: Floats, profile: bytes) -> Pixels:
    """Convert grey or RGB levels from 0 to 255 that have fractions.

    Pillow converts whole levels only, so this interpolates between the two nearest.
    """
    lower = levels.clip(0, 254).astype(np.uint8)
    below, above = (np.asarray(to_srgb(Image.fromarray(lower + up), profile)) for up in (0, 1))
    between = below + np.atleast_3d(levels - lower) * (above.astype(np.float32) - below)
    return np.asarray(np.rint(between).clip(0, 255), np.uint8)


@lru_cache(maxsize=16)
def lifts_shadows(profile: bytes) -> bool:
    """Tell whether 8 bits are too few for this profile's dark tones, as for a linear one."""
    return any(
        np.asarray(to_srgb(Image.new(mode, (1, 1), "#040404"), profile)).min() > 12
        for mode in ("L", "RGB")
    )


@lru_cache(maxsize=16)
def is_srgb(profile: bytes) -> bool:
    """Tell whether a profile says that it is sRGB, and also behaves so."""
    if not is_named_srgb(profile):
        return False
    steps = np.arange(0, 256, 17, dtype=np.uint8)
    colours = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(1, -1, 3)
    return all(
        np.abs(
            np.asarray(to_srgb(Image.fromarray(probe), profile), int) - np.atleast_3d(probe)
        ).mean()
        < _ROUNDING
        for probe in (colours, steps[None])
    )


@lru_cache(maxsize=16)
def is_named_srgb(profile: bytes) -> bool:
    from PIL import ImageCms

    try:
        name = ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile.profile_description
    except ImageCms.PyCMSError, OSError:
        return False
    return (name or "").startswith("sRGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCmsTransform | None:
    from PIL import ImageCms

    try:
        return ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # so that threads can share the transform
        )
    except ImageCms.PyCMSError, OSError:
        return None  # damaged, or made for another colour mode: viewers ignore it too
