"""The folder of records. Where a file lies says whose it is and what it shows.

A ledger remembers each copy by its content, so that one which was moved or renamed is known again.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from handlens.ortho.framing import Framing
from handlens.ortho.ledger import UNNAMED, Entry, Ledger, Patient, read_ledger, write_ledger
from handlens.photos.copying import copy_to
from handlens.photos.find import list_pictures, normalised
from handlens.photos.made import LEDGER, PRIVATE
from handlens.photos.source import PhotoFile, Skipped
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.files import (
    cause_of,
    explaining,
    numbered_names,
    rename_to_free_name,
)

#: In the hidden folder: the photos of the patient who was deleted last.
ASIDE = "deleted"


class Archive:
    """With `dry`, changes are made to the entries alone. `mirror` is the clinic's setting."""

    def __init__(self, folder: Path, mirror: tuple[str, ...] | None, *, dry: bool) -> None:
        self.folder, self.dry = folder, dry
        self.entries: dict[str, Entry] = {}
        #: What cannot be opened in the folder. Its entries stay as they were remembered.
        self.closed: list[Skipped] = []
        #: The digests of the copies that a user has edited since the last run.
        self.edited: set[str] = set()
        self._gone: set[str] = set()
        ledger = read_ledger(folder / PRIVATE / LEDGER)
        self.made, self.patients, self.proposed = ledger.made, ledger.patients, ledger.proposed
        self.mirror, self.earlier_mirror = mirror, ledger.mirror
        if ledger.version == 1:  # which applied the setting to every photo
            self.earlier_mirror = mirror
            for entry in ledger.photos:
                entry.mirror = mirror
        if folder.is_dir():
            self._find(ledger.photos)

    def patient_in(self, folder: str) -> Patient | None:
        """Return whose folder this is, or None for an unnamed sitting's."""
        return None if folder.startswith(UNNAMED) else self.patients.get(folder, Patient(folder))

    def folders(self) -> list[str]:
        return sorted({entry.visit[0] for entry in self.entries.values() if entry.visit})

    def numbers(self) -> list[str]:
        """Return each patient's number, or else their name, which may be one."""
        patients = filter(None, map(self.patient_in, self.folders()))
        return [patient.number or patient.name for patient in patients]

    def visits(self) -> dict[tuple[str, str], list[Entry]]:
        found: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries.values():
            if entry.visit:
                found.setdefault(entry.visit, []).append(entry)
        return dict(sorted(found.items()))

    def spelling(self, patient: str) -> str:
        """Return a patient's folder as it is spelled already: some drives ignore case, and
        macOS stores an accent apart from its letter."""
        known = (entry.visit[0] for entry in self.entries.values() if entry.visit)
        return next(
            (spelled for spelled in known if normalised(spelled).casefold() == patient.casefold()),
            patient,
        )

    def reserve(self, wanted: PurePosixPath) -> str:
        """Return this name, or else it with the first number that no photo there has."""
        for path in numbered_names(Path(wanted)):
            name = path.as_posix()
            on_disk = os.path.lexists(self.folder / name) and name not in self._gone
            if _stem(name) not in self._stems and not on_disk:
                break
        self._stems.add(_stem(name))
        return name

    def copy(self, photos: Sequence[PhotoFile], entry: Entry) -> dict[str, str]:
        """Copy the first of these identical photos that is still there, or else drop the entry.

        Returns the reason for each that could not be copied, by its path.
        """
        lost = {}
        for photo in photos:
            try:
                copy_to(photo, self.folder / entry.file, entry.digest)
            except UnreadablePhotoError as error:
                lost[photo.path] = str(error)
            else:
                entry.source, entry.stamp = photo.path, _stamp(self.folder / entry.file)
                return lost
        del self.entries[entry.digest]
        self._stems.discard(_stem(entry.file))
        return lost

    def is_closed(self, file: str) -> bool:
        """Tell whether this file, or a folder above it, cannot be opened."""
        return any((self.folder / file).is_relative_to(item.path) for item in self.closed)

    def move(self, entry: Entry, wanted: PurePosixPath) -> None:
        """Rename one of our own copies. A photo that a user put there stays."""
        self.require_ours([entry])
        name = self.reserve(wanted)
        if not self.dry:
            _move(self.folder / entry.file, self.folder / name)
        self._stems.discard(_stem(entry.file))
        self._gone.add(entry.file)
        entry.file = name

    def respell(self, folder: str, spelled: str) -> None:
        """Change only the capitals of a patient's folder."""
        with explaining("write", self.folder / folder):
            (self.folder / folder).rename(self.folder / spelled)

        def anew(file: str) -> str:
            return spelled + file[len(folder) :] if file.startswith(f"{folder}/") else file

        self.made = {anew(file): basis for file, basis in self.made.items()}
        for entry in self.entries.values():
            entry.file = anew(entry.file)

    def set_aside(self, entry: Entry) -> None:
        """Take one of our own copies out of the records, until it is put back or erased."""
        self.require_ours([entry])
        _move(self.folder / entry.file, self.folder / PRIVATE / ASIDE / entry.digest)
        self._stems.discard(_stem(entry.file))
        del self.entries[entry.digest]

    def put_back(self, entry: Entry) -> None:
        if (aside := self.folder / PRIVATE / ASIDE / entry.digest).exists():
            entry.file = self.reserve(PurePosixPath(entry.file))
            _move(aside, self.folder / entry.file)
            self.entries[entry.digest] = entry

    def require_ours(self, entries: Iterable[Entry]) -> None:
        for entry in (entry for entry in entries if not entry.source):
            raise HandlensError(
                f"{self.folder / entry.file} is not a copy made by handlens: move or rename it "
                "yourself"
            )

    def save(self) -> None:
        """Patients who have no photos left are forgotten."""
        if not self.dry:
            folders = set(self.folders())
            patients, proposed = (
                {folder: patient for folder, patient in known.items() if folder in folders}
                for known in (self.patients, self.proposed)
            )
            ledger = Ledger([*self.entries.values()], self.made, patients, proposed, self.mirror)
            write_ledger(self.folder / PRIVATE / LEDGER, ledger)

    @cached_property
    def _stems(self) -> set[str]:
        return {_stem(entry.file) for entry in self.entries.values()}

    def _find(self, remembered: list[Entry]) -> None:
        """Know each file by its content, or else by its place. What is gone is forgotten."""
        by_content = {entry.content: entry for entry in remembered}
        by_place = {entry.file: entry for entry in remembered}
        strangers = []
        for found in sorted(self._files(by_place), key=lambda entry: entry.view is None):
            if entry := by_content.get(found.content):
                self._adopt(entry, found)
            else:
                strangers.append(found)
        for found in strangers:
            edited = by_place.get(found.file)
            if edited and edited.digest not in self.entries:
                self.edited.add(edited.digest)
                edited.sharpness, edited.framing, edited.framed_as = None, Framing(), None
                self._adopt(edited, found)
            elif found.view or found.is_in_review:
                found.mirror = self.mirror
                self._adopt(found, found)
        for entry in (entry for entry in remembered if self.closed and self.is_closed(entry.file)):
            self.entries.setdefault(entry.digest, entry)

    def _adopt(self, entry: Entry, found: Entry) -> None:
        if entry.digest not in self.entries:
            entry.file, entry.content, entry.stamp = found.file, found.content, found.stamp
            self.entries[entry.digest] = entry

    def _files(self, by_place: dict[str, Entry]) -> Iterator[Entry]:
        listing = list_pictures(self.folder)
        self.closed += [Skipped(shut.path, shut.refusal or "") for _, shut in listing.closed]
        for _, photo in listing.photos:
            path = Path(photo.path)
            name = path.relative_to(self.folder).as_posix()
            if name in self.made or not os.path.isfile(path):
                continue
            try:
                stamp, known = _stamp(path), by_place.get(name)
                content = known.content if known and known.stamp == stamp else digest_of(path)
            except FileNotFoundError:
                continue
            except OSError as error:
                cause = cause_of(error, "read", path)
                self.closed.append(Skipped(photo.path, f"cannot be opened: {cause}"))
            else:
                yield Entry(content, name, content, stamp)


def _move(old: Path, new: Path) -> None:
    with explaining("write", old):
        new.parent.mkdir(parents=True, exist_ok=True)
        rename_to_free_name(old, new)
        try:
            old.unlink(missing_ok=True)
        except OSError:  # it is open in a viewer, and must not be left under two names
            with suppress(OSError):
                new.unlink()
            raise


def digest_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _stem(name: str) -> str:
    return os.path.splitext(name)[0].casefold()
