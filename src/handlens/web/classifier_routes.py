"""Training a classifier, and asking it."""

from collections import Counter
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, Field

from handlens.evaluation.audit import Audit
from handlens.evaluation.audit.finding import by_title
from handlens.evaluation.audit.reshoots import RISK
from handlens.evaluation.training import train_recipe
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.model.explanation import explain
from handlens.model.file import load
from handlens.model.model import Model, verdicts
from handlens.model.prediction import Prediction, Predictions
from handlens.model.presets import preset_recipe
from handlens.photos.dataset import Dataset, Sample
from handlens.photos.source import at_scale
from handlens.report.explanation_page import explanation_page
from handlens.report.score_page import write_report
from handlens.support.errors import HandlensError
from handlens.web.common import PAGE_HEADERS, WORKING, ProjectId, Store, Uploads, csv_response, run
from handlens.web.jobs import Job
from handlens.web.projects import Item, Project
from handlens.web.uploads import as_photo

router = APIRouter(prefix="/api/projects/{project}", tags=["classifier"])
Scale = Annotated[float | None, Query(gt=0, description="For a grain model that measures in mm.")]
_MODEL, _DOUBTED = "results/model.lens", 12


class Training(BaseModel):
    preset: Literal["general", "leaf", "grain", "ortho"] = "general"
    pretrained: bool = True
    groups: Annotated[str, Field(max_length=200)] | None = None


@router.post("/train", status_code=202)
def train(store: Store, project_id: ProjectId, options: Training) -> Job:
    """Start training. The files are model.lens, report.html and held-out.csv."""
    project = store.get(project_id, "classifier")
    return run(project, lambda: _train(project, options), options.model_dump())


@router.get("/answers", response_model=list[Prediction])
def answers(store: Store, project_id: ProjectId, csv: bool = False) -> Response:
    """The model's answer for each photo that is there to be tried, with its `id`."""
    project = store.get(project_id, "classifier")
    items, model = [item for item in project.saved.photos if item.label is None], model_of(project)
    with WORKING:
        rows = list(
            verdicts(model, [project.photo(item) for item in items], Reading(progress=False))
        )
    if csv:
        return csv_response(
            Predictions(rows, model.classes)._table(), f"{project.saved.name} answers.csv"
        )
    return JSONResponse(
        [asdict(row) | {"id": item.id} for row, item in zip(rows, items, strict=True)]
    )


@router.post("/predict", response_model=list[Prediction])
def predict(
    store: Store, project_id: ProjectId, files: Uploads, px_per_mm: Scale = None
) -> Response:
    """Name the class of each photo. Nothing is kept."""
    return predictions(model_of(store.get(project_id, "classifier")), files, px_per_mm)


@router.get("/photos/{photo}/explanation", response_class=HTMLResponse)
def explanation(store: Store, project_id: ProjectId, photo: str) -> Response:
    """A page that shows why the model chose this photo's class."""
    project = store.get(project_id, "classifier")
    with WORKING:
        return HTMLResponse(
            explanation_page(explain(model_of(project), project.photo(project.item(photo)))),
            headers=PAGE_HEADERS,
        )


def one_model(model: Model, name: str) -> APIRouter:
    """Return the routes of `serve MODEL`."""
    routes = APIRouter(prefix="/api", tags=["model"])

    @routes.get("/model")
    def describe() -> dict[str, Any]:
        """The model's name, recipe, classes and score."""
        score = model.score and asdict(model.score)
        return {"name": name, "recipe": model.recipe.name, "classes": model.classes, "score": score}

    @routes.post("/predict", response_model=list[Prediction])
    def predict(files: Uploads, px_per_mm: Scale = None) -> Response:
        """Name the class of each photo. Nothing is kept."""
        return predictions(model, files, px_per_mm)

    return routes


def predictions(model: Model, files: Uploads, px_per_mm: float | None) -> Response:
    photos = [at_scale(as_photo(file), px_per_mm) for file in files]
    with WORKING:
        return JSONResponse(
            [*map(asdict, verdicts(model, photos, Reading(cache=False, progress=False)))]
        )


def model_of(project: Project) -> Model:
    if not (path := project.folder / _MODEL).exists():
        raise HandlensError(f"'{project.saved.name}' is not trained yet")
    return _loaded(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _loaded(path: Path, changed: int) -> Model:
    return load(path)


def labelled_photos(project: Project) -> tuple[Dataset, dict[str, Item]]:
    """Return the photos that have a class, and each one by its name in that dataset."""
    items = sorted(
        (item for item in project.saved.photos if item.label),
        key=lambda item: (item.label, item.name, item.id),
    )
    if not items:
        raise HandlensError("add photos of at least two classes first")
    # Reports tell photos apart by their names, and phones call every photo image.jpg.
    uses = Counter(item.name for item in items)
    names = {
        item.name if uses[item.name] == 1 else f"{item.id[:8]}/{item.name}": item for item in items
    }
    samples = [
        Sample(replace(project.photo(item), path=name), name, str(item.label))
        for name, item in names.items()
    ]
    return Dataset(samples, sorted({sample.label for sample in samples}), []), names


def _train(project: Project, options: Training) -> dict[str, Any]:
    dataset, names = labelled_photos(project)
    recipe, reading = (
        preset_recipe(options.preset, pretrained=options.pretrained),
        Reading(progress=False),
    )
    model = train_recipe(
        dataset, recipe, Plan(), reading, groups=options.groups or None, with_curve=True
    )
    model.save(project.folder / _MODEL)
    findings = [
        {"kind": first.kind, "message": first.message, "count": 1 + len(others)}
        for first, *others in by_title(model.audit.findings)
    ]
    result = {"findings": findings, "suggestions": _suggestions(model.audit)}
    if (outcome := model.outcome) is None:
        return result | {"score": None, "withheld": model.withheld, "doubted": []}
    write_report(
        outcome, project.folder / "results/report.html", title=project.saved.name, progress=False
    )
    outcome.held_out.save_csv(project.folder / "results/held-out.csv")
    return result | {
        "score": asdict(outcome.score),
        "doubted": [
            {"id": names[answer.path].id, "said": answer.predicted}
            for answer in outcome.mistakes[:_DOUBTED]
            if answer.path in names
        ],
    }


def _suggestions(audit: Audit) -> list[dict[str, Any]]:
    """Describe the audit's suggestions without their advice, which names command-line options."""
    return [
        {
            "kind": first.kind,
            "message": f"{first.fact} {RISK}",
            "count": 1 + len(others),
            "pattern": first.details.get("pattern"),
        }
        for first, *others in by_title(audit.suggestions)
    ]
