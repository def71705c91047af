"""Measuring one photo of grains."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from handlens.extraction.workers import Reading
from handlens.grain.blemishes import REFERENCE, Reference, find_blemishes, reference_of
from handlens.grain.breakage import find_broken, is_credible
from handlens.grain.corrections import (
    BY_HAND,
    BY_LIKENESS,
    Correction,
    Lesson,
    lessons_of,
    looks_of,
    named_by_hand,
    named_by_likeness,
)
from handlens.grain.masks import damaged_percents, mask_png
from handlens.grain.naming import Findings
from handlens.grain.overlay import NOT_MEASURED, mark_of, overlay
from handlens.grain.rows import TrayRow
from handlens.grain.scatter import NoGrainsError
from handlens.grain.tray import Tray, read_tray
from handlens.grain.tray_row import tray_row
from handlens.photos.source import Photo
from handlens.photos.view import FULL_VIEW
from handlens.regions.marker_sheet import HiddenMarkerError
from handlens.support.errors import HandlensError, UnreadablePhotoError

if TYPE_CHECKING:
    from handlens.model.model import Model
    from handlens.outlines.head import PixelHead

_NO_REFERENCE = (
    "The reference lot was not used for a photo whose background or light differs from its own, or "
    "is too dark to compare."
)


@dataclass(frozen=True)
class Asked:
    """How every photo of a run is measured."""

    model: Model | None = None
    expect: str | None = None
    whole_mm: float | None = None
    whole_px: float | None = None
    outlines: PixelHead | None = None
    reference: Reference | None = None
    lessons: Sequence[Lesson] = ()
    with_overlay: bool = False
    with_mask: bool = False


@dataclass(frozen=True)
class Measured:
    """A photo's row, and the content of its overlay's and its mask's files."""

    row: TrayRow
    overlay: bytes | None = None
    mask: bytes | None = None


def measure_photo(
    photo: Photo, corrections: Sequence[Correction], asked: Asked, reading: Reading
) -> Measured:
    try:
        findings, doubt = _findings(_tray(photo, asked), asked)
    except NoGrainsError as error:
        found = error.found if asked.with_overlay else None
        drawn = overlay(found, [NOT_MEASURED] * len(found.outlines)) if found else None
        return Measured(TrayRow(photo.path, "unfamiliar", str(error)), drawn)
    except UnreadablePhotoError as error:
        status = "unfamiliar" if isinstance(error, HiddenMarkerError) else "unreadable"
        return Measured(TrayRow(photo.path, status, str(error)))
    tray, grains = findings.tray, findings.grains()
    if asked.lessons:
        looks = looks_of(tray, findings.blemishes.colours)
        alike = named_by_likeness([*map(mark_of, grains)], looks, asked.lessons)
        grains = findings.renamed(grains, alike, BY_LIKENESS)
        grains = findings.renamed(grains, named_by_hand(tray, corrections), BY_HAND)
    if asked.model is not None:
        from handlens.grain.varieties import with_varieties

        grains = with_varieties(tray, grains, asked.model, reading)
    marks = [mark_of(grain, asked.expect) for grain in grains]
    row = tray_row(findings, grains, asked.model, asked.expect, doubt)
    if asked.reference and row.colour_basis != REFERENCE:
        row = replace(row, notes=[*row.notes, _NO_REFERENCE])
    return Measured(
        row,
        overlay(tray.scatter, marks) if asked.with_overlay else None,
        mask_png(tray) if asked.with_mask else None,
    )


def lessons_from(photo: Photo, corrections: Sequence[Correction], asked: Asked) -> list[Lesson]:
    """Return what the corrections of one photo teach: nothing, if it can no longer be counted."""
    try:
        findings, _ = _findings(_tray(photo, asked), asked)
    except UnreadablePhotoError:
        return []
    tray, found = findings.tray, [*map(mark_of, findings.grains())]
    return lessons_of(
        found, looks_of(tray, findings.blemishes.colours), named_by_hand(tray, corrections)
    )


def reference_from(photo: Photo, asked: Asked) -> Reference:
    """Return the colours in a photo of a sound lot."""
    try:
        return reference_of(_tray(photo, asked))
    except UnreadablePhotoError as error:
        raise HandlensError(f"{photo.path} cannot serve as the reference lot: {error}") from error


def _tray(photo: Photo, asked: Asked) -> Tray:
    return read_tray(photo, asked.model.recipe.view if asked.model else FULL_VIEW, asked.outlines)


def _findings(tray: Tray, asked: Asked) -> tuple[Findings, str | None]:
    """Return the findings, and why a given whole length was not used, if it was not."""
    scale, zoom, doubt = tray.scale.px_per_mm, tray.scatter.zoom, None
    if asked.whole_mm and not scale and not tray.scale.doubt:
        raise HandlensError(
            f"the scale of {tray.path} is not known: give --px-per-mm, or --whole-length-px"
        )
    given = asked.whole_mm * scale if asked.whole_mm and scale else asked.whole_px
    if given and not is_credible(tray.pieces, given * zoom):
        seen = find_broken(tray.pieces, None).length / zoom
        unit, per_unit = ("mm", scale) if asked.whole_mm and scale else ("pixels", 1)
        also = ", and the scale" * bool(asked.whole_mm)
        doubt = (
            f"whole grains here seem about {seen / per_unit:.3g} {unit} long, so the whole length "
            f"of {given / per_unit:g} was not used: check it{also}"
        )
    breakage = find_broken(tray.pieces, given * zoom if given and not doubt else None)
    return Findings(
        tray, breakage, find_blemishes(tray, asked.reference), damaged_percents(tray)
    ), doubt
