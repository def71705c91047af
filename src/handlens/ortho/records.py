"""A camera card in, a sorted and laid-out patient record out."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from handlens.extraction.workers import Reading
from handlens.model.file import as_model
from handlens.model.model import Model
from handlens.ortho.amendments import Amendments, amend
from handlens.ortho.appointments import Appointment, propose, read_appointments
from handlens.ortho.archive import Archive
from handlens.ortho.companions import without_companions
from handlens.ortho.export import USUAL_NAMES, check_export, export_visits
from handlens.ortho.finishing import frame_photos
from handlens.ortho.history import erase_deleted, undo, undoable
from handlens.ortho.intake import Card, card_of, take_in
from handlens.ortho.ledger import UNNAMED, Entry
from handlens.ortho.naming import Named, name_views
from handlens.ortho.pages import remove_if_empty, update_pages
from handlens.ortho.patients import checked_patient
from handlens.ortho.settings import SETTINGS_FILE, TEMPLATE, Settings, read_settings
from handlens.ortho.tables import MANIFEST, SITTINGS, apply_tables, write_tables
from handlens.ortho.views import ARCHES, LABEL_OF, ada_code
from handlens.ortho.visits import Visit, visits_in
from handlens.photos.find import as_photos, gather, lies_in, require_photos
from handlens.photos.made import PRIVATE
from handlens.photos.outputs import check_output
from handlens.photos.source import Photo, PhotoFile, warn_skipped
from handlens.photos.tabular import Tabular, table_of
from handlens.support.errors import HandlensError, UsageError
from handlens.support.files import atomic_write, explaining, locked
from handlens.support.partials import clear_leftovers, folders_in
from handlens.support.public import public
from handlens.support.typed import Array, PathLike
from handlens.support.words import counted, quoted


@dataclass(frozen=True)
class RecordRow:
    """One given photo. `label` is one of the 16 views, and `view` adds its side or smile.

    `file` is its copy, `added` if this run made it. `sitting` numbers the sittings of this run.
    `turned_by` is in degrees clockwise. `doubt` says why it may be another patient's.
    """

    path: str
    label: str | None
    confidence: float | None
    status: str
    reason: str | None = None
    view: str | None = None
    ada_code: str | None = None
    patient: str | None = None
    visit: str | None = None
    sitting: int | None = None
    file: str | None = None
    added: bool = False
    sharpest: bool = False
    corrected: bool = False
    rules: list[str] = field(default_factory=list)
    turned_by: float = 0.0
    in_mirror: bool = False
    doubt: str | None = None


@dataclass(frozen=True)
class Records(Tabular):
    """`visits` are those that the photos belong to, or all if none was given.

    `exported` has the files of their finished photos, if those were asked for.
    """

    rows: list[RecordRow]
    visits: list[Visit]
    notes: list[str]
    exported: list[Path] = field(default_factory=list)

    def _summary(self) -> list[str]:
        return self.notes

    def _table(self) -> Iterator[Sequence[object]]:
        return table_of(RecordRow, self.rows)


@public
def sort_records(
    photos: PathLike | Iterable[PathLike | PhotoFile],
    folder: PathLike,
    *,
    patient: str | None = None,
    patient_id: str | None = None,
    born: str | None = None,
    appointments: PathLike | None = None,
    model: Model | PathLike | None = None,
    method: str | None = None,
    settings: PathLike | None = None,
    export: PathLike | None = None,
    format: str = "jpeg",
    names: str = USUAL_NAMES,
    dry_run: bool = False,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Records:
    """Copy each photo to `folder`/patient/visit date/view, and make the sheets and pages.

    Parameters
    ----------
    photos : path, or a sequence of them
        Photos, folders or zips. With none, corrections made in `folder` are carried out.
    folder : path
        The folder of records. It is made if need be.
    patient : str, optional
        Whose photos they are. By default, their folders say.
    patient_id : str, optional
        That patient's number in the practice.
    born : str, optional
        That patient's date of birth, like "2014-03-09".
    appointments : path, optional
        A table with the columns time and patient. It proposes whose each unnamed sitting is.
    model : Model or path, optional
        A clinic's own model, for the views that it knows.
    method : "riri-rules", optional
        Name the views by the paper's rules, in place of the built-in model.
    settings : path, optional
        The clinic's settings; clinic.toml in `folder` by default.
    export : path, optional
        A folder to write the finished photos to: upright, level, cropped and unmirrored.
    format : {"jpeg", "dicom"}
        Of the exported photos.
    names : str
        Their names, made from {patient}, {id}, {visit}, {view} and {code}.
    dry_run : bool
        Work out the plan, and write nothing.

    Returns
    -------
    Records
        Its `rows` have a `RecordRow` for each photo, and its `visits` say what is missing.

    Examples
    --------
    >>> records = handlens.sort_records("views", "records", patient="12", dry_run=True)
    >>> len(records.rows), records.rows[0].patient
    (6, '12')
    """
    sources, model = as_photos(photos), None if model is None else as_model(model)
    if not all(isinstance(source, PhotoFile) for source in sources):
        raise UsageError("records are copies of files: give paths, not pictures in memory")
    given = [Path(source.path) for source in sources]
    folder, reading = Path(folder), Reading(jobs, cache, progress)
    _check_call(given, folder, method)
    if patient is None and (patient_id or born):
        raise UsageError("--patient-id and --born describe the patient: give --patient too")
    whose = None if patient is None else checked_patient(patient, patient_id, born)
    if export is not None:
        check_export(folder, Path(export), format, names)
    elif (format, names) != ("jpeg", USUAL_NAMES):
        raise UsageError("--format and --names are for exported photos: give --export too")
    if not dry_run:
        _check_tables(folder)
    clinic = _settings(folder, settings)
    booked = None if appointments is None else read_appointments(Path(appointments))
    found, inside = _photos_among(sources, folder)
    named = name_views(found, model, clinic, reading, by_rules=method is not None)
    card, exported = card_of(named, clinic.gap_minutes), []
    with _opened(folder, clinic, dry=dry_run or (bool(named) and not card.digests)) as archive:
        notes = _notes_on_strays(archive, inside)
        apply_tables(archive)
        before = set(archive.entries)
        remarks, lost = take_in(archive, card, [*map(_root_of, sources)], whose, reading)
        if booked is not None:
            propose(archive, booked)
        poses = {photo.digest: photo.poses for photo in named if photo.poses is not None}
        every = _finish(archive, clinic, reading, poses)
        visits = [
            visit
            for visit in every
            if not given or any(entry.digest in card.digests for entry in visit.entries)
        ]
        if export is not None and not archive.dry:
            exported = export_visits(folder, every, visits, Path(export), format, names, reading)
    notes += remarks + _advice(folder, visits, clinic, is_exported=export is not None)
    return Records(_rows(card, lost, archive, every, before), visits, notes, exported)


def amend_records(
    folder: Path,
    changes: Amendments = Amendments(),  # noqa: B008
    *,
    appointments: Sequence[Appointment] | None = None,
    undoing: bool = False,
) -> Records:
    """Make corrections, propose patients, or undo the last corrections."""
    _check_tables(folder)
    clinic = _settings(folder, None)
    with _opened(folder, clinic, dry=False, erasing=not undoing) as archive:
        apply_tables(archive)
        before = archive.folders()
        if undoing:
            undo(archive)
        if changes:
            with undoable(archive):
                amend(archive, changes)
        if appointments is not None:
            propose(archive, appointments)
        visits = _finish(archive, clinic, Reading(progress=False), {})
        for patient in before:
            remove_if_empty(folder / patient)
        return Records([], visits, [])


def visits_on_record(folder: Path) -> list[Visit]:
    """Return the visits as they are filed, and change nothing."""
    clinic = _settings(folder, None)
    return visits_in(Archive(folder, clinic.mirror, dry=True), clinic)


def _photos_among(
    sources: Sequence[Photo], folder: Path
) -> tuple[list[PhotoFile], list[PhotoFile]]:
    """Return the photos to sort, and those that lie among the records."""
    found, inside = list[PhotoFile](), list[PhotoFile]()
    files = [photo for photo in gather(sources) if isinstance(photo, PhotoFile)]
    for photo in without_companions(files):
        (inside if lies_in(photo, folder) else found).append(photo)
    if sources:
        require_photos(found, [Path(source.path) for source in sources])
    return found, inside


def _root_of(source: Photo) -> Path:
    """Return the folder that was given. For "upload/Lee/May/1.jpg", that is "upload/Lee"."""
    path = Path(source.path)
    if isinstance(source, PhotoFile) and source.location:
        return Path(*path.parent.parts[:2])
    return path if path.is_dir() or path.suffix.lower() == ".zip" else path.parent


def _advice(
    folder: Path, visits: Sequence[Visit], clinic: Settings, *, is_exported: bool
) -> list[str]:
    notes = []
    for visit in visits:
        if doubts := [entry.doubt for entry in visit.entries if entry.doubt and entry.likely_view]:
            notes.append(
                f"Check that {visit.folder}/{visit.name} shows one patient: "
                f"{'; '.join(doubts[:3])}. If it does, empty those doubts in {MANIFEST}."
            )
    if any(visit.patient is None for visit in visits):
        agree = ", or yes for a proposed one" * any(visit.proposed for visit in visits)
        notes.append(
            f"Type the unnamed sittings' patients into {folder / SITTINGS}{agree}, and run this "
            "again."
        )
    if clinic.mirror is None and any(view in visit.shown for visit in visits for view in ARCHES):
        notes.append(
            "No view is flipped. If you shoot arches in a mirror, say so in "
            f"{folder / SETTINGS_FILE}."
        )
    held = sum(
        not visit.patient or not entry.view or bool(entry.doubt)
        for visit in visits
        for entry in visit.on_sheet.values()
    )
    if is_exported and held:
        notes.append(
            f"Not exported, for a doubt about the view or patient: {counted(held, 'photo')}."
        )
    return notes


def _check_call(given: Sequence[Path], folder: Path, method: str | None) -> None:
    if method not in (None, "riri-rules"):
        raise UsageError(f"the only method that needs no training is riri-rules, not '{method}'")
    if inside := [path for path in given if lies_in(PhotoFile(str(path)), folder)]:
        raise UsageError(
            f"{inside[0]} is inside {folder}: keep the records in a folder of their own"
        )
    if not given and not (folder / PRIVATE).is_dir():
        raise UsageError(f"{folder} holds no records yet: name the photos to sort")
    if (folder / MANIFEST).exists() and not (folder / PRIVATE).is_dir():
        with explaining("read", folder / MANIFEST), (folder / MANIFEST).open("rb") as stream:
            if b"ada_code" not in stream.readline():
                raise HandlensError(
                    f"{folder / MANIFEST} is not from handlens: choose another folder"
                )


def _check_tables(folder: Path) -> None:
    for name in (MANIFEST, SITTINGS):
        check_output(folder / name)


def _notes_on_strays(archive: Archive, inside: Sequence[PhotoFile]) -> list[str]:
    """Name the user's photos that lie among the records, in a folder that was given, unfiled."""
    if not inside:
        return []
    filed = {os.path.realpath(archive.folder / entry.file) for entry in archive.entries.values()}
    strays = [
        photo.path
        for photo in inside
        if not photo.refusal and os.path.realpath(photo.path) not in filed
    ]
    note = f"Not sorted: {quoted(strays)}. To sort a photo, move it out of {archive.folder}."
    return [note] if strays else []


