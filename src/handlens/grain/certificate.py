"""The certificate that a mill hands its buyer."""

import datetime
import io
import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePath
from typing import Any

from reportlab import platypus
from reportlab.graphics.shapes import Drawing, Rect, String
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle

import handlens
from handlens.grain import wording
from handlens.grain.lettering import marked_up, text_font, unprintable
from handlens.grain.lot import Lot
from handlens.grain.pooling import LengthBand
from handlens.grain.rows import TrayRow, shared_start
from handlens.photos.preview import jpeg_of
from handlens.photos.source import Skipped
from handlens.support.errors import UsageError
from handlens.support.typed import Pixels
from handlens.support.words import percent

_TITLE = "Certificate of grain analysis"
_LONGEST_NAME = 200
#: In points.
_MARGIN = 48
_WIDTH = A4[0] - 2 * _MARGIN - 12
_INK, _SOFT, _LINE, _WHOLE, _BROKEN = "#1c2521", "#56635c", "#c5cdc7", "#17684a", "#e8833f"
_VERDICTS = {"pass": _WHOLE, "fail": "#b3261e", "inconclusive": "#a84300"}
#: ReportLab keeps its fonts in one place for all documents.
_PRINTING = threading.Lock()


@dataclass(frozen=True)
class Signed:
    """Whose lot a certificate is about, and who issues it. What is None gets a line to write on."""

    lot: str | None = None
    lab: str | None = None
    operator: str | None = None

    def checked(self) -> Signed:
        """Refuse a name that could not be printed as it was typed."""
        for what, name in asdict(self).items():
            if name and len(name) > _LONGEST_NAME:
                raise UsageError(f"the {what}'s name is over {_LONGEST_NAME} characters long")
            if name and (letters := unprintable(name)):
                raise UsageError(
                    f"the certificate cannot print {letters[:3]!r} in the {what}'s name: write it "
                    "in Latin letters, or leave it out and write it in by hand"
                )
        return self


def certificate_pdf(
    rows: Sequence[TrayRow], lot: Lot, signed: Signed, overlays: Mapping[int, Pixels]
) -> bytes:
    """`overlays` are keyed by their row's place."""
    rows, lot = _without_folders(rows, lot)
    today = datetime.date.today().isoformat()

    def footer(canvas: Any, document: Any) -> None:
        made = f"{today}, made by handlens {handlens.__version__}, page {document.page}"
        line = _text(f"{signed.lot}: {made}" if signed.lot else made, 7.5, _SOFT)
        line.wrap(_WIDTH, _MARGIN)
        line.drawOn(canvas, _MARGIN + 6, _MARGIN / 2)

    with _PRINTING:
        story = [*_findings(lot, signed, today), *_remarks(rows, lot)]
        for place, picture in overlays.items():
            size = min(_WIDTH / picture.shape[1], 320 / len(picture))
            jpeg = io.BytesIO(jpeg_of(picture, 80))
            image = platypus.Image(
                jpeg, size * picture.shape[1], size * len(picture), hAlign="LEFT"
            )
            caption = _text(
                f"{rows[place].path}: {wording.photo_in_words(rows[place])}", 8.5, above=10
            )
            story.append(platypus.KeepTogether([caption, image]))
        if unshown := sum(bool(row.overlay) for row in rows) - len(overlays):
            story.append(_text(f"{unshown} more photos are not shown.", 8.5, _SOFT, 6))
        margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
        document = platypus.SimpleDocTemplate(
            stream := io.BytesIO(),
            pagesize=A4,
            title=_TITLE,
            author=signed.lab or "",
            invariant=True,
            **margins,
        )
        document.build(story, footer, footer)
    return stream.getvalue()


def _without_folders(rows: Sequence[TrayRow], lot: Lot) -> tuple[list[TrayRow], Lot]:
    """Leave out the folder that holds all the photos, which is no business of the buyer's."""
    shared = shared_start([PurePath(row.path).parent.parts for row in rows])
    above = os.path.join(*shared, "") if shared else ""

    def short(text: str | None) -> Any:
        return text and text.replace(above, "")

    left_out = [Skipped(short(photo.path), short(photo.reason)) for photo in lot.left_out]
    rows = [replace(row, path=short(row.path), reason=short(row.reason)) for row in rows]
    return rows, replace(lot, left_out=left_out, withheld=short(lot.withheld))


