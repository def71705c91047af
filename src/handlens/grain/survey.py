"""A row for each photo of scattered grains, holding a row for each grain."""

import statistics
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handlens.extraction.workers import Reading, in_order
from handlens.grain.blemishes import STAINED, find_blemishes
from handlens.grain.breakage import Breakage, find_broken
from handlens.grain.classes import length_class, shape_class
from handlens.grain.lot import model_and_variety, pooled
from handlens.grain.masks import damaged_percents, mask_png
from handlens.grain.overlay import overlay
from handlens.grain.pieces import KINDS
from handlens.grain.rows import Grain, TrayRow, TrayRows
from handlens.grain.scatter import NoGrainsError
from handlens.grain.tray import Tray, read_tray
from handlens.outlines.masks import MaskFolder
from handlens.photos.copying import OutputFolder
from handlens.photos.find import Photos, gather
from handlens.photos.preview import jpeg_of
from handlens.photos.source import Photo, at_scale, check_positive
from handlens.photos.view import FULL_VIEW
from handlens.regions.marker_sheet import HiddenMarkerError
from handlens.splits.repeats import DUPLICATE, duplicate_of, find_repeats
from handlens.support.errors import HandlensError, UnreadablePhotoError, UsageError
from handlens.support.files import safe_name
from handlens.support.public import public
from handlens.support.typed import PathLike

if TYPE_CHECKING:
    from handlens.model.model import Model
    from handlens.outlines.head import PixelHead
    from handlens.outlines.outliner import Outliner

#: With more of its grains in clumps than this, a tray's count is a rough one.
_MOST_CLUMPED = 0.25
_STRANGE = (
    "most grains are unlike those the model learnt from, so none is named: they are another "
    "variety, or the camera, distance, light or background differs"
)
_WHOLE_LENGTH = {
    "kernels": "The whole-kernel length was assumed from the rounded grains in the photo.",
    "widths": "The whole-kernel length was assumed to be three widths.",
}


@dataclass(frozen=True)
class _Asked:
    model: "Model | None"
    expect: str | None
    whole_mm: float | None
    whole_px: float | None
    reading: Reading
    with_overlay: bool
    with_mask: bool
    outlines: "PixelHead | None"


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
    for length in (whole_length, whole_length_px):
        check_positive("the whole length", length)
    if whole_length and whole_length_px:
        raise UsageError("give the whole length once: in mm, or in pixels")
    judge, expect = model_and_variety(model, expect)
    reading = Reading(jobs, cache, progress)
    found = [at_scale(photo, px_per_mm) for photo in gather(photos)]
    folder = None if overlays is None else OutputFolder(Path(overlays))
    mask_folder, head = None if masks is None else MaskFolder(Path(masks), found), None
    if outlines is not None:
        from handlens.outlines.outliner import as_head

        head = as_head(outlines)
    asked = _Asked(
        judge,
        expect,
        whole_length,
        whole_length_px,
        replace(reading, progress=progress and len(found) == 1),
        folder is not None,
        mask_folder is not None,
        head,
    )
    same, order = find_repeats(found, reading)
    # With a model, it is the grains of one photo that run side by side.
    results = in_order(
        lambda at: _survey(found[at], asked), order, replace(reading, jobs=1) if judge else reading
    )
    rows: dict[int, TrayRow] = {}
    counted: dict[int, int] = {}
    for at, (row, drawn, mask) in zip(order, results, strict=True):
        if row.count is not None and (first := counted.setdefault(same[at], at)) != at:
            row = TrayRow(row.path, DUPLICATE, duplicate_of(found[first]))
        elif folder and drawn:
            name = f"{safe_name(Path(row.path).stem)}.jpg"
            row = replace(row, overlay=str(folder.add_drawing(name, drawn)))
        if mask_folder and mask and row.count is not None:
            row = replace(row, mask=mask_folder.add(found[at], mask))
        rows[at] = row
    return TrayRows((rows[at] for at in range(len(found))), judge, expect)


def _survey(photo: Photo, asked: _Asked) -> tuple[TrayRow, bytes | None, bytes | None]:
    """Return a photo's row, and the content of its overlay's and its mask's files."""
    try:
        tray = read_tray(
            photo, asked.model.recipe.view if asked.model else FULL_VIEW, asked.outlines
        )
    except UnreadablePhotoError as error:
        status = (
            "unfamiliar" if isinstance(error, NoGrainsError | HiddenMarkerError) else "unreadable"
        )
        return TrayRow(photo.path, status, str(error)), None, None
    if asked.whole_mm and not tray.px_per_mm:
        raise HandlensError(
            f"the scale of {photo.path} is not known: give --px-per-mm, or --whole-length-px"
        )
    whole = asked.whole_mm * tray.px_per_mm if asked.whole_mm and tray.px_per_mm else asked.whole_px
    breakage = find_broken(tray.pieces, whole and whole * tray.scatter.zoom)
    grains = _grains(tray, breakage)
    if asked.model is not None:
        from handlens.grain.varieties import with_varieties

        grains = with_varieties(tray, grains, asked.model, asked.reading)
    row = _judged(_row(tray, breakage, grains, asked), breakage)
    drawn = jpeg_of(overlay(tray.scatter, grains, asked.expect), 88) if asked.with_overlay else None
    return row, drawn, mask_png(tray) if asked.with_mask else None


