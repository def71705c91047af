"""The outliner that ships with handlens. Saved models depend on its weights."""

import threading
from functools import cache
from pathlib import Path

import numpy as np

from handlens.outlines.appearance import Appearance, appearance_of
from handlens.outlines.head import Outline, PixelHead, outline_of
from handlens.outlines.outliner import load_outliner
from handlens.support.typed import Pixels

SHIPPED_OUTLINER = Path(__file__).with_name("outlines-1.lens")
#: Each thread's last answer: measuring and diagnosing ask for that of one picture in turn.
_LAST = threading.local()


@cache
def shipped_head() -> PixelHead:
    return load_outliner(SHIPPED_OUTLINER).head


def shipped_outline(picture: Pixels) -> tuple[Appearance, Outline]:
    last: tuple[Appearance, Outline] | None = getattr(_LAST, "answer", None)
    if last is None or not np.array_equal(last[0].picture, picture):
        appearance = appearance_of(picture.copy(), shipped_head().patches)
        last = _LAST.answer = appearance, outline_of(shipped_head(), appearance)
    return last
