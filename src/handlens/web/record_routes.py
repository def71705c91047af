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
from handlens.web.common import WORKING, Name, Store, run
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
def sort(store: Store, project: str, options: Sorting) -> Job:
    """Start sorting the uploaded photos. Each visit's files are sheet.jpg and sheet.pdf."""
    own = store.get(project, "ortho")

    def work() -> dict[str, Any]:
        folder, items = own.folder / "results", list(own.saved.photos)
        with atomic_write(folder / SETTINGS_FILE) as stream:
            stream.write(f"mirror = {json.dumps(options.mirror)}\n".encode())
        (folder / PRIVATE).mkdir(exist_ok=True)
        photos = [replace(own.photo(item), path=f"upload/{item.name}") for item in items]
        records = sort_records(photos, folder, patient=options.patient, progress=False)
        own.discard([item for item, row in zip(items, records.rows, strict=True) if row.file])
        return _result(own, amend_records(folder), records.notes)

    return run(own, work, {"mirror": options.mirror})


@router.patch("", status_code=202)
def amend(store: Store, project: str, changes: Amendments) -> Job:
    """Give photo ids a view, "review" or "discarded"; and "folder/visit" a patient."""
    own = store.get(project, "ortho")
    return run(
        own, lambda: _result(own, amend_records(own.folder / "results", **changes.model_dump()), [])
    )


@router.get("/{photo}/thumbnail")
def thumbnail(store: Store, project: str, photo: str) -> Response:
    """A filed photo, at most 400 pixels a side."""
    own = store.get(project, "ortho")
    for visit in (own.saved.result or {}).get("visits", []):
        for entry in (entry for entry in visit["photos"] if entry["id"] == photo):
            with WORKING:
                picture = picture_of(
                    PhotoFile(str(own.folder / "results" / entry["file"])), View("within", 368)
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
                    "id": own.id,
                    "file": own.file,
                    "view": own.view,
                    "suggested": own.suggested,
                    "status": own.status,
                    "shown": visit.shown.get(str(own.view)) is own,
                }
                for own in visit.entries
            ],
        }
        for visit in records.visits
    ]
    return {"visits": visits, "notes": notes, "folder": str(project.folder / "results")}
