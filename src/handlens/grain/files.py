"""A lot's results as files: its tables, its report and its JSON."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from handlens.grain.classes import FOR_BROWN_RICE
from handlens.grain.lot import Lot
from handlens.grain.rows import TrayRow, TrayRows
from handlens.photos.preview import data_uri
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.report.pages import rendered, write_text
from handlens.support.errors import UnreadablePhotoError
from handlens.support.public import public, require
from handlens.support.typed import PathLike

NAMES = ("grains.csv", "photos.csv", "lot.json", "lot.html")
_MOST_SHOWN = 12


@public
def write_lot(rows: Sequence[TrayRow], lot: Lot, folder: PathLike) -> None:
    """Write a lot's report, lot.html, with lot.json, photos.csv and grains.csv.

    Parameters
    ----------
    rows : sequence of TrayRow
        From `survey_grains`. If it wrote overlays, the report shows them.
    lot : Lot
        From `summarise_lot`.
    folder : path
        It is made if need be.

    Returns
    -------
    None

    Examples
    --------
    >>> rows = handlens.survey_grains("trays", overlays="lot/overlays")
    >>> handlens.write_lot(rows, handlens.summarise_lot(rows), "lot")
    """
    require(lot, Lot, "what `summarise_lot` returns")
    grains, photos, document, page = (Path(folder, name) for name in NAMES)
    TrayRows(rows).grains.save_csv(grains)
    TrayRows(rows).save_csv(photos)
    write_text(document, json.dumps(asdict(lot), indent=2))
    pictures = {}
    for row in [row for row in rows if row.overlay][:_MOST_SHOWN]:
        with suppress(UnreadablePhotoError):  # deleted since it was drawn
            overlay = picture_of(PhotoFile(str(row.overlay)), View("within", 1400))
            pictures[row.path] = data_uri(overlay, 75)
    values = {"rows": rows, "lot": lot, "pictures": pictures, "notes": lot_notes(rows, lot)}
    write_text(
        page,
        rendered("lot.html", "handlens.grain", title="Grain lot", lines=lot.lines, **values),
    )


def lot_sizes(lot: Lot) -> str:
    """Return a sentence on the whole grains, or nothing if there are none."""
    sizes = lot.sizes
    size = (
        f"{sizes['length_mm']} x {sizes['width_mm']} mm ({sizes['length_class']}), "
        if "length_mm" in sizes
        else ""
    )
    return (
        f"Whole grains: {size}{sizes['ratio']} times as long as wide ({sizes['shape_class']})."
        if sizes
        else ""
    )


def lot_notes(rows: Sequence[TrayRow], lot: Lot) -> list[str]:
    notes = [f"{row.path}: {row.reason}." for row in rows if row.reason and row.count is not None]
    notes += dict.fromkeys(note for row in rows for note in row.notes)
    if lot.composition and not lot.composition.corrected:
        notes.append("The model has no score, so the varieties are not corrected for its mistakes.")
    if lot.photos and not any(row.scale for row in rows):
        notes.append("For sizes in mm, give --px-per-mm, or use the sheet from --marker-sheet.")
    return [*notes, FOR_BROWN_RICE] if lot.sizes else notes
