"""Projects on disk. Every path is made of our own identifiers; users' names are only ever data."""

import json
import logging
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from starlette.exceptions import HTTPException

from handlens.photos.source import PhotoFile
from handlens.support.errors import HandlensError, NewerFileError
from handlens.support.files import atomic_write
from handlens.support.schema import ANYTHING, FLAG, NUMBER, TEXT, dict_of, list_of, optional, record
from handlens.support.words import plainly
from handlens.web.access import close_to_others
from handlens.web.history import History
from handlens.web.jobs import Deferred, Job
from handlens.web.results import ASIDE, restore_results

Kind = Literal["classifier", "leaf", "grain", "ortho", "face"]
Origin = Literal["", "unsorted", "passed", "asked", "guess"]
_FILE, _VERSION = "project.json", 2
#: A project whose deletion can be undone waits in this folder, for so many seconds.
_DELETED, _REPRIEVE = ".handlens-deleted", 600


@dataclass
class Item:
    """An uploaded photo. In a classifier, one without a `label` is there to be tried.

    Among leaves, `label` is a diagnosis that a person has confirmed. A classifier's photo that came
    without labels has an `origin`: it is "unsorted", or was "passed" over, or got its label when
    it was "asked" for, or as an accepted "guess".
    """

    id: str
    name: str
    label: str | None = None
    origin: Origin = ""

    @property
    def is_tried(self) -> bool:
        return self.label is None and not self.origin


@dataclass
class Saved:
    """`result` is that of the last run, with `options`; it is `stale` once photos have changed."""

    id: str
    name: str
    kind: Kind
    created: float = field(default_factory=time.time)
    classes: list[str] = field(default_factory=list)
    photos: list[Item] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    result: dict[str, Any] | None = None
    stale: bool = False


#: The form of project.json, beside its `version`.
_SAVED = record(
    Saved,
    id=TEXT,
    name=TEXT,
    kind=TEXT,
    created=NUMBER,
    classes=list_of(TEXT),
    photos=list_of(record(Item, id=TEXT, name=TEXT, label=optional(TEXT), origin=TEXT)),
    options=dict_of(ANYTHING),
    result=optional(dict_of(ANYTHING)),
    stale=FLAG,
)


def _read(stored: dict[str, Any]) -> Saved:
    """Version 1 named no version, and had no origins."""
    if (version := stored.pop("version", 1)) > _VERSION:
        raise NewerFileError(f"version {version}")
    if version == 1:
        stored["photos"] = [{"origin": "", **photo} for photo in stored["photos"]]
    saved: Saved = _SAVED.read(stored)
    return saved


class Project:
    """`renamed` leads from a class's old name to its new one, for uploads that were under way.

    `pool` and `report` hold what a classifier keeps in memory between requests.
    """

    def __init__(self, folder: Path, saved: Saved) -> None:
        self.folder, self.saved = folder, saved
        self.job: Job | None = None
        self._lock = threading.RLock()
        self._uploads = 0
        self.history = History(folder, self._files_of)
        self.renamed: dict[str, str] = {}
        self.pool: Any = None
        self.report: Deferred | None = None

    @property
    def results(self) -> Path:
        """The folder of the last good results, which lie aside while new ones are made."""
        aside = self.folder / ASIDE
        return aside if aside.is_dir() else self.folder / "results"

    @contextmanager
    def undoable(self, action: str, *files: Path, batch: str | None = None) -> Iterator[Saved]:
        """As `changing`, for a user's `action`, which may also change these small `files`.

        The requests of one `batch` are undone together.
        """
        with self.changing() as saved:
            step = self.history.before(action, saved, files, batch)
            yield saved
            self.history.add(step, saved)

    @contextmanager
    def changing(self) -> Iterator[Saved]:
        with self._lock:
            self._require_folder()
            yield self.saved
            with atomic_write(self.folder / _FILE) as stream:
                stream.write(json.dumps({"version": _VERSION} | _SAVED.write(self.saved)).encode())

    @contextmanager
    def receiving(self) -> Iterator[None]:
        """Hold off deletion: storing a photo would make the folder again, open to others."""
        with self._lock:
            self._require_folder()
            self._uploads += 1
        try:
            yield
        finally:
            with self._lock:
                self._uploads -= 1

    @contextmanager
    def at_rest(self) -> Iterator[None]:
        """Require that no job or upload is under way, and let none start."""
        with self._lock:
            self.require_idle()
            if self._uploads:
                raise HTTPException(409, "this project is receiving photos: wait for them")
            yield

    def state(self) -> dict[str, Any]:
        job = self.job and asdict(self.job)  # first: a job that has ended has saved its result
        with self._lock:
            return vars(self.saved) | {
                "photos": [dict(vars(item)) for item in self.saved.photos],
                "job": job,
                "undo": self.history.last_action,
            }

    def item(self, photo: str) -> Item:
        for item in self.saved.photos:
            if item.id == photo:
                return item
        raise HTTPException(404, "there is no such photo")

    def photo(self, item: Item) -> PhotoFile:
        return PhotoFile(item.name, location=self.original(item.id))

    def original(self, photo: str) -> Path:
        return self.folder / "photos" / photo

    def thumbnail(self, photo: str) -> Path:
        return self.folder / "thumbnails" / f"{photo}.jpg"

    def marks(self, photo: str, suffix: str) -> Path:
        """Return the place of a photo's strokes (".json"), or of its accepted mask (".png")."""
        return self.folder / "marks" / f"{photo}{suffix}"

    def discard(self, items: list[Item]) -> None:
        """Take these photos out. Their files are erased once no step can bring them back."""
        gone = {item.id for item in items}
        with self.changing() as saved:
            saved.photos = [item for item in saved.photos if item.id not in gone]
        self.history.set_aside(gone)

    def class_named(self, name: str) -> str:
        """Return the class that a name stands for: in another letter case, or before a renaming."""
        spellings = {plainly(known): known for known in self.saved.classes}
        if name in self.saved.classes:
            return name
        return spellings.get(plainly(name)) or self.renamed.get(name, name)

    def require_idle(self) -> None:
        if self.job and self.job.running:
            raise HTTPException(409, "this project is busy: wait until it has finished")

    def _files_of(self, photo: str) -> list[Path]:
        marks = (self.marks(photo, suffix) for suffix in (".json", ".png"))
        return [self.original(photo), self.thumbnail(photo), *marks]

    def _require_folder(self) -> None:
        if not self.folder.is_dir():
            raise HTTPException(404, "that project was deleted")


