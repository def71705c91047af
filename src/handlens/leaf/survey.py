"""A row for each leaf: its disease and how badly it is affected."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from handlens.extraction.workers import Reading, in_order
from handlens.leaf.grades import disease_named, grade, scale_named
from handlens.leaf.outline import find_leaves
from handlens.leaf.recipes import LEAF_VIEW
from handlens.leaf.severity import NARROWEST, Blade, alone, measure_blades, overlay
from handlens.model.file import as_model
from handlens.model.model import Model, verdicts
from handlens.model.prediction import Prediction
from handlens.photos.copying import OutputFolder
from handlens.photos.dataset import read_dataset
from handlens.photos.decode import decoded
from handlens.photos.facts import facts_of
from handlens.photos.find import Photos, as_photos, gather
from handlens.photos.preview import jpeg_of
from handlens.photos.source import Photo, PhotoArray, check_positive, warn_skipped
from handlens.photos.table import TABLE_SUFFIXES
from handlens.photos.tabular import RowList
from handlens.splits.repeats import DUPLICATE, duplicate_of, find_repeats
from handlens.support.errors import UnreadablePhotoError
from handlens.support.files import safe_name
from handlens.support.public import public
from handlens.support.typed import PathLike

SHIPPED_HEAD = Path(__file__).with_name("leaf.lens")
NO_LESIONS = "no lesions"
_NO_BACKGROUND = "the leaf cannot be told from its background: lay it on plain paper"
_TOO_SMALL = "the leaf is too few pixels wide: come closer"


@dataclass(frozen=True)
class LeafRow:
    """One leaf, or a photo in which none could be outlined.

    `label` is the best guess; `disease` repeats it only where it is a finding. Where severity is
    withheld, its fields are None and `withheld` says why. `columns` carries a table's own columns.
    """

    path: str
    plot: str
    leaf: int | None = None
    label: str | None = None
    confidence: float | None = None
    status: str = "unreadable"
    reason: str | None = None
    disease: str | None = None
    affected_percent: float | None = None
    grade: int | None = None
    scale: str | None = None
    lesion_count: int | None = None
    longest_lesion_px: float | None = None
    longest_lesion_mm: float | None = None
    cut_by_frame: bool | None = None
    withheld: str | None = None
    overlay: str | None = None
    columns: dict[str, str] = field(default_factory=dict)


class LeafRows(RowList[LeafRow]):
    """A list of `LeafRow`."""

    row_type = LeafRow


@public
def survey_leaves(
    photos: Photos,
    model: Model | PathLike | None = None,
    *,
    disease: str | None = None,
    px_per_mm: float | None = None,
    overlays: PathLike | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> LeafRows:
    """Diagnose and measure every leaf in the photos.

    Parameters
    ----------
    photos : path, array or Pillow image, or a sequence of them
        Photos, folders, zips, or a table with a path column. A leaf's plot is its folder, or the
        table's plot column.
    model : Model or path, optional
        Your own model, in place of the built-in one.
    disease : {"bacterial-blight", "brown-spot"}, optional
        Grade every leaf on this disease's scale, whatever its diagnosis.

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
    scale = scale_named(disease)
    check_positive("the pixels per mm", px_per_mm)
    reading, found = Reading(jobs, cache, progress), list(_blank_rows(photos))
    folder = None if overlays is None else OutputFolder(Path(overlays))
    judge = as_model(SHIPPED_HEAD if model is None else model)

    def one(at: int) -> tuple[list[LeafRow], bytes | None]:
        rows, drawn = _survey(*found[at], judge, cache, with_overlay=folder is not None)
        return [_finished(row, scale, px_per_mm) for row in rows], drawn

    given = [photo for photo, _ in found]
    same, order = find_repeats(given, reading)
    results: dict[int, list[LeafRow]] = {}
    counted: dict[int, dict[str, int]] = {}
    for at, (rows, drawn) in zip(order, in_order(one, order, reading), strict=True):
        blank, plots = found[at][1], counted.setdefault(same[at], {})
        if rows[0].label is not None and (first := plots.setdefault(blank.plot, at)) != at:
            reason = duplicate_of(given[first])
            rows = [replace(blank, status=DUPLICATE, reason=reason, withheld=reason)]
        elif folder is not None and drawn is not None:
            name = f"{safe_name(blank.plot)}/{safe_name(Path(blank.path).stem)}.jpg"
            written = str(folder.add_drawing(name, drawn))
            rows = [replace(row, overlay=written) for row in rows]
        results[at] = rows
    for plots in (plots for plots in counted.values() if len(plots) > 1):
        logging.getLogger("handlens").warning(
            "The same photo counts in %d plots, though it can show only one: check %s.",
            len(plots),
            " and ".join(given[at].path for at in plots.values()),
        )
    return LeafRows(row for at in range(len(found)) for row in results[at])


