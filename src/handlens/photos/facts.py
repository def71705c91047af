"""What a photo's file says about it, apart from the picture."""

import contextlib
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

from PIL import ExifTags, Image

from handlens.photos.formats import open_image
from handlens.photos.tiff import THUMBNAIL
from handlens.photos.view import LATEST_DECODING


@dataclass(frozen=True)
class Facts:
    """`taken` is the camera's clock in seconds since 1970, or NaN. Sides are in stored pixels.

    A `portrait` is taller than wide when it is upright.
    """

    long_side: int
    short_side: int
    format: str
    camera: str
    taken: float
    portrait: bool


def facts_of(photo: IO[bytes] | Image.Image, decoding: int = LATEST_DECODING) -> Facts:
    """Read the header of the picture that `decoding` finds in a photo that is known to decode."""
    image = photo if isinstance(photo, Image.Image) else open_image(photo, decoding)
    camera, taken = _camera_and_time(image)
    if not camera and math.isnan(taken) and THUMBNAIL in image.info:
        camera, taken = _camera_and_time(image.info[THUMBNAIL])
    kind = "JPEG" if image.format == "MPO" else image.format or ""
    portrait = (image.height > image.width) != _lies_sideways(image)
    return Facts(max(image.size), min(image.size), kind, camera, taken, portrait)


def _lies_sideways(image: Image.Image) -> bool:
    with contextlib.suppress(Exception):
        turn = Image.Image.getexif(image)[ExifTags.Base.Orientation]
        return turn > 4 and image.format != "TIFF"  # Pillow gives a TIFF's upright size
    return False


def _camera_and_time(image: Image.Image) -> tuple[str, float]:
    camera, taken = "", math.nan
    # Metadata is often damaged, in more ways than Pillow has errors for. It is then absent.
    with contextlib.suppress(Exception):
        exif = Image.Image.getexif(image)  # PNG's own method would decode the whole picture
        tags = (ExifTags.Base.Make, ExifTags.Base.Model)
        camera = " ".join(str(exif.get(tag, "")).strip("\0 ") for tag in tags).strip()
        taken = _seconds(exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal])
    return camera, taken


def any_time_of(photo: IO[bytes] | Image.Image) -> float | None:
    """Return when a photo was taken or, failing that, digitised or last saved, by its EXIF."""
    if not math.isnan(taken := facts_of(photo).taken):
        return taken
    image = photo if isinstance(photo, Image.Image) else open_image(photo)
    for tag in (ExifTags.Base.DateTimeDigitized, ExifTags.Base.DateTime):
        with contextlib.suppress(Exception):
            exif = Image.Image.getexif(image)
            return _seconds({**exif, **exif.get_ifd(ExifTags.IFD.Exif)}[tag])
    return None


def _seconds(clock: str) -> float:
    return datetime.strptime(clock[:19], "%Y:%m:%d %H:%M:%S").replace(tzinfo=UTC).timestamp()
