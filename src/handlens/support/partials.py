"""Files that are still being written, and clearing away those of a run that was killed.

On Linux such a file has no name, so it goes with its process. Elsewhere, and on drives that cannot
do that, it has a hidden name, and a lock shows that its writer is alive.
"""

import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PARTIAL = re.compile(r"\.handlens-\w+\.partial")
#: A writer whose lock cannot be seen from here is given this many seconds to show a sign of life.
_PATIENCE, _GLANCES = 1.0, 50


def partial_beside(target: Path) -> Path:
    return target.with_name(f".handlens-{uuid.uuid4().hex}.partial")


def open_partial(partial: Path, mode: int) -> BinaryIO:
    """Open a new, locked file in the folder of `partial`, with that name only if it needs one."""

    def opener(name: str, flags: int) -> int:
        if sys.platform == "linux":
            with suppress(AttributeError, OSError):
                return os.open(partial.parent, os.O_TMPFILE | os.O_RDWR | os.O_CLOEXEC, mode)
        return os.open(name, flags, mode)

    stream = open(partial, "x+b", opener=opener)  # noqa: SIM115  (the caller closes it)
    _lock(stream.fileno(), wait=True)
    return stream


def name_at_last(stream: BinaryIO, target: Path, partial: Path) -> bool:
    """Call a finished, nameless file `target` and return True, or failing that `partial`."""
    descriptor = stream.fileno()
    for name in (target, partial):
        with suppress(OSError):
            # Only when given a folder's descriptor, even an unused one, does Python follow links.
            os.link(f"/proc/self/fd/{descriptor}", name, src_dir_fd=descriptor)
            return name is target
    mode = os.fstat(descriptor).st_mode & 0o777
    with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as copy:
        _lock(copy.fileno(), wait=True)
        stream.seek(0)
        shutil.copyfileobj(stream, copy)
        copy.flush()
        os.fsync(copy.fileno())
    return False


def clear_leftovers(folders: Iterable[Path]) -> None:
    """Delete the partial files in these folders that nobody is writing any more."""
    idle: dict[Path, tuple[int, int]] = {}
    for folder in folders:
        with suppress(OSError):
            paths = (folder / name for name in os.listdir(folder) if _PARTIAL.fullmatch(name))
            idle |= {path: state for path in paths if (state := _unlocked_state(path))}
    for _ in range(_GLANCES):
        if not idle:
            return
        time.sleep(_PATIENCE / _GLANCES)
        idle = {path: state for path, state in idle.items() if _unlocked_state(path) == state}
    for path in idle:
        with suppress(OSError):  # Windows deletes no file that is open
            path.unlink()


def folders_in(root: Path) -> Iterator[Path]:
    """Yield a folder and all those below it."""
    return (Path(folder) for folder, _, _ in os.walk(root))


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Keep other runs waiting, where a folder can be locked. Windows renames over no file."""
    with ExitStack() as stack:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            _lock(descriptor, wait=True)
        yield


def _unlocked_state(path: Path) -> tuple[int, int] | None:
    """Return a file's size and time, unless it is gone or locked."""
    try:
        status = path.stat()
        if sys.platform != "win32":  # where having it open would stop its writer's rename
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as stream:
                if not _lock(stream.fileno(), wait=False):
                    return None
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _lock(descriptor: int, *, wait: bool) -> bool:
    """Lock a file until it is closed. Without `wait`, return False if a writer has it locked."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:  # some drives have no locks
            return not isinstance(error, BlockingIOError)
    return True
