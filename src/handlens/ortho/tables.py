"""The two tables that a user reads and may fill in: the manifest, and the unnamed sittings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath, PurePosixPath

from handlens.ortho.amendments import in_shot_order, set_framing, set_views, view_or_place
from handlens.ortho.archive import Archive
from handlens.ortho.filing import name_sitting, set_mirror
from handlens.ortho.framing import Framing
from handlens.ortho.ledger import DISCARDED, REVIEW, UNNAMED, Entry
from handlens.ortho.patients import checked_patient, with_zeros
from handlens.ortho.sittings import clock
from handlens.ortho.views import ARCHES, LABEL_OF, OTHER_SIDE, ada_code, view_named
from handlens.ortho.visits import Visit
from handlens.photos.outputs import write_table
from handlens.photos.table import Row, read_table
from handlens.support.errors import HandlensError

MANIFEST, SITTINGS = "manifest.csv", "sittings.csv"
_COLUMNS = (
    "file", "patient", "visit", "view", "chosen", "sharpest", "label", "ada_code", "status",
    "confidence", "suggested", "taken", "source", "id",
)  # fmt: skip
#: These are there once any photo has something to say in them.
_FURTHER = ("turned_by", "cropped", "in_mirror", "doubt")


def apply_tables(archive: Archive) -> None:
    """Carry out what was typed into the tables since they were written. All is checked first."""
    by_id, views, mirrors = {entry.id: entry for entry in archive.entries.values()}, [], []
    known = (*_COLUMNS, *_FURTHER)
    for row in _rows(archive, MANIFEST, known, ("id", "file", "view")):
        if (entry := by_id.get(row.cells["id"].lower())) is None:
            continue
        cells, where = row.cells, f"{archive.folder / MANIFEST}, row {row.number}"
        entry.chosen = _is_yes(cells.get("chosen", ""))
        entry.columns = {name: cell for name, cell in cells.items() if name not in known}
        if (text := cells["view"].casefold() or REVIEW) != _view_cell(cells["file"]):
            views.append((entry, view_or_place(text, where)))
        # A row says no more if its photo has been moved or edited since it was written.
        if cells["file"] == entry.file and entry.digest not in archive.edited:
            entry.doubt = entry.doubt if cells.get("doubt", True) else ""
            _apply_framing(entry, cells, where)
            if "in_mirror" in cells and _is_yes(cells["in_mirror"]) != entry.in_mirror:
                mirrors.append(entry)
    set_views(archive, views)
    _toggle_mirrors(archive, mirrors)
    rows = _rows(archive, SITTINGS, (), ("sitting", "patient"))
    typed = {row.cells["sitting"].casefold(): row.cells["patient"] for row in rows}
    numbers = archive.numbers()
    for visit in (visit for visit in archive.visits() if visit[0].startswith(UNNAMED)):
        if (name := typed.get(visit[0], "")).casefold() == "yes":
            if visit[0] not in archive.proposed:
                raise HandlensError(f"{SITTINGS}: nobody is proposed for {visit[0]}: type a name")
            name_sitting(archive, visit, archive.proposed[visit[0]])
        elif name:
            name_sitting(archive, visit, checked_patient(with_zeros(name, numbers)))


def _is_yes(cell: str) -> bool:
    return cell.casefold() not in ("", "no", "false", "0")


def _apply_framing(entry: Entry, cells: dict[str, str], where: str) -> None:
    """A typed turn shows the whole photo. Cropping it again leaves all to the machine."""
    try:
        degrees = round(float(cells.get("turned_by", "").replace(",", ".").rstrip("°") or 0))
    except ValueError, OverflowError:
        raise HandlensError(f"{where}: turned_by must be a number of degrees") from None
    if "turned_by" in cells and (degrees - round(entry.framing.clockwise)) % 360:
        turns = round(-degrees / 90)
        set_framing(entry, Framing(turns, -degrees - 90.0 * turns))
    elif "cropped" in cells and _is_yes(cells["cropped"]) != bool(entry.framing.box):
        set_framing(entry, replace(entry.framing, box=None) if entry.framing.box else "automatic")


def _toggle_mirrors(archive: Archive, entries: Sequence[Entry]) -> None:
    changed: dict[tuple[str, ...], list[Entry]] = {}
    for entry in (entry for entry in entries if entry.likely_view in (*ARCHES, *OTHER_SIDE)):
        views = {*OTHER_SIDE} if entry.likely_view in OTHER_SIDE else {str(entry.likely_view)}
        changed.setdefault(tuple(sorted(views ^ {*(entry.mirror or ())})), []).append(entry)
    for mirror, alike in changed.items():
        set_mirror(archive, alike, mirror)


def write_tables(archive: Archive, visits: Sequence[Visit]) -> None:
    write_table(archive.folder / MANIFEST, _manifest(archive, visits))
    rows = _sittings([visit for visit in visits if visit.patient is None])
    if len(rows) > 1 or (archive.folder / SITTINGS).exists():
        write_table(archive.folder / SITTINGS, rows)


def _manifest(archive: Archive, visits: Sequence[Visit]) -> list[list[object]]:
    entries = sorted(archive.entries.values(), key=lambda entry: entry.file)
    sharpest = {entry.digest for visit in visits for entry in visit.sharpest.values()}
    carried = list(dict.fromkeys(name for entry in entries for name in entry.columns))
    has_further = any(own.framing != Framing() or own.in_mirror or own.doubt for own in entries)
    rows: list[list[object]] = [[*_COLUMNS, *_FURTHER * has_further, *carried]]
    for entry in entries:
        view, (folder, visit) = entry.view, entry.visit or ("", "")
        patient = archive.patient_in(folder)
        flags = ["yes" if flag else "" for flag in (entry.framing.box, entry.in_mirror)]
        rows.append(
            [
                *(entry.file, patient.name if patient else folder, visit, _view_cell(entry.file)),
                *("yes" if entry.chosen else "", "yes" if entry.digest in sharpest else ""),
                *(view and LABEL_OF[view], view and ada_code(view, entry.in_mirror)),
                "corrected" if entry.corrected else entry.status,
                *(entry.confidence and round(entry.confidence, 3), entry.suggested),
                *(clock(entry.taken, "%Y-%m-%d %H:%M:%S"), entry.source, entry.id),
                *(round(entry.framing.clockwise), *flags, entry.doubt) * has_further,
                *map(entry.columns.get, carried),
            ]
        )
    return rows


def _sittings(unnamed: Sequence[Visit]) -> list[list[object]]:
    heading = "sitting,patient,date,from,to,photos,first photo,last photo,proposed"
    rows: list[list[object]] = [[*heading.split(",")]]
    for visit in unnamed:
        ordered = sorted(visit.entries, key=in_shot_order)
        ends = ordered[0], ordered[-1]
        times = [clock(end.taken, "%H:%M") for end in ends]
        names = [PurePath(end.source).name for end in ends]
        proposed = visit.proposed and f"{visit.proposed.name} {visit.proposed.number}".strip()
        rows.append([visit.folder, "", visit.name, *times, len(ordered), *names, proposed])
    return rows


def _view_cell(file: str) -> str:
    path = PurePosixPath(file)
    view = view_named(path.stem) if len(path.parts) == 3 else None
    return view or (DISCARDED if path.parent.name == DISCARDED else REVIEW)


def _rows(
    archive: Archive, name: str, columns: Sequence[str], required: Sequence[str]
) -> list[Row]:
    path = archive.folder / name
    headings = {column: [column.replace("_", "")] for column in (*columns, *required)}
    return read_table(path, headings, required) if path.exists() else []
