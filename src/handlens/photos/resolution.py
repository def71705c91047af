"""The dots per inch that a file states, and whether a scanner or a camera wrote them."""

import contextlib
import re
from dataclasses import dataclass
from typing import IO

from PIL import ExifTags, Image

from handlens.photos.formats import open_image

MM_AN_INCH = 25.4
_TAGS = ExifTags.Base
_SCANNER = re.compile(r"(?i)scan|perfection|expression|\bsane\b|\blide\b|twain|naps2|silverfast")


@dataclass(frozen=True)
class Resolution:
    """`maker` is "scanner", "camera", or empty where the file does not tell."""

    dpi: float | None
    maker: str


def resolution_of(photo: IO[bytes] | Image.Image) -> Resolution:
    """Read the header of a photo that is known to decode."""
    image = photo if isinstance(photo, Image.Image) else open_image(photo)
    dpi, maker = None, ""
    with contextlib.suppress(Exception):  # damaged metadata is absent metadata
        across, down = map(float, image.info["dpi"])
        dpi = round(across) if across > 1 and abs(across - down) < 1 else None
    with contextlib.suppress(Exception):
        exif = Image.Image.getexif(image)
        make, model, software = (
            str(exif.get(tag, "")) for tag in (_TAGS.Make, _TAGS.Model, _TAGS.Software)
        )
        maker = (
            "scanner"
            if _SCANNER.search(f"{make} {model} {software}")
            else "camera"
            if make or model
            else ""
        )
        if {_TAGS.ExposureTime, _TAGS.FNumber, _TAGS.FocalLength} & set(
            exif.get_ifd(ExifTags.IFD.Exif)
        ):
            maker = "camera"  # a phone's scanning app too
    return Resolution(dpi, maker)
