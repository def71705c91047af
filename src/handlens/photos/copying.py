"""Copying photos into folders, bytes unchanged, with nothing overwritten."""

import os
import shutil
from pathlib import Path

from handlens.photos.source import PhotoFile
from handlens.support.errors import UnreadablePhotoError
from handlens.support.files import atomic_write, numbered_names, safe_name


def copy_into(photo: PhotoFile, folder: Path) -> Path:
    """Copy a photo under its own name, numbered if another file has it. Returns where it is.

    A copy that is already there is not made again.
    """
    name = Path(photo.path)
    with photo.opened() as (stream, digest):
        target = next(
            path
            for path in numbered_names(folder / (safe_name(name.stem) + name.suffix))
            if not os.path.lexists(path) or _digest(path) == digest
        )
        if not target.exists():
            stream.seek(0)
            with atomic_write(target, replace=False) as copy:
                shutil.copyfileobj(stream, copy)
            if photo.archive is None:
                status = name.stat()
                os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return target


def _digest(path: Path) -> bytes | None:
    try:
        with PhotoFile(str(path)).opened() as (_, digest):
            return digest
    except UnreadablePhotoError:
        return None
