"""Writing a result without ever harming a photo or an input."""

import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from handlens.photos.formats import is_photo_file
from handlens.support.errors import HandlensError
from handlens.support.files import atomic_write, check_not_held
from handlens.support.spreadsheet import write_csv


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output path that is a photo, one of `inputs`, not writable, or open in Excel.

    Commands call this before their long work, so that a wrong name costs no time.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise HandlensError(f"{path} is a folder or device: give the name of a file to write")
    if is_photo_file(target):
        raise HandlensError(
            f"{path} names a photo, which is never overwritten: choose another name"
        )
    if target.exists() and any(source.exists() and source.samefile(target) for source in inputs):
        raise HandlensError(f"{path} is also an input: choose another name for the output")
    _check_writable(path, target.parent)
    check_not_held(path)


def check_output_folder(path: Path) -> None:
    """Refuse a folder of results that could not be made or added to."""
    _check_writable(path, Path(os.path.realpath(path)))


def _check_writable(path: Path, folder: Path) -> None:
    folder = next(parent for parent in (folder, *folder.parents) if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise HandlensError(f"cannot write {path}: {folder} is not a folder that you may write to")


def output_file(path: Path) -> AbstractContextManager[BinaryIO]:
    """Open a result file for an atomic write."""
    check_output(path)
    return atomic_write(path)


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write a result as CSV."""
    with output_file(path) as stream:
        write_csv(stream, rows)
