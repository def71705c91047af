"""The corrections that a user can make to filed photos, sittings and patients."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field, fields, replace
from typing import Literal

from handlens.ortho.archive import Archive
from handlens.ortho.filing import (
    day_of,
    drop_needless_numbers,
    folder_for,
    move_to,
    name_sitting,
    patient_folder,
    register,
    set_mirror,
    set_view,
    unnamed,
    visit_for,
)
from handlens.ortho.framing import Framing
from handlens.ortho.ledger import DISCARDED, REVIEW, Entry, Patient
from handlens.ortho.patients import checked_patient
from handlens.ortho.settings import checked_view
from handlens.ortho.sittings import UNDATED, natural
from handlens.ortho.views import LABEL_OF
from handlens.support.errors import HandlensError
from handlens.support.files import safe_name

_NO_VIEWS = {REVIEW: None, DISCARDED: DISCARDED, "discard": DISCARDED}
_SMALLEST_BOX, _FARTHEST_EDGE = 0.02, 1.5


@dataclass(frozen=True)
class Amendments:
    """Photos are named by their ids, visits as "folder/visit", and patients by their folders.

    `views` gives a photo a view, "review" or "discarded". `chosen` photos stand for their view, and
    `confirmed` ones are this patient's beyond doubt. `photos` moves one to a patient's visit of
    that day. At each of the `splits`, that photo and the later ones become an unnamed sitting.
    `mirrors` says which views of a visit were shot in a mirror. `patients` gives a visit to a
    patient, apart from their other visits; `accepted` gives it to the one who was proposed; and
    `merges` joins it to another visit. `details` renames or describes a patient.
    """

    views: Mapping[str, str] = field(default_factory=dict)
    framings: Mapping[str, Framing | Literal["automatic"]] = field(default_factory=dict)
    chosen: Collection[str] = ()
    confirmed: Collection[str] = ()
    photos: Mapping[str, str] = field(default_factory=dict)
    splits: Collection[str] = ()
    mirrors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    patients: Mapping[str, str] = field(default_factory=dict)
    accepted: Collection[str] = ()
    merges: Mapping[str, str] = field(default_factory=dict)
    details: Mapping[str, Patient] = field(default_factory=dict)
    deleted: Collection[str] = ()

    def __bool__(self) -> bool:
        return any(getattr(self, kind.name) for kind in fields(self))


def view_or_place(text: str, where: str) -> str | None:
    """Return the view that was typed, `DISCARDED`, or None for review."""
    return _NO_VIEWS[text] if text in _NO_VIEWS else checked_view(text, where, list(LABEL_OF))


def set_views(archive: Archive, changes: Sequence[tuple[Entry, str | None]]) -> None:
    archive.require_ours(entry for entry, view in changes if view != entry.view)
    for entry, view in changes:
        entry.chosen &= view == entry.view
        set_view(archive, entry, view)
    drop_needless_numbers(archive, [entry for entry, _ in changes])


def set_framing(entry: Entry, framing: Framing | Literal["automatic"]) -> None:
    if framing == "automatic":
        entry.framing, entry.framed_as = Framing(), ""
        return
    left, top, right, bottom = box = framing.box or (0, 0, 1, 1)
    is_sound = math.isfinite(framing.tilt) and all(abs(edge) <= _FARTHEST_EDGE for edge in box)
    if not is_sound or min(right - left, bottom - top) < _SMALLEST_BOX:
        raise HandlensError("that frame is too small, or lies off the photo")
    entry.framing, entry.framed_as = replace(framing, turns=framing.turns % 4), None


def amend(archive: Archive, changes: Amendments) -> None:
    """Photos come first, then visits, then patients. Each is named as it was before the call."""
    photos = _Known({entry.id: entry for entry in archive.entries.values()}, "photo")
    visits = _Known({"/".join(key): own for key, own in archive.visits().items()}, "visit")
    folders = _Known({folder: folder for folder in archive.folders()}, "patient")
    for photo, framing in changes.framings.items():
        set_framing(photos[photo], framing)
    views = changes.views.items()
    set_views(archive, [(photos[photo], view_or_place(text, "the view")) for photo, text in views])
    for entry in map(photos.__getitem__, changes.chosen):
        for other in archive.visits()[_visit_of(entry)]:
            other.chosen = other is entry or (other.chosen and other.view != entry.view)
    for photo in (*changes.confirmed, *changes.photos):
        photos[photo].doubt = ""
    for photo, name in changes.photos.items():
        _give_photo(archive, photos[photo], checked_patient(name))
    for photo in changes.splits:
        _split(archive, photos[photo])
    for visit, mirror in changes.mirrors.items():
        set_mirror(archive, visits[visit], tuple(mirror))
    for visit, name in changes.patients.items():
        _give_visit(archive, _visit_of(visits[visit][0]), checked_patient(name))
    for place in (_visit_of(visits[visit][0]) for visit in changes.accepted):
        name_sitting(archive, place, _Known(archive.proposed, "proposal")[place[0]], apart=True)
    for visit, target in changes.merges.items():
        if visit != target:
            move_to(archive, visits[visit], _visit_of(visits[target][0]))
    for folder, patient in changes.details.items():
        _describe(archive, folders[folder], checked_patient(*astuple(patient)))
    for folder in changes.deleted:
        archive.require_ours(theirs := _entries_in(archive, folders[folder]))
        for entry in theirs:
            archive.set_aside(entry)


class _Known[Found](dict[str, Found]):
    def __init__(self, found: Mapping[str, Found], kind: str) -> None:
        super().__init__(found)
        self.kind = kind

    def __missing__(self, key: str) -> Found:
        raise HandlensError(f"the {self.kind} '{key}' is no longer there: reload the page")


def _visit_of(entry: Entry) -> tuple[str, str]:
    if entry.visit is None:
        raise HandlensError(f"{entry.file} lies in no visit: move it into one")
    return entry.visit


def _entries_in(archive: Archive, folder: str) -> list[Entry]:
    return [entry for entry in archive.entries.values() if entry.file.startswith(f"{folder}/")]


def _give_photo(archive: Archive, entry: Entry, patient: Patient) -> None:
    folder, day = register(archive, patient), day_of(_visit_of(entry)[1])
    if folder != _visit_of(entry)[0]:
        entry.chosen = False
        is_known = day == UNDATED and (folder, day) in archive.visits()
        move_to(
            archive, [entry], (folder, day) if is_known else visit_for(archive, folder, day, ())
        )


def _split(archive: Archive, first: Entry) -> None:
    visit = _visit_of(first)
    ordered = sorted(archive.visits()[visit], key=in_shot_order)
    if not (start := ordered.index(first)):
        raise HandlensError("that is the sitting's first photo: choose the next patient's first")
    for entry in ordered[start:]:
        entry.doubt, entry.chosen = "", False
    move_to(archive, ordered[start:], visit_for(archive, unnamed(first), visit[1], None))
    drop_needless_numbers(archive, ordered[:start])


def in_shot_order(entry: Entry) -> tuple[float, list[str | int]]:
    return entry.taken or 0, natural(entry.source or entry.file)


def _give_visit(archive: Archive, visit: tuple[str, str], patient: Patient) -> None:
    if folder_for(archive, patient) == patient_folder(archive, patient.name) == visit[0]:
        _describe(
            archive, visit[0], replace(archive.patient_in(visit[0]) or patient, name=patient.name)
        )
    else:
        name_sitting(archive, visit, patient, apart=True)


def _describe(archive: Archive, folder: str, patient: Patient) -> None:
    """Rename a patient as a whole. Under another patient's name, their visits stay apart."""
    old = archive.patient_in(folder)
    others = (archive.patient_in(other) for other in archive.folders() if other != folder)
    for own in (own for own in others if own and own.name != patient.name):
        if patient.number and patient.number == own.number:
            raise HandlensError(f"{own.number} is the number of {own.name}")
    if old and old.name == patient.name:
        archive.patients[folder] = patient
    elif patient_folder(archive, patient.name) == folder:
        if (spelled := safe_name(patient.name)) != folder:
            archive.respell(folder, spelled)
        archive.patients[spelled] = patient
    else:
        archive.require_ours(_entries_in(archive, folder))
        archive.patients.pop(folder, None)  # or its number would lead back here
        for visit in (visit for visit in archive.visits() if visit[0] == folder):
            name_sitting(archive, visit, patient, apart=True)
