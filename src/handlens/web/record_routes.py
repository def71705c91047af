"""Sorting and correcting orthodontic records."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from handlens.ortho.records import Records, amend_records, sort_records
from handlens.ortho.settings import SETTINGS_FILE
from handlens.photos.made import PRIVATE
from handlens.photos.preview import jpeg_of
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.support.files import atomic_write
from handlens.web.common import WORKING, Name, ProjectId, Store, run
from handlens.web.jobs import Job
from handlens.web.projects import Project

router = APIRouter(prefix="/api/projects/{project}/records", tags=["orthodontic records"])


class Sorting(BaseModel):
    patient: Name | None = None
    mirror: list[
        Literal["intraoral-upper", "intraoral-lower", "intraoral-left", "intraoral-right"]
    ] = []


class Amendments(BaseModel):
    views: dict[str, str] = {}
    patients: dict[str, Name] = {}


@router.post("", status_code=202)
def sort(store: Store, project_id: ProjectId, options: Sorting) -> Job:
    """Start sorting the uploaded photos. Each visit's files are sheet.jpg and sheet.pdf."""
    project = store.get(project_id, "ortho")

    def work() -> dict[str, Any]:
        folder, items = project.folder / "results", list(project.saved.photos)
        with atomic_write(folder / SETTINGS_FILE) as stream:
            stream.write(f"mirror = {json.dumps(options.mirror)}\n".encode())
        (folder / PRIVATE).mkdir(exist_ok=True)
        photos = [replace(project.photo(item), path=f"upload/{item.name}") for item in items]
        records = sort_records(photos, folder, patient=options.patient, progress=False)
        project.discard([item for item, row in zip(items, records.rows, strict=True) if row.file])
        return _result(project, amend_records(folder), records.notes)

    return run(project, work, {"mirror": options.mirror})


@router.patch("", status_code=202)
def amend(store: Store, project_id: ProjectId, changes: Amendments) -> Job:
    """Give photo ids a view, "review" or "discarded"; and "folder/visit" a patient."""
    project = store.get(project_id, "ortho")
    return run(
        project,
        lambda: _result(
            project, amend_records(project.folder / "results", **changes.model_dump()), []
        ),
    )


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
