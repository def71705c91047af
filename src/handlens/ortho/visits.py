"""A visit's photos, with the one that stands for each view."""

import os
from dataclasses import dataclass
from pathlib import PurePosixPath

import cv2
import numpy as np

from handlens.extraction.sketch import sharpness_of
from handlens.ortho.archive import REVIEW, UNNAMED, Archive, Entry
from handlens.ortho.settings import Settings
from handlens.ortho.views import ARCHES, LABEL_OF
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Pixels

#: A sheet's cell is this wide, which prints at 270 dpi.
SHOWN_VIEW = View("within", 1000)


@dataclass(frozen=True, eq=False)
class Visit:
    """`shown` has for each view the photo that the user chose, or else the `sharpest`."""

    folder: str
    name: str
    entries: list[Entry]
    sharpest: dict[str, Entry]
    shown: dict[str, Entry]
    missing: list[str]

    @property
    def patient(self) -> str | None:
        return None if self.folder.startswith(UNNAMED) else self.folder

    @property
    def to_review(self) -> int:
        return sum(PurePosixPath(entry.file).parent.name == REVIEW for entry in self.entries)


def visits_in(archive: Archive, settings: Settings) -> list[Visit]:
    visits = []
    for (folder, name), entries in archive.visits().items():
        takes: dict[str, list[Entry]] = {}
        for entry in sorted(entries, key=lambda entry: (len(entry.file), entry.file)):
            if entry.view:
                takes.setdefault(entry.view, []).append(entry)
        for entry in (
            retake for retakes in takes.values() if len(retakes) > 1 for retake in retakes
        ):
            if entry.sharpness is None:
                path = archive.folder / entry.file
                entry.sharpness = sharpness(
                    PhotoFile(str(path) if os.path.exists(path) else entry.source)
                )
        sharpest = {
            view: max(entries, key=lambda entry: entry.sharpness or 0)
            for view, entries in takes.items()
        }
        shown = sharpest | {
            str(entry.view): entry for entry in entries if entry.chosen and entry.view
        }
        present = {*takes, *(LABEL_OF[view] for view in takes)}
        visits.append(
            Visit(
                folder,
                name,
                entries,
                sharpest,
                shown,
                [view for view in settings.expect if view not in present],
            )
        )
    return visits


def sharpness(photo: PhotoFile) -> float:
    try:
        grey = cv2.cvtColor(picture_of(photo, SHOWN_VIEW), cv2.COLOR_RGB2GRAY)
    except UnreadablePhotoError:
        return 0.0
    return round(sharpness_of(cv2.GaussianBlur(grey, (0, 0), 0.7)), 5)  # noise is not detail


def true_side(picture: Pixels, entry: Entry, settings: Settings) -> Pixels:
    """Undo the mirror, and turn an arch so that upper incisors are up and lower ones down."""
    view = str(entry.view)
    # An arch that was taken for the other one has its incisors at the other end than was thought.
    turned = (
        view in ARCHES and entry.suggested in ARCHES and entry.turned == (entry.suggested == view)
    )
    across = -1 if settings.flips(view) != turned else 1
    return np.ascontiguousarray(picture[:: -1 if turned else 1, ::across])
