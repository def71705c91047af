"""What handlens remembers about a folder of records, and the form in which that is saved."""

import json
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from handlens.ortho.framing import Framing
from handlens.ortho.views import ARCHES, view_named
from handlens.support.errors import HandlensError, NewerFileError
from handlens.support.files import atomic_write
from handlens.support.schema import FLAG, NUMBER, TEXT, WHOLE, dict_of, list_of, optional, record

REVIEW, DISCARDED, UNNAMED = "review", "discarded", "unnamed-"
VERSION = 2


@dataclass
class Entry:
    """A filed photo. `file` is below the folder. `source` is empty for one that a user put there.

    `suggested`, `status` and `confidence` are the machine's. `content` is the file's SHA-256 when
    it had this `stamp`, which differs from the `digest` it came with if it has been edited since.

    `framed_as` is the family of poses for which the machine chose the `framing`, and None if that
    is not the machine's to choose. `mirror` has the views that were shot in a mirror at its
    sitting, or is None if nobody has said. `doubt` says why it may be another patient's.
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
    sharpness: float | None = None
    chosen: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    framing: Framing = field(default_factory=Framing)
    framed_as: str | None = None
    mirror: tuple[str, ...] | None = None
    doubt: str = ""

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
    def is_in_review(self) -> bool:
        return PurePosixPath(self.file).parent.name == REVIEW

    @property
    def likely_view(self) -> str | None:
        """Its view, or the model's guess while it waits in review as `unsure`."""
        is_guessed = self.is_in_review and self.status == "unsure" and self.confidence is not None
        return self.suggested if is_guessed else self.view

    @property
    def in_mirror(self) -> bool:
        return self.likely_view in (self.mirror or ())

    @property
    def corrected(self) -> bool:
        return self.view != (self.suggested if self.status == "ok" else None)


@dataclass(frozen=True)
class Patient:
    """A `name` as it was typed, the practice's `number` for them, and a date like 2014-03-09."""

    name: str
    number: str = ""
    born: str = ""


@dataclass
class Ledger:
    """`made` has for each sheet and page of ours a hash of what it was made from.

    `patients` and the `proposed` patients of unnamed sittings are keyed by their folders. `mirror`
    is the setting as it was at the last run.
    """

    photos: list[Entry] = field(default_factory=list)
    made: dict[str, str] = field(default_factory=dict)
    patients: dict[str, Patient] = field(default_factory=dict)
    proposed: dict[str, Patient] = field(default_factory=dict)
    mirror: tuple[str, ...] | None = None
    version: int = VERSION


def _first_entry(turned: bool, **facts: Any) -> Entry:
    """Version 1 turned only arches, and left every photo whole."""
    entry = Entry(**facts)
    # An arch that was taken for the other one has its incisors at the other end than was thought.
    if entry.view in ARCHES and entry.suggested in ARCHES:
        entry.framing = Framing(2 * (turned == (entry.suggested == entry.view)))
    return entry


_FACTS = {
    "digest": TEXT,
    "file": TEXT,
    "content": TEXT,
    "stamp": list_of(WHOLE),
    "source": TEXT,
    "taken": optional(NUMBER),
    "suggested": optional(TEXT),
    "status": TEXT,
    "confidence": optional(NUMBER),
    "sharpness": optional(NUMBER),
    "chosen": FLAG,
    "columns": dict_of(TEXT),
}
_VIEWS = optional(list_of(TEXT, tuple))
_FRAMING = record(Framing, turns=WHOLE, tilt=NUMBER, box=optional(list_of(NUMBER, tuple)))
ENTRIES = list_of(
    record(Entry, **_FACTS, framing=_FRAMING, framed_as=optional(TEXT), mirror=_VIEWS, doubt=TEXT)
)
PATIENTS = dict_of(record(Patient, name=TEXT, number=TEXT, born=TEXT))
#: By version. A change is a new version, and the old ones stay readable.
_FORMS = {
    1: record(
        Ledger,
        version=WHOLE,
        photos=list_of(record(_first_entry, **_FACTS, turned=FLAG)),
        made=dict_of(TEXT),
    ),
    2: record(
        Ledger,
        version=WHOLE,
        photos=ENTRIES,
        made=dict_of(TEXT),
        patients=PATIENTS,
        proposed=PATIENTS,
        mirror=_VIEWS,
    ),
}


def read_ledger(path: Path) -> Ledger:
    if not path.exists():
        return Ledger()
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] <= VERSION:
            ledger: Ledger = _FORMS[stored["version"]].read(stored)
            return ledger
    except NewerFileError:
        pass
    except ValueError, KeyError, TypeError:
        raise HandlensError(
            f"{path} is damaged: delete it, and it is rebuilt from the folders"
        ) from None
    raise HandlensError(f"{path.parents[1]} was sorted by a newer handlens: upgrade it")


def write_ledger(path: Path, ledger: Ledger) -> None:
    with atomic_write(path) as stream:
        stream.write(json.dumps(_FORMS[VERSION].write(ledger)).encode())
