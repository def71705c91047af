"""Measuring grains, and correcting what was found."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from handlens.extraction.workers import Reading
from handlens.grain import files, wording
from handlens.grain.certificate import Signed
from handlens.grain.corrections import NAMES, Correction
from handlens.grain.lot import Lot, checked_standard, summarise_lot
from handlens.grain.rows import TrayRow, TrayRows
from handlens.grain.scale import given_scale
from handlens.grain.specification import MOST_BYTES, read_specification
from handlens.grain.standards import STANDARDS, Standard
from handlens.grain.survey import asking, survey_trays
from handlens.grain.varieties import grain_model
from handlens.photos.source import at_scale
from handlens.support.errors import UsageError
from handlens.web.classifier_routes import model_name, model_of
from handlens.web.common import ProjectId, Store, run
from handlens.web.jobs import Job
from handlens.web.marks import marks_of, save_marks
from handlens.web.surveys import (
    Positive,
    Taught,
    below,
    keep_outliner,
    named_photos,
    results_folder,
)
from handlens.web.teaching import project_outliner

router = APIRouter(prefix="/api/projects/{project}", tags=["grains"])
Place = Annotated[float, Field(ge=0, le=1000, description="In widths of the overlay.")]


class GrainOptions(BaseModel):
    px_per_mm: Positive | None = None
    dpi: Positive | None = None
    whole_length: Positive | None = None
    whole_length_px: Positive | None = None
    model: str | None = Field(None, description="koklu, or a classifier project's id.")
    expect: str | None = None
    taught: Taught = False
    limits: dict[str, float] = Field({}, description="From 0 to 1, such as broken: 0.05.")
    standard: str | None = Field(None, description=f"One of {', '.join(STANDARDS)}.")
    specification: str | None = Field(
        None,
        max_length=MOST_BYTES,
        description="The text of a buyer's file, in place of a standard.",
    )
    reference: str | None = Field(None, description="The id of the photo of a sound lot.")
    lot: str | None = Field(None, description="By default, the project's name.")
    lab: str | None = None
    operator: str | None = None


class Pointed(BaseModel):
    across: Place
    down: Place
    name: str = Field(pattern=f"^({'|'.join(NAMES)})$")


class Corrections(BaseModel):
    corrections: list[Pointed] = Field(max_length=2000)


@router.post("/grains", status_code=202)
def measure_grains(store: Store, project_id: ProjectId, options: GrainOptions) -> Job:
    """Start measuring. The files are certificate.pdf, lot.html, grains.csv and photos.csv."""
    project = store.get(project_id, "grain")
    standard = checked_standard(_standard(options), options.limits, options.expect)
    scale = given_scale(options.px_per_mm, options.dpi)
    signed = Signed(options.lot, options.lab, options.operator).checked()
    sound = project.item(options.reference).id if options.reference else None
    trained, about = None, "the built-in model" if options.model or options.expect else None
    if options.model not in (None, "koklu"):
        source = store.get(str(options.model), "classifier")
        trained, about = model_of(source), model_name(source)

    def work() -> dict[str, Any]:
        model = grain_model(trained) if options.model or options.expect else None
        outliner = project_outliner(project) if options.taught else None
        asked = asking(
            model, options.expect, options.whole_length, options.whole_length_px, outliner
        )
        photos = {photo: at_scale(file, scale) for photo, file in named_photos(project).items()}
        reference = photos.pop(sound) if sound else None
        corrections = dict(enumerate(marks_of(project, photo).corrections for photo in photos))
        folder = results_folder(project)
        rows = survey_trays(
            [*photos.values()],
            reference,
            corrections,
            asked,
            Reading(progress=False),
            folder / files.OVERLAYS,
        )
        lot = summarise_lot(rows, limits=options.limits, standard=standard)
        files.write_signed(rows, lot, folder, replace(signed, lot=signed.lot or project.saved.name))
        return _shown(rows, [*photos], lot, folder) | {
            "outlines": keep_outliner(outliner, folder),
            "model_name": about,
        }

    return run(project, work, options.model_dump(), afresh=True)


@router.get("/photos/{photo}/corrections")
def list_corrections(store: Store, project_id: ProjectId, photo: str) -> Corrections:
    """The things in this photo that a person has named."""
    project = store.get(project_id, "grain")
    saved = marks_of(project, project.item(photo).id).corrections
    return Corrections(corrections=[Pointed(**asdict(correction)) for correction in saved])


@router.put("/photos/{photo}/corrections", status_code=204)
def keep_corrections(store: Store, project_id: ProjectId, photo: str, given: Corrections) -> None:
    """Replace them. From the next measurement on, things like them are renamed in every photo."""
    project = store.get(project_id, "grain")
    with project.undoable("a correction", project.marks(project.item(photo).id, ".json")) as saved:
        project.require_idle()
        corrections = tuple(Correction(**pointed.model_dump()) for pointed in given.corrections)
        marks = marks_of(project, project.item(photo).id)
        save_marks(project, photo, replace(marks, corrections=corrections))
        saved.stale = True


def _standard(options: GrainOptions) -> Standard | None:
    """A name is never taken for a file of this computer."""
    if options.specification is not None:
        return read_specification(
            options.specification.encode(errors="replace"), "the buyer's specification"
        )
    if options.standard and options.standard not in STANDARDS:
        raise UsageError(f"choose a standard from {', '.join(STANDARDS)}")
    return STANDARDS.get(options.standard or "")


def _shown(rows: TrayRows, ids: list[str], lot: Lot, folder: Path) -> dict[str, Any]:
    """Return what the page shows, and write photos.csv again without this computer's folders."""
    shown: list[TrayRow] = [
        replace(row, grains=[], overlay=below(folder, row.overlay)) for row in rows
    ]
    TrayRows(shown).save_csv(folder / "photos.csv")
    return {
        "lot": asdict(lot),
        "headline": lot.headline,
        "verdict": wording.verdict_lines(lot),
        "lines": [[name, share and asdict(share), *rest] for name, share, *rest in lot.lines],
        "sizes": wording.lot_sizes(lot),
        "notes": wording.lot_notes(rows, lot),
        "certificate": "certificate.pdf",
        "rows": [asdict(row) | {"id": photo} for row, photo in zip(shown, ids, strict=True)],
    }
