"""Masks and strokes: pictures whose greys are labels, and which lie beside their photos."""

import io
from collections.abc import Iterable
from pathlib import PurePath

import numpy as np
from PIL import Image

from handlens.photos.formats import open_image
from handlens.photos.source import PhotoFile
from handlens.photos.view import LATEST_DECODING
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.typed import Mask, Pixels

MASK, STROKES = ".mask.png", ".strokes.png"


def marks_ending(name: str) -> str | None:
    """Return `MASK` or `STROKES` if a file is named like one."""
    return next((ending for ending in (MASK, STROKES) if name.lower().endswith(ending)), None)


def without_ending(path: str) -> str:
    """Return what the paths of a photo and of its marks have in common."""
    return path.casefold().removesuffix(marks_ending(path) or PurePath(path).suffix.casefold())


def marks_among(paths: Iterable[str]) -> set[str]:
    """Return those of the paths that are the mask or the strokes of another."""
    listed = list(paths)
    marks = {path for path in listed if marks_ending(path)}
    photos = {without_ending(path) for path in listed if marks and path not in marks}
    return {path for path in marks if without_ending(path) in photos}


def read_greys(file: PhotoFile) -> tuple[Pixels, Mask]:
    """Return the stored greys, through no colour profile, and where they are opaque."""
    with file.stream() as stream:
        try:
            image = open_image(stream, LATEST_DECODING)
            if image.mode.startswith("I"):
                greys = np.asarray(image)
                greys = (greys >> 8 if greys.max() > 255 else greys).astype(np.uint8)
                return greys, np.ones(greys.shape, bool)
            grey, opacity = image.convert("RGBA").convert("LA").split()
        except HandlensError as error:
            raise UnreadablePhotoError(str(error)) from None
        except Exception as error:  # decoders raise many kinds on a damaged file
            raise UnreadablePhotoError("the file is damaged or cut short") from error
    return np.asarray(grey), np.asarray(opacity) > 127


def png_of(pixels: Pixels) -> bytes:
    Image.fromarray(pixels).save(stream := io.BytesIO(), "PNG", compress_level=3)
    return stream.getvalue()
