"""A person's decisions about one measured photo of leaves. The tables follow each at once."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from fastapi import APIRouter
from pydantic import Field

from handlens.extraction.cache import FeatureCache
from handlens.extraction.workers import Reading
from handlens.leaf.finding import Outlined, as_given
from handlens.leaf.measuring import Asked, reviewed_leaves
from handlens.leaf.rows import LeafRow, LeafRows
from handlens.leaf.survey import survey_listed
from handlens.outlines.shot import OUTLINE_VIEW, read_shot
from handlens.outlines.strokes import painted
from handlens.photos.marks import png_of
from handlens.splits.repeats import DUPLICATE
from handlens.support.errors import HandlensError
from handlens.support.files import atomic_write
from handlens.web.common import WORKING, Name, ProjectId, Store
from handlens.web.leaf_results import last_run, written_result
from handlens.web.marks import marks_of, save_marks
from handlens.web.outline_routes import Painting, outlines_drawn
from handlens.web.projects import Project
from handlens.web.trials import reviewed_photos

router = APIRouter(prefix="/api/projects/{project}/photos/{photo}", tags=["leaves"])


class Decision(Painting):
    action: Literal["accept", "reject", "undo", "confirm"] = Field(
        description="accept keeps the outlines, as any strokes repair them; undo forgets that and "
        "all rejections."
    )
    leaf: int = Field(1, ge=1, description="The number of the leaf to reject.")
    name: Name | None = Field(None, description="The diagnosis to confirm; none takes it back.")


@router.post("/repair")
def try_repair(
    store: Store, project_id: ProjectId, photo: str, painting: Painting
) -> dict[str, str]:
    """The photo's outlines with these strokes painted over them. Nothing is kept."""
    project = store.get(project_id, "leaf")
    with WORKING:
        leaves = _repaired(project, photo, last_run(project)[0], painting)
    return {"outlines": outlines_drawn(leaves.greys, leaves.kinds)}


@router.post("/review", status_code=204)
def review(store: Store, project_id: ProjectId, photo: str, decision: Decision) -> None:
    """Accept or reject its outlines, or confirm its diagnosis."""
    project = store.get(project_id, "leaf")
    files = (project.marks(project.item(photo).id, suffix) for suffix in (".json", ".png"))
    with project.undoable("a decision about a leaf", *files):
        project.require_idle()
        item, marks, (asked, rows) = (
            project.item(photo),
            marks_of(project, photo),
            last_run(project),
        )
        if any(row.status == DUPLICATE for of, row in rows if of == photo):
            raise HandlensError("this is a copy, and counts in nothing: decide about its original")
        if decision.action == "confirm":
            item.label = decision.name
        elif decision.action == "reject":
            point = _point_on(_repaired(project, photo, asked, Painting()), decision.leaf)
            save_marks(project, photo, replace(marks, rejected=(*marks.rejected, point)))
        elif decision.action == "accept":
            mask = png_of(_repaired(project, photo, asked, decision).greys)
            with atomic_write(project.marks(photo, ".png")) as stream:
                stream.write(mask)
        else:
            project.marks(photo, ".png").unlink(missing_ok=True)
            save_marks(project, photo, replace(marks, rejected=()))
        _measure_again(project, photo, asked, rows)


def _repaired(project: Project, photo: str, asked: Asked, painting: Painting) -> Outlined:
    entry = reviewed_photos(project)[project.item(photo).id]
    view = OUTLINE_VIEW.decoded_like(asked.model.recipe.view)
    with closing(FeatureCache()) as cache:
        leaves = reviewed_leaves(
            read_shot(entry.photo, view), view, entry.review, asked.outlines, cache
        )
    return as_given(painted(leaves.greys, painting.checked(leaves.kinds)), leaves.kinds)


def _point_on(leaves: Outlined, number: int) -> tuple[float, float]:
    """Return the point deepest within a leaf, which stays on it if its outline moves a little."""
    if number > len(leaves.doubts):
        raise HandlensError(f"this photo has no leaf {number}")
    depth = cv2.distanceTransform((leaves.labels == number).view(np.uint8), cv2.DIST_L2, 3)
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return float((column + 0.5) / depth.shape[1]), float((row + 0.5) / depth.shape[0])


def _measure_again(
    project: Project, photo: str, asked: Asked, rows: list[tuple[str, LeafRow]]
) -> None:
    listed, overlays = reviewed_photos(project), project.folder / "results/overlays"
    new = survey_listed([listed[photo]], asked, Reading(progress=False), overlays)
    places = [place for place, (of, _) in enumerate(rows) if of == photo]
    table, old_overlay = LeafRows((row for _, row in rows), asked.scale), rows[places[0]][1].overlay
    table[places[0] : places[-1] + 1] = new
    project.saved.result = (project.saved.result or {}) | written_result(project, table, listed)
    if old_overlay and all(row.overlay != old_overlay for row in table):
        Path(old_overlay).unlink(missing_ok=True)
