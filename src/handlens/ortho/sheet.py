"""The composite sheet of one visit. It is drawn afresh, so has no camera metadata."""

import io
import textwrap
from collections.abc import Mapping, Sequence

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
_INK, _FAINT = (28, 37, 33), (130, 140, 134)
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


def sheets(
    pictures: Mapping[str, Pixels], patient: str, visit: str, font: str | None
) -> tuple[bytes, bytes]:
    """Return the sheet as JPEG, and as a PDF that has any further views on further pages."""
    profile = next((view for view in _PROFILES if view in pictures), _PROFILES[0])
    first = [profile, *SHEET[1:]]
    further = {view: picture for view, picture in pictures.items() if view not in first}
    pages = [_page(first, pictures, patient, visit, font, with_gaps=True)]
    pages += [
        _page(page_pictures, further, patient, visit, font, with_gaps=False)
        for page_pictures in _FURTHER_PAGES
        if further.keys() & page_pictures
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
    patient: str,
    visit: str,
    font: str | None,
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
            lines = textwrap.wrap(patient, 20, max_lines=4, placeholder="...")
            for number, line in enumerate(lines, -len(lines) // 2):
                write(cell, line, (middle[0], middle[1] + 90 * number + 60), 70, _INK, font)
            write(
                cell, visit, (middle[0], middle[1] + 90 * (len(lines) // 2) + 70), 56, _FAINT, font
            )
        elif view in pictures:
            picture = zoomed(
                pictures[view], min(np.divide(cell.shape[:2], pictures[view].shape[:2]))
            )
            top, left = np.subtract(cell.shape[:2], picture.shape[:2]) // 2
            cell[top : top + len(picture), left : left + picture.shape[1]] = picture
        elif with_gaps:
            cell[:] = 244
            write(cell, f"{in_words(view)}: missing", middle, 42, _FAINT, None)
    return page
