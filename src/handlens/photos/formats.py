"""Which files are photos, and opening one as far as its header."""

import importlib.util
from functools import cache
from pathlib import Path
from typing import IO

from PIL import (  # noqa: F401  (importing a plugin registers its format)
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    TiffImagePlugin,
    UnidentifiedImageError,
    WebPImagePlugin,
)

from handlens.photos.tiff import TIFF_MARKS, UnusualTiff, past_thumbnail
from handlens.photos.view import LATEST_DECODING
from handlens.support.errors import UnreadablePhotoError, missing_extra

MAX_PIXELS = 300_000_000
MAX_FILE_BYTES = 2 * 2**30

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM", "GIF", "AVIF")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_PHOTO_SUFFIXES = ".jpg .jpeg .jpe .jfif .mpo .png .tif .tiff .bmp .webp .gif .avif .heic .heif"
_RAW_SUFFIXES = ".arw .cr2 .cr3 .dng .nef .nrw .orf .pef .raf .rw2 .srw"
_OTHER_PICTURE_SUFFIXES = ".hif .pgm .ppm .pbm .pnm .jxl .jp2 .psd"

RAW_SUFFIXES = frozenset(_RAW_SUFFIXES.split())
#: A file with such a name is reported when it cannot be read; other files are passed over.
PICTURE_SUFFIXES = RAW_SUFFIXES | {*_PHOTO_SUFFIXES.split(), *_OTHER_PICTURE_SUFFIXES.split()}
#: How many bytes `starts_like_photo` needs.
HEAD_BYTES = 32

if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def starts_like_photo(head: bytes) -> bool:
    """Tell whether a file with these first bytes is a photo, whatever its name."""
    # These formats' marks are two letters, with which a text may start too ("BMI,age").
    if head.startswith(b"BM"):
        return head[15:18] == b"\0\0\0"
    if head.startswith(b"P"):
        return head[1:2] in (b"5", b"6") and head[2:3] == b"\n"
    marks = (Image.OPEN[name][1] for name in _FORMATS)
    return _is_heic(head) or any(mark and mark(head) for mark in marks)


def is_photo_file(path: Path) -> bool:
    """Tell by name or content whether an existing file is a photo."""
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return True
    if not path.is_file():
        return False
    try:
        with path.open("rb") as stream:
            return starts_like_photo(stream.read(HEAD_BYTES))
    except OSError:
        return False


def open_image(stream: IO[bytes], decoding: int = LATEST_DECODING) -> Image.Image:
    """Read a photo's header, and refuse it past the pixel limit before anything is decoded."""
    image = _first_picture(stream)
    if decoding > 1 and image.format == "TIFF":
        image = past_thumbnail(image, stream, _first_picture)
    return image


def _first_picture(stream: IO[bytes]) -> Image.Image:
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    if not head:
        raise UnreadablePhotoError("the file is empty")
    too_large = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels: save a smaller copy"
    image: Image.Image
    try:
        image = Image.open(stream, formats=_heic_format() if _is_heic(head) else _FORMATS)
    except Image.DecompressionBombError:
        raise UnreadablePhotoError(too_large) from None
    except UnidentifiedImageError:
        if not head.startswith(TIFF_MARKS):
            raise UnreadablePhotoError(
                "the file is damaged or cut short"
                if starts_like_photo(head)
                else "not a JPEG, PNG, TIFF, BMP, WebP, GIF, PGM, AVIF or HEIC picture"
            ) from None
        image = UnusualTiff(stream)
    if image.width * image.height > MAX_PIXELS:
        raise UnreadablePhotoError(too_large)
    return image


def _is_heic(head: bytes) -> bool:
    return head[4:8] == b"ftyp" and head[8:12] in _HEIC_BRANDS and b"avif" not in head


@cache
def _heic_format() -> tuple[str]:
    if importlib.util.find_spec("pillow_heif") is None:
        raise UnreadablePhotoError(missing_extra("a HEIC photo", "heic"))
    import pillow_heif

    pillow_heif.register_heif_opener()
    return ("HEIF",)
