"""A row for each leaf: its disease and how badly it is affected."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from handlens.extraction.cache import FeatureCache
from handlens.extraction.workers import Reading, in_order
from handlens.leaf.diagnosis import shipped_model
from handlens.leaf.grades import chosen_scale
from handlens.leaf.listing import Listed, list_trial
from handlens.leaf.measuring import Asked, Surveyed, blank_row, survey_photo
from handlens.leaf.rows import LeafRow, LeafRows
from handlens.model.file import as_model
from handlens.model.model import Model
from handlens.outlines.masks import MaskFolder
from handlens.outlines.outliner import Outliner, as_head
from handlens.photos.copying import OutputFolder
from handlens.photos.find import Photos
from handlens.photos.source import Photo, check_positive
from handlens.splits.repeats import DUPLICATE, duplicate_of, find_repeats
from handlens.support.files import safe_name
from handlens.support.public import public
from handlens.support.typed import PathLike


@public
def survey_leaves(
    photos: Photos,
    model: Model | PathLike | None = None,
    *,
    outlines: Outliner | PathLike | None = None,
    disease: str | None = None,
    grades: str | None = None,
    px_per_mm: float | None = None,
    overlays: PathLike | None = None,
    masks: PathLike | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> LeafRows:
    """Diagnose and measure every leaf in the photos.

    Parameters
    ----------
    photos : path, array or Pillow image, or a sequence of them
        Photos, folders, zips, or a table with a path column. A leaf's plot and date come from the
        table, or else from its folders and its camera.
    model : Model or path, optional
        Your own model, in place of the built-in one.
    disease : {"bacterial-blight", "blast", "brown-spot"}, optional
        Grade every leaf on this disease's scale, whatever its diagnosis.
    grades : str, optional
        A scale of your own instead: each grade with its highest percentage, such as
        "1=5, 2=25, 3=100".

    Returns
    -------
    LeafRows
        A list with a `LeafRow` for each leaf. `summarise_plots` pools them.

    Examples
    --------
    >>> rows = handlens.survey_leaves("leaves/spots", disease="brown-spot")
    >>> round(rows[0].affected_percent), rows[0].grade
    (8, 4)
    """
    scale, reading = chosen_scale(disease, grades), Reading(jobs, cache, progress)
    check_positive("the pixels per mm", px_per_mm)
    judge = shipped_model() if model is None else as_model(model)
    asked = Asked(judge, as_head(outlines), scale, px_per_mm)
    return survey_listed([*list_trial(photos)], asked, reading, overlays, masks)


def survey_listed(
    listed: Sequence[Listed],
    asked: Asked,
    reading: Reading,
    overlays: PathLike | None,
    masks: PathLike | None = None,
) -> LeafRows:
    """Measure photos whose plots are known. One that a plot has twice on a date counts once."""
    photos = [entry.photo for entry in listed]
    folder = None if overlays is None else OutputFolder(Path(overlays))
    mask_folder = None if masks is None else MaskFolder(Path(masks), photos)
    asked = replace(asked, with_overlay=bool(folder), with_mask=bool(mask_folder))
    same, order = find_repeats(photos, reading)
    results: dict[int, list[LeafRow]] = {}
    counted: dict[int, list[tuple[Photo, LeafRow]]] = {}
    with closing(FeatureCache(enabled=reading.cache)) as cache:
        surveys = in_order(
            lambda at: survey_photo(listed[at], asked, cache, reading), order, reading
        )
        for place, surveyed in zip(order, surveys, strict=True):
            first, copies = surveyed.rows[0], counted.setdefault(same[place], [])
            if original := next((photo for photo, row in copies if _together(row, first)), None):
                reason, blank = duplicate_of(original), blank_row(listed[place])
                copy = replace(
                    blank, date=first.date, status=DUPLICATE, reason=reason, withheld=reason
                )
                results[place] = [copy]
                continue
            if first.label is not None:
                copies.append((photos[place], first))
            results[place] = _with_files(surveyed, photos[place], folder, mask_folder)
    for copies in counted.values():
        if (plots := len({row.plot for _, row in copies})) > 1:
            message = "The same photo counts in %d plots, though it can show only one: check %s."
            logging.getLogger("handlens").warning(
                message, plots, " and ".join(row.path for _, row in copies)
            )
    return LeafRows((row for place in range(len(listed)) for row in results[place]), asked.scale)


def _together(one: LeafRow, other: LeafRow) -> bool:
    """A copy often loses its date, whereas a leaf on a scanner can look the same a week later."""
    return one.plot == other.plot and len({one.date, other.date} - {None}) < 2


def _with_files(
    surveyed: Surveyed, photo: Photo, overlays: OutputFolder | None, masks: MaskFolder | None
) -> list[LeafRow]:
    """Write a photo's overlay and mask, and name them in its rows."""
    first, overlay = surveyed.rows[0], None
    if overlays and surveyed.overlay:
        parts = filter(None, (safe_name(first.plot), first.date, safe_name(Path(first.path).stem)))
        overlay = str(overlays.add_drawing(f"{'/'.join(parts)}.jpg", surveyed.overlay))
    mask = masks.add(photo, surveyed.mask) if masks and surveyed.mask else None
    return [replace(row, overlay=overlay, mask=mask) for row in surveyed.rows]
