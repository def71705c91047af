"""The one way that a hot loop is compiled."""

import contextlib
import logging
import pickle
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
from numba.core import caching, event, serialize


@cache
def _announce_compile() -> None:
    logging.getLogger("handlens").info(
        "Compiling for this computer: a few seconds, on the first run only."
    )


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, compile_event: Any) -> None:
        if compile_event.data["dispatcher"].py_func.__module__.startswith("handlens."):
            _announce_compile()

    def on_end(self, compile_event: Any) -> None:
        """Numba requires this method; there is nothing to say at the end."""


event.register("numba:compile", _CompileListener())


class _CheckedFiles:
    """Numba's cache files for one function. An entry that is damaged or stale counts as absent.

    Numba itself would run damaged machine code, or older code that a failed write left in place.
    """

    def __init__(self, files: Any, source_stamp: object) -> None:
        self._files, self._source_stamp = files, source_stamp

    def load(self, key: object) -> object:
        with contextlib.suppress(Exception):  # damaged pickles raise many kinds
            content, checksum = self._files.load(key)
            if zlib.crc32(content) == checksum:
                made_for, code = pickle.loads(content)
                return code if made_for == (self._source_stamp, key) else None
        return None

    def save(self, key: object, code: object) -> None:
        content = serialize.dumps(((self._source_stamp, key), code))
        entry = content, zlib.crc32(content)
        try:
            self._files.save(key, entry)
        except Exception:  # saving reads the index, which may be damaged
            self.flush()
            self._files.save(key, entry)

    def flush(self) -> None:
        self._files.flush()


class _OptionalCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so when it cannot be read or written the work goes on."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(
            self._cache_file, self._impl.locator.get_source_stamp()
        )

    def save_overload(self, signature: object, code: object) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, code)


def compiled[Function: Callable[..., Any]](
    function: Function, *, reorder_sums: bool = False
) -> Function:
    """Compile `function` on first use, free of the GIL, and keep the machine code on disk.

    Such loops check no bounds: each stands behind a function that validates its input.
    """
    dispatcher: Any = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz"} if reorder_sums else False,
    )
    # This fails where neither the install nor the user's cache folder can be written.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _OptionalCache(function)
    return cast(Function, dispatcher)


def compiled_sums[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `compiled`, but float sums may be reordered, which lets them use vector registers."""
    return compiled(function, reorder_sums=True)
