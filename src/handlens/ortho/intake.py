"""Taking a camera card in: naming its photos, and giving each sitting its place in the archive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from handlens.extraction.workers import Reading, in_order
from handlens.ortho.archive import Archive
from handlens.ortho.filing import (
    enter,
    folder_for,
    name_sitting,
    register,
    set_mirror,
    unnamed,
    visit_for,
)
from handlens.ortho.ledger import UNNAMED, Patient
from handlens.ortho.naming import Named
from handlens.ortho.patients import checked_patient, patients_of
from handlens.ortho.sittings import Sitting, split_sittings
from handlens.ortho.solving import solved
from handlens.ortho.visits import sharpness
from handlens.photos.source import PhotoFile


@dataclass(frozen=True)
class Card:
    """`photos` has each given file, and `sittings` has each readable photo once."""

    photos: list[Named]
    sittings: list[Sitting]

    @property
    def digests(self) -> set[str]:
        return {photo.digest for photo in self.photos if photo.digest}


def card_of(named: Sequence[Named], gap_minutes: float) -> Card:
    distinct = {photo.digest: photo for photo in reversed(named) if photo.digest}
    firsts = [photo for photo in named if distinct.get(photo.digest) is photo]
    sittings = [
        replace(sitting, photos=solved(sitting.photos))
        for sitting in split_sittings(firsts, gap_minutes)
    ]
    distinct |= {photo.digest: photo for sitting in sittings for photo in sitting.photos}
    photos = [replace(distinct.get(photo.digest, photo), photo=photo.photo) for photo in named]
    return Card(photos, sittings)


def take_in(
    archive: Archive, card: Card, roots: Sequence[Path], patient: Patient | None, reading: Reading
) -> tuple[list[str], dict[str, str]]:
    """File and copy the new photos. Returns notes, and by path why any could not be read again."""
    notes = _apply_mirror(archive, card)
    new = [photo for photo in card.photos if photo.digest and photo.digest not in archive.entries]
    names = patients_of(card.sittings, roots, patient.name if patient else None)
    for sitting, (name, why) in zip(card.sittings, names, strict=True):
        whose = (patient or checked_patient(name)) if name else None
        if whose and folder_for(archive, whose) is None:
            whose, why = None, f"several patients are called {name}"
        notes += _file(archive, sitting, whose, why, reading)
    return notes, _copy(archive, new, reading)


def _apply_mirror(archive: Archive, card: Card) -> list[str]:
    """Apply a changed mirror setting to the photos that it is said of.

    Those are the given ones or, with none, all that nothing has been said of.
    """
    if archive.mirror is None or {*archive.mirror} == {*(archive.earlier_mirror or ())}:
        return []
    filed = [entry for entry in archive.entries.values() if entry.source]
    if not card.photos:
        meant = [entry for entry in filed if entry.mirror is None]
    elif card.digests <= archive.entries.keys():
        meant = [entry for entry in filed if entry.digest in card.digests]
    else:
        meant = []
    set_mirror(archive, meant, archive.mirror)
    note = "The new mirror setting holds from now on. Visits that were sorted earlier keep theirs."
    return [note] if len(meant) < len(filed) else []


def _file(
    archive: Archive, sitting: Sitting, patient: Patient | None, why: str, reading: Reading
) -> list[str]:
    """Give a sitting's new photos their places, beside those of it that are filed already."""
    filed = [archive.entries.get(photo.digest) for photo in sitting.photos]
    known = [entry.visit for entry in filed if entry and entry.visit]
    visit, notes = max(known, key=known.count, default=None), []
    first = Path(sitting.photos[0].photo.path).name
    if visit is None and patient is None:
        visit = unnamed(sitting.photos[0]), sitting.date
        notes.append(f"The sitting from {first} on stays apart: {why}.")
    elif visit is None:
        assert patient is not None
        visit = visit_for(archive, register(archive, patient), sitting.date, sitting.views)
        if visit in archive.visits():
            notes.append(
                f"The photos from {first} on were added to {'/'.join(visit)}, which has other "
                "views of that day."
            )
    elif patient and (visit[0].startswith(UNNAMED) or visit[0] == folder_for(archive, patient)):
        visit = name_sitting(archive, visit, patient)
    elif patient:
        notes.append(
            f"The sitting from {first} on is already filed under {visit[0]}, not {patient.name}: "
            "rename or move its folder if that is wrong."
        )
    new = [photo for photo, entry in zip(sitting.photos, filed, strict=True) if entry is None]
    views = [photo.view for photo in new if photo.status == "ok"]
    retakes = [photo.photo for photo in new if photo.status == "ok" and views.count(photo.view) > 1]
    levels = dict(
        zip((retake.path for retake in retakes), in_order(sharpness, retakes, reading), strict=True)
    )

    def rank(photo: Named) -> tuple[bool, float]:
        return photo.digest in sitting.doubts, -levels.get(photo.photo.path, 0)

    for newcomer in sorted(new, key=rank):
        entry = enter(archive, newcomer, visit, levels.get(newcomer.photo.path))
        entry.doubt = sitting.doubts.get(newcomer.digest, "")
    return notes


def _copy(archive: Archive, new: Sequence[Named], reading: Reading) -> dict[str, str]:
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
