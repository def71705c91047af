"""Choosing each photo's place in the archive."""

import itertools
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from handlens.ortho.archive import DISCARDED, REVIEW, UNNAMED, Archive, Entry
from handlens.ortho.naming import Named
from handlens.ortho.patients import OVERLAP
from handlens.ortho.sittings import UNDATED, Sitting, clock
from handlens.photos.find import normalised
from handlens.photos.formats import PICTURE_SUFFIXES
from handlens.support.files import safe_name


def patient_folder(archive: Archive, patient: str) -> str:
    return archive.spelling(safe_name(" ".join(normalised(patient).split())))


def visit_for(archive: Archive, patient: str, date: str, views: Collection[str]) -> tuple[str, str]:
    """Return that day's folder, or a further one if it already holds a set of these views."""
    folder, visits = patient_folder(archive, patient), archive.visits()
    names = (date if number == 1 else f"{date} ({number})" for number in itertools.count(1))

    def has_room(name: str) -> bool:
        there = visits.get((folder, name), [])
        return not there or (
            date != UNDATED and len({other.view for other in there} & {*views}) < OVERLAP
        )

    return folder, next(filter(has_room, names))


def unnamed(sitting: Sitting) -> str:
    first = sitting.photos[0]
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
        turned=named.turned,
        sharpness=sharpness,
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


def name_sitting(archive: Archive, visit: tuple[str, str], patient: str) -> tuple[str, str]:
    """Move a sitting to its patient."""
    entries = archive.visits()[visit]
    target = visit_for(archive, patient, visit[1], {other.view for other in entries if other.view})
    for entry in sorted(entries, key=lambda other: (len(other.file), other.file)):
        rest = PurePosixPath(*entry.file.split("/")[2:])
        archive.move(
            entry, PurePosixPath(*target, rest.with_stem(entry.view) if entry.view else rest)
        )
    return target


def _place(visit: tuple[str, str], view: str | None, source: PurePosixPath) -> PurePosixPath:
    suffix = source.suffix.lower() if source.suffix.lower() in PICTURE_SUFFIXES else ""
    if view in (None, DISCARDED):
        return PurePosixPath(
            *visit, view or REVIEW, safe_name(source.stem).replace(".", "_") + suffix
        )
    return PurePosixPath(*visit, f"{view}{suffix}")
