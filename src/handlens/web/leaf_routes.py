"""Measuring leaves."""

from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, Field

from handlens.evaluation.training import train_recipe
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.leaf.diagnosis import shipped_model
from handlens.leaf.grades import chosen_scale
from handlens.leaf.measuring import Asked
from handlens.leaf.plots import in_natural_order
from handlens.leaf.survey import survey_listed
from handlens.leaf.tables import SUFFIXES, TrialTable, tables_in_zip, trial_table
from handlens.model.model import Model
from handlens.model.presets import preset_recipe
from handlens.outlines.outliner import as_head
from handlens.photos.find import is_hidden
from handlens.photos.source import Skipped
from handlens.photos.table import NoHeaderError
from handlens.support.errors import HandlensError
from handlens.web.classifier_routes import labelled_photos, model_name, model_of
from handlens.web.common import Name, ProjectId, Store, run
from handlens.web.jobs import Job
from handlens.web.leaf_results import MODEL, written_result
from handlens.web.projects import Project
from handlens.web.surveys import Positive, Taught, keep_outliner, results_folder
from handlens.web.teaching import project_outliner
from handlens.web.trials import (
    by_folders,
    change_tables,
    in_plot,
    listed_photos,
    reviewed_photos,
    tables_of,
)
from handlens.web.uploads import Received, as_photo, keep, unpacked

router = APIRouter(prefix="/api/projects/{project}", tags=["leaves"])
_CONFIRMED = "confirmed"
_MODEL_NAMES = {None: "the built-in model", _CONFIRMED: "a model of the photos you confirmed"}


class LeafOptions(BaseModel):
    disease: Literal["bacterial-blight", "blast", "brown-spot"] | None = None
    grades: str | None = Field(None, max_length=500, description='A scale like "1=5, 2=25, 3=100".')
    px_per_mm: Positive | None = None
    model: str | None = Field(
        None, description=f"A classifier project's id, or {_CONFIRMED} for the confirmed photos."
    )
    taught: Taught = False


class Renaming(BaseModel):
    plot: str
    name: Name


def add_to_trial(
    project: Project, uploads: list[UploadFile], plot: str | None, batch: str | None
) -> Received:
    """Keep photos, and the tables that describe them. Each zip is a folder of its own."""
    tables, skipped, others = list[TrialTable](), [], []
    for upload in uploads:
        name = PurePosixPath(upload.filename or "")
        if name.suffix.lower() not in SUFFIXES or any(map(is_hidden, name.parts)):
            others.append(upload)
            continue
        try:
            tables += filter(None, [trial_table(file := as_photo(upload))])
        except NoHeaderError:
            skipped.append(
                Skipped(file.path, "a table needs a column 'photo' with the photos' names")
            )

    def take_tables(file: Path, folder: str) -> None:
        tables.extend(tables_in_zip(file, Path(folder)))

    with unpacked(project, others, take_tables) as (found, passed):
        photos = (
            replace(photo, path=in_plot(photo.path, plot))
            if plot and "/" not in photo.path
            else photo
            for photo, _ in found
        )
        received = keep(project, [(photo, None) for photo in photos], batch)
    if tables:
        change_tables(project, tables, batch=batch)
    return replace(received, skipped=skipped + passed + received.skipped)


@router.get("/plots")
def list_plots(store: Store, project_id: ProjectId) -> dict[str, Any]:
    """Each plot with its photos' ids, the tables' names, and any `problem` with a table."""
    project, problem = store.get(project_id, "leaf"), None
    listed = by_folder = by_folders(project)
    try:
        listed = listed_photos(project)
    except HandlensError as error:
        problem = str(error)
    plots: dict[str, list[str]] = {}
    for photo, entry in sorted(listed.items(), key=lambda pair: in_natural_order(pair[1].plot)):
        plots.setdefault(entry.plot, []).append(photo)
    return {
        "plots": [
            {
                "name": name,
                "photos": photos,
                "by_table": any(by_folder[photo].plot != name for photo in photos),
            }
            for name, photos in plots.items()
        ],
        "tables": [table.name for table in tables_of(project)],
        "problem": problem,
    }


@router.patch("/plots", status_code=204)
def rename_plot(store: Store, project_id: ProjectId, renaming: Renaming) -> None:
    """Give another name to a plot that no table names. Two plots with one name become one."""
    project = store.get(project_id, "leaf")
    project.require_idle()
    with project.undoable("renaming a plot") as saved:
        listed = by_folders(project)
        for item in (item for item in saved.photos if listed[item.id].plot == renaming.plot):
            item.name, saved.stale = in_plot(item.name, renaming.name, listed[item.id].date), True


@router.delete("/tables", status_code=204)
def remove_table(store: Store, project_id: ProjectId, name: str) -> None:
    """Forget a table that came with the photos."""
    project = store.get(project_id, "leaf")
    project.require_idle()
    change_tables(project, [], name)


@router.post("/leaves", status_code=202)
def measure_leaves(store: Store, project_id: ProjectId, options: LeafOptions) -> Job:
    """Start measuring. The files are trial.html, leaves.csv, plots.csv and left-out.csv."""
    project, scale = store.get(project_id, "leaf"), chosen_scale(options.disease, options.grades)
    chosen, about = None, _MODEL_NAMES.get(options.model)
    if about is None:
        source = store.get(str(options.model), "classifier")
        chosen, about = model_of(source), model_name(source)

    def work() -> dict[str, Any]:
        listed, reading = reviewed_photos(project), Reading(progress=False)
        outliner = project_outliner(project) if options.taught else None
        model = _from_confirmed(project, reading) if options.model == _CONFIRMED else chosen
        folder = results_folder(project)
        if model:
            model.save(folder / MODEL)
        asked = Asked(model or shipped_model(), as_head(outliner), scale, options.px_per_mm)
        rows = survey_listed([*listed.values()], asked, reading, folder / "overlays")
        return written_result(project, rows, listed) | {
            "asked": options.model_dump(),
            "model_name": about,
            "outlines": keep_outliner(outliner, folder),
            "model": model and {"file": MODEL, "score": model.score and asdict(model.score)},
        }

    return run(project, work, options.model_dump(), afresh=True)


def _from_confirmed(project: Project, reading: Reading) -> Model:
    if len({item.label for item in project.saved.photos} - {None}) < 2:
        raise HandlensError("confirm about five photos of each of at least two classes first")
    return train_recipe(labelled_photos(project)[0], preset_recipe("leaf"), Plan(), reading)
