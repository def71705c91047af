"""A visit's photos, with the one that stands for each view."""

import os
from dataclasses import dataclass, field

import cv2

from handlens.extraction.sketch import sharpness_of
from handlens.ortho.archive import Archive
from handlens.ortho.ledger import Entry, Patient
from handlens.ortho.settings import Settings
from handlens.ortho.views import LABEL_OF
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.support.errors import UnreadablePhotoError

#: A sheet's cell is this wide, which prints at 270 dpi.
SHOWN_VIEW = View("within", 1000)


@dataclass(frozen=True, eq=False)
class Visit:
    """`shown` has for each view the photo that the user chose, or else the `sharpest`.

    A view that is `missing` may have one of the `stand_ins`: an unsure photo that is likely it.
    `details` are the patient's name, number and date of birth, and `proposed` are those that the
    appointments suggest for an unnamed sitting.
    """

    folder: str
    name: str
    entries: list[Entry]
    sharpest: dict[str, Entry]
    shown: dict[str, Entry]
    missing: list[str]
    stand_ins: dict[str, Entry] = field(default_factory=dict)
    details: Patient | None = None
    proposed: Patient | None = None

    @property
    def patient(self) -> str | None:
        return self.details.name if self.details else None

    @property
    def to_review(self) -> int:
        return sum(entry.is_in_review for entry in self.entries)

    @property
    def on_sheet(self) -> dict[str, Entry]:
        return self.stand_ins | self.shown


def visits_in(archive: Archive, settings: Settings) -> list[Visit]:
    visits = []
    for (folder, name), entries in archive.visits().items():
        sharpest = _sharpest(archive, entries)
        shown = sharpest | {entry.view: entry for entry in entries if entry.chosen and entry.view}
        present = {*shown, *(LABEL_OF[view] for view in shown)}
        stand_ins = {
            entry.likely_view: entry
            for entry in sorted(entries, key=lambda entry: entry.confidence or 0)
            if entry.likely_view and entry.likely_view not in shown
        }
        missing = [view for view in settings.expect if view not in present]
        people = archive.patient_in(folder), archive.proposed.get(folder)
        visits.append(Visit(folder, name, entries, sharpest, shown, missing, stand_ins, *people))
    return visits


def _sharpest(archive: Archive, entries: list[Entry]) -> dict[str, Entry]:
    """Return each view's sharpest photo. One that may be another patient's comes last."""
    takes: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (len(entry.file), entry.file)):
        if entry.view:
            takes.setdefault(entry.view, []).append(entry)
    for entry in (retake for retakes in takes.values() if len(retakes) > 1 for retake in retakes):
        if entry.sharpness is None:
            path = archive.folder / entry.file
            entry.sharpness = sharpness(
                PhotoFile(str(path) if os.path.exists(path) else entry.source)
            )
    return {
        view: max(retakes, key=lambda entry: (not entry.doubt, entry.sharpness or 0))
        for view, retakes in takes.items()
    }


def sharpness(photo: PhotoFile) -> float:
    try:
        grey = cv2.cvtColor(picture_of(photo, SHOWN_VIEW), cv2.COLOR_RGB2GRAY)
    except UnreadablePhotoError:
        return 0.0
    return round(sharpness_of(cv2.GaussianBlur(grey, (0, 0), 0.7)), 5)  # noise is not detail
