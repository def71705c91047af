"""The marker sheet, ready to print."""

import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from handlens.photos.outputs import output_file
from handlens.photos.resolution import MM_AN_INCH
from handlens.regions.marker_sheet import drawn_sheet
from handlens.support.errors import UsageError
from handlens.support.public import public
from handlens.support.typed import PathLike

_PX_PER_MM = 10
_LINES = {
    20: "handlens marker sheet",
    27: "Lay the grains or leaves on the blue field, clear of its edge.",
    33: "Photograph from above, with the markers and patches in view.",
    237: "Print on white paper at 100%. This bar must be 100 mm long:",
}


@public
def write_marker_sheet(path: PathLike) -> None:
    """Write the sheet that gives photos of grains or leaves their scale. Print it at 100%.

    Parameters
    ----------
    path : path
        The PDF file.

    Returns
    -------
    None

    Examples
    --------
    >>> handlens.write_marker_sheet("sheet.pdf")
    """
    path = Path(path)
    if path.suffix.lower() != ".pdf":
        raise UsageError(f"the sheet is a PDF: name it {path.stem}.pdf")
    with output_file(path) as stream:
        stream.write(sheet_pdf())


def sheet_pdf() -> bytes:
    page = Image.fromarray(drawn_sheet(_PX_PER_MM))
    pen, middle = ImageDraw.Draw(page), page.width // 2
    for top, line in _LINES.items():
        font = ImageFont.load_default(60 if top == min(_LINES) else 40)
        pen.text((middle, top * _PX_PER_MM), line, "black", font, "mm")
    half, top = 50 * _PX_PER_MM, 242 * _PX_PER_MM
    pen.rectangle((middle - half, top, middle + half - 1, top + 2 * _PX_PER_MM), "black")
    stream = io.BytesIO()
    page.save(
        stream, "PDF", resolution=_PX_PER_MM * MM_AN_INCH, quality=95, title=_LINES[min(_LINES)]
    )
    return stream.getvalue()