def _grains(tray: Tray, breakage: Breakage) -> list[Grain]:
    pieces, zoom, scale = tray.pieces, tray.scatter.zoom, tray.px_per_mm
    chalky, discoloured = find_blemishes(tray)
    if (damaged := damaged_percents(tray)) is not None:
        discoloured = damaged > 100 * STAINED
    grains = []
    for index, (kind, count) in enumerate(zip(pieces.kinds, pieces.counts.tolist(), strict=True)):
        row, column = (round(place / zoom) for place in pieces.centres[index].tolist())
        area = round(float(pieces.areas[index]) / zoom**2, 1)
        grain = Grain(tray.path, index + 1, KINDS[kind], count, row, column, area)
        if grain.kind == "grain":
            length, width = (
                float(sizes[index]) / zoom for sizes in (pieces.lengths, pieces.widths)
            )
            whole = not breakage.broken[index]
            grain = replace(
                grain,
                kind="whole" if whole else "broken",
                length_px=round(length, 1),
                width_px=round(width, 1),
                ratio=round(length / width, 2),
                length_mm=scale and round(length / scale, 2),
                width_mm=scale and round(width / scale, 2),
                length_class=length_class(length / scale) if whole and scale else None,
                shape_class=shape_class(length / width) if whole else None,
                chalky=None if chalky is None else bool(chalky[index]),
                discoloured=bool(discoloured[index]),
                damaged_percent=None if damaged is None else round(float(damaged[index]), 1),
            )
        grains.append(grain)
    return grains


def _row(tray: Tray, breakage: Breakage, grains: list[Grain], asked: _Asked) -> TrayRow:
    scale, whole_px = tray.px_per_mm, breakage.length / tray.scatter.zoom
    row = TrayRow(
        tray.path,
        "ok",
        count=sum(grain.count for grain in grains),
        in_clumps=sum(grain.count for grain in grains if grain.kind == "clump"),
        cut_by_frame=sum(grain.count for grain in grains if grain.kind == "cut"),
        foreign=sum(grain.kind == "foreign" for grain in grains),
        scale=tray.scale,
        px_per_mm=scale and round(scale, 3),
        whole_length_px=round(whole_px, 1),
        whole_length_mm=scale and round(whole_px / scale, 2),
        whole_length_assumed=breakage.source != "given",
        grains=grains,
    )
    lot = pooled([row], asked.model, asked.expect, {})
    shares = {name: round(share.share, 4) for name, share in lot.shares.items()}
    sizes: dict[str, Any] = dict(lot.sizes)
    for name in ("length_px", "width_px"):
        if values := [getattr(grain, name) for grain in grains if grain.kind == "whole"]:
            sizes[name] = round(statistics.fmean(values), 1)
    notes = [_WHOLE_LENGTH.get(breakage.source)]
    if tray.unused_dpi:
        notes.append(
            f"The file's {tray.unused_dpi:g} dpi may not be a scanner's, so sizes are in pixels. "
            f"If it is a scan, give --dpi {tray.unused_dpi:g}."
        )
    if "chalky" not in shares:
        notes.append(
            "Chalk is not judged: that needs milled rice, not overexposed, on a dark sheet."
        )
    mixture = lot.composition
    return replace(
        row,
        **sizes,
        measured=lot.measured,
        broken_share=shares["broken"],
        broken_area_share=shares["broken by area"],
        chalky_share=shares.get("chalky"),
        discoloured_share=shares["discoloured"],
        foreign_share=shares["foreign"],
        composition={name: round(share.share, 4) for name, share in mixture.varieties.items()}
        if mixture
        else {},
        unfamiliar_share=round(mixture.unfamiliar.share, 4) if mixture else None,
        purity=shares.get("purity"),
        notes=[note for note in notes if note],
    )


def _judged(row: TrayRow, breakage: Breakage) -> TrayRow:
    if {grain.variety_status for grain in row.grains} - {None} == {"unfamiliar"}:
        return replace(row, status="unfamiliar", reason=_STRANGE)
    if breakage.source == "widths":
        reason = (
            "nearly all grains are broken, and none shows how long a whole one is: give "
            "--whole-length"
        )
        return replace(row, status="unsure", reason=reason)
    if row.in_clumps > _MOST_CLUMPED * (row.count or 0):
        return replace(
            row, status="unsure", reason="many grains lie in clumps: spread them out more"
        )
    return row
