"""A file's samples, of any depth, to 8 bits."""

import numpy as np
from PIL import Image

from handlens.photos.arrays import colour_and_alpha, opacity_of, scaled_to_eight_bits
from handlens.photos.bit_depth import white_of
from handlens.photos.colour import fine_levels_to_srgb, lifts_shadows, resizable
from handlens.photos.header import Header, header_of, profile_of
from handlens.photos.tiff import UNKNOWN_KIND, UnusualTiff, opencv_samples, tiff_samples
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array

#: The upper 8 of 16 bits stay at or under this in data of 14 bits or fewer.
_TOP_OF_14_BITS = 64


def eight_bits(image: Image.Image, least_bits: int) -> tuple[Image.Image, bytes | None]:
    """Load `image`. Return it in a mode that can be resized, and the profile to convert it from."""
    header = load_with_header(image)
    profile = profile_of(image, header)
    needs_fine_levels = is_deep(image, header) and profile is not None and lifts_shadows(profile)
    if not is_deep(image, header) or (not needs_fine_levels and _upper_bits_suffice(image)):
        return resizable(image), profile
    if (samples := deep_samples(image, header)) is None:
        return resizable(image), profile
    colour, alpha = colour_and_alpha(samples)
    is_float = samples.dtype.kind == "f"
    white = 1 if is_float else white_of(colour, stated_bits(image, header), least_bits)
    pixels = scaled_to_eight_bits(colour, white)  # which also refuses values out of range
    opacity = None if alpha is None else opacity_of(alpha, white)
    if needs_fine_levels or header.premultiplied or header.white_is_zero:
        levels = np.multiply(colour, 255 / white, dtype=np.float32)
        if header.premultiplied and opacity is not None:
            levels = (levels.T * 255 / np.maximum(opacity.T, 1)).T.clip(0, 255)
        levels = 255 - levels if header.white_is_zero else levels
        if needs_fine_levels and profile:
            pixels, profile = fine_levels_to_srgb(levels, profile), None
        else:
            pixels = np.rint(levels).clip(0, 255).astype(np.uint8)
    return Image.fromarray(pixels if opacity is None else np.dstack([pixels, opacity])), profile


def load_with_header(image: Image.Image) -> Header:
    header = header_of(image)
    if not isinstance(image, UnusualTiff):
        image.load()
    return header


def is_deep(image: Image.Image, header: Header) -> bool:
    """Tell whether a picture has more than 8 bits a sample."""
    in_pillow = image.mode.startswith(("I", "F"))
    return in_pillow or header.stream is not None or isinstance(image, UnusualTiff)


def deep_samples(image: Image.Image, header: Header) -> Array | None:
    """Return a loaded, deep picture's samples; None if Pillow's 8 bits are all that can be had."""
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    samples = None
    if header.stream is not None:
        samples = (tiff_samples if image.format == "TIFF" else opencv_samples)(header.stream)
    if samples is None and isinstance(image, UnusualTiff):
        raise UnreadablePhotoError(UNKNOWN_KIND)
    return samples


def stated_bits(image: Image.Image, header: Header) -> int | None:
    """A picture with a colour space has been through an editor or a scanner, which use all 16."""
    has_space = image.info.get("icc_profile") or "srgb" in image.info or header.codes
    return header.bits or (16 if has_space else None)


def _upper_bits_suffice(image: Image.Image) -> bool:
    if image.mode not in ("RGB", "RGBA"):
        return False
    return bool(np.max(image.getextrema()[:3]) > _TOP_OF_14_BITS)
