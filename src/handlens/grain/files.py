"""A lot's results as files: its tables, its report, its certificate and its JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from handlens.grain import wording
from handlens.grain.certificate import Signed, certificate_pdf
from handlens.grain.lot import Lot
from handlens.grain.rows import TrayRow, TrayRows
from handlens.photos.outputs import output_file, write_table
from handlens.photos.preview import data_uri
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.report.pages import rendered, write_text
from handlens.support.errors import UnreadablePhotoError, UsageError
from handlens.support.files import numbered_names, safe_name
from handlens.support.public import public, require
from handlens.support.typed import PathLike, Pixels

NAMES = ("grains.csv", "photos.csv", "lot.json", "certificate.pdf", "lot.html")
OVERLAYS, LOTS = "overlays", "lots.csv"
_MOST_SHOWN = 12


@public
def write_lot(
    rows: Sequence[TrayRow],
    lot: Lot,
    folder: PathLike,
    *,
    name: str | None = None,
    lab: str | None = None,
    operator: str | None = None,
) -> None:
    """Write a lot's certificate.pdf and its report, lot.html, with lot.json and two tables.

    Parameters
    ----------
    rows : sequence of TrayRow
        From `survey_grains`. If it wrote overlays, the certificate and the report show them.
    lot : Lot
        From `summarise_lot`.
    folder : path
        It is made if need be.
    name : str, optional
        The lot's name or number.

    Returns
    -------
    None

    Examples
    --------
    >>> rows = handlens.survey_grains("trays", overlays="lot/overlays")
    >>> handlens.write_lot(rows, handlens.summarise_lot(rows), "lot", name="Silo 4")
    """
    require(lot, Lot, "what `summarise_lot` returns")
    write_signed(rows, lot, Path(folder), Signed(name, lab, operator).checked())


@public
def write_lots(
    rows: Sequence[TrayRow],
    lots: Mapping[str, Lot],
    folder: PathLike,
    *,
    lab: str | None = None,
    operator: str | None = None,
) -> None:
    """Write the files of `write_lot` in a folder for each lot, and lots.csv with a row for each.

    Parameters
    ----------
    rows : sequence of TrayRow
        From `survey_grains`, for all the lots.
    lots : dict
        What `summarise_lot` gives for each of `rows.by_folder()`, under the same name.
    folder : path
        It is made if need be.

    Returns
    -------
    None

    Examples
    --------
    >>> rows = handlens.survey_grains("trays")
    >>> lots = {name: handlens.summarise_lot(own) for name, own in rows.by_folder().items()}
    >>> handlens.write_lots(rows, lots, "lots")
    """
    require(rows, Sequence, "the rows that `survey_grains` returns")
    require(lots, Mapping, "a lot for each name of `rows.by_folder()`")
    signed, by_folder = Signed(None, lab, operator).checked(), TrayRows(rows).by_folder()
    if set(lots) != set(by_folder) or not all(isinstance(lot, Lot) for lot in lots.values()):
        raise UsageError("give a lot for each name of `rows.by_folder()`")
    places, taken = {}, {OVERLAYS, LOTS}
    for name, lot in lots.items():
        choices = numbered_names(Path(safe_name(name)))
        places[name] = next(path.name for path in choices if path.name.casefold() not in taken)
        taken.add(places[name].casefold())
        write_signed(by_folder[name], lot, Path(folder, places[name]), replace(signed, lot=name))
    write_table(Path(folder, LOTS), _lots_table(lots, places))


def _lots_table(lots: Mapping[str, Lot], places: Mapping[str, str]) -> Iterator[list[object]]:
    shares = [*dict.fromkeys(name for lot in lots.values() for name in lot.shares)]
    sizes = ("length_mm", "width_mm", "ratio")
    yield ["lot", "folder", "photos", "left_out", "count", "verdict", "grade", *shares, *sizes]
    for name, lot in lots.items():
        yield [
            *(name, places[name], lot.photos, len(lot.left_out), lot.count, lot.verdict),
            lot.standard and lot.standard.grade,
            *(
                round(lot.shares[share].share, 4) if share in lot.shares else None
                for share in shares
            ),
            *map(lot.sizes.get, sizes),
        ]


def write_signed(rows: Sequence[TrayRow], lot: Lot, folder: Path, signed: Signed) -> None:
    """Write all of `NAMES`."""
    grains, photos, document, certificate, page = (folder / name for name in NAMES)
    pictures = _overlays(rows)
    printed = certificate_pdf(rows, lot, signed, pictures)
    TrayRows(rows).grains.save_csv(grains)
    TrayRows(rows).save_csv(photos)
    write_text(document, json.dumps(asdict(lot), indent=2))
    with output_file(certificate) as stream:
        stream.write(printed)
    values = {
        "title": signed.lot or "Grain lot",
        "rows": rows,
        "lot": lot,
        "pictures": {place: data_uri(picture, 75) for place, picture in pictures.items()},
        "wording": wording,
    }
    write_text(page, rendered("lot.html", "handlens.grain", **values))


def _overlays(rows: Sequence[TrayRow]) -> dict[int, Pixels]:
    """Return the first overlays, by their row's place."""
    pictures = {}
    for place in [place for place, row in enumerate(rows) if row.overlay][:_MOST_SHOWN]:
        with suppress(UnreadablePhotoError):  # deleted since it was drawn
            pictures[place] = picture_of(PhotoFile(str(rows[place].overlay)), View("within", 1400))
    return pictures
