"""The dots per inch that a file states, and whether a scanner or a camera wrote them."""

import contextlib
import re
from dataclasses import dataclass
from typing import IO

from PIL import ExifTags, Image

from handlens.photos.formats import open_image

MM_AN_INCH = 25.4
_TAGS = ExifTags.Base
_SCANNER = re.compile(
    r"(?i)scan|perfection|expression|\bsane\b|\blide\b|twain|naps2|silverfast|\d\w* series\b|pixma"
    r"|(office|desk|laser)jet|workforce|ecotank|\b(mfc|dcp|ads)-|imageclass|imagerunner|bizhub"
)
_CAMERA_TAGS = {_TAGS.ExposureTime, _TAGS.FNumber, _TAGS.FocalLength}
_LEAST_DPI, _MOST_STRETCH = 50, 4


@dataclass(frozen=True)
class Resolution:
    """`maker` is "scanner", "camera", "device" for any other that is named, or empty.

    The upright picture has square pixels, at `dpi`, once it is enlarged by `stretch`, across and
    down.
    """

    dpi: float | None
    maker: str
    stretch: tuple[float, float] = (1, 1)


def resolution_of(photo: IO[bytes] | Image.Image) -> Resolution:
    """Read the header of a photo that is known to decode."""
    image = photo if isinstance(photo, Image.Image) else open_image(photo)
    across, down, maker, is_turned = 0, 0, "", False
    with contextlib.suppress(Exception):  # damaged metadata is absent metadata
        across, down = (round(float(dots)) for dots in image.info["dpi"])
    with contextlib.suppress(Exception):
        exif = Image.Image.getexif(image)
        is_turned = exif.get(_TAGS.Orientation) in (5, 6, 7, 8)
        make, model, software = (
            str(exif.get(tag, "")) for tag in (_TAGS.Make, _TAGS.Model, _TAGS.Software)
        )
        is_scanner = _SCANNER.search(f"{make} {model} {software}")
        maker = "scanner" if is_scanner else "device" if make or model else ""
        if _CAMERA_TAGS & set(exif.get_ifd(ExifTags.IFD.Exif)):
            maker = "camera"  # a phone's scanning app too
    coarse, fine = sorted((across, down))
    if coarse < _LEAST_DPI or fine > _MOST_STRETCH * coarse:
        return Resolution(None, maker)
    if fine - coarse <= 1 or maker == "camera":
        return Resolution(across, maker)
    across, down = (down, across) if is_turned else (across, down)
    return Resolution(fine, maker, (fine / across, fine / down))
