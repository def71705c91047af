"""Undoing a user's changes to a project. The steps last as long as the app runs."""

import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handlens.support.errors import HandlensError
from handlens.support.files import atomic_write

if TYPE_CHECKING:
    from handlens.web.projects import Item, Saved

MOST_STEPS, _MOST_BYTES = 20, 256 * 2**20
#: The files of removed photos wait in this folder while a step can bring them back.
_REMOVED = "removed"


@dataclass(frozen=True)
class Step:
    """A project as it was before an `action`. A file's content is None if it did not exist."""

    action: str
    batch: str | None
    name: str
    classes: list[str]
    photos: list[Item]
    files: dict[Path, bytes | None]
    result: dict[str, Any] | None
    stale: bool

    @property
    def size(self) -> int:
        return sum(len(content or b"") for content in self.files.values())


class History:
    """`files_of` names all that a photo may have. Use it only while the project is `changing`."""

    def __init__(self, folder: Path, files_of: Callable[[str], Iterable[Path]]) -> None:
        self._folder, self._files_of, self._steps = folder, files_of, list[Step]()

    @property
    def last_action(self) -> str | None:
        return self._steps[-1].action if self._steps else None

    def before(self, action: str, saved: Saved, files: Iterable[Path], batch: str | None) -> Step:
        photos = [replace(item) for item in saved.photos]
        contents = {file: _content(file) for file in files}
        kept = saved.name, list(saved.classes), photos, contents, saved.result, saved.stale
        return Step(action, batch, *kept)

    def add(self, step: Step, saved: Saved) -> None:
        """Keep a step if it changed anything, unless it only continues the last one."""
        same = (step.name, step.classes, step.photos) == (saved.name, saved.classes, saved.photos)
        if same and all(_content(file) == content for file, content in step.files.items()):
            return
        if step.batch and self._steps and self._steps[-1].batch == step.batch:
            last = self._steps.pop()
            step = replace(last, files=step.files | last.files)
        self._steps.append(step)
        while (
            len(self._steps) > MOST_STEPS or sum(one.size for one in self._steps[:-1]) > _MOST_BYTES
        ):
            del self._steps[0]
            self._erase_removed()

    def undo(self, saved: Saved) -> None:
        """Put `saved`, and the project's files, back as they were before the last step."""
        if not self._steps:
            raise HandlensError("there is nothing to undo")
        step = self._steps.pop()
        then, now = ({item.id for item in photos} for photos in (step.photos, saved.photos))
        self._bring_back(then - now)
        self.set_aside(now - then)
        for file, content in step.files.items():
            if content is None:
                file.unlink(missing_ok=True)
            else:
                with atomic_write(file, private=True) as stream:
                    stream.write(content)
        saved.name, saved.classes, saved.photos = step.name, step.classes, step.photos
        if saved.kind == "face":  # its result only lists the gallery
            saved.result = step.result
        saved.stale = step.stale if saved.result is step.result else True
        self._erase_removed()

    def forget(self) -> None:
        """Drop all steps, and with them all that was removed."""
        self._steps.clear()
        self._erase_removed()

    def recover(self, photos: Iterable[str]) -> None:
        """After a start, erase what an earlier run had removed, unless it is among `photos`."""
        if (self._folder / _REMOVED).is_dir():
            self._bring_back({*photos})
            self.forget()

    def set_aside(self, photos: Collection[str]) -> None:
        for place, aside in self._places(photos):
            aside.parent.mkdir(exist_ok=True)
            with suppress(FileNotFoundError):
                place.replace(aside)

    def _bring_back(self, photos: Collection[str]) -> None:
        for place, aside in self._places(photos):
            with suppress(FileNotFoundError):
                aside.replace(place)

    def _places(self, photos: Collection[str]) -> Iterator[tuple[Path, Path]]:
        """Yield each file that these photos may have, and its place when it is set aside."""
        for photo in photos:
            for place in self._files_of(photo):
                yield place, self._folder / _REMOVED / place.name

    def _erase_removed(self) -> None:
        if not self._steps:
            shutil.rmtree(self._folder / _REMOVED, ignore_errors=True)
        wanted = {item.id for step in self._steps for item in step.photos}
        for file in self._folder.glob(f"{_REMOVED}/*"):
            if file.stem not in wanted:
                file.unlink()


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None
