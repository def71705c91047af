"""Undoing amendments. Each step keeps the entries and patients that it changed, as they were."""

import copy
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from handlens.ortho.archive import ASIDE, Archive
from handlens.ortho.ledger import ENTRIES, PATIENTS, Entry, Patient
from handlens.photos.made import PRIVATE
from handlens.support.errors import HandlensError, NewerFileError
from handlens.support.files import atomic_write, explaining
from handlens.support.schema import list_of, record

_LONGEST = 20


@dataclass(frozen=True)
class Step:
    photos: list[Entry]
    patients: dict[str, Patient]
    proposed: dict[str, Patient]


_STEPS = list_of(record(Step, photos=ENTRIES, patients=PATIENTS, proposed=PATIENTS))


def steps_in(folder: Path) -> list[Step]:
    """Return the steps that can be undone, the last one last. A damaged list has none."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError, NewerFileError):
        return list(_STEPS.read(json.loads(_path(folder).read_bytes())))
    return []


def has_deleted(folder: Path) -> bool:
    return any((folder / PRIVATE / ASIDE).glob("*"))


def erase_deleted(folder: Path) -> None:
    """Erase a deleted patient's photos for good, with the steps, which may name the patient."""
    if has_deleted(folder):
        with explaining("write", folder / PRIVATE):
            _path(folder).unlink(missing_ok=True)
            shutil.rmtree(folder / PRIVATE / ASIDE)


@contextmanager
def undoable(archive: Archive) -> Iterator[None]:
    """Remember what the block changes, as one step. If it fails, that is undone at once."""
    before = _state(archive)
    try:
        yield
    except HandlensError:
        _restore(archive, _changes(archive, before))
        raise
    _save(archive.folder, [*steps_in(archive.folder), _changes(archive, before)][-_LONGEST:])


def undo(archive: Archive) -> None:
    if not (steps := steps_in(archive.folder)):
        raise HandlensError("there is nothing to undo")
    _restore(archive, steps[-1])
    _save(archive.folder, steps[:-1])


def _state(archive: Archive) -> Step:
    photos = [*map(copy.copy, archive.entries.values())]
    patients = {folder: own for folder in archive.folders() if (own := archive.patient_in(folder))}
    return Step(photos, patients, dict(archive.proposed))


def _changes(archive: Archive, before: Step) -> Step:
    photos = [entry for entry in before.photos if archive.entries.get(entry.digest) != entry]
    touched = {entry.visit[0] for entry in photos if entry.visit}
    patients = {
        folder: patient
        for folder, patient in before.patients.items()
        if folder in touched or archive.patient_in(folder) != patient
    }
    proposed = {folder: own for folder, own in before.proposed.items() if folder in touched}
    return Step(photos, patients, proposed)


def _restore(archive: Archive, step: Step) -> None:
    for folder in (own for own in step.patients if archive.spelling(own) != own):
        archive.respell(archive.spelling(folder), folder)
    for _ in range(2):  # the second time, names that two photos had swapped are free
        for old in step.photos:
            if (entry := archive.entries.get(old.digest)) is None:
                archive.put_back(copy.copy(old))
            elif entry.file != old.file:
                archive.move(entry, PurePosixPath(old.file))
    for old in step.photos:
        if entry := archive.entries.get(old.digest):
            archive.entries[old.digest] = replace(
                old,
                file=entry.file,
                content=entry.content,
                stamp=entry.stamp,
                columns=entry.columns,
            )
    archive.patients |= step.patients
    archive.proposed |= step.proposed


def _path(folder: Path) -> Path:
    return folder / PRIVATE / "undo.json"


def _save(folder: Path, steps: list[Step]) -> None:
    with atomic_write(_path(folder)) as stream:
        stream.write(json.dumps(_STEPS.write(steps)).encode())
