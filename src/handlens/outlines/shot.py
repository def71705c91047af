"""The picture that is outlined: a shrunken photo, or the field of the marker sheet in it."""

from dataclasses import dataclass, replace

from handlens.photos.decode import decoded
from handlens.photos.facts import facts_of
from handlens.photos.marks import png_of
from handlens.photos.source import Photo
from handlens.photos.view import FULL_VIEW, View
from handlens.regions.marker_sheet import Field, field_of, mask_in_photo, shows_markers
from handlens.regions.resizing import within
from handlens.support.typed import Pixels

#: Fine enough for leaf smut's spots when the leaf spans the frame.
OUTLINE_VIEW = View("within", 1536)
_MARKER_SEARCH_SIDE = 800


@dataclass(frozen=True, eq=False)
class Shot:
    """`shape` is the upright photo's. `digest` and `taken` are those of its file."""

    picture: Pixels
    shape: tuple[int, ...]
    digest: bytes
    taken: float
    field: Field | None = None

    @property
    def zoom(self) -> float:
        """Lengths in the picture times this are lengths in the photo, or in its field."""
        whole = self.shape if self.field is None else self.field.picture.shape
        return float(max(whole[:2]) / max(self.picture.shape[:2]))

    def mask_png(self, greys: Pixels) -> bytes:
        """Return the picture's mask as a file of the photo's size."""
        return png_of(mask_in_photo(greys, self.shape, self.field))


def read_shot(photo: Photo, view: View = OUTLINE_VIEW) -> Shot:
    with photo.opened() as (content, digest):
        with decoded(content, view) as picture:
            facts = facts_of(content, view.decoding)
        shape = (facts.short_side, facts.long_side)[:: -1 if len(picture) > picture.shape[1] else 1]
        shot = Shot(picture, shape, digest, facts.taken)
        if shows_markers(within(picture, _MARKER_SEARCH_SIDE)):
            with decoded(content, FULL_VIEW.decoded_like(view)) as whole:
                if field := field_of(whole):
                    return replace(shot, picture=within(field.picture, view.side), field=field)
    return shot
