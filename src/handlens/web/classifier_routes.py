"""Training a classifier, and asking it."""

from collections import Counter
from dataclasses import asdict, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, Field

from handlens.evaluation.audit import Audit
from handlens.evaluation.audit.finding import by_title
from handlens.evaluation.audit.reshoots import RISK
from handlens.evaluation.training import outcome_of, train_recipe, with_learning_curve
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.model.explanation import explain
from handlens.model.file import load
from handlens.model.model import Model, verdicts
from handlens.model.prediction import Prediction, Predictions
from handlens.model.presets import catching, preset_recipe
from handlens.model.recipe import Recipe
from handlens.photos.checks import check_photos, draw_of
from handlens.photos.dataset import Dataset, Sample
from handlens.photos.source import at_scale
from handlens.report.explanation_page import explanation_page
from handlens.report.pages import rendered
from handlens.report.score_page import write_report
from handlens.support.errors import HandlensError
from handlens.web.common import (
    PAGE_HEADERS,
    WORKING,
    Previews,
    ProjectId,
    Store,
    Uploads,
    csv_response,
    run,
)
from handlens.web.jobs import Deferred, Job
from handlens.web.loaded import Loaded
from handlens.web.projects import Item, Project, Saved
from handlens.web.uploads import rows_of, unpacked, unreadable_rows

router = APIRouter(prefix="/api/projects/{project}", tags=["classifier"])
Scale = Annotated[float | None, Query(gt=0, description="For a grain model that measures in mm.")]
REPORT = "report.html"
_MODEL, _PORTABLE, _DOUBTED = "model.lens", "model.onnx", 12
#: The report is written when it is asked for, or else after this many seconds without training.
_REPORT_PAUSE = 5
_models = Loaded(load, 4)


class Training(BaseModel):
    preset: Literal["general", "leaf", "grain", "ortho"] = "general"
    pretrained: bool = True
    groups: Annotated[str, Field(max_length=200)] | None = None
    catch: list[str] = Field([], description="Classes that must not be missed.")
    recall: float | None = Field(None, description="The share of them to catch; 0.99 by default.")
    portable: bool = Field(False, description="Also write model.onnx, for other programs.")


@router.post("/train", status_code=202)
def train(store: Store, project_id: ProjectId, options: Training) -> Job:
    """Start training. The files are model.lens, report.html and held-out.csv."""
    project = store.get(project_id, "classifier")
    recipe = preset_recipe(options.preset, pretrained=options.pretrained)
    recipe = catching(recipe, options.catch, options.recall if options.catch else None)
    if options.portable and not options.pretrained:
        raise HandlensError("an ONNX file is made of the pretrained network: tick that first")
    saved = options.model_dump(exclude={"portable"})
    return run(project, lambda: _train(project, recipe, options), saved, afresh=True)


