"""Text on a sheet, in any script: ordered, joined, and in a font that has its letters."""

import contextlib
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

import numpy as np
import uharfbuzz
from bidi.algorithm import get_display
from PIL import Image, ImageFont
from pymupdf_fonts import myfont

from handlens.support.typed import Array, Pixels

#: Those of Windows, macOS and Linux that cover what FiraGO, the built-in font, does not.
_SYSTEM_FONTS = (
    "msyh.ttc", "YuGothR.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "ebrima.ttf",
    "LeelawUI.ttf", "mmrtext.ttf", "segoeui.ttf", "Arial Unicode.ttf", "Hiragino Sans GB.ttc",
    "AppleSDGothicNeo.ttc", "NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf",
    "wqy-microhei.ttc", "wqy-zenhei.ttc", "DejaVuSans.ttf", "FreeSerif.ttf",
)  # fmt: skip


def can_write(text: str, font: str | None) -> bool:
    return all(_face_for(letter, font) for letter in text)


def write(
    canvas: Pixels,
    text: str,
    middle: tuple[int, int],
    size: int,
    ink: tuple[int, ...],
    font: str | None,
) -> None:
    """Write a line about the `middle` of its baseline, smaller if it would not fit."""
    cover = _coverage(text, size, font)
    if cover.shape[1] > canvas.shape[1]:
        cover = _coverage(text, size := size * canvas.shape[1] // cover.shape[1], font)
    picture = Image.fromarray(canvas)
    corner = middle[0] - cover.shape[1] // 2, middle[1] - 2 * size
    picture.paste(ink, corner, Image.fromarray(cover))
    canvas[:] = np.asarray(picture)


def glyphs_of(text: str, font: str | None) -> Iterator[tuple[uharfbuzz.Font, int, complex]]:
    """Yield each glyph from left to right, with its place in ems; and then the end, as glyph -1.

    A letter that no font has is written as its Unicode number.
    """
    text = "".join(own if _face_for(own, font) else f"[U+{ord(own):04X}]" for own in text)
    pen, shaper = 0j, uharfbuzz.Font(_built_in())
    for (face, is_backwards), run in groupby(_runs(get_display(text), font), lambda own: own[1:]):
        letters = "".join(letter for letter, *_ in run)
        shaper, buffer = uharfbuzz.Font(face), uharfbuzz.Buffer()
        buffer.add_str(letters[::-1] if is_backwards else letters)
        buffer.guess_segment_properties()
        uharfbuzz.shape(shaper, buffer)
        for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            yield shaper, glyph.codepoint, pen + complex(place.x_offset, place.y_offset) / face.upem
            pen += place.x_advance / face.upem
    yield shaper, -1, pen


def _runs(shown: str, font: str | None) -> Iterator[tuple[str, uharfbuzz.Face, bool]]:
    """Yield each letter with its font, and whether it is of a script that runs right to left."""
    for letter in shown:
        script = unicodedata.name(letter, "").partition(" ")[0]
        is_mark = unicodedata.category(letter) == "Mn" and script in ("ARABIC", "HEBREW")
        is_backwards = is_mark or unicodedata.bidirectional(letter) in ("R", "AL")
        yield letter, _face_for(letter, font), is_backwards


def _coverage(text: str, size: int, font: str | None) -> Array:
    """Return how much ink each pixel gets. The baseline is two of three sizes down."""
    *glyphs, (_, _, end) = glyphs_of(text, font)
    raster, shape = uharfbuzz.RasterDraw(), (3 * size, int(end.real * size) + 2)
    raster.extents = uharfbuzz.RasterExtents(0, 0, shape[1], shape[0], 0)
    for shaper, glyph, place in glyphs:
        zoom = size / shaper.face.upem
        raster.transform = zoom, 0, 0, zoom, size * place.real, size * (1 + place.imag)
        raster.draw_glyph(shaper, glyph)
    image = raster.render()
    return np.frombuffer(image.buffer, np.uint8).reshape(shape[0], -1)[::-1, : shape[1]].copy()


@cache
def _face_for(letter: str, font: str | None) -> uharfbuzz.Face | None:
    def faces() -> Iterator[uharfbuzz.Face]:
        yield from [_face_in(font)] if font else []
        yield _built_in()
        yield from filter(None, map(_system_face, _SYSTEM_FONTS))

    found = (face for face in faces() if uharfbuzz.Font(face).get_nominal_glyph(ord(letter)))
    return next(found, None)


@cache
def _built_in() -> uharfbuzz.Face:
    return uharfbuzz.Face(myfont("figo"))


@cache
def _face_in(path: str) -> uharfbuzz.Face:
    return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path))


@cache
def _system_face(name: str) -> uharfbuzz.Face | None:
    with contextlib.suppress(OSError):
        return _face_in(str(ImageFont.truetype(name).path))
    return None
