"""A camera card in, a sorted and laid-out patient record out."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from handlens.extraction.workers import Reading, in_order
from handlens.model.file import as_model
from handlens.model.model import Model
from handlens.ortho.archive import UNNAMED, Archive, Entry
from handlens.ortho.companions import without_companions
from handlens.ortho.filing import enter, name_sitting, patient_folder, unnamed, visit_for
from handlens.ortho.naming import Named, name_views
from handlens.ortho.pages import remove_if_empty, update_pages
from handlens.ortho.patients import patients_of
from handlens.ortho.settings import SETTINGS_FILE, TEMPLATE, Settings, read_settings
from handlens.ortho.sittings import Sitting, split_sittings
from handlens.ortho.smiles import with_paired_smiles
from handlens.ortho.tables import MANIFEST, SITTINGS, amend, apply_tables, write_tables
from handlens.ortho.views import ARCHES, LABEL_OF, ada_code
from handlens.ortho.visits import Visit, sharpness, visits_in
from handlens.photos.find import as_photos, gather, lies_in, normalised, require_photos
from handlens.photos.made import PRIVATE
from handlens.photos.outputs import check_output
from handlens.photos.source import PhotoFile, warn_skipped
from handlens.photos.tabular import Tabular, table_of
from handlens.support.errors import HandlensError, UsageError
from handlens.support.files import atomic_write, explaining, locked
from handlens.support.partials import clear_leftovers, folders_in
from handlens.support.public import public
from handlens.support.typed import PathLike
from handlens.support.words import quoted

#: How a note begins that doubts whether a sitting is one patient's.
DOUBT = "Check that"


@dataclass(frozen=True)
class RecordRow:
    """One given photo. `label` is one of the 16 views, and `view` adds its side or smile.

    `file` is its copy, `added` if this run made it. `sitting` numbers the sittings of this run.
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


@dataclass(frozen=True)
class Records(Tabular):
    """`visits` are those that the photos belong to, or all if none was given."""

    rows: list[RecordRow]
    visits: list[Visit]
    notes: list[str]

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
    model: Model | PathLike | None = None,
    method: str | None = None,
    settings: PathLike | None = None,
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
    model : Model or path, optional
        A clinic's own model, for the views that it knows.
    method : "riri-rules", optional
        Name the views by the paper's rules, in place of the built-in model.
    settings : path, optional
        The clinic's settings; clinic.toml in `folder` by default.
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
    _check_call(given, folder, patient, method)
    if not dry_run:
        _check_tables(folder)
    clinic = _settings(folder, settings)
    found, inside = list[PhotoFile](), list[PhotoFile]()
    for photo in without_companions(
        [photo for photo in gather(sources) if isinstance(photo, PhotoFile)]
    ):
        (inside if lies_in(photo, folder) else found).append(photo)
    if given:
        require_photos(found, given)
    named = name_views(found, model, clinic, reading, by_rules=method is not None)
    distinct: dict[str, Named] = {}
    for named_photo in (named_photo for named_photo in named if named_photo.digest):
        distinct.setdefault(named_photo.digest, named_photo)
    sittings = [
        replace(sitting, photos=with_paired_smiles(sitting.photos))
        for sitting in split_sittings(list(distinct.values()), clinic.gap_minutes)
    ]
    distinct |= {photo.digest: photo for sitting in sittings for photo in sitting.photos}
    named = [replace(distinct.get(photo.digest, photo), photo=photo.photo) for photo in named]
    roots = [
        path if path.is_dir() or path.suffix.lower() == ".zip" else path.parent for path in given
    ]
    with _opened(folder, dry=dry_run or (bool(named) and not distinct)) as archive:
        notes = _notes_on_strays(archive, inside)
        apply_tables(archive)
        before = set(archive.entries)
        for sitting, (name, why) in zip(
            sittings, patients_of(sittings, roots, patient and normalised(patient)), strict=True
        ):
            notes += _file(archive, sitting, name, why, reading)
        lost = _copy(
            archive,
            [photo for photo in named if photo.digest and photo.digest not in before],
            reading,
        )
        visits = _finish(archive, clinic, reading)
    named = [
        Named(photo.photo, "unreadable", lost[photo.photo.path])
        if photo.photo.path in lost
        else photo
        for photo in named
    ]
    numbers = {
        photo.digest: number
        for number, sitting in enumerate(sittings, 1)
        for photo in sitting.photos
    }
    sharpest = {entry.digest for visit in visits for entry in visit.sharpest.values()}
    firsts = {
        photo.digest: photo
        for photo in reversed(named)
        if photo.digest and photo.digest not in before
    }
    added = {id(photo.photo) for photo in firsts.values()}
    rows = [
        _row(
            photo,
            archive,
            clinic,
            numbers.get(photo.digest),
            id(photo.photo) in added,
            photo.digest in sharpest,
        )
        for photo in named
    ]
    visits = [
        visit
        for visit in visits
        if not given or any(entry.digest in distinct for entry in visit.entries)
    ]
    if any(visit.patient is None for visit in visits):
        notes.append(
            f"Type the unnamed sittings' patients into {folder / SITTINGS}, and run this again."
        )
    if clinic.mirror is None and any(view in visit.shown for visit in visits for view in ARCHES):
        notes.append(
            "No view is flipped. If you shoot arches in a mirror, say so in "
            f"{folder / SETTINGS_FILE}."
        )
    return Records(rows, visits, notes)