@router.get("/answers", response_model=list[Prediction])
def answers(
    store: Store, project_id: ProjectId, csv: bool = False, px_per_mm: Scale = None
) -> Response:
    """The model's answer for each photo that is there to be tried, with its `id`."""
    project = store.get(project_id, "classifier")
    items, model = [item for item in project.saved.photos if item.is_tried], model_of(project)
    with WORKING:
        rows = list(
            verdicts(
                model,
                [at_scale(project.photo(item), px_per_mm) for item in items],
                Reading(progress=False),
            )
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
def explanation(
    store: Store, project_id: ProjectId, photo: str, px_per_mm: Scale = None, wait: bool = False
) -> Response:
    """A page on why the model chose this photo's class; with `wait`, one that leads to it."""
    project = store.get(project_id, "classifier")
    if wait:
        target = f"explanation?px_per_mm={px_per_mm}" if px_per_mm else "explanation"
        page: str = rendered("waiting.html", "handlens.web", title="One moment", target=target)
    else:
        with WORKING:
            given = project.photo(project.item(photo))
            page = explanation_page(explain(model_of(project), given, px_per_mm=px_per_mm))
    return HTMLResponse(page, headers=PAGE_HEADERS)


def one_model(model: Model, name: str) -> APIRouter:
    """Return the routes of `serve MODEL`."""
    routes = APIRouter(prefix="/api", tags=["model"])

    @routes.get("/model")
    def describe() -> dict[str, Any]:
        """The model's name, recipe, classes and score, and whether it needs a scale (`in_mm`)."""
        score = model.score and asdict(model.score)
        about = {"name": name, "recipe": model.recipe.name, "in_mm": model.recipe.in_mm}
        return about | {"classes": model.classes, "score": score}

    @routes.post("/predict", response_model=list[Prediction])
    def predict(files: Uploads, px_per_mm: Scale = None, previews: Previews = False) -> Response:
        """Name the class of each photo, in zips too. Nothing is kept."""
        return predictions(model, files, px_per_mm, previews)

    return routes


def predictions(
    model: Model, files: Uploads, px_per_mm: float | None, previews: bool = False
) -> Response:
    with WORKING, unpacked(None, files) as (found, skipped):
        photos = [at_scale(photo, px_per_mm) for photo, _ in found]
        answers = verdicts(model, photos, Reading(cache=False, progress=False))
        rows = rows_of([*answers], photos, previews)
    return JSONResponse(rows + unreadable_rows(Prediction, skipped))


def model_of(project: Project) -> Model:
    if not (path := project.results / _MODEL).exists():
        raise HandlensError(f"'{project.saved.name}' is not trained yet")
    return _models.get(path)


def model_name(project: Project) -> str:
    """Name a classifier's model as it is now, for the results that it gives elsewhere."""
    trained = datetime.fromtimestamp((project.results / _MODEL).stat().st_mtime)
    return f"“{project.saved.name}”, as trained on {trained:%Y-%m-%d at %H:%M}"


def trained_preset(saved: Saved) -> str | None:
    if saved.kind != "classifier" or saved.result is None:
        return None
    return str(saved.result.get("preset") or saved.options.get("preset", "general"))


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
    dataset = Dataset(samples, sorted({sample.label for sample in samples}), [])
    return _with_checks(dataset, project, names), names


def _with_checks(dataset: Dataset, project: Project, names: dict[str, Item]) -> Dataset:
    """Say which photos are a fair test, if some were suggested or guessed and others wait."""
    waiting = [item for item in project.saved.photos if item.origin in ("unsorted", "guess")]
    if not waiting or not any(item.origin for item in names.values()):
        return replace(dataset, unfinished=bool(waiting))
    draws = ([draw_of(project.photo(item)) for item in some] for some in (names.values(), waiting))
    drawn = zip(names.items(), check_photos(*draws), strict=True)
    return replace(
        dataset,
        unfinished=True,
        checks=frozenset(name for (name, item), is_check in drawn if is_check or not item.origin),
        guesses=frozenset(name for name, item in names.items() if item.origin == "guess"),
    )


def _train(project: Project, recipe: Recipe, options: Training) -> dict[str, Any]:
    (dataset, names), folder = labelled_photos(project), project.folder / "results"
    model = train_recipe(
        dataset,
        recipe,
        Plan(),
        Reading(progress=False),
        groups=options.groups or None,
        full_depth=options.portable,
    )
    model.save(folder / _MODEL)
    audit = _without_options(model.audit)
    findings = [
        {"kind": first.kind, "message": first.message, "count": 1 + len(others)}
        for first, *others in by_title(model.audit.findings)
    ]
    result: dict[str, Any] = {
        "preset": options.preset,
        "in_mm": model.recipe.in_mm,
        "detail": model.detail,
        "findings": findings,
        "suggestions": _suggestions(audit),
    }
    if options.portable:
        (portable := model.portable()).save(folder / _PORTABLE)
        accuracy = portable.score.accuracy if portable.score else None
        result["portable"] = {"file": _PORTABLE, "accuracy": accuracy}
    if project.report:
        project.report.drop()
    if (outcome := model.outcome) is None:
        return result | {"score": None, "withheld": model.withheld, "doubted": []}
    outcome.held_out.save_csv(folder / "held-out.csv")

    def report() -> None:
        whole = replace(outcome_of(with_learning_curve(model)), audit=audit)
        write_report(whole, project.results / REPORT, title=project.saved.name, progress=False)

    project.report = Deferred(report, _REPORT_PAUSE)
    return result | {
        "score": asdict(outcome.score),
        "catch": outcome.score.catch.in_words if outcome.score.catch else None,
        "doubted": [
            {"id": names[answer.path].id, "said": answer.predicted}
            for answer in outcome.mistakes[:_DOUBTED]
            if answer.path in names
        ],
    }


def _without_options(audit: Audit) -> Audit:
    """Cut the suggestions' advice short where it goes on to name the command's options."""
    return replace(audit, suggestions=[replace(one, advice=RISK) for one in audit.suggestions])


def _suggestions(audit: Audit) -> list[dict[str, Any]]:
    return [
        {
            "kind": first.kind,
            "message": first.message,
            "count": 1 + len(others),
            "pattern": first.details.get("pattern"),
        }
        for first, *others in by_title(audit.suggestions)
    ]
