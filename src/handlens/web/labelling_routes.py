"""Labelling a classifier's unsorted photos."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from handlens.extraction.workers import Reading
from handlens.labelling.clusters import Clusters, clusters_of
from handlens.labelling.pool import Pool, read_pool
from handlens.labelling.rounds import USUAL_COUNT, Round, next_round
from handlens.support.errors import HandlensError
from handlens.web.common import WORKING, Name, ProjectId, Store, start_job
from handlens.web.jobs import Job
from handlens.web.projects import Item, Project
from handlens.web.uploads import check_room

router = APIRouter(prefix="/api/projects/{project}", tags=["labelling"])


@dataclass(frozen=True, eq=False)
class Looked:
    """The photos that were `asked` for, and the `ids` of those that are rows of the `pool`.

    `rounds` holds the latest round by what it followed from, since each redraw asks for it.
    """

    asked: set[str]
    ids: list[str]
    pool: Pool
    clusters: Clusters
    rounds: dict[Hashable, Round] = field(default_factory=dict)


class Looking(BaseModel):
    pretrained: bool = True


class Labels(BaseModel):
    """Photos by their ids. A class is made if need be."""

    given: dict[str, Name] = Field({}, description="Labels that a person chose.")
    accepted: dict[str, Name] = Field({}, description="Guesses, or a whole cluster's name.")
    passed: list[str] = Field([], description="Photos that cannot be told, and are asked no more.")


@router.post("/labelling", status_code=202)
def look(store: Store, project_id: ProjectId, options: Looking) -> Job:
    """Start measuring the unsorted photos, and finding their clusters."""
    project = store.get(project_id, "classifier")

    def work() -> None:
        if not (items := _pooled(project)):
            raise HandlensError("add photos first")
        photos, reading = [*map(project.photo, items)], Reading(progress=False)
        pool = read_pool(photos, reading, pretrained=options.pretrained, sketches=True)
        ids = [items[index].id for index in pool.table.kept]
        project.pool = Looked({item.id for item in items}, ids, pool, clusters_of(pool))

    return start_job(project, work)


@router.get("/labelling")
def next_labels(store: Store, project_id: ProjectId) -> dict[str, Any] | None:
    """The photos to label next, the clusters and the guesses; or null until they are measured."""
    project = store.get(project_id, "classifier")
    looked, items = project.pool, {item.id: item for item in _pooled(project)}
    if not isinstance(looked, Looked) or items.keys() - looked.asked:
        return None
    ids, clusters = looked.ids, looked.clusters
    row_of = {photo: row for row, photo in enumerate(ids)}
    present = {row_of[photo]: item for photo, item in items.items() if photo in row_of}
    waiting = {row for row, item in present.items() if item.origin == "unsorted"}
    labels = {row: item.label for row, item in present.items() if item.label}
    accepted = {row for row, item in present.items() if item.origin == "guess"}
    passed = set(row_of.values()) - waiting - labels.keys()
    state = tuple(labels.items()), frozenset(passed), frozenset(accepted)
    if (chosen := looked.rounds.get(state)) is None:
        with WORKING:
            chosen = next_round(looked.pool, labels, USUAL_COUNT, passed=passed, accepted=accepted)
        looked.rounds.clear()
        looked.rounds[state] = chosen

    def unsorted(rows: list[int]) -> list[str]:
        return [ids[row] for row in rows if row in waiting]

    guesses: dict[str, list[str]] = {}
    if chosen.guesses:
        shares = chosen.guesses.probabilities
        for row in np.argsort(-shares.max(axis=1), kind="stable").tolist():
            if row in waiting and row not in chosen.checks and row not in clusters.odd:
                guesses.setdefault(chosen.classes[shares[row].argmax()], []).append(ids[row])
    return {
        "next": [
            {"id": ids[row], "check": row in chosen.checks}
            | dict(zip(("label", "confidence"), chosen.guess_for(row), strict=True))
            for row in chosen.rows
        ],
        "progress": asdict(chosen.progress) | {"in_words": chosen.progress.in_words},
        "clusters": [photos for rows in clusters.alike if (photos := unsorted(rows))],
        "odd": unsorted(clusters.odd),
        "copies": unsorted(clusters.copies),
        "guesses": [{"label": name, "photos": guesses[name]} for name in sorted(guesses)],
    }


@router.post("/labels", status_code=204)
def set_labels(store: Store, project_id: ProjectId, labels: Labels) -> None:
    """Label many unsorted photos at once."""
    project = store.get(project_id, "classifier")
    with project.undoable("labelling") as saved:
        check_room(project, [*labels.given.values(), *labels.accepted.values()])
        items, named = {item.id: item for item in saved.photos}, labels.accepted | labels.given
        if any(photo not in items or not items[photo].origin for photo in [*named, *labels.passed]):
            raise HandlensError("some of these photos have been removed meanwhile")
        for photo in labels.passed:
            items[photo].label, items[photo].origin = None, "passed"
        for photo, name in named.items():
            item = items[photo] = items.pop(photo)  # to the end: the latest labels come last
            item.label = project.class_named(name)
            item.origin = "asked" if photo in labels.given else "guess"
            saved.classes += [] if item.label in saved.classes else [item.label]
        saved.photos, saved.stale = [*items.values()], True


def _pooled(project: Project) -> list[Item]:
    return [item for item in project.saved.photos if not item.is_tried]
