"""Measuring leaves and grains."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import BaseModel, Field

from handlens.grain import files
from handlens.grain.lot import check_limits, summarise_lot
from handlens.grain.sheet import sheet_pdf
from handlens.grain.survey import survey_grains
from handlens.grain.varieties import grain_model
from handlens.leaf.plots import finding, summarise_plots
from handlens.leaf.survey import survey_leaves
from handlens.photos.outputs import write_table
from handlens.photos.source import PhotoFile
from handlens.report.tables import table_rows
from handlens.support.errors import HandlensError
from handlens.web.classifier_routes import model_of
from handlens.web.common import PAGE_HEADERS, Store, run
from handlens.web.jobs import Job
from handlens.web.projects import Project

router = APIRouter(prefix="/api", tags=["leaves and grains"])
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class LeafOptions(BaseModel):
    disease: Literal["bacterial-blight", "brown-spot"] | None = None
    px_per_mm: Positive | None = None
    model: str | None = Field(None, description="A classifier project's id, for the shipped head.")


class GrainOptions(BaseModel):
    px_per_mm: Positive | None = None
    whole_length: Positive | None = None
    model: str | None = Field(None, description="koklu, or a classifier project's id.")
    expect: str | None = None
    limits: dict[str, float] = Field({}, description="From 0 to 1, such as broken: 0.05.")


@router.post("/projects/{project}/leaves", status_code=202)
def measure_leaves(store: Store, project: str, options: LeafOptions) -> Job:
    """Start diagnosing and measuring. The files are leaves.csv, plots.csv and the overlays."""
    own = store.get(project, "leaf")
    model = model_of(store.get(options.model, "classifier")) if options.model else None

    def work() -> dict[str, Any]:
        photos, folder = _afresh(own)
        rows = survey_leaves(
            photos,
            model,
            disease=options.disease,
            px_per_mm=options.px_per_mm,
            overlays=folder / "overlays",
            progress=False,
        )
        rows = [replace(row, overlay=_below(folder, row.overlay)) for row in rows]
        plots = summarise_plots(rows, options.disease)
        write_table(folder / "leaves.csv", table_rows(rows))
        write_table(folder / "plots.csv", table_rows(plots))
        return {
            "rows": [asdict(row) | {"finding": finding(row)} for row in rows],
            "plots": [*map(asdict, plots)],
        }

    return run(own, work, options.model_dump())


@router.post("/projects/{project}/grains", status_code=202)
def measure_grains(store: Store, project: str, options: GrainOptions) -> Job:
    """Start measuring the lot. The files are lot.html, grains.csv, photos.csv and the overlays."""
    own = store.get(project, "grain")
    check_limits(options.limits, options.expect)
    trained = (
        model_of(store.get(options.model, "classifier"))
        if options.model not in (None, "koklu")
        else None
    )

    def work() -> dict[str, Any]:
        model = grain_model(trained) if options.model or options.expect else None
        photos, folder = _afresh(own)
        rows = survey_grains(
            photos,
            model,
            expect=options.expect,
            px_per_mm=options.px_per_mm,
            whole_length=options.whole_length,
            overlays=folder / "overlays",
            progress=False,
        )
        lot = summarise_lot(rows, model, expect=options.expect, limits=options.limits)
        files.write_lot(folder, rows, lot, options.expect)
        return {
            "lot": asdict(lot),
            "lines": [
                [name, share and asdict(share), *rest]
                for name, share, *rest in files.lot_lines(lot, options.expect)
            ],
            "sizes": files.lot_sizes(lot),
            "notes": files.lot_notes(rows, lot),
            "rows": [
                asdict(replace(row, grains=[], overlay=_below(folder, row.overlay))) for row in rows
            ],
        }

    return run(own, work, options.model_dump())


@router.get("/marker-sheet.pdf")
def marker_sheet() -> Response:
    """The sheet that gives photos of grains their scale."""
    return Response(sheet_pdf(), headers=PAGE_HEADERS, media_type="application/pdf")


def _afresh(project: Project) -> tuple[list[PhotoFile], Path]:
    if not project.saved.photos:
        raise HandlensError("add photos first")
    with project.changing() as saved:
        saved.result = None
        shutil.rmtree(project.folder / "results", ignore_errors=True)
        items = sorted(saved.photos, key=lambda own: own.name)
    # A photo outside any folder would be given the server's own folder as its plot.
    return [
        replace(project.photo(own), path=own.name if "/" in own.name else f"photos/{own.name}")
        for own in items
    ], project.folder / "results"


def _below(folder: Path, path: str | None) -> str | None:
    return path and Path(path).relative_to(folder).as_posix()
