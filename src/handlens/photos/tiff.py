"""TIFFs that Pillow reads only in part: deep colour, floats, and a thumbnail in first place."""

import contextlib
import io
import itertools
import logging
import struct
from collections.abc import Callable, Iterator
from typing import IO, Any

import cv2
import numpy as np
from PIL import ExifTags, Image

from handlens.support.typed import Array

TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
#: Keys in a picture's `info`: the thumbnail before it, which may hold the file's metadata, and an
#: EXIF orientation that replaces the picture's. They are not text, so no file can supply them.
THUMBNAIL, ORIENTATION_TO_APPLY = (1, 0), (1, 1)
UNKNOWN_KIND = "a kind of TIFF that cannot be read: save it as an uncompressed grey or RGB TIFF"
_TAGS = ExifTags.Base
_MOST_PAGES = 8
#: None, Deflate under both its codes, and PackBits: tifffile needs a further package for others.
_PLAIN_COMPRESSIONS = (1, 8, 32946, 32773)

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # a bad file gets a line of ours


class UnusualTiff(Image.Image):
    """The header of a TIFF whose samples Pillow has no mode for. `tiff_samples` reads those."""

    format = "TIFF"

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__()
        with _tiff_file(stream) as tiff:
            page = tiff.pages.first
            self.tag_v2 = {tag.code: tag.value for tag in page.tags}
            size = int(page.imagewidth), int(page.imagelength)
        if min(size) < 1:
            raise ValueError("no size")
        self._size = size[::-1] if self.tag_v2.get(_TAGS.Orientation) in range(5, 9) else size
        stream.seek(0)
        self.fp, self.tile = stream, [page.offset]  # how Pillow marks pixels that are still unread
        # EXIF has the structure of a TIFF, so Pillow can find the metadata in the whole file.
        self.info = {"exif": stream.read(), "icc_profile": self.tag_v2.get(_TAGS.InterColorProfile)}
        self.info[ORIENTATION_TO_APPLY] = 1  # `tiff_samples` turns it, as Pillow would
        with contextlib.suppress(LookupError, TypeError, ZeroDivisionError):
            per_unit = {2: 1, 3: 2.54}[self.tag_v2.get(_TAGS.ResolutionUnit, 2)]
            ratios = (self.tag_v2[tag] for tag in (_TAGS.XResolution, _TAGS.YResolution))
            self.info["dpi"] = tuple(per_unit * dots / units for dots, units in ratios)


def past_thumbnail(
    first: Image.Image, stream: IO[bytes], open_first: Callable[[IO[bytes]], Image.Image]
) -> Image.Image:
    """Return the `first` picture of a TIFF, or the full one if that is only its thumbnail."""
    tags = first.tag_v2  # type: ignore[attr-defined]
    stream.seek(0)
    may_nest = _TAGS.SubIFDs in tags or b"+" in stream.read(4)  # Pillow drops a BigTIFF's tag
    if not (may_nest or getattr(first, "is_animated", True)):
        return first
    try:
        with _tiff_file(stream) as tiff:
            small = tiff.pages.first
            others = itertools.chain(small.pages or (), tiff.pages)
            full = max(itertools.islice(others, _MOST_PAGES), key=lambda page: page.imagewidth)
            if not _is_thumbnail(small, full):
                return first
            pointer = struct.pack(tiff.tiff.offsetformat, full.offset)
            has_orientation = _TAGS.Orientation in full.tags
    except ValueError, LookupError, TypeError, struct.error:
        if tags.get(_TAGS.NewSubfileType) == 1:
            raise
        return first  # damage further on does not spoil it
    # Every decoder starts where the header points, which is as far in as the pointer is long.
    stream.seek(0)
    copy = io.BytesIO(stream.read())
    copy.seek(len(pointer))
    copy.write(pointer)
    image = open_first(copy)
    image.info[THUMBNAIL] = first
    if not has_orientation:
        image.info[ORIENTATION_TO_APPLY] = tags.get(_TAGS.Orientation, 1)
    return image


def tiff_samples(stream: IO[bytes]) -> Array | None:
    """Return the first picture, upright: grey or RGB, then any alpha. None for other kinds.

    Samples that are packed into 10, 12 or 14 bits keep their values.
    """
    with _tiff_file(stream) as tiff:
        page = tiff.pages.first
        colours = {0: 1, 1: 1, 2: 3}.get(page.photometric, 0)
        bits, in_planes = page.bitspersample, page.planarconfig == 2 and page.samplesperpixel > 1
        if not colours <= page.samplesperpixel <= colours + 1 or not colours or bits <= 8:
            return None
        if page.imagedepth > 1 or page.dtype is None or page.dtype.kind not in "uif":
            return None
        is_float = page.dtype.kind == "f"
        plain_predictor = page.predictor == 1 or (page.predictor == 2 and not is_float)
        if page.compression in _PLAIN_COMPRESSIONS and plain_predictor and bits in (16, 32, 64):
            samples = page.asarray(maxworkers=1)
            samples = np.moveaxis(samples, 0, -1) if in_planes else samples
            samples = _upright(samples, page.tags.valueof(_TAGS.Orientation, 1))
        elif in_planes or page.samplesperpixel == 2 or (is_float and bits < 32):
            return None  # OpenCV would scramble or refuse these
        else:
            samples = opencv_samples(stream)
            samples = samples >> (16 - bits) if bits < 16 else samples
        has_alpha = not page.extrasamples or page.extrasamples[0] != 0
    if has_alpha or samples.ndim == 2:
        return np.asarray(samples)
    return np.asarray(samples[:, :, :3] if colours == 3 else samples[:, :, 0])


def opencv_samples(stream: IO[bytes]) -> Array:
    """Decode a TIFF, PNG or PPM at its full depth: grey or RGB, then any alpha."""
    stream.seek(0)
    log = cv2.utils.logging
    level = log.setLogLevel(log.LOG_LEVEL_SILENT)  # it would report each tag that it does not know
    try:
        samples = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    finally:
        log.setLogLevel(level)
    if samples is None:
        raise ValueError("OpenCV cannot decode it")
    return samples if samples.ndim == 2 else samples[:, :, [2, 1, 0, 3][: samples.shape[2]]]


def _upright(samples: Array, orientation: int) -> Array:
    samples = samples.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else samples
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return samples[::down, ::across]


def _is_thumbnail(small: Any, full: Any) -> bool:
    """Not every writer marks one: a picture of the same shape at half the size or less counts."""
    across, down = full.imagewidth / small.imagewidth, full.imagelength / small.imagelength
    if small.is_reduced:
        return bool(across > 1)
    return bool(min(across, down) >= 2 and 0.85 < across / down < 1 / 0.85)


@contextlib.contextmanager
def _tiff_file(stream: IO[bytes]) -> Iterator[Any]:
    import tifffile

    stream.seek(0)
    with tifffile.TiffFile(stream, name="photo.tif") as tiff:
        yield tiff
