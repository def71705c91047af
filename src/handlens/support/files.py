"""Where handlens keeps its files, and how it writes any file."""

import errno
import itertools
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

import platformdirs

from handlens.support.errors import HandlensError
from handlens.support.faults import FAULTS_BY_CODE
from handlens.support.partials import (
    alone_in,
    clear_leftovers,
    name_at_last,
    open_partial,
    partial_beside,
)

_HELD = "it seems to be open in another program, such as Excel: close it there, and try again"


class NameTakenError(HandlensError):
    """A file that must not be replaced has the name that was to be written."""


def cache_folder() -> Path:
    """Return the folder for everything that can be computed again. It may not exist yet."""
    named = os.environ.get("HANDLENS_CACHE_DIR")
    return Path(named) if named else platformdirs.user_cache_path("handlens", appauthor=False)


@contextmanager
def atomic_write(
    path: Path, *, replace: bool = True, private: bool = False, one_of_many: bool = False
) -> Iterator[BinaryIO]:
    """Yield a stream whose content takes the place of `path` whole, or not at all.

    Without `replace`, a file that is already there stays, and `NameTakenError` is raised. A
    `private` file is its owner's alone. No lock is needed: of two writers, the later one wins.

    What killed writers left in the folder is cleared first. For `one_of_many` files, the caller
    does that once, with `clear_leftovers`.
    """
    target = Path(os.path.realpath(path))
    partial, mode = partial_beside(target), 0o600 if private else 0o666
    with explaining("write", path):
        target.parent.mkdir(parents=True, exist_ok=True)
        if not one_of_many:
            clear_leftovers([target.parent])
        if private:  # as 0.2.0 named it
            target.with_name(f".{target.name[:200]}.partial").unlink(missing_ok=True)
        try:
            with open_partial(partial, mode) as stream:
                if sys.platform != "win32" and replace and not private:
                    with suppress(FileNotFoundError):
                        os.fchmod(stream.fileno(), target.stat().st_mode & 0o777)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                if not partial.exists() and name_at_last(stream, target, partial):
                    return
            if replace:
                partial.replace(target)
            else:
                rename_to_free_name(partial, target)
        finally:
            partial.unlink(missing_ok=True)


def rename_to_free_name(source: Path, target: Path) -> None:
    """Raise `NameTakenError` if `target` exists. The file may then still have its old name too."""
    try:
        os.link(source, target)
    except OSError:  # the name is taken, or the drive has no hard links, as on a camera card
        with alone_in(target.parent):
            if os.path.lexists(target):
                raise NameTakenError(f"cannot write {target}: the name is taken") from None
            source.rename(target)


@contextmanager
def explaining(action: Literal["read", "write"], path: Path) -> Iterator[None]:
    """Turn the system's errors about this file into one line."""
    try:
        yield
    except OSError as error:
        taken = isinstance(error, FileExistsError) and os.path.lexists(path)
        kind = NameTakenError if taken else HandlensError
        raise kind(f"cannot {action} {path}: {cause_of(error, action, path)}") from error


def cause_of(error: OSError, action: Literal["read", "write"], path: Path) -> str:
    """Return the remedy for a held file or a fault of the computer, or else the system's words."""
    if _is_held(error, action, path):
        return _HELD
    return FAULTS_BY_CODE.get(error.errno or 0) or error.strerror or str(error)


def check_not_held(path: Path) -> None:
    """Refuse a file that cannot be replaced because another program has it open."""
    try:
        open(path, "r+b").close()
    except OSError as error:
        if _is_held(error, "write", path):
            raise HandlensError(f"cannot write {path}: {_HELD}") from error


def _is_held(error: OSError, action: Literal["read", "write"], path: Path) -> bool:
    """Windows, and its shared drives, refuse a file in use although its permissions allow it."""
    allowed = (
        os.access(path, os.R_OK)
        if action == "read"
        else os.access(path, os.R_OK | os.W_OK) and os.access(path.parent, os.W_OK)
    )
    return allowed and os.path.isfile(path) and error.errno in (errno.EACCES, errno.EBUSY)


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