def _settings(folder: Path, path: PathLike | None) -> Settings:
    in_folder = folder / SETTINGS_FILE
    return read_settings(Path(path or in_folder)) if path or in_folder.exists() else Settings()


@contextmanager
def _opened(
    folder: Path, clinic: Settings, *, dry: bool, erasing: bool = True
) -> Iterator[Archive]:
    """A deleted patient can be brought back only by the very next call."""
    with nullcontext() if dry else locked(folder / PRIVATE / "lock"):
        if not dry:
            clear_leftovers(folders_in(folder))
            if erasing:
                erase_deleted(folder)
        archive = Archive(folder, clinic.mirror, dry=dry)
        warn_skipped(archive.closed)
        yield archive


def _finish(
    archive: Archive, clinic: Settings, reading: Reading, poses: Mapping[str, Array]
) -> list[Visit]:
    if archive.dry:
        return visits_in(archive, clinic)
    # The tables follow the ledger at once: a later run takes any difference for a correction.
    try:
        frame_photos(archive, poses, reading)
    finally:
        visits = visits_in(archive, clinic)
        archive.save()
        write_tables(archive, visits)
    update_pages(archive, visits, clinic, reading)
    archive.save()
    for emptied in archive.folder.glob(f"{UNNAMED}*"):
        remove_if_empty(emptied)
    if not os.path.lexists(archive.folder / SETTINGS_FILE):
        with atomic_write(archive.folder / SETTINGS_FILE, replace=False) as stream:
            stream.write(TEMPLATE)
    return visits


