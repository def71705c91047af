"""Measuring leaves."""

from dataclasses import asdict, replace
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from handlens.leaf.plots import finding, summarise_plots
from handlens.leaf.survey import LeafRows, survey_leaves
from handlens.web.classifier_routes import model_of
from handlens.web.common import ProjectId, Store, run
from handlens.web.jobs import Job
from handlens.web.surveys import Positive, afresh, below

router = APIRouter(prefix="/api", tags=["leaves"])


class LeafOptions(BaseModel):
    disease: Literal["bacterial-blight", "brown-spot"] | None = None
    px_per_mm: Positive | None = None
    model: str | None = Field(
        None, description="A classifier project's id, for the built-in model."
    )


@router.post("/projects/{project}/leaves", status_code=202)
def measure_leaves(store: Store, project_id: ProjectId, options: LeafOptions) -> Job:
    """Start diagnosing and measuring. The files are leaves.csv, plots.csv and the overlays."""
    project = store.get(project_id, "leaf")
    model = model_of(store.get(options.model, "classifier")) if options.model else None

    def work() -> dict[str, Any]:
        photos, folder = afresh(project)
        rows = survey_leaves(
            photos,
            model,
            disease=options.disease,
            px_per_mm=options.px_per_mm,
            overlays=folder / "overlays",
            progress=False,
        )
        rows = LeafRows(replace(row, overlay=below(folder, row.overlay)) for row in rows)
        plots = summarise_plots(rows, disease=options.disease)
        rows.save_csv(folder / "leaves.csv")
        plots.save_csv(folder / "plots.csv")
        return {
            "rows": [asdict(row) | {"finding": finding(row)} for row in rows],
            "plots": [*map(asdict, plots)],
        }

    return run(project, work, options.model_dump())
