"""A photo of many grains, outlined, measured, and with its scale if that can be known."""

from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image

from handlens.grain.finding import find_things
from handlens.grain.pieces import Pieces, cut_out
from handlens.grain.scale import Scale, scale_of, squaring
from handlens.grain.scatter import Scatter
from handlens.outlines.greys import DAMAGE, SUBJECT
from handlens.photos.decode import decoded
from handlens.photos.formats import open_image
from handlens.photos.resolution import resolution_of
from handlens.photos.source import Photo, PhotoArray
from handlens.photos.view import FULL_VIEW, View
from handlens.regions.marker_sheet import Field, field_of
from handlens.regions.resizing import within
from handlens.support.typed import Floats, Pixels

if TYPE_CHECKING:
    from handlens.outlines.head import PixelHead


@dataclass(frozen=True, eq=False)
class Tray:
    """`photo` is the `field` of a marker sheet, or else the whole photo, enlarged by `stretch`
    across and down to make its pixels square.

    `shape` is that of the photo as it was given. `damage` is a small mask in the greys of a taught
    outliner, if that knows damage.
    """

    path: str
    photo: Pixels
    scatter: Scatter
    pieces: Pieces
    scale: Scale
    shape: tuple[int, ...]
    stretch: tuple[float, float]
    field: Field | None
    damage: Pixels | None

    def kernel(self, piece: int) -> PhotoArray:
        alone = cut_out(self.scatter, self.pieces, self.photo, piece)
        return PhotoArray(f"{self.path}#{piece + 1}", alone, self.scale.px_per_mm)


def read_tray(
    source: Photo,
    like: View = FULL_VIEW,
    taught: PixelHead | None = None,
    *,
    by_colour_alone: bool = False,
) -> Tray:
    """Return a photo's tray, decoded `like` a model's view if one is to name the grains.

    Raises `NoGrainsError` if its grains cannot be counted.
    """
    with source.opened() as (content, _), decoded(content, FULL_VIEW.decoded_like(like)) as photo:
        shape, field, stated = photo.shape, field_of(photo), resolution_of(_header(content, like))
        across, down = (1, 1) if field else squaring(stated)
        if field:
            photo = field.picture
        elif across != down:
            photo = np.asarray(cv2.resize(photo, None, fx=across, fy=down), np.uint8)
        chance, damage = _as_taught(photo, taught) if taught else (None, None)
        scatter, pieces = find_things(photo, chance, by_colour_alone=by_colour_alone)
        scale = scale_of(scatter, field, source.px_per_mm, stated)
        return Tray(
            source.path, photo, scatter, pieces, scale, shape, (across, down), field, damage
        )


def _as_taught(photo: Pixels, head: PixelHead) -> tuple[Floats | None, Pixels | None]:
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
