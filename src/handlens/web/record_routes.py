"""Sorting and correcting orthodontic records."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from handlens.ortho.companions import without_companions
from handlens.ortho.records import DOUBT, Records, amend_records, sort_records
from handlens.ortho.settings import SETTINGS_FILE, save_mirror
from handlens.photos.made import PRIVATE
from handlens.photos.preview import jpeg_of
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.web.common import WORKING, Name, ProjectId, Store, run
from handlens.web.jobs import Job
from handlens.web.projects import Project

router = APIRouter(prefix="/api/projects/{project}/records", tags=["orthodontic records"])
Mirrored = Literal["intraoral-upper", "intraoral-lower", "intraoral-left", "intraoral-right"]


class Sorting(BaseModel):
    patient: Name | None = None
    mirror: list[Mirrored] | None = Field(None, description="By default, as it was last said.")


class Amendments(BaseModel):
    views: dict[str, str] = {}
    patients: dict[str, Name] = {}


@router.post("", status_code=202)
def sort(store: Store, project_id: ProjectId, options: Sorting) -> Job:
    """Start sorting the uploaded photos. Each visit's files are sheet.jpg and sheet.pdf."""
    project = store.get(project_id, "ortho")

    def work() -> dict[str, Any]:
        folder, items = project.folder / "results", list(project.saved.photos)
        if options.mirror is not None or not (folder / SETTINGS_FILE).exists():
            save_mirror(folder / SETTINGS_FILE, options.mirror or [])
        (folder / PRIVATE).mkdir(exist_ok=True)
        photos = [replace(project.photo(item), path=f"upload/{item.name}") for item in items]
        records = sort_records(photos, folder, patient=options.patient, progress=False)
        rows = dict(zip(map(id, without_companions(photos)), records.rows, strict=True))
        waiting = {key for key, row in rows.items() if not row.file}
        project.discard(
            [item for item, photo in zip(items, photos, strict=True) if id(photo) not in waiting]
        )
        return _result(project, amend_records(folder), records.notes)

    return run(project, work, None if options.mirror is None else {"mirror": options.mirror})


@router.patch("", status_code=202)
def amend(store: Store, project_id: ProjectId, changes: Amendments) -> Job:
    """Give photo ids a view, "review" or "discarded"; and "folder/visit" a patient."""
    project = store.get(project_id, "ortho")

    def work() -> dict[str, Any]:
        records = amend_records(project.folder / "results", **changes.model_dump())
        doubts = [
            note for note in (project.saved.result or {}).get("notes", []) if note.startswith(DOUBT)
        ]
        return _result(project, records, doubts)

    return run(project, work)


@router.get("/{photo}/thumbnail")
def thumbnail(store: Store, project_id: ProjectId, photo: str) -> Response:
    """A filed photo, at most 400 pixels a side."""
    project = store.get(project_id, "ortho")
    for visit in (project.saved.result or {}).get("visits", []):
        for entry in (entry for entry in visit["photos"] if entry["id"] == photo):
            with WORKING:
                picture = picture_of(
                    PhotoFile(str(project.folder / "results" / entry["file"])), View("within", 368)
                )
            return Response(
                jpeg_of(picture, 80),
                headers={"cache-control": "private, max-age=600"},
                media_type="image/jpeg",
            )
    raise HTTPException(404, "there is no such photo")


def _result(project: Project, records: Records, notes: list[str]) -> dict[str, Any]:
    visits: list[Mapping[str, Any]] = [
        {
            "folder": visit.folder,
            "patient": visit.patient,
            "name": visit.name,
            "missing": visit.missing,
            "photos": [
                {
                    "id": entry.id,
                    "file": entry.file,
                    "view": entry.view,
                    "suggested": entry.suggested,
                    "status": entry.status,
                    "shown": visit.shown.get(str(entry.view)) is entry,
                }
                for entry in visit.entries
            ],
        }
        for visit in records.visits
    ]
    return {"visits": visits, "notes": notes, "folder": str(project.folder / "results")}
