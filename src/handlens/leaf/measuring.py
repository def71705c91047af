"""The rows of one photo."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import cv2
import numpy as np

from handlens.extraction.cache import FeatureCache
from handlens.extraction.workers import Reading
from handlens.leaf.diagnosis import confirmed, diagnosed
from handlens.leaf.diseases import disease_named
from handlens.leaf.finding import NO_LEAF, Outlined, as_given
from handlens.leaf.grades import SCALES, Scale
from handlens.leaf.listing import Listed, Review
from handlens.leaf.remembering import remembered_leaves
from handlens.leaf.rows import LeafRow
from handlens.leaf.severity import Blade, alone, measure_blades, overlay
from handlens.model.model import Model, verdicts
from handlens.outlines.greys import DAMAGED, SOUND, kinds_of
from handlens.outlines.head import PixelHead
from handlens.outlines.shot import OUTLINE_VIEW, Shot, read_shot
from handlens.photos.marks import read_greys
from handlens.photos.preview import jpeg_of
from handlens.photos.source import PhotoArray
from handlens.photos.view import View
from handlens.regions.marker_sheet import HiddenMarkerError
from handlens.support.errors import UnreadablePhotoError

REJECTED = "you rejected its outline"


@dataclass(frozen=True)
class Asked:
    """How all the photos of a survey are measured, and what is drawn of them."""

    model: Model
    outlines: PixelHead | None = None
    scale: Scale | None = None
    px_per_mm: float | None = None
    with_overlay: bool = False
    with_mask: bool = False


@dataclass(frozen=True)
class Surveyed:
    """A photo's rows, and the content of its overlay's and its mask's files."""

    rows: list[LeafRow]
    overlay: bytes | None = None
    mask: bytes | None = None


def blank_row(entry: Listed) -> LeafRow:
    return LeafRow(entry.photo.path, entry.plot, entry.date, columns=entry.columns)


def survey_photo(entry: Listed, asked: Asked, cache: FeatureCache, reading: Reading) -> Surveyed:
    blank, view = blank_row(entry), OUTLINE_VIEW.decoded_like(asked.model.recipe.view)
    try:
        shot = read_shot(entry.photo, view)
    except UnreadablePhotoError as error:
        status = "unfamiliar" if isinstance(error, HiddenMarkerError) else "unreadable"
        return Surveyed([replace(blank, status=status, reason=str(error), withheld=str(error))])
    if blank.date is None and not math.isnan(shot.taken):
        blank = replace(blank, date=datetime.fromtimestamp(shot.taken, UTC).date().isoformat())
    leaves = reviewed_leaves(shot, view, entry.review, asked.outlines, cache)
    blades, picture = measure_blades(leaves), shot.picture
    # Where no outline is sure, the pieces may not be leaves at all, and the photo gets one row.
    apart = len(blades) > 1 and any(blade.doubt in (None, REJECTED) for blade in blades)
    shown = [PhotoArray(blank.path, picture) if shot.field else entry.photo]
    if apart:
        shown = [PhotoArray(blank.path, alone(picture, leaves, blade)) for blade in blades]
    answers = verdicts(asked.model, shown, Reading(1, reading.cache, progress=False))
    rows = []
    for place, answer in enumerate(answers):
        if answer.status == "unreadable":  # it has gone since it was outlined
            return Surveyed([replace(blank, reason=answer.reason, withheld=answer.reason)])
        blade = blades[place] if blades else None
        row = replace(blank, leaf=place + 1 if apart or len(blades) == 1 else None)
        if blade is None or blade.doubt:
            row = replace(row, withheld=blade.doubt if blade else NO_LEAF)
        else:
            px_per_mm = shot.field.px_per_mm if shot.field else asked.px_per_mm
            row = _measured(row, blade, shot.zoom, px_per_mm)
        row = diagnosed(row, answer, None if row.withheld else blade, asked.model)
        row = confirmed(row, entry.review.diagnosis) if entry.review.diagnosis else row
        rows.append(_graded(row, asked.scale))
    drawn = jpeg_of(overlay(picture, leaves, blades), 90) if asked.with_overlay and blades else None
    return Surveyed(rows, drawn, shot.mask_png(leaves.greys) if asked.with_mask else None)


def reviewed_leaves(
    shot: Shot, view: View, review: Review, taught: PixelHead | None, cache: FeatureCache
) -> Outlined:
    """Return the shot's leaves as a person has left them."""
    rows, columns = shot.picture.shape[:2]
    if review.mask is None:
        leaves = remembered_leaves(shot, view, taught, cache)
    else:
        kinds = taught.kinds if taught else kinds_of(None)
        greys = cv2.resize(
            read_greys(review.mask)[0], (columns, rows), interpolation=cv2.INTER_NEAREST
        )
        greys[~np.isin(greys, [0, SOUND, *kinds])] = DAMAGED  # of a kind that is no longer taught
        leaves = as_given(np.asarray(greys, np.uint8), kinds)
    rejected = {
        leaves.labels[int(down * rows), int(across * columns)] for across, down in review.rejected
    }
    doubts = [
        REJECTED if place + 1 in rejected else doubt for place, doubt in enumerate(leaves.doubts)
    ]
    return replace(leaves, doubts=doubts)


def _measured(row: LeafRow, blade: Blade, zoom: float, px_per_mm: float | None) -> LeafRow:
    row = replace(
        row,
        affected_percent=round(blade.affected_percent, 2),
        kind_percent=blade.kind_percent,
        lesion_count=blade.lesion_count,
        longest_lesion_px=round(blade.longest_lesion * zoom, 1),
        cut_by_frame=blade.cut_by_frame,
    )
    if px_per_mm is None:
        return row
    mm = zoom / px_per_mm
    return replace(
        row,
        longest_lesion_mm=round(blade.longest_lesion * mm, 2),
        leaf_area_mm2=round(int(np.count_nonzero(blade.leaf)) * mm**2, 1),
        lesion_area_mm2=round(int(np.count_nonzero(blade.lesions)) * mm**2, 2),
        px_per_mm=round(px_per_mm, 3),
    )


def _graded(row: LeafRow, chosen: Scale | None) -> LeafRow:
    """Grade a measured leaf on the `chosen` scale, or else on that of its disease."""
    if row.affected_percent is None:
        return row
    scale = chosen or SCALES.get(disease_named(row.disease or "") or "")
    if scale is None and row.lesion_count == 0:
        return replace(row, grade=0)
    if scale is None or not scale.bands:
        name = scale.name if scale else row.disease
        cause = f"{name} has no standard scale" if name else "it has no diagnosis"
        return replace(row, ungraded=f"{cause}: choose a scale for all the leaves")
    if (grade := scale.grade(row.affected_percent, row.longest_lesion_mm)) is None:
        reason = (
            "under 4%, blast is graded by its lesions' length: give the pixels per mm, or use the "
            "marker sheet"
        )
        return replace(row, ungraded=reason)
    return replace(row, grade=grade, scale=scale.name)
