"""A photo of many grains, outlined, measured, and with its scale if that can be known."""

from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import Image

from handlens.grain.marker_sheet import field_of
from handlens.grain.pieces import CLUMP, Pieces, cut_out, measure_pieces
from handlens.grain.scatter import HEAP, NoGrainsError, Scatter, find_grains
from handlens.photos.decode import decoded
from handlens.photos.formats import open_image
from handlens.photos.resolution import Resolution, resolution_of
from handlens.photos.source import Photo, PhotoArray
from handlens.photos.view import FULL_VIEW, View
from handlens.support.typed import Pixels

MM_AN_INCH = 25.4
#: What cameras, screens and photo editors write, whatever the picture shows.
_NOMINAL_DPI = (180, 240, 300, 350)
_LEAST_SCAN_DPI = 150
_RICE_WIDTH_MM = (1.2, 4.2)
#: A scanner lights its glass evenly: its background varies by fewer 8-bit levels than this.
_EVEN = 4


@dataclass(frozen=True, eq=False)
class Tray:
    """`px_per_mm` is in the pixels of `photo`; `scale` says where it came from.

    `unused_dpi` is a resolution that the file states, but which may not be a scanner's.
    """

    path: str
    photo: Pixels
    scatter: Scatter
    pieces: Pieces
    px_per_mm: float | None
    scale: str | None
    unused_dpi: float | None

    def kernel(self, piece: int) -> PhotoArray:
        alone = cut_out(self.scatter, self.pieces, self.photo, piece)
        return PhotoArray(f"{self.path}#{piece + 1}", alone, self.px_per_mm)


def read_tray(source: Photo, like: View = FULL_VIEW) -> Tray:
    """Return a photo's tray, decoded `like` a model's view if one is to name the grains.

    Raises `NoGrainsError` if its grains cannot be counted.
    """
    with source.opened() as (content, _), decoded(content, FULL_VIEW.decoded_like(like)) as photo:
        px_per_mm, scale = source.px_per_mm, source.px_per_mm and "given"
        if sheet := field_of(photo):
            (photo, px_per_mm), scale = sheet, "marker sheet"
        scatter = find_grains(photo)
        pieces = measure_pieces(scatter)
        clumped = pieces.areas[pieces.kinds == CLUMP].sum()
        if not pieces.graded.any() or clumped > pieces.areas[pieces.graded].sum():
            raise NoGrainsError(HEAP)
        stated, unused = resolution_of(_header(content, like)), None
        if not scale and stated.dpi and stated.dpi >= _LEAST_SCAN_DPI and stated.maker != "camera":
            if _is_scan(stated, stated.dpi, scatter):
                px_per_mm, scale = stated.dpi / MM_AN_INCH, "scanner"
            else:
                unused = stated.dpi
        return Tray(source.path, photo, scatter, pieces, px_per_mm, scale or None, unused)


def _header(content: IO[bytes] | Image.Image, like: View) -> Image.Image:
    return content if isinstance(content, Image.Image) else open_image(content, like.decoding)


def _is_scan(stated: Resolution, dpi: float, scatter: Scatter) -> bool:
    """A scan that was shrunk, or a photo that lost its camera's name, must not give millimetres."""
    width = scatter.width / scatter.zoom * MM_AN_INCH / dpi
    low, high = np.quantile(scatter.backdrop.background.mean(axis=2), [0.05, 0.95])
    credible = stated.maker == "scanner" or dpi not in _NOMINAL_DPI or high - low < _EVEN
    return bool(credible and _RICE_WIDTH_MM[0] < width < _RICE_WIDTH_MM[1])
