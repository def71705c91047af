"""The folder of records. Where a file lies says whose it is and what it shows.

A ledger remembers each copy by its content, so that one which was moved or renamed is known again.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from handlens.ortho.views import view_named
from handlens.photos.copying import copy_to
from handlens.photos.find import list_pictures, normalised
from handlens.photos.made import LEDGER, PRIVATE
from handlens.photos.source import PhotoFile, Skipped
from handlens.support.errors import HandlensError, NewerFileError, UnreadablePhotoError
from handlens.support.files import (
    atomic_write,
    cause_of,
    explaining,
    numbered_names,
    rename_to_free_name,
)
from handlens.support.schema import FLAG, NUMBER, TEXT, WHOLE, dict_of, list_of, optional, record

REVIEW, DISCARDED, UNNAMED = "review", "discarded", "unnamed-"
_LEDGER_VERSION = 1


@dataclass
class Entry:
    """A filed photo. `file` is below the folder. `source` is empty for one that a user put there.

    `suggested`, `status` and `confidence` are the machine's. `content` is the file's SHA-256 when
    it had this `stamp`, which differs from the `digest` it came with if it has been edited since.
    """

    digest: str
    file: str
    content: str = ""
    stamp: list[int] = field(default_factory=list)
    source: str = ""
    taken: float | None = None
    suggested: str | None = None
    status: str = "ok"
    confidence: float | None = None
    turned: bool = False
    sharpness: float | None = None
    chosen: bool = False
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return f"p{self.digest[:12]}"  # a letter first, lest a spreadsheet make a number of it

    @property
    def visit(self) -> tuple[str, str] | None:
        """The patient's folder and the visit's."""
        parts = self.file.split("/")
        return (parts[0], parts[1]) if len(parts) > 2 else None

    @property
    def view(self) -> str | None:
        return view_named(PurePosixPath(self.file).stem) if self.file.count("/") == 2 else None

    @property
    def corrected(self) -> bool:
        return self.view != (self.suggested if self.status == "ok" else None)


#: The ledger's form. A change to it is a new `_LEDGER_VERSION`, and must read the old one.
_ENTRIES = list_of(
    record(
        Entry,
        digest=TEXT,
        file=TEXT,
        content=TEXT,
        stamp=list_of(WHOLE),
        source=TEXT,
        taken=optional(NUMBER),
        suggested=optional(TEXT),
        status=TEXT,
        confidence=optional(NUMBER),
        turned=FLAG,
        sharpness=optional(NUMBER),
        chosen=FLAG,
        columns=dict_of(TEXT),
    )
)


class Archive:
    """With `dry`, changes are made to the entries alone."""

    def __init__(self, folder: Path, *, dry: bool) -> None:
        self.folder, self.dry = folder, dry
        self.entries: dict[str, Entry] = {}
        #: For each sheet and page of ours, a hash of what it was made from.
        self.made: dict[str, str] = {}
        #: What cannot be opened in the folder. Its entries stay as they were remembered.
        self.closed: list[Skipped] = []
        self._ledger = folder / PRIVATE / LEDGER
        self._gone: set[str] = set()
        if folder.is_dir():
            self._find(self._remembered())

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
        if not entry.source:
            raise HandlensError(
                f"{self.folder / entry.file} is not a copy made by handlens: move or rename it "
                "yourself"
            )
        name = self.reserve(wanted)
        if not self.dry:
            _move(self.folder / entry.file, self.folder / name)
        self._stems.discard(_stem(entry.file))
        self._gone.add(entry.file)
        entry.file = name

    def save(self) -> None:
        if not self.dry:
            ledger = {
                "version": _LEDGER_VERSION,
                "photos": _ENTRIES.write(self.entries.values()),
                "made": self.made,
            }
            with atomic_write(self._ledger) as stream:
                stream.write(json.dumps(ledger).encode())

    @cached_property
    def _stems(self) -> set[str]:
        return {_stem(entry.file) for entry in self.entries.values()}

    def _remembered(self) -> list[Entry]:
        if not self._ledger.exists():
            return []
        try:
            ledger = json.loads(self._ledger.read_bytes())
            if ledger["version"] <= _LEDGER_VERSION:
                self.made = dict(ledger["made"])
                return list(_ENTRIES.read(ledger["photos"]))
        except NewerFileError:
            pass
        except (ValueError, KeyError, TypeError):
            raise HandlensError(
                f"{self._ledger} is damaged: delete it, and it is rebuilt from the folders"
            ) from None
        raise HandlensError(f"{self.folder} was sorted by a newer handlens: upgrade it")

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
                edited.sharpness = None
                self._adopt(edited, found)
            elif found.view or PurePosixPath(found.file).parent.name == REVIEW:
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