def _rows(
    card: Card, lost: Mapping[str, str], archive: Archive, visits: Sequence[Visit], known: set[str]
) -> list[RecordRow]:
    """`lost` has why a file could not be copied, and `known` the digests of earlier runs."""
    numbers = {
        photo.digest: number
        for number, sitting in enumerate(card.sittings, 1)
        for photo in sitting.photos
    }
    sharpest = {entry.digest for visit in visits for entry in visit.sharpest.values()}
    rows, seen = [], set(known)
    for named in card.photos:
        path, entry = named.photo.path, archive.entries.get(named.digest)
        if path in lost:
            rows.append(RecordRow(path, None, None, "unreadable", lost[path]))
        elif entry is None or named.view is None:
            rows.append(RecordRow(path, None, None, named.status, named.reason))
        else:
            is_added, is_sharpest = named.digest not in seen, named.digest in sharpest
            row = _row(named, entry, archive)
            rows.append(
                replace(row, sitting=numbers[named.digest], added=is_added, sharpest=is_sharpest)
            )
            seen.add(named.digest)
    return rows


def _row(named: Named, entry: Entry, archive: Archive) -> RecordRow:
    view, (folder, visit) = str(entry.view or named.view), entry.visit or (UNNAMED, None)
    by_user = entry.view is not None and (entry.view != named.view or named.status != "ok")
    patient = archive.patient_in(folder)
    return RecordRow(
        named.photo.path,
        LABEL_OF[view],
        None if by_user else named.confidence,
        "ok" if by_user else named.status,
        None if by_user else named.reason,
        view,
        ada_code(view, entry.in_mirror) if entry.view else None,
        patient.name if patient else None,
        visit,
        file=str(archive.folder / entry.file),
        corrected=entry.corrected,
        rules=named.rules,
        turned_by=entry.framing.clockwise,
        in_mirror=entry.in_mirror,
        doubt=entry.doubt or None,
    )
