"""Measuring grains."""

from dataclasses import asdict, replace
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from handlens.grain import files
from handlens.grain.lot import check_limits, summarise_lot
from handlens.grain.survey import survey_grains
from handlens.grain.varieties import grain_model
from handlens.web.classifier_routes import model_of
from handlens.web.common import ProjectId, Store, run
from handlens.web.jobs import Job
from handlens.web.surveys import Positive, Taught, afresh, below, keep_outliner
from handlens.web.teaching import project_outliner

router = APIRouter(prefix="/api", tags=["grains"])


class GrainOptions(BaseModel):
    px_per_mm: Positive | None = None
    whole_length: Positive | None = None
    model: str | None = Field(None, description="koklu, or a classifier project's id.")
    expect: str | None = None
    taught: Taught = False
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
        outliner = project_outliner(project) if options.taught else None
        photos, folder = afresh(project)
        rows = survey_grains(
            photos,
            model,
            outlines=outliner,
            expect=options.expect,
            px_per_mm=options.px_per_mm,
            whole_length=options.whole_length,
            overlays=folder / "overlays",
            progress=False,
        )
        lot = summarise_lot(rows, limits=options.limits)
        files.write_lot(rows, lot, folder)
        return {
            "outlines": keep_outliner(outliner, folder),
            "lot": asdict(lot),
            "lines": [[name, share and asdict(share), *rest] for name, share, *rest in lot.lines],
            "sizes": files.lot_sizes(lot),
            "notes": files.lot_notes(rows, lot),
            "rows": [
                asdict(replace(row, grains=[], overlay=below(folder, row.overlay)))
                | {"id": photo.on_disk.name}
                for row, photo in zip(rows, photos, strict=True)
            ],
        }

    return run(project, work, options.model_dump())
