"""The two tables that a user reads and may fill in: the manifest, and the unnamed sittings."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath, PurePosixPath

from handlens.ortho.archive import DISCARDED, REVIEW, UNNAMED, Archive
from handlens.ortho.filing import drop_needless_numbers, name_sitting, patient_folder, set_view
from handlens.ortho.settings import Settings, checked_view
from handlens.ortho.sittings import clock
from handlens.ortho.views import LABEL_OF, ada_code, view_named
from handlens.ortho.visits import Visit
from handlens.photos.outputs import write_table
from handlens.photos.table import Row, read_table

MANIFEST, SITTINGS = "manifest.csv", "sittings.csv"
_COLUMNS = (
    "file", "patient", "visit", "view", "chosen", "sharpest", "label", "ada_code", "status",
    "confidence", "suggested", "taken", "source", "id",
)  # fmt: skip


def apply_tables(archive: Archive) -> None:
    """Carry out what was typed into the tables since they were written."""
    by_id, views = {entry.id: entry for entry in archive.entries.values()}, {}
    for row in _rows(archive, MANIFEST, _COLUMNS, ("id", "file", "view")):
        if (entry := by_id.get(row.cells["id"].lower())) is None:
            continue
        entry.chosen = row.cells.get("chosen", "").casefold() not in ("", "no", "false", "0")
        entry.columns = {name: cell for name, cell in row.cells.items() if name not in _COLUMNS}
        if (text := row.cells["view"].casefold() or REVIEW) != _view_cell(row.cells["file"]):
            views[entry.id] = text, f"{archive.folder / MANIFEST}, row {row.number}"
    rows = _rows(archive, SITTINGS, (), ("sitting", "patient"))
    typed = {row.cells["sitting"].casefold(): row.cells["patient"] for row in rows}
    unnamed = (visit for visit in archive.visits() if visit[0].startswith(UNNAMED))
    amend(archive, views, {"/".join(visit): typed.get(visit[0], "") for visit in unnamed})


def amend(
    archive: Archive, views: Mapping[str, tuple[str, str]], patients: Mapping[str, str]
) -> None:
    """`views` has for a photo's id its new view, and where that was said. All are checked first.

    `patients` is keyed by "folder/visit".
    """
    words = {REVIEW: None, DISCARDED: DISCARDED, "discard": DISCARDED}
    changes = []
    for entry in (entry for entry in archive.entries.values() if entry.id in views):
        text, where = views[entry.id]
        changes.append(
            (entry, words[text] if text in words else checked_view(text, where, list(LABEL_OF)))
        )
    for entry, view in changes:
        set_view(archive, entry, view)
    drop_needless_numbers(archive, [entry for entry, _ in changes])
    for visit in archive.visits():
        patient = patients.get("/".join(visit))
        if patient and patient_folder(archive, patient) != visit[0]:
            name_sitting(archive, visit, patient)


def write_tables(archive: Archive, visits: Sequence[Visit], settings: Settings) -> None:
    entries = sorted(archive.entries.values(), key=lambda entry: entry.file)
    sharpest = {entry.digest for visit in visits for entry in visit.sharpest.values()}
    carried = list(dict.fromkeys(name for entry in entries for name in entry.columns))
    rows: list[list[object]] = [[*_COLUMNS, *carried]]
    for entry in entries:
        view = entry.view
        rows.append(
            [
                *(entry.file, *(entry.visit or ("", "")), _view_cell(entry.file)),
                *("yes" if entry.chosen else "", "yes" if entry.digest in sharpest else ""),
                *(view and LABEL_OF[view], view and ada_code(view, settings.flips(view))),
                "corrected" if entry.corrected else entry.status,
                *(entry.confidence and round(entry.confidence, 3), entry.suggested),
                *(clock(entry.taken, "%Y-%m-%d %H:%M:%S"), entry.source, entry.id),
                *map(entry.columns.get, carried),
            ]
        )
    write_table(archive.folder / MANIFEST, rows)
    rows = [["sitting", "patient", "date", "from", "to", "photos", "first photo", "last photo"]]
    for visit in (visit for visit in visits if visit.patient is None):
        ordered = sorted(visit.entries, key=lambda entry: (entry.taken or 0, entry.source))
        ends = ordered[0], ordered[-1]
        times, names = (
            [clock(end.taken, "%H:%M") for end in ends],
            [PurePath(end.source).name for end in ends],
        )
        rows.append([visit.folder, "", visit.name, *times, len(ordered), *names])
    if len(rows) > 1 or (archive.folder / SITTINGS).exists():
        write_table(archive.folder / SITTINGS, rows)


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
