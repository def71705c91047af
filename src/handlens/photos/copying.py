"""Copying photos into folders, bytes unchanged, with nothing overwritten."""

import hashlib
import io
import os
import shutil
from pathlib import Path
from typing import IO

from handlens.photos.source import PhotoFile
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.files import atomic_write, numbered_names, safe_name


def copy_into(photo: PhotoFile, folder: Path) -> Path:
    """Copy a photo under its own name, numbered if another file has it. Returns where it is.

    A copy that is already there is not made again.
    """
    name = Path(photo.path)
    with photo.opened() as (stream, digest):
        target, is_new = _place(folder / (safe_name(name.stem) + name.suffix), stream, digest)
    if is_new:
        _keep_time(photo, target)
    return target


def copy_to(photo: PhotoFile, target: Path, digest: str) -> None:
    """Copy a photo to a free name, unless it no longer has this SHA-256."""
    with photo.stream() as stream, atomic_write(target, replace=False) as copy:
        content = stream.read()
        if hashlib.sha256(content).hexdigest() != digest:
            raise HandlensError(f"{photo.path} changed while it was being sorted: run this again")
        copy.write(content)
    _keep_time(photo, target)


def _keep_time(photo: PhotoFile, copy: Path) -> None:
    if photo.archive is None:
        status = photo.on_disk.stat()
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def add_picture(path: Path, content: bytes) -> Path:
    """Write a new picture, under a numbered name if another file has this one. Returns where."""
    return _place(path, io.BytesIO(content), hashlib.sha256(content).digest())[0]


def _place(wanted: Path, stream: IO[bytes], digest: bytes) -> tuple[Path, bool]:
    names = numbered_names(wanted)
    target = next(path for path in names if not os.path.lexists(path) or _digest(path) == digest)
    if target.exists():
        return target, False
    stream.seek(0)
    with atomic_write(target, replace=False) as copy:
        shutil.copyfileobj(stream, copy)
    return target, True


def _digest(path: Path) -> bytes | None:
    try:
        with PhotoFile(str(path)).opened() as (_, digest):
            return digest
    except UnreadablePhotoError:
        return None
