"""What is said about a lot, alike in the terminal, the report, the certificate and the app."""

import math
import re
from collections.abc import Sequence

from handlens.grain.classes import FOR_BROWN_RICE
from handlens.grain.limits import AT_LEAST
from handlens.grain.lot import Lot
from handlens.grain.pooling import MASS_METHOD, LengthBand
from handlens.grain.rows import TrayRow
from handlens.support.words import counted, percent

VERDICT_RULE = (
    "A limit is passed or failed only if the whole 95% interval lies on one side of it. The "
    "interval allows for the size of the sample, and for things that could be judged either way."
)
_NO_BASIS = (
    "Chalk and colour were judged against neighbouring grains alone, so those shares are the least "
    "that there are, and a limit on them cannot pass."
)
_FOR_A_BASIS = " For more, use the marker sheet, or give --reference a photo of a sound lot."
#: Wilson's interval for none in n reaches this share of n, plus itself.
_Z_SQUARED = 1.96**2
_OPTIONS_IN_WORDS = (
    (r"give --px-per-mm", "give the pixels per mm"),
    (r"give --whole-length-px", "give the whole length in pixels"),
    (r"give --whole-length", "give the whole length in mm"),
    (r"give --reference a photo", "give a reference photo"),
    (r"(give|give it as) --dpi ([\d.]*\d)", r"\1 \2 dpi"),
    (r"the sheet from --marker-sheet", "the marker sheet"),
)


def for_readers(text: str) -> str:
    """Put words in place of the command's options, which the reader of a report may not know."""
    for option, words in _OPTIONS_IN_WORDS:
        text = re.sub(option, words, text)
    return text


def lot_sizes(lot: Lot) -> str:
    """Return a sentence on the whole grains, or nothing if there are none."""
    if not (sizes := lot.sizes):
        return ""
    parts = [f"{sizes['ratio']} times as long as wide ({sizes['shape_class']})"]
    if "length_mm" in sizes:
        parts.insert(0, f"{sizes['length_mm']} x {sizes['width_mm']} mm ({sizes['length_class']})")
    if lot.whiteness:
        parts.append(f"whiteness {lot.whiteness}")
    return f"Whole grains: {', '.join(parts)}."


def verdict_lines(lot: Lot) -> list[str]:
    """Return the sentences that give the verdict and the grade, or none if there is no limit."""
    if not lot.verdict:
        return []
    standard = lot.standard
    lines = [f"Against {standard.title if standard else 'the limits'}: {lot.verdict}."]
    if standard and standard.verdicts:
        passed = [name for name, verdict in standard.verdicts.items() if verdict == "pass"]
        possible = [name for name, verdict in standard.verdicts.items() if verdict != "fail"]
        sure = f"surely {passed[0]} or better" if passed else "no grade is sure"
        lines += [f"As measured, the lot is {standard.grade}."] * bool(standard.grade)
        lines += [f"It is at best {name}, and {sure}." for name in possible[:1]]
    if lot.withheld:
        lines.append(f"It cannot pass, because {lot.withheld}.")
    if standard and standard.not_judged:
        lines.append(f"A photo cannot judge {'; '.join(standard.not_judged)}.")
    return lines


def photo_in_words(row: TrayRow) -> str:
    if row.count is None:
        return f"not counted, because {row.reason}."
    broken = "" if row.broken_share is None else f", {percent(row.broken_share)} broken"
    scale = f"{row.px_per_mm:.4g} pixels per mm ({row.scale})" if row.scale else "no scale"
    return f"{counted(row.count, 'grain')}{broken}, {row.foreign} foreign; {scale}."


def lengths_in_words(bands: Sequence[LengthBand]) -> str:
    unit = "mm" if bands[0].unit == "mm" else "% of a whole kernel's"
    return f"Grains by their length, in {unit}. Whole ones are green, and broken ones orange."


def lot_notes(rows: Sequence[TrayRow], lot: Lot, *, advice: bool = True) -> list[str]:
    """Return what was assumed, doubted or corrected, and `advice` on how to make it surer."""
    photos = [row for row in rows if row.count is not None]
    notes = [f"{row.path}: {row.reason}." for row in photos if row.reason]
    notes += dict.fromkeys(note for row in rows for note in row.notes)
    if bases := {row.colour_basis for row in photos}:
        against = (
            f"Chalk and colour were judged against the {' or the '.join(sorted(map(str, bases)))}."
        )
        notes.append(_NO_BASIS + _FOR_A_BASIS * advice if None in bases else against)
    notes += _too_few(lot)
    ways = [grain.corrected for row in photos for grain in row.grains if grain.corrected]
    if ways:
        counts = (f"{counted(ways.count(way), 'thing')} {way}" for way in sorted({*ways}))
        notes.append(f"Renamed after a person's corrections: {' and '.join(counts)}.")
    if lot.composition and not lot.composition.corrected:
        notes.append("The model has no score, so the varieties are not corrected for its mistakes.")
    scaled = sum(bool(row.scale) for row in photos)
    if photos and not scaled and advice:
        notes.append("For sizes in mm, give --px-per-mm, or use the sheet from --marker-sheet.")
    elif 0 < scaled < len(photos):
        notes.append(f"Sizes are those of the {counted(scaled, 'photo')} with a scale.")
    return [*notes, *[MASS_METHOD] * bool(photos), *[FOR_BROWN_RICE] * bool(lot.sizes)]


def _too_few(lot: Lot) -> list[str]:
    """Say which limit could not pass with so few grains, even if none were at fault."""
    allowed = {
        name: 1 - check.limit if name in AT_LEAST else check.limit
        for name, check in lot.checks.items()
        if check.verdict == "inconclusive" and name in lot.shares
    }
    needs = {name: _Z_SQUARED * (1 - share) / share for name, share in allowed.items() if share}
    short = [(need, name) for name, need in needs.items() if need > lot.shares[name].n]
    if not short:
        return []
    need, name = max(short)
    return [f"To pass the limit on {name}, even a faultless lot needs {math.ceil(need):,} grains."]