def _findings(lot: Lot, signed: Signed, today: str) -> list[Any]:
    unset = "the buyer's limits" if lot.verdict else "none: this is a measurement alone"
    particulars = {
        "Lot": signed.lot,
        "Date": today,
        "Laboratory": signed.lab,
        "Operator": signed.operator,
        "Standard": lot.standard.title if lot.standard else unset,
        "Sample": f"{lot.headline}, {lot.measured:,} of them measured. {wording.lot_sizes(lot)}",
    }
    shares = [
        [_text(title, 8, _SOFT) for title in ("", "share", "95% interval", "limit", "verdict")]
    ]
    for name, share, limit, verdict in lot.lines:
        figures = (
            [percent(share.share), " to ".join(map(percent, share.interval))]
            if share
            else ["not measured", ""]
        )
        shares.append(
            [*map(_text, (name, *figures, limit)), _text(verdict, 9, _VERDICTS.get(verdict, _INK))]
        )
    heading = (
        [_text(f"Verdict: {lot.verdict}", 16, _VERDICTS[lot.verdict], 12)] if lot.verdict else []
    )
    signature = [_text(title, 8, _SOFT) for title in ("Signature", "Place and date", "Stamp")]
    return [
        _text(_TITLE, 20),
        _table(
            [[_text(what, 9, _SOFT), _text(name or "")] for what, name in particulars.items()],
            (0.15, 0.85),
        ),
        *heading,
        *(_text(line, above=2) for line in wording.verdict_lines(lot)),
        _table(shares, (0.32, 0.15, 0.21, 0.17, 0.15)),
        platypus.KeepTogether(
            [platypus.Spacer(0, 34), _table([signature], (0.4, 0.35, 0.25), "LINEABOVE")]
        ),
    ]


def _remarks(rows: Sequence[TrayRow], lot: Lot) -> list[Any]:
    left_out = [_text(f"{photo.path}: {photo.reason}.", 8.5, above=2) for photo in lot.left_out]
    notes = [wording.VERDICT_RULE] * bool(lot.verdict) + wording.lot_notes(rows, lot, advice=False)
    return [
        *([_text("Photos left out", 12, above=12), *left_out] if left_out else []),
        _text("Method and remarks", 12, above=12),
        *(_text(wording.for_readers(note), 8.5, _SOFT, 2) for note in notes),
        *([platypus.KeepTogether(_histogram(lot.lengths))] if lot.lengths else []),
    ]


def _histogram(bands: Sequence[LengthBand]) -> list[Any]:
    drawing, tallest = Drawing(_WIDTH, 104), max(band.count for band in bands)
    step, rise = (_WIDTH - 16) / len(bands), 80 / tallest
    label = {"fontName": text_font().fontName, "fontSize": 7, "textAnchor": "middle"}
    for place, band in enumerate(bands):
        left, bottom = 8 + place * step, 12.0
        for count, colour in ((band.broken, _BROKEN), (band.whole, _WHOLE)):
            drawing.add(
                Rect(
                    left,
                    bottom,
                    step - 1,
                    count * rise,
                    fillColor=HexColor(colour),
                    strokeColor=None,
                )
            )
            bottom += count * rise
        if band.count:
            drawing.add(String(left + step / 2, bottom + 2, str(band.count), **label))
        if place % 4 == 0:
            drawing.add(String(left, 2, f"{band.start:g}", **label))
    return [
        _text("Lengths", 12, above=12),
        _text(wording.lengths_in_words(bands), 8.5, _SOFT),
        drawing,
    ]


def _text(text: str, size: float = 9, colour: str = _INK, above: float = 0) -> Any:
    style = ParagraphStyle(
        "",
        fontName=text_font().fontName,
        fontSize=size,
        leading=1.3 * size,
        textColor=colour,
        spaceBefore=above,
    )
    return platypus.Paragraph(marked_up(text), style)


def _table(cells: list[list[Any]], widths: Sequence[float], line: str = "LINEBELOW") -> Any:
    everywhere = (0, 0), (-1, -1)
    style = [
        (line, *everywhere, 0.4, _LINE),
        ("LEFTPADDING", *everywhere, 0),
        ("VALIGN", *everywhere, "TOP"),
    ]
    return platypus.Table(cells, [share * _WIDTH for share in widths], style=style, spaceBefore=8)
