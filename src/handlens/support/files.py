"""Where handlens keeps its files, and how it writes any file."""

import itertools
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from handlens.support.errors import HandlensError
from handlens.support.faults import FAULTS_BY_CODE


def cache_folder() -> Path:
    """Return the folder for everything that can be computed again. It may not exist yet."""
    named = os.environ.get("HANDLENS_CACHE_DIR")
    return Path(named) if named else platformdirs.user_cache_path("handlens", appauthor=False)


@contextmanager
def atomic_write(path: Path, *, replace: bool = True, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a stream whose content takes the place of `path` whole, or not at all.

    Without `replace`, a file that is already there stays, and the write fails. A `private` file
    is its owner's alone, and needs a lock: each write clears what a killed one left behind.
    """
    target = Path(os.path.realpath(path))
    partial = target.with_name(
        f".{target.name if private else f'handlens-{uuid.uuid4().hex}'}.partial"
    )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.unlink(missing_ok=True)
            mode = 0o600 if private else 0o666
            with open(
                partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)
            ) as stream:
                if target.exists() and not private:
                    partial.chmod(target.stat().st_mode & 0o777)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if replace:
                partial.replace(target)
            else:
                rename_to_free_name(partial, target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        reason = FAULTS_BY_CODE.get(error.errno or 0) or error.strerror or error
        raise HandlensError(f"cannot write {path}: {reason}") from error


def rename_to_free_name(source: Path, target: Path) -> None:
    """Fail if `target` exists. The file may then still have its old name too."""
    try:
        os.link(source, target)
    except OSError:  # the name is taken, or the drive has no hard links, as on a camera card
        if target.exists():
            raise
        source.rename(target)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process holds this lock. The system releases a killed one's."""
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path):
        yield


def numbered_names(path: Path) -> Iterator[Path]:
    """Yield `path`, then the same name with -2, -3 and so on before its suffix."""
    yield path
    for number in itertools.count(2):
        yield path.with_name(f"{path.stem}-{number}{path.suffix}")


def safe_name(text: str) -> str:
    """Turn any text into one visible file or folder name that every system accepts."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]|[. ]$', "_", text)
    name = name.encode(errors="replace")[:200].decode(errors="ignore").replace("?", "_")
    reserved = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name)
    return f"_{name}" if reserved or not name else name
