"""Whose a sitting is, by what the user said or how the folders are named. Never by the face."""

import os
import re
from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path

from handlens.ortho.ledger import UNNAMED, Patient
from handlens.ortho.sittings import CAMERA_FOLDER, UNDATED, Sitting, is_cameras
from handlens.ortho.views import view_named
from handlens.photos.find import normalised
from handlens.support.errors import UsageError

#: Two sittings that share this many views are two sets of records, not two halves of one.
OVERLAP = 2
_LATE = "it repeats a view after a pause, so it may be the next patient's"
_NOT_NAMES = frozenset(
    """after all am backup before camera cam canon card cards casts clinic copy data day desktop
    digital documents download downloads dump eos export extraoral face faces files final first
    folder from image images img import imports in inbox incoming initial input intraoral jpeg jpg
    media misc name new nikon no ortho patient patients photo photos pics pictures pm post pre
    progress raw records retake retakes roll sd sdcard second session sitting source src t temp
    test tmp to today unsorted untitled upload uploads usb views visit visits week
    android apple cf disk drive flash gcam internal ipad iphone memory opencamera phone removable
    screenshots sdhc sdxc shared sony stick storage volume whatsapp
    monday tuesday wednesday thursday friday saturday sunday morning afternoon a b
    jan feb mar apr jun jul aug sep oct nov dec january february march july september october
    november december""".split()  # noqa: SIM905
)


def checked_patient(name: str, number: str | None = "", born: str | None = "") -> Patient:
    name, number = (" ".join(normalised(text or "").split()) for text in (name, number))
    if not name or _is_unnamed(name):
        raise UsageError("a patient needs a name or number")
    try:
        day = date.fromisoformat(born.strip()) if born else None
    except ValueError:
        raise UsageError(f"'{born}' is not a date of birth, written like 2014-03-09") from None
    return Patient(name, number, day.isoformat() if day else "")


def _is_unnamed(name: str) -> bool:
    return name.strip().casefold().startswith(UNNAMED)


def with_zeros(typed: str, known: Collection[str]) -> str:
    """Give a patient's number back the leading zeros that a spreadsheet drops.

    It gets those of a `known` number, or else the width that all of them share.
    """
    numbers = {number for number in known if number.isdecimal()}
    if not typed.isdecimal() or typed in numbers:
        return typed
    same = {number for number in numbers if number.lstrip("0") == typed}
    widths = {len(number) for number in same or numbers}
    is_padded = len(widths) == 1 and any(number.startswith("0") for number in numbers)
    return typed.zfill(widths.pop()) if is_padded else typed


def patients_of(
    sittings: Sequence[Sitting], roots: Sequence[Path], patient: str | None
) -> list[tuple[str | None, str]]:
    """Return each sitting's patient, or None and why it has none."""
    return [_patient(sitting, sittings, roots, patient) for sitting in sittings]


def names_a_patient(folder: str) -> bool:
    """Tell a surname and "patient 12" from "card 2", "100CANON", "2027-01-02" and "face-front"."""
    if CAMERA_FOLDER.fullmatch(folder) or view_named(folder) or _is_unnamed(folder):
        return False
    text = re.sub(
        r"(19|20)\d\d\W?\d\d\W?\d\d|\d\d?\W\d\d?\W\d{2,4}|\b20[0-4]\d\b(\W\d\d\b)?",
        " ",
        folder.casefold().replace("_", " "),
    )
    words, numbers = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    if words == ["patient"]:
        return bool(numbers)
    if words[:1] == ["patient"] and len(words) == 2 and len(words[1]) == 1:
        return True
    return not set(words) <= _NOT_NAMES if words else any(len(number) > 2 for number in numbers)


def _patient(
    sitting: Sitting, sittings: Sequence[Sitting], roots: Sequence[Path], given: str | None
) -> tuple[str | None, str]:
    others = [other for other in sittings if other is not sitting]
    if given is not None:
        rivals = (
            other
            for other in others
            if other.date == sitting.date
            and (other.date != UNDATED or other.folder == sitting.folder)
        )
        if any(len(rival.views & sitting.views) >= OVERLAP for rival in rivals):
            return None, f"that day has several sets of views, so not all may be {given}'s"
        if sitting.is_late:
            return None, _LATE
        name = normalised(sitting.folder.name)
        is_theirs = name == given or (names_a_patient(name) and not sitting.is_on_card)
        if not is_theirs and any(_is_later_on_its_card(other, sitting) for other in others):
            return None, f"its card or folder has photos of a later day, so it may not be {given}'s"
        return given, ""
    root = max(
        (root for root in roots if sitting.folder.is_relative_to(root)),
        key=lambda root: len(root.parts),
        default=sitting.folder,
    )
    below = sitting.folder.relative_to(root).parts
    # The folder just above a camera's own is the card's label.
    is_card = (
        "dcim"
        in Path(sitting.photos[0].photo.path).relative_to(sitting.folder).as_posix().casefold()
    )
    candidates = [Path(os.path.abspath(root)).name.removesuffix(".zip"), *below][
        : -1 if is_card else None
    ]
    beside = [other for other in others if other.folder == sitting.folder and not other.is_late]
    alone = len(beside) == sitting.is_late
    crowded = any(
        other.folder == sitting.folder
        and other.date == sitting.date
        and len(other.views & sitting.views) >= OVERLAP
        for other in others
    )
    for depth, name in reversed(list(enumerate(candidates))):
        # The folder that was given may be anything's; it is a patient's if it holds just visits.
        is_name = names_a_patient(name) and not is_cameras(name, sitting.date)
        if is_name and not crowded and (depth or alone):
            # A folder in the one that was given was made for its patient.
            return (None, _LATE) if sitting.is_late and not depth else (normalised(name), "")
    return None, _LATE if sitting.is_late else "nothing says whose it is"


def _is_later_on_its_card(other: Sitting, sitting: Sitting) -> bool:
    together = other.folder == sitting.folder or (
        other.is_on_card and sitting.is_on_card and other.folder.parent == sitting.folder.parent
    )
    return together and sitting.date < other.date != UNDATED
