"""Measuring grains."""

from dataclasses import asdict, replace
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import BaseModel, Field

from handlens.grain import files
from handlens.grain.lot import check_limits, summarise_lot
from handlens.grain.sheet import sheet_pdf
from handlens.grain.survey import survey_grains
from handlens.grain.varieties import grain_model
from handlens.web.classifier_routes import model_of
from handlens.web.common import PAGE_HEADERS, ProjectId, Store, run
from handlens.web.jobs import Job
from handlens.web.surveys import Positive, afresh, below

router = APIRouter(prefix="/api", tags=["grains"])


class GrainOptions(BaseModel):
    px_per_mm: Positive | None = None
    whole_length: Positive | None = None
    model: str | None = Field(None, description="koklu, or a classifier project's id.")
    expect: str | None = None
    limits: dict[str, float] = Field({}, description="From 0 to 1, such as broken: 0.05.")


@router.post("/projects/{project}/grains", status_code=202)
def measure_grains(store: Store, project_id: ProjectId, options: GrainOptions) -> Job:
    """Start measuring the lot. The files are lot.html, grains.csv, photos.csv and the overlays."""
    project = store.get(project_id, "grain")
    check_limits(options.limits, options.expect)
    trained = (
        model_of(store.get(options.model, "classifier"))
        if options.model not in (None, "koklu")
        else None
    )

    def work() -> dict[str, Any]:
        model = grain_model(trained) if options.model or options.expect else None
        photos, folder = afresh(project)
        rows = survey_grains(
            photos,
            model,
            expect=options.expect,
            px_per_mm=options.px_per_mm,
            whole_length=options.whole_length,
            overlays=folder / "overlays",
            progress=False,
        )
        lot = summarise_lot(rows, limits=options.limits)
        files.write_lot(rows, lot, folder)
        return {
            "lot": asdict(lot),
            "lines": [[name, share and asdict(share), *rest] for name, share, *rest in lot.lines],
            "sizes": files.lot_sizes(lot),
            "notes": files.lot_notes(rows, lot),
            "rows": [
                asdict(replace(row, grains=[], overlay=below(folder, row.overlay))) for row in rows
            ],
        }

    return run(project, work, options.model_dump())


@router.get("/marker-sheet.pdf")
def marker_sheet() -> Response:
    """The sheet that gives photos of grains their scale."""
    return Response(sheet_pdf(), headers=PAGE_HEADERS, media_type="application/pdf")
