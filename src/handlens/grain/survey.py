"""A row for each photo of scattered grains, holding a row for each grain."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from handlens.extraction.cache import FeatureCache
from handlens.extraction.workers import Reading, in_order
from handlens.grain.corrections import Correction
from handlens.grain.lot import model_and_variety
from handlens.grain.measuring import Asked, Measured, lessons_from, reference_from
from handlens.grain.remembering import key_of, remembered
from handlens.grain.rows import TrayRow, TrayRows
from handlens.outlines.masks import MaskFolder
from handlens.photos.copying import OutputFolder
from handlens.photos.find import Photos, gather
from handlens.photos.source import Photo, at_scale, check_positive
from handlens.splits.repeats import DUPLICATE, duplicate_of, find_repeats
from handlens.support.errors import UsageError
from handlens.support.files import safe_name
from handlens.support.public import public
from handlens.support.typed import PathLike

if TYPE_CHECKING:
    from handlens.model.model import Model
    from handlens.outlines.outliner import Outliner

_REFERENCE = "it shows the reference lot"


@public
def survey_grains(
    photos: Photos,
    model: "Model | PathLike | None" = None,
    *,
    outlines: "Outliner | PathLike | None" = None,
    expect: str | None = None,
    px_per_mm: float | None = None,
    whole_length: float | None = None,
    whole_length_px: float | None = None,
    reference: Photos | None = None,
    overlays: PathLike | None = None,
    masks: PathLike | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> TrayRows:
    """Count, measure and grade the grains in each photo.

    Parameters
    ----------
    model : Model, path or "koklu", optional
        Names each whole grain's variety. "koklu" is the built-in model.
    expect : str, optional
        The variety whose purity is wanted. Without a model, it is one of the built-in model's.
    whole_length : float, optional
        A whole kernel's length in mm. By default it is assumed from each photo.
    whole_length_px : float, optional
        The same, in pixels.
    reference : path, array or Pillow image, optional
        One photo of a sound lot on the same background, against which chalk and colour are judged.

    Returns
    -------
    TrayRows
        A list with a `TrayRow` for each photo. `summarise_lot` pools them.

    Examples
    --------
    >>> rows = handlens.survey_grains("trays")
    >>> rows[0].count, len(rows.grains)
    (33, 33)
    """
    asked = asking(model, expect, whole_length, whole_length_px, outlines)
    found = [at_scale(photo, px_per_mm) for photo in gather(photos)]
    sound = [] if reference is None else gather(reference)
    if reference is not None and len(sound) != 1:
        raise UsageError(f"the reference must be one photo of a sound lot, not {len(sound)}")
    folders = (folder if folder is None else Path(folder) for folder in (overlays, masks))
    return survey_trays(
        found, next(iter(sound), None), {}, asked, Reading(jobs, cache, progress), *folders
    )


def asking(
    model: Model | PathLike | None,
    expect: str | None,
    whole_mm: float | None,
    whole_px: float | None,
    outlines: Outliner | PathLike | None,
) -> Asked:
    """Check what is asked, and open its files."""
    for length in (whole_mm, whole_px):
        check_positive("the whole length", length)
    if whole_mm and whole_px:
        raise UsageError("give the whole length once: in mm, or in pixels")
    asked = Asked(*model_and_variety(model, expect), whole_mm, whole_px)
    if outlines is None:
        return asked
    from handlens.outlines.outliner import as_head

    return replace(asked, outlines=as_head(outlines))


def survey_trays(
    photos: Sequence[Photo],
    reference: Photo | None,
    corrections: Mapping[int, Sequence[Correction]],
    asked: Asked,
    reading: Reading,
    overlays: Path | None = None,
    masks: Path | None = None,
) -> TrayRows:
    """Measure the photos. `corrections` are keyed by a photo's place, and teach about all photos.

    A copy of an earlier photo, or of the reference, is not counted.
    """
    asked = replace(asked, with_overlay=overlays is not None, with_mask=masks is not None)
    if reference:
        asked = replace(asked, reference=reference_from(reference, asked))
    lessons = (lessons_from(photos[at], marks, asked) for at, marks in corrections.items() if marks)
    asked = replace(asked, lessons=[lesson for own in lessons for lesson in own])
    folder, mask_folder = overlays and OutputFolder(overlays), masks and MaskFolder(masks, photos)
    same, order = find_repeats([*photos, *filter(None, [reference])], reading)
    rows = {
        at: TrayRow(photo.path, DUPLICATE, _REFERENCE)
        for at, photo in enumerate(photos)
        if reference and same[at] == same[len(photos)]
    }
    order = [at for at in order if at < len(photos) and at not in rows]
    of_grains = replace(reading, progress=reading.progress and len(photos) == 1)
    key = key_of(asked)

    def results() -> Iterator[Measured]:
        with closing(FeatureCache(enabled=reading.cache)) as cache:
            yield from in_order(
                lambda at: remembered(
                    photos[at], corrections.get(at, ()), asked, of_grains, cache, key
                ),
                order,
                # With a model, it is the grains of one photo that run side by side.
                replace(reading, jobs=1) if asked.model else reading,
            )

    counted: dict[int, int] = {}
    for at, measured in zip(order, results(), strict=True):
        row = measured.row
        if row.count is not None and (first := counted.setdefault(same[at], at)) != at:
            row = TrayRow(row.path, DUPLICATE, duplicate_of(photos[first]))
        elif folder and measured.overlay:
            name = f"{safe_name(Path(row.path).stem)}.jpg"
            row = replace(row, overlay=str(folder.add_drawing(name, measured.overlay)))
        if mask_folder and measured.mask and row.count is not None:
            row = replace(row, mask=mask_folder.add(photos[at], measured.mask))
        rows[at] = row
    return TrayRows((rows[at] for at in range(len(photos))), asked.model, asked.expect)
