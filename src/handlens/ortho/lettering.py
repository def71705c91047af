"""Text on a sheet, in a font that has a patient's letters."""

import contextlib
from functools import cache

import cv2
import numpy as np
from PIL import ImageFont

from handlens.support.typed import Pixels

#: Those of Linux, macOS and Windows that cover the most scripts.
_SYSTEM_FONTS = (
    "DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "Arial Unicode.ttf", "tahoma.ttf", "msyh.ttc",
    "malgun.ttf",
)  # fmt: skip


def font_for(text: str) -> str | None:
    """Return a system font that has this text, or None for the built-in one."""
    for name in () if can_write(text, None) else _SYSTEM_FONTS:
        with contextlib.suppress(OSError):
            if can_write(text, path := str(ImageFont.truetype(name).path)):
                return path
    return None


def can_write(text: str, font: str | None) -> bool:
    """Tell whether the font has all these letters: it draws a question mark for any other."""

    def drawn(letter: str) -> Pixels:
        write(canvas := np.zeros((48, 48, 3), np.uint8), letter, (24, 36), 30, (255,) * 3, font)
        return canvas

    unknown = drawn("?")
    return not any(np.array_equal(drawn(letter), unknown) for letter in set(text) - {"?"})


def write(
    canvas: Pixels,
    text: str,
    middle: tuple[int, int],
    size: int,
    ink: tuple[int, ...],
    font: str | None,
) -> None:
    text, drawn = text.encode(errors="replace").decode(), np.ascontiguousarray(canvas)
    width = cv2.getTextSize((10**5, 10**4), text, (0, 0), _face(font), size)[2]
    cv2.putText(drawn, text, (middle[0] - width // 2, middle[1]), ink, _face(font), size)
    canvas[:] = drawn


@cache
def _face(font: str | None) -> cv2.FontFace:
    return cv2.FontFace(font or "sans")
