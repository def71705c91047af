"""A lot's results as files: its tables, its report and its JSON."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path

from handlens.grain.classes import FOR_BROWN_RICE
from handlens.grain.lot import Lot
from handlens.grain.rows import Grain, TrayRow
from handlens.grain.shares import Share
from handlens.photos.outputs import write_table
from handlens.photos.preview import data_uri
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.report.pages import rendered, write_text
from handlens.report.tables import table_rows
from handlens.support.errors import UnreadablePhotoError

NAMES = ("grains.csv", "photos.csv", "lot.json", "lot.html")
_MOST_SHOWN = 12


def write_grains(path: Path, rows: Sequence[TrayRow]) -> None:
    grains = [grain for row in rows for grain in row.grains]
    write_table(path, table_rows(grains) if grains else [[own.name for own in fields(Grain)]])


def write_lot(folder: Path, rows: Sequence[TrayRow], lot: Lot, expect: str | None) -> None:
    grains, photos, document, page = (folder / name for name in NAMES)
    write_grains(grains, rows)
    write_table(photos, table_rows(rows, without=["grains"]))
    write_text(document, json.dumps(asdict(lot), indent=2))
    pictures = {}
    for row in [row for row in rows if row.overlay][:_MOST_SHOWN]:
        with suppress(UnreadablePhotoError):  # deleted since it was drawn
            overlay = picture_of(PhotoFile(str(row.overlay)), View("within", 1400))
            pictures[row.path] = data_uri(overlay, 75)
    values = {"rows": rows, "lot": lot, "pictures": pictures, "notes": lot_notes(rows, lot)}
    write_text(
        page,
        rendered(
            "lot.html", "handlens.grain", title="Grain lot", lines=lot_lines(lot, expect), **values
        ),
    )


def lot_lines(lot: Lot, expect: str | None) -> list[tuple[str, Share | None, str, str]]:
    """Return each share's name, value, limit and verdict."""
    lines = []
    for name in dict.fromkeys([*lot.shares, *lot.checks]):
        check, bound = lot.checks.get(name), "at least" if name == "purity" else "at most"
        limit = f"{bound} {100 * check.limit:g}%" if check else ""
        title = f"purity as {expect}" if name == "purity" else name
        lines.append((title, lot.shares.get(name), limit, check.verdict if check else ""))
    if mixture := lot.composition:
        lines += [(f"variety {name}", own, "", "") for name, own in mixture.varieties.items()]
        lines.append(("unfamiliar kernels", mixture.unfamiliar, "", ""))
    return lines


def lot_sizes(lot: Lot) -> str:
    """Return a sentence on the whole grains, or nothing if there are none."""
    own = lot.sizes
    size = (
        f"{own['length_mm']} x {own['width_mm']} mm ({own['length_class']}), "
        if "length_mm" in own
        else ""
    )
    return (
        f"Whole grains: {size}{own['ratio']} times as long as wide ({own['shape_class']})."
        if own
        else ""
    )


def lot_notes(rows: Sequence[TrayRow], lot: Lot) -> list[str]:
    notes = [f"{row.path}: {row.reason}." for row in rows if row.reason and row.count is not None]
    notes += dict.fromkeys(note for row in rows for note in row.notes)
    if lot.composition and not lot.composition.corrected:
        notes.append("The model has no score, so the varieties are not corrected for its mistakes.")
    if lot.photos and not any(row.scale for row in rows):
        notes.append("For sizes in mm, give --px-per-mm, or use the sheet from --marker-sheet.")
    return notes + [FOR_BROWN_RICE] * bool(lot.sizes)