def _blank_rows(photos: Photos) -> Iterator[tuple[Photo, LeafRow]]:
    """Yield each photo with its plot: a table's `plot` column, or else its folder."""
    for given in as_photos(photos):
        if isinstance(given, PhotoArray):
            yield given, LeafRow(given.path, "")
        elif given.location or Path(given.path).suffix.lower() not in TABLE_SUFFIXES:
            yield from ((photo, LeafRow(photo.path, _folder(photo))) for photo in gather(given))
        else:
            dataset = read_dataset(given.path, need_labels=False)
            for sample in dataset.samples:
                known = {"given label": sample.label, "group": sample.group}
                columns = {name: cell for name, cell in known.items() if cell} | sample.notes
                plot = next(
                    (columns.pop(name) for name in [*columns] if name.lower() == "plot"),
                    _folder(sample.photo),
                )
                yield sample.photo, LeafRow(sample.photo.path, plot, columns=columns)
            warn_skipped(dataset.skipped)


def _folder(photo: Photo) -> str:
    """Name the folder as it was given, so that two folders called "1" stay two plots."""
    parent = Path(photo.path).parent
    return parent.as_posix() if parent.name else Path(os.path.abspath(parent)).name


def _survey(
    photo: Photo, blank: LeafRow, model: Model, cache: bool, *, with_overlay: bool
) -> tuple[list[LeafRow], bytes | None]:
    view = LEAF_VIEW.decoded_like(model.recipe.view)
    try:
        with photo.opened() as (content, _), decoded(content, view) as picture:
            zoom = facts_of(content, view.decoding).long_side / max(picture.shape[:2])
    except UnreadablePhotoError as error:
        return [replace(blank, reason=str(error), withheld=str(error))], None
    leaves = find_leaves(picture)
    blades = [] if leaves is None else measure_blades(picture, leaves)
    shown = [PhotoArray(photo.path, picture) if model.recipe.view == view else photo]
    if leaves is not None and len(blades) > 1:
        shown = [PhotoArray(photo.path, alone(picture, leaves, blade)) for blade in blades]
    rows = [
        _diagnosed(blank, answer) for answer in verdicts(model, shown, Reading(1, cache, False))
    ]
    if not blades or rows[0].status == "unreadable":
        return [replace(rows[0], withheld=rows[0].reason if blades else _NO_BACKGROUND)], None
    rows = [
        _measured(replace(row, leaf=number), blade, zoom)
        for number, (row, blade) in enumerate(zip(rows, blades, strict=True), start=1)
    ]
    return rows, jpeg_of(overlay(picture, blades), 90) if with_overlay else None


def _diagnosed(row: LeafRow, answer: Prediction) -> LeafRow:
    row = replace(
        row,
        label=answer.label,
        confidence=answer.confidence,
        status=answer.status,
        reason=answer.reason,
    )
    return replace(row, disease=answer.label) if answer.status == "ok" else row


def _measured(row: LeafRow, blade: Blade, zoom: float) -> LeafRow:
    row = replace(row, cut_by_frame=blade.cut_by_frame)
    if not blade.lesion_count:
        row = replace(row, disease=None)
        # Something green and unspotted is a healthy leaf only if it looks like a leaf.
        if row.status != "unfamiliar" or blade.length >= 2 * blade.width:
            row = replace(row, label=NO_LESIONS, confidence=None, status="ok", reason=None)
    if blade.width < NARROWEST:
        doubted = replace(row, status="unfamiliar", reason=_TOO_SMALL, disease=None)
        return replace(doubted, withheld=_TOO_SMALL)
    return replace(
        row,
        affected_percent=round(blade.affected_percent, 2),
        lesion_count=blade.lesion_count,
        longest_lesion_px=round(blade.longest_lesion * zoom, 1),
    )


def _finished(row: LeafRow, scale: str | None, px_per_mm: float | None) -> LeafRow:
    if row.affected_percent is None or row.longest_lesion_px is None:
        return row
    scale = scale or disease_named(row.disease or "")
    level = 0 if row.lesion_count == 0 and scale is None else grade(scale, row.affected_percent)
    length = None if px_per_mm is None else round(row.longest_lesion_px / px_per_mm, 2)
    return replace(
        row, grade=level, scale=None if level is None else scale, longest_lesion_mm=length
    )