def amend_records(
    folder: Path, views: Mapping[str, str] | None = None, patients: Mapping[str, str] | None = None
) -> Records:
    """Correct views, by photo id, and patients, by "folder/visit" as it is now."""
    _check_tables(folder)
    clinic = _settings(folder, None)
    with _opened(folder, dry=False) as archive:
        apply_tables(archive)
        before = set(archive.visits())
        amend(
            archive,
            {photo: (view, "the view") for photo, view in (views or {}).items()},
            patients or {},
        )
        visits = _finish(archive, clinic, Reading(progress=False))
        for patient, _ in before - archive.visits().keys():
            remove_if_empty(folder / patient)
        return Records([], visits, [])


def _check_call(
    given: Sequence[Path], folder: Path, patient: str | None, method: str | None
) -> None:
    if method not in (None, "riri-rules"):
        raise UsageError(f"the only method that needs no training is riri-rules, not '{method}'")
    if patient is not None and (not patient.strip() or patient.startswith(UNNAMED)):
        raise UsageError("--patient needs a name or number")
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
def _opened(folder: Path, *, dry: bool) -> Iterator[Archive]:
    with nullcontext() if dry else locked(folder / PRIVATE / "lock"):
        if not dry:
            clear_leftovers(folders_in(folder))
        archive = Archive(folder, dry=dry)
        warn_skipped(archive.closed)
        yield archive


def _file(
    archive: Archive, sitting: Sitting, patient: str | None, why: str, reading: Reading
) -> list[str]:
    """Give a sitting's new photos their places, beside those of it that are filed already."""
    filed = [archive.entries.get(photo.digest) for photo in sitting.photos]
    known = [entry.visit for entry in filed if entry and entry.visit]
    visit, notes = max(known, key=known.count, default=None), []
    first = Path(sitting.photos[0].photo.path).name
    if visit is None:
        visit = (
            visit_for(archive, patient, sitting.date, sitting.views)
            if patient
            else (unnamed(sitting), sitting.date)
        )
        if visit in archive.visits():
            notes.append(
                f"The photos from {first} on were added to {'/'.join(visit)}, which has other "
                "views of that day."
            )
        if not patient:
            notes.append(f"The sitting from {first} on stays apart: {why}.")
    elif patient and visit[0].startswith(UNNAMED):
        visit = name_sitting(archive, visit, patient)
    elif patient and visit[0] != patient_folder(archive, patient):
        notes.append(
            f"The sitting from {first} on is already filed under {visit[0]}, not {patient}: rename "
            "or move its folder if that is wrong."
        )
    new = [photo for photo, entry in zip(sitting.photos, filed, strict=True) if entry is None]
    if new and sitting.doubts:
        notes.append(
            f"{DOUBT} {'/'.join(visit)} shows one patient: {'; '.join(sitting.doubts[:3])}."
        )
    views = [photo.view for photo in new if photo.status == "ok"]
    retakes = [photo.photo for photo in new if photo.status == "ok" and views.count(photo.view) > 1]
    levels = dict(
        zip((retake.path for retake in retakes), in_order(sharpness, retakes, reading), strict=True)
    )
    for newcomer in sorted(new, key=lambda photo: -levels.get(photo.photo.path, 0)):
        enter(archive, newcomer, visit, levels.get(newcomer.photo.path))
    return notes


def _copy(archive: Archive, new: Sequence[Named], reading: Reading) -> dict[str, str]:
    """Copy the new photos to their places. Returns, by path, why any could not be read again."""
    if archive.dry:
        return {}
    archive.save()  # first, so that a killed run's copies are known as ours
    alike: dict[str, list[PhotoFile]] = {}
    for named in new:
        alike.setdefault(named.digest, []).append(named.photo)
    lost = in_order(
        lambda digest: archive.copy(alike[digest], archive.entries[digest]),
        list(alike),
        Reading(reading.jobs, progress=False),
    )
    return {path: reason for reasons in lost for path, reason in reasons.items()}


def _finish(archive: Archive, clinic: Settings, reading: Reading) -> list[Visit]:
    if archive.dry:
        return visits_in(archive, clinic)
    archive.save()
    visits = visits_in(archive, clinic)
    write_tables(archive, visits, clinic)
    update_pages(archive, visits, clinic, reading)
    archive.save()
    for emptied in archive.folder.glob(f"{UNNAMED}*"):
        remove_if_empty(emptied)
    if not os.path.lexists(archive.folder / SETTINGS_FILE):
        with atomic_write(archive.folder / SETTINGS_FILE, replace=False) as stream:
            stream.write(TEMPLATE)
    return visits


def _row(
    named: Named,
    archive: Archive,
    clinic: Settings,
    sitting: int | None,
    added: bool,
    sharpest: bool,
) -> RecordRow:
    entry: Entry | None = archive.entries.get(named.digest)
    if entry is None or named.view is None:
        return RecordRow(named.photo.path, None, None, named.status, named.reason)
    view, (folder, visit) = entry.view or named.view, entry.visit or (UNNAMED, None)
    by_user = entry.view is not None and (entry.view != named.view or named.status != "ok")
    return RecordRow(
        named.photo.path,
        LABEL_OF[view],
        None if by_user else named.confidence,
        "ok" if by_user else named.status,
        None if by_user else named.reason,
        view,
        ada_code(view, clinic.flips(view)) if entry.view else None,
        None if folder.startswith(UNNAMED) else folder,
        visit,
        sitting,
        str(archive.folder / entry.file),
        added,
        sharpest,
        entry.corrected,
        named.rules,
    )
