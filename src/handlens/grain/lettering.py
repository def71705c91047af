"""Names as text in a PDF: Latin, Greek, Cyrillic, Georgian, Thai, Chinese, Japanese or Korean."""

import io
import unicodedata
from functools import cache
from itertools import groupby
from xml.sax.saxutils import escape

from pymupdf_fonts import myfont
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

#: Fonts that every PDF reader supplies, by the legacy encoding whose characters each holds.
_EAST_ASIAN = {"gbk": "STSong-Light", "shift_jis": "HeiseiMin-W3", "euc_kr": "HYSMyeongJo-Medium"}


@cache
def text_font() -> TTFont:
    """Return FiraGO, ready for use."""
    pdfmetrics.registerFont(font := TTFont("FiraGO", io.BytesIO(myfont("figo"))))
    return font


def unprintable(text: str) -> str:
    """Return those characters of a text that no font can show rightly."""
    return "".join(letter for letter in _tidy(text) if _font_of(letter) is None)


def marked_up(text: str) -> str:
    """Return a text for a ReportLab paragraph. An unprintable character is given by its number."""
    runs = []
    for font, letters in groupby(_tidy(text), _font_of):
        shown = (letter if font else f"[U+{ord(letter):04X}]" for letter in letters)
        runs.append(f'<font name="{font or text_font().fontName}">{escape("".join(shown))}</font>')
    return "".join(runs)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


@cache
def _font_of(letter: str) -> str | None:
    """Letters that are joined, reordered or written from the right would come out wrong."""
    if unicodedata.bidirectional(letter) in ("R", "AL") or "DEVANAGARI" in unicodedata.name(
        letter, ""
    ):
        return None
    if ord(letter) in text_font().face.charToGlyph and letter.isprintable():
        return str(text_font().fontName)
    for encoding, name in _EAST_ASIAN.items():
        if len(letter.encode(encoding, "ignore")) == 2:
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None
