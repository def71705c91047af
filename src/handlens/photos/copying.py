"""Copying photos into folders, bytes unchanged, with nothing overwritten."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from handlens.photos.made import (
    OUTPUT_LIST,
    UNLISTED_OVERLAYS,
    UNSURE,
    Output,
    digest_of,
    is_old_overlay,
    listed_outputs,
    note_output,
    output_of,
)
from handlens.photos.source import PhotoFile
from handlens.support.errors import UnreadablePhotoError
from handlens.support.files import NameTakenError, atomic_write, numbered_names, safe_name
from handlens.support.partials import clear_leftovers


class OutputFolder:
    """A folder to add pictures to. It lists them, so that no later run takes them for photos.

    A name that another file has gets a number, and a file that is there already is not made again.
    Several runs may add to one folder at once.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        clear_leftovers([folder, *folder.glob("*"), *(folder / UNSURE).glob("*")])
        self._listed = set(listed_outputs(PhotoFile(str(folder / OUTPUT_LIST))))
        if folder.name == "overlays" and not (folder / OUTPUT_LIST).exists():
            self._list_old_overlays()

    def add_copy(self, photo: PhotoFile, subfolder: str) -> Path:
        """Copy a photo under its own name, and return where it is."""
        content, name, modified = photo.content(), Path(photo.path), _modified(photo)
        real, home = (Path(os.path.realpath(path)) for path in (photo.on_disk, self.folder))
        output = replace(
            output_of(f"{subfolder}/{safe_name(name.stem)}{name.suffix}", content, drawn=False),
            modified=modified,
            original=real.relative_to(home).as_posix() if real.is_relative_to(home) else None,
        )
        return self._add(output, content)

    def add_drawing(self, file: str, content: bytes) -> Path:
        """Write a picture that handlens drew, and return where it is."""
        return self._add(output_of(file, content, drawn=True), content)

    def redraw(self, file: str, content: bytes) -> Path | None:
        """Write a drawing in place of an earlier one. Returns None if a user's file is there."""
        target, output = self.folder / file, output_of(file, content, drawn=True)
        ours = {listed.sha256 for listed in self._listed if listed.file == file and listed.drawn}
        if os.path.lexists(target) and digest_of(PhotoFile(str(target))) not in ours:
            return None
        self._note(output)
        with atomic_write(target, one_of_many=True) as stream:
            stream.write(content)
        return target

    def _add(self, output: Output, content: bytes) -> Path:
        names = numbered_names(self.folder / output.file)
        target = next(names)
        while True:
            placed = replace(output, file=target.relative_to(self.folder).as_posix())
            if not os.path.lexists(target):
                self._note(placed)  # first, in case of a kill
                with suppress(NameTakenError):  # another run was quicker: see what it wrote
                    _write(target, content, output.modified)
                    return target
            elif digest_of(PhotoFile(str(target))) == output.sha256:
                if output.drawn:  # whereas the same photo may be the user's own
                    self._note(placed)
                return target
            else:
                target = next(names)

    def _note(self, output: Output) -> None:
        if output not in self._listed:
            note_output(self.folder, output)
            self._listed.add(output)

    def _list_old_overlays(self) -> None:
        for beside in (name for name in UNLISTED_OVERLAYS if (self.folder.parent / name).exists()):
            for path in self.folder.rglob("*.jpg"):
                if is_old_overlay(PhotoFile(str(path)), beside):
                    file = path.relative_to(self.folder).as_posix()
                    self._note(output_of(file, path.read_bytes(), drawn=True))


def copy_to(photo: PhotoFile, target: Path, digest: str) -> None:
    """Copy a photo to a free name, unless it no longer has this SHA-256."""
    content = photo.content()
    if hashlib.sha256(content).hexdigest() != digest:
        raise UnreadablePhotoError("it changed while it was being sorted: run this again")
    _write(target, content, _modified(photo))


def _write(target: Path, content: bytes, modified: int | None) -> None:
    with atomic_write(target, replace=False, one_of_many=True) as copy:
        copy.write(content)
    if modified is not None:
        with suppress(OSError):  # some shared drives keep their own times
            os.utime(target, ns=(modified, modified))


def _modified(photo: PhotoFile) -> int | None:
    with suppress(OSError):
        return None if photo.archive else photo.on_disk.stat().st_mtime_ns
    return None