class Projects:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, Project] = {}
        self._deleted: dict[str, tuple[Project, Deferred]] = {}
        self._deleting = threading.Lock()  # so that no timer seeks an entry before it is made
        shutil.rmtree(folder / _DELETED, ignore_errors=True)  # of a killed run
        for path in sorted(folder.glob(f"*/{_FILE}")):
            try:
                saved = _read(json.loads(path.read_bytes()))
            except NewerFileError:
                logging.getLogger("handlens").warning("Left out: %s needs a newer handlens.", path)
            except ValueError, TypeError, KeyError, AttributeError:
                logging.getLogger("handlens").warning("Left out: %s is damaged.", path)
            else:
                close_to_others(path.parent)  # a copy, as from a backup, may be open
                project = self._open[saved.id] = Project(path.parent, saved)
                shutil.rmtree(path.parent / "incoming", ignore_errors=True)  # of a killed run
                project.history.recover(item.id for item in saved.photos)
                restore_results(path.parent, saved)

    def all(self) -> list[Project]:
        return sorted(self._open.values(), key=lambda project: project.saved.created)

    def get(self, project: str, kind: Kind | None = None) -> Project:
        found = self._open.get(project)
        if found is None or kind not in (None, found.saved.kind):
            raise HTTPException(404, f"there is no such {kind + ' ' if kind else ''}project")
        return found

    def create(self, name: str, kind: Kind) -> Project:
        saved = Saved(secrets.token_hex(6), name, kind)
        (self.folder / saved.id).mkdir(0o700, parents=True)
        project = Project(self.folder / saved.id, saved)
        with project.changing():
            self._open[saved.id] = project
        return project

    def delete(self, project: Project, *, undoable: bool = False) -> None:
        """If it is `undoable`, the files are erased only after a while, or when the app stops."""
        with project.at_rest():
            self._open.pop(key := project.saved.id, None)
            if not undoable:
                shutil.rmtree(project.folder)
                return
            (self.folder / _DELETED).mkdir(0o700, exist_ok=True)
            project.folder.rename(self.folder / _DELETED / key)
            with self._deleting:
                self._deleted[key] = project, Deferred(partial(self._erase, key), _REPRIEVE)

    def deleted(self) -> list[Project]:
        """Return the projects that can be restored, in the order they were deleted."""
        return [project for project, _ in [*self._deleted.values()]]

    def restore(self, key: str) -> Project:
        if (entry := self._deleted.pop(key, None)) is None:
            raise HandlensError("that project has been erased for good meanwhile")
        project, erasing = entry
        erasing.drop()  # or it would cut short the reprieve of a second deletion
        (self.folder / _DELETED / key).rename(project.folder)
        self._open[key] = project
        return project

    def close(self) -> None:
        """Erase the deleted projects, and write the reports of the last few seconds' training."""
        for key in [*self._deleted]:
            self._erase(key)
        for project in self.all():
            if project.report:
                project.report.finish()

    def _erase(self, key: str) -> None:
        with self._deleting:
            entry = self._deleted.pop(key, None)
        if entry:
            shutil.rmtree(self.folder / _DELETED / key)
