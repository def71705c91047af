"""A photo of many grains, outlined, measured, and with its scale if that can be known."""

from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

import numpy as np
from PIL import Image

from handlens.grain.pieces import CLUMP, Pieces, cut_out, measure_pieces
from handlens.grain.scatter import HEAP, NoGrainsError, Scatter, find_grains
from handlens.outlines.greys import DAMAGE, SUBJECT
from handlens.photos.decode import decoded
from handlens.photos.formats import open_image
from handlens.photos.resolution import MM_AN_INCH, Resolution, resolution_of
from handlens.photos.source import Photo, PhotoArray
from handlens.photos.view import FULL_VIEW, View
from handlens.regions.marker_sheet import Field, field_of
from handlens.regions.resizing import within
from handlens.support.typed import Floats, Pixels

if TYPE_CHECKING:
    from handlens.outlines.head import PixelHead

#: What cameras, screens and photo editors write, whatever the picture shows.
_NOMINAL_DPI = (180, 240, 300, 350)
_LEAST_SCAN_DPI = 150
_RICE_WIDTH_MM = (1.2, 4.2)
#: A scanner lights its glass evenly: its background varies by fewer 8-bit levels than this.
_EVEN = 4


@dataclass(frozen=True, eq=False)
class Tray:
    """`px_per_mm` is in the pixels of `photo`; `scale` says where it came from.

    `unused_dpi` is a resolution that the file states, but which may not be a scanner's. If
    `photo` is the `field` of a marker sheet, `shape` is that of the whole photo. `damage` is a
    small mask in the greys of a taught outliner, if that knows damage.
    """

    path: str
    photo: Pixels
    scatter: Scatter
    pieces: Pieces
    px_per_mm: float | None
    scale: str | None
    unused_dpi: float | None
    shape: tuple[int, ...]
    field: Field | None
    damage: Pixels | None

    def kernel(self, piece: int) -> PhotoArray:
        alone = cut_out(self.scatter, self.pieces, self.photo, piece)
        return PhotoArray(f"{self.path}#{piece + 1}", alone, self.px_per_mm)


def read_tray(source: Photo, like: View = FULL_VIEW, taught: "PixelHead | None" = None) -> Tray:
    """Return a photo's tray, decoded `like` a model's view if one is to name the grains.

    Raises `NoGrainsError` if its grains cannot be counted.
    """
    with source.opened() as (content, _), decoded(content, FULL_VIEW.decoded_like(like)) as photo:
        px_per_mm, scale = source.px_per_mm, source.px_per_mm and "given"
        shape, field = photo.shape, field_of(photo)
        if field:
            photo, px_per_mm, scale = field.picture, field.px_per_mm, "marker sheet"
        chance, damage = _as_taught(photo, taught) if taught else (None, None)
        scatter = find_grains(photo, chance)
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
        return Tray(
            source.path,
            photo,
            scatter,
            pieces,
            px_per_mm,
            scale or None,
            unused,
            shape,
            field,
            damage,
        )


def _as_taught(photo: Pixels, head: "PixelHead") -> tuple[Floats | None, Pixels | None]:
    """Return the chance that each place is a grain, and the damage, as far as each was taught."""
    from handlens.outlines.appearance import appearance_of
    from handlens.outlines.head import outline_of
    from handlens.outlines.network import chances
    from handlens.outlines.shot import OUTLINE_VIEW

    outline = outline_of(head, appearance_of(within(photo, OUTLINE_VIEW.side), head.patches))
    return (
        chances(outline.log_odds[SUBJECT]) if head.taught[SUBJECT] else None,
        outline.greys(np.ones_like(outline.subject), outline.damage)
        if head.taught[DAMAGE]
        else None,
    )


def _header(content: IO[bytes] | Image.Image, like: View) -> Image.Image:
    return content if isinstance(content, Image.Image) else open_image(content, like.decoding)


def _is_scan(stated: Resolution, dpi: float, scatter: Scatter) -> bool:
    """A scan that was shrunk, or a photo that lost its camera's name, must not give millimetres."""
    width = scatter.width / scatter.zoom * MM_AN_INCH / dpi
    low, high = np.quantile(scatter.backdrop.background.mean(axis=2), [0.05, 0.95])
    credible = stated.maker == "scanner" or dpi not in _NOMINAL_DPI or high - low < _EVEN
    return bool(credible and _RICE_WIDTH_MM[0] < width < _RICE_WIDTH_MM[1])
