"""Telling a fault of the computer from one of the input, and naming its remedy."""

import errno
import re
from collections.abc import Iterator
from typing import Any

from handlens.support.errors import ComputerError, HandlensError

_NO_MEMORY = "this computer ran out of memory: close other programs, or try --jobs 1"
_NO_SPACE = "the disk is full: free some space, and try again"
_NO_HANDLES = "too many files are open: close other programs, or try --jobs 1"
FAULTS_BY_CODE = {
    errno.ENOMEM: _NO_MEMORY,
    errno.ENOSPC: _NO_SPACE,
    errno.EDQUOT: "your share of the disk is full: free some space, and try again",
    errno.EMFILE: _NO_HANDLES,
    errno.ENFILE: _NO_HANDLES,
}
_REMEDIES = {
    errno.EACCES: "check its permissions",
    errno.EPERM: "check its permissions",
    **dict.fromkeys((errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST), "check the name"),
}
#: How the compiled libraries say it: their errors have no code.
_OUT_OF_MEMORY = re.compile(
    r"out of memory|insufficient memory|bad[_ ]alloc|failed to allocate|memory allocation"
    r"|can't start new thread|decoder error -9",
    re.IGNORECASE,
)


def computer_fault(error: BaseException) -> str | None:
    """Say what is wrong with the computer and what to do; None if `error` shows no such fault."""
    if isinstance(error, HandlensError):
        return None  # it has its message, which may quote a user's words
    if isinstance(error, MemoryError):
        return _NO_MEMORY
    if isinstance(error, ImportError):
        return _not_loaded(error.name or "a library", error)
    # A damaged file can ask for a place before its start, which is an invalid argument.
    if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
        remedy = _REMEDIES.get(error.errno or 0, "check the drive")
        reason = FAULTS_BY_CODE.get(error.errno or 0, f"{error.strerror}: {remedy}, and try again")
        return f"{error.filename}: {reason}" if error.filename else reason
    return _NO_MEMORY if _OUT_OF_MEMORY.search(str(error)) else None


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    """Yield `error`, then the error that led to it, and so on."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def library(name: str) -> Any:
    """Import a compiled library. Whatever stops that is the computer's fault."""
    try:
        return __import__(name)
    except Exception as error:  # each library has its own error for a missing part
        fault = None if isinstance(error, ImportError) else computer_fault(error)
        raise ComputerError(fault or _not_loaded(name, error)) from error


def _not_loaded(name: str, error: BaseException) -> str:
    detail = " ".join(str(error).split())[:200]
    return f"{name} cannot be loaded on this computer ({detail}): install handlens again"
