"""The one way that a hot loop is compiled."""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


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


def kernel(function: Function, *, reorder_sums: bool = False) -> Function:
    """Compile `function` on first use, free of the GIL, and keep the machine code on disk.

    Kernels check no bounds: each stands behind a function that validates its input.
    """
    compile_with = partial(
        numba.njit,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz"} if reorder_sums else False,
    )
    try:
        return cast(Function, compile_with(cache=True)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, compile_with()(function))


def float_kernel(function: Function) -> Function:
    """Like `kernel`, but float sums may be reordered, which lets them use vector registers."""
    return kernel(function, reorder_sums=True)
