"""Teaching outlines by painting, for leaves and grains alike."""

import base64
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from handlens.leaf.finding import leaves_in
from handlens.outlines.drawing import KIND_COLOURS, SUBJECT_COLOUR, draw_damage, draw_outline
from handlens.outlines.greys import BACKGROUND, DAMAGE, MOST_KINDS, SOUND, SUBJECT, Kinds
from handlens.outlines.head import outline_of
from handlens.outlines.strokes import Stroke
from handlens.photos.marks import png_of
from handlens.photos.preview import jpeg_of
from handlens.support.errors import HandlensError
from handlens.support.typed import Pixels
from handlens.web import teaching
from handlens.web.common import WORKING, Name, ProjectId, Store
from handlens.web.marks import kinds_in, marks_of, save_kinds, save_marks
from handlens.web.projects import Project, Projects

router = APIRouter(prefix="/api/projects/{project}", tags=["leaves", "grains"])
_Share = Annotated[float, Field(ge=0, le=1)]


class Brushed(BaseModel):
    grey: int = Field(description="0 for background, 128 for sound, or a kind of damage's grey.")
    width: float = Field(gt=0, le=0.5, description="As a share of the picture's longer side.")
    points: list[tuple[_Share, _Share]] = Field(min_length=1, description="Across and down.")


class Painting(BaseModel):
    strokes: list[Brushed] = Field(default=[], max_length=1000)

    def checked(self, kinds: Kinds) -> tuple[Stroke, ...]:
        if unknown := {stroke.grey for stroke in self.strokes} - {BACKGROUND, SOUND, *kinds}:
            raise HandlensError(f"no brush has the grey {min(unknown)}")
        return tuple(Stroke(line.grey, line.width, tuple(line.points)) for line in self.strokes)


class KindNames(BaseModel):
    names: list[Name] = Field(min_length=1, max_length=MOST_KINDS)


def _project(store: Projects, project_id: str) -> Project:
    if (project := store.get(project_id)).saved.kind not in ("leaf", "grain"):
        raise HTTPException(404, "there is no such leaf or grain project")
    return project


def outlines_drawn(greys: Pixels, kinds: Kinds) -> str:
    """Return a mask's outlines on a clear ground, as the address of a picture."""
    canvas = np.zeros((*greys.shape, 4), np.uint8)
    draw_damage(canvas, greys, kinds)
    draw_outline(canvas, greys != BACKGROUND, SUBJECT_COLOUR)
    return f"data:image/png;base64,{base64.b64encode(png_of(canvas)).decode()}"


@router.get("/painting")
def get_painting(store: Store, project_id: ProjectId) -> dict[str, Any]:
    """The kinds of damage with their greys and colours, and each painted photo's strokes."""
    project = _project(store, project_id)
    kinds = zip(kinds_in(project).items(), KIND_COLOURS, strict=False)
    return {
        "kinds": [{"name": name, "grey": grey, "colour": colour} for (grey, name), colour in kinds],
        "strokes": teaching.painted_photos(project),
    }


@router.put("/painting/kinds", status_code=204)
def name_kinds(store: Store, project_id: ProjectId, kinds: KindNames) -> None:
    """Rename the kinds of damage, or add to them."""
    project = _project(store, project_id)
    if len({*kinds.names}) < max(len(kinds.names), len(kinds_in(project))):
        raise HandlensError("give each kind of damage a name of its own")
    save_kinds(project, kinds.names)


@router.get("/painting/next")
def next_to_paint(
    store: Store, project_id: ProjectId, passed: Annotated[list[str] | None, Query()] = None
) -> dict[str, str | None]:
    """The unpainted `photo` whose outline is least sure, apart from those `passed`."""
    item = teaching.least_sure(_project(store, project_id), passed or [])
    return {"photo": item.id if item else None}


@router.get("/photos/{photo}/picture")
def get_picture(store: Store, project_id: ProjectId, photo: str) -> Response:
    """The picture that is outlined and painted on, as a JPEG."""
    with WORKING:
        picture = teaching.picture_to_paint(_project(store, project_id), photo)
    return Response(jpeg_of(picture, 92), media_type="image/jpeg")


@router.put("/photos/{photo}/strokes")
def paint(store: Store, project_id: ProjectId, photo: str, painting: Painting) -> dict[str, Any]:
    """Keep a photo's strokes. Returns its outlines as now taught, and which are taught."""
    project = _project(store, project_id)
    picture, kinds = teaching.picture_to_paint(project, photo), kinds_in(project)
    strokes, marks = painting.checked(kinds), marks_of(project, photo)
    if strokes != marks.strokes:
        if len({photo, *teaching.painted_photos(project)}) > teaching.MOST_PAINTED:
            raise HandlensError(f"paint at most {teaching.MOST_PAINTED} photos; six often do")
        with project.changing() as saved:
            save_marks(project, photo, replace(marks, strokes=strokes))
            saved.stale |= bool(saved.options.get("taught"))
    with WORKING:
        head = teaching.head_so_far(project)
        outline = outline_of(head, teaching.appearance_in(project, photo)) if head else None
        greys = np.zeros(picture.shape[:2], np.uint8)
        if project.saved.kind == "leaf":
            greys = leaves_in(picture, outline).greys
        elif outline:
            greys = outline.greys(outline.subject, outline.damage)
    return {
        "outlines": outlines_drawn(greys, kinds),
        "subject": bool(head and head.taught[SUBJECT]),
        "damage": bool(head and head.taught[DAMAGE]),
    }
