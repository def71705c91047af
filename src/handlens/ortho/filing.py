"""Choosing each photo's place in the archive."""

import itertools
import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from handlens.ortho.archive import Archive
from handlens.ortho.ledger import DISCARDED, REVIEW, UNNAMED, Entry, Patient
from handlens.ortho.naming import Named
from handlens.ortho.patients import OVERLAP
from handlens.ortho.sittings import UNDATED, clock
from handlens.ortho.views import OTHER_SIDE
from handlens.photos.formats import PICTURE_SUFFIXES
from handlens.support.errors import HandlensError
from handlens.support.files import safe_name


def patient_folder(archive: Archive, patient: str) -> str:
    return archive.spelling(safe_name(patient))


def folder_for(archive: Archive, patient: Patient) -> str | None:
    """Return a patient's folder, old or new; or None if their name is that of several.

    A number tells namesakes apart, and may stand for the name.
    """
    known = {folder: own for folder in archive.folders() if (own := archive.patient_in(folder))}
    number, usual = patient.number or patient.name, patient_folder(archive, patient.name)
    for folder, own in known.items():
        if number == own.number or patient.number == own.name:
            if number not in (own.name, patient.name) and not _words(own) & _words(patient):
                raise HandlensError(f"{number} is the number of {own.name}, not of {patient.name}")
            return folder
    if patient.number:
        is_taken = usual in known and known[usual].number
        return patient_folder(archive, f"{patient.name} {number}") if is_taken else usual
    namesakes = [own for own in known.values() if own.name.casefold() == patient.name.casefold()]
    return None if len(namesakes) > 1 else usual


def _words(patient: Patient) -> set[str]:
    return set(re.findall(r"\w+", patient.name.casefold()))


def register(archive: Archive, patient: Patient) -> str:
    """Remember a patient's details, and return their folder."""
    if (folder := folder_for(archive, patient)) is None:
        raise HandlensError(f"several patients are called {patient.name}: give the number instead")
    old = (archive.patient_in(folder) if folder in archive.folders() else None) or patient
    name = patient.name if old.name == patient.number else old.name
    archive.patients[folder] = Patient(name, patient.number or old.number, patient.born or old.born)
    return folder


def visit_for(
    archive: Archive, folder: str, date: str, views: Collection[str] | None
) -> tuple[str, str]:
    """Return that day's folder, or a further one if it already holds a set of these views.

    Without `views`, it is always a folder of its own.
    """
    visits, date = archive.visits(), day_of(date)
    names = (date if number == 1 else f"{date} ({number})" for number in itertools.count(1))

    def has_room(name: str) -> bool:
        there = {other.view for other in visits.get((folder, name), [])}
        return not there or (
            views is not None and date != UNDATED and len(there & {*views}) < OVERLAP
        )

    return folder, next(filter(has_room, names))


def day_of(visit: str) -> str:
    """Return "2027-01-02" for "2027-01-02 (2)"."""
    return re.sub(r" \(\d+\)$", "", visit)


def unnamed(first: Named | Entry) -> str:
    """Return the folder of the unnamed sitting that begins with this photo."""
    return f"{UNNAMED}{clock(first.taken, '%Y-%m-%d-%H%M-')}{first.digest[:6]}"


def enter(archive: Archive, named: Named, visit: tuple[str, str], sharpness: float | None) -> Entry:
    """Give a new photo its place. It is not copied yet."""
    source = PurePosixPath(named.photo.path.replace("\\", "/"))
    view = named.view if named.status == "ok" else None
    entry = archive.entries[named.digest] = Entry(
        named.digest,
        archive.reserve(_place(visit, view, source)),
        content=named.digest,
        source=named.photo.path,
        taken=named.taken,
        suggested=named.view,
        status=named.status,
        confidence=named.confidence,
        sharpness=sharpness,
        framed_as=None if named.poses is None else "",
        mirror=archive.mirror,
    )
    return entry


def set_view(archive: Archive, entry: Entry, view: str | None) -> None:
    """`view` may also be `DISCARDED`, or None for review."""
    if (
        entry.visit
        and entry.view != view
        and PurePosixPath(entry.file).parent.name != (view or REVIEW)
    ):
        archive.move(
            entry,
            _place(entry.visit, view, PurePosixPath(entry.source.replace("\\", "/") or entry.file)),
        )


def set_mirror(archive: Archive, entries: Sequence[Entry], mirror: tuple[str, ...]) -> None:
    """Say which views of these photos' sitting were shot in a mirror.

    A side then changes sides, unless it was the user who named it.
    """
    swapped = []
    for entry in entries:
        if entry.suggested in OTHER_SIDE and (
            (entry.suggested in mirror) != (entry.suggested in (entry.mirror or ()))
        ):
            is_ours, entry.suggested = (
                entry.view and not entry.corrected,
                OTHER_SIDE[entry.suggested],
            )
            if is_ours:
                set_view(archive, entry, entry.suggested)
                swapped.append(entry)
        entry.mirror = mirror
    drop_needless_numbers(archive, swapped)


def drop_needless_numbers(archive: Archive, entries: Sequence[Entry]) -> None:
    """After two views were swapped, the first is numbered although its name is now free."""
    visits = archive.visits()
    for entry in entries:
        alone = (
            entry.visit
            and entry.view
            and [other.view for other in visits[entry.visit]].count(entry.view) == 1
        )
        if alone and entry.source and PurePosixPath(entry.file).stem != entry.view:
            archive.move(entry, PurePosixPath(entry.file).with_stem(str(entry.view)))


def name_sitting(
    archive: Archive, visit: tuple[str, str], patient: Patient, *, apart: bool = False
) -> tuple[str, str]:
    """Move a sitting to its patient. If `apart`, it does not join their other views of that day."""
    entries, folder = archive.visits()[visit], register(archive, patient)
    if folder == visit[0]:
        return visit
    views = None if apart else {other.view for other in entries if other.view}
    move_to(archive, entries, target := visit_for(archive, folder, visit[1], views))
    return target


def move_to(archive: Archive, entries: Sequence[Entry], visit: tuple[str, str]) -> None:
    """Move photos to another visit, where they keep their views."""
    archive.require_ours(entries)
    for entry in sorted(entries, key=lambda other: (len(other.file), other.file)):
        rest = PurePosixPath(*entry.file.split("/")[2:])
        archive.move(
            entry, PurePosixPath(*visit, rest.with_stem(entry.view) if entry.view else rest)
        )


def _place(visit: tuple[str, str], view: str | None, source: PurePosixPath) -> PurePosixPath:
    suffix = source.suffix.lower() if source.suffix.lower() in PICTURE_SUFFIXES else ""
    if view in (None, DISCARDED):
        return PurePosixPath(
            *visit, view or REVIEW, safe_name(source.stem).replace(".", "_") + suffix
        )
    return PurePosixPath(*visit, f"{view}{suffix}")
