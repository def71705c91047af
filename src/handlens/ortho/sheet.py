"""The composite sheet of one visit. It is drawn afresh, so has no camera metadata."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from handlens.ortho.lettering import write
from handlens.ortho.views import SHEET, in_words
from handlens.photos.preview import jpeg_of
from handlens.regions.resizing import zoomed
from handlens.support.typed import Pixels

#: Landscape A4 at 270 dpi.
_PAGE, _DPI, _MARGIN, _GAP = (2232, 3157), 270, 70, 24
_ROWS = (0.38, 0.33, 0.29)
_INK, _FAINT, _WARNING = (28, 37, 33), (130, 140, 134), (255, 196, 61)
#: What takes the right profile's place, if that is missing.
_PROFILES = (
    "face-profile-right",
    "face-profile-left",
    "face-profile-right-smile",
    "face-profile-left-smile",
)
_FURTHER_PAGES = (
    (
        "face-profile-right-smile", "face-three-quarter-right", "face-three-quarter-smile-right",
        "face-three-quarter", None, "face-three-quarter-smile",
        "face-three-quarter-smile-left", "face-three-quarter-left", "face-profile-left-smile",
    ),
    (
        "", "face-profile-left", "",
        "cast-upper", None, "cast-lower",
        "cast-right", "cast-front", "cast-left",
    ),
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Heading:
    """What the middle of each page says, and in which font."""

    patient: str
    visit: str
    font: str | None
    logo: Pixels | None


def sheets(
    pictures: Mapping[str, Pixels], marks: Mapping[str, str], heading: Heading
) -> tuple[bytes, bytes]:
    """Return the sheet as JPEG, and as a PDF that has any further views on further pages.

    `marks` has a warning to print on some of the views.
    """
    profile = next((view for view in _PROFILES if view in pictures), _PROFILES[0])
    first = [profile, *SHEET[1:]]
    further = {view: picture for view, picture in pictures.items() if view not in first}
    pages = [_page(first, pictures, marks, heading, with_gaps=True)]
    pages += [
        _page(places, further, marks, heading, with_gaps=False)
        for places in _FURTHER_PAGES
        if further.keys() & places
    ]
    stream, (cover, *rest) = io.BytesIO(), map(Image.fromarray, pages)
    undated = {"creationDate": None, "modDate": None}
    cover.save(
        stream, "PDF", save_all=True, append_images=rest, resolution=_DPI, quality=90, **undated
    )
    return jpeg_of(pages[0], 90), stream.getvalue()


def _page(
    places: Sequence[str | None],
    pictures: Mapping[str, Pixels],
    marks: Mapping[str, str],
    heading: Heading,
    *,
    with_gaps: bool,
) -> Pixels:
    page = np.full((*_PAGE, 3), 255, np.uint8)
    tops = np.rint(_MARGIN + np.cumsum([0, *_ROWS]) * (_PAGE[0] - 2 * _MARGIN + _GAP)).astype(int)
    width = (_PAGE[1] - 2 * _MARGIN + _GAP) // 3
    for at, view in enumerate(places):
        row, left = at // 3, _MARGIN + at % 3 * width
        cell = page[tops[row] : tops[row + 1] - _GAP, left : left + width - _GAP]
        middle = cell.shape[1] // 2, len(cell) // 2
        if view is None:
            _head(cell, heading)
        elif view in pictures:
            placed = _place(cell, pictures[view])
            if view in marks:
                placed[:8] = placed[:, :8] = placed[:, -8:] = placed[-64:] = _WARNING
                write(placed, marks[view], (placed.shape[1] // 2, len(placed) - 18), 40, _INK, None)
        elif with_gaps:
            cell[:] = 244
            write(cell, f"{in_words(view)}: missing", middle, 42, _FAINT, None)
    return page


def _head(cell: Pixels, heading: Heading) -> None:
    if heading.logo is not None:
        _place(cell[20:220, 150:-150], heading.logo)
        cell = cell[220:]
    across, down = cell.shape[1] // 2, len(cell) // 2
    lines = textwrap.wrap(heading.patient, 20, max_lines=4, placeholder="...")
    for number, line in enumerate(lines, -len(lines) // 2):
        write(cell, line, (across, down + 90 * number + 30), 70, _INK, heading.font)
    write(cell, heading.visit, (across, down + 90 * (len(lines) // 2) + 40), 56, _FAINT, None)


def _place(cell: Pixels, picture: Pixels) -> Pixels:
    """Fit a picture into the middle of a cell, and return the part that it covers."""
    picture = zoomed(picture, min(np.divide(cell.shape[:2], picture.shape[:2])))
    top, left = np.subtract(cell.shape[:2], picture.shape[:2]) // 2
    placed = cell[top : top + len(picture), left : left + picture.shape[1]]
    placed[:] = picture
    return placed
