"""Sorting, correcting and exporting orthodontic records."""

import tempfile
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, UploadFile
from fastapi.responses import Response, StreamingResponse
from PIL import Image
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException

from handlens.extraction.workers import Reading, in_order
from handlens.ortho.amendments import Amendments, in_shot_order
from handlens.ortho.appointments import read_appointments
from handlens.ortho.companions import without_companions
from handlens.ortho.export import exports_of
from handlens.ortho.finishing import basis_of, finished, look_of
from handlens.ortho.framing import Framing
from handlens.ortho.history import has_deleted, steps_in
from handlens.ortho.ledger import Entry, Patient
from handlens.ortho.records import Records, amend_records, sort_records, visits_on_record
from handlens.ortho.settings import SETTINGS_FILE, read_settings, save_setting
from handlens.ortho.visits import SHOWN_VIEW, Visit
from handlens.photos.made import PRIVATE
from handlens.photos.preview import jpeg_of
from handlens.photos.source import picture_of
from handlens.support.files import atomic_write, safe_name
from handlens.web.common import WORKING, Name, ProjectId, Store, Uploads, run
from handlens.web.jobs import Job
from handlens.web.projects import Project
from handlens.web.uploads import as_photo

router = APIRouter(prefix="/api/projects/{project}/records", tags=["orthodontic records"])
Mirrored = Literal["intraoral-upper", "intraoral-lower", "intraoral-left", "intraoral-right"]
_LOGO = f"{PRIVATE}/logo.png"


class Sorting(BaseModel):
    patient: Name | None = None
    mirror: list[Mirrored] | None = Field(None, description="By default, as it was last said.")


class Corrections(BaseModel):
    __doc__ = Amendments.__doc__
    views: dict[str, str] = {}
    framings: dict[str, Framing | Literal["automatic"]] = {}
    chosen: list[str] = []
    confirmed: list[str] = []
    photos: dict[str, Name] = {}
    splits: list[str] = []
    mirrors: dict[str, list[Mirrored]] = {}
    patients: dict[str, Name] = {}
    accepted: list[str] = []
    merges: dict[str, str] = {}
    details: dict[str, Patient] = {}
    deleted: list[str] = []


@router.post("", status_code=202)
def sort(store: Store, project_id: ProjectId, options: Sorting) -> Job:
    """Start sorting the uploaded photos. Each visit's files are sheet.jpg and sheet.pdf."""
    project = store.get(project_id, "ortho")

    def work() -> dict[str, Any]:
        folder, items = _records_of(project), list(project.saved.photos)
        settings = folder / SETTINGS_FILE
        is_said = settings.exists() and read_settings(settings).mirror is not None
        if options.mirror is not None or not is_said:
            save_setting(settings, "mirror", options.mirror or [])
        photos = [replace(project.photo(item), path=f"upload/{item.name}") for item in items]
        records = sort_records(photos, folder, patient=options.patient, progress=False)
        rows = dict(zip(map(id, without_companions(photos)), records.rows, strict=True))
        waiting = {key for key, row in rows.items() if not row.file}
        project.discard(
            [item for item, photo in zip(items, photos, strict=True) if id(photo) not in waiting]
        )
        with project.changing():  # the photos are filed now, and have an undo of their own
            project.history.forget()
        # The page has its own ways to answer what the tables ask.
        notes = [note for note in records.notes if ".csv" not in note]
        return _result(folder, visits_on_record(folder), notes)

    return run(project, work, None if options.mirror is None else {"mirror": options.mirror})


@router.patch("", status_code=202)
def amend(store: Store, project_id: ProjectId, changes: Corrections) -> Job:
    """Correct photos, visits and patients. It also erases a patient who was deleted before."""
    amendments = Amendments(**dict(changes))
    return _amending(store.get(project_id, "ortho"), partial(amend_records, changes=amendments))


@router.post("/undo", status_code=202)
def undo(store: Store, project_id: ProjectId) -> Job:
    """Take back the last correction."""
    return _amending(store.get(project_id, "ortho"), partial(amend_records, undoing=True))


@router.post("/appointments", status_code=202)
def propose(store: Store, project_id: ProjectId, files: list[UploadFile]) -> Job:
    """Propose patients for the unnamed sittings, from tables of appointments. None is kept."""
    project = store.get(project_id, "ortho")
    booked = [row for own in files for row in read_appointments(Path(own.filename or ""), own.file)]
    return _amending(project, partial(amend_records, appointments=booked))


@router.put("/logo", status_code=202)
def set_logo(store: Store, project_id: ProjectId, files: Uploads) -> Job:
    """Print this picture on every sheet."""
    project = store.get(project_id, "ortho")
    with WORKING:
        logo = Image.fromarray(picture_of(as_photo(files[0]), SHOWN_VIEW))

    def with_logo(folder: Path) -> Records:
        with atomic_write(folder / _LOGO) as stream:
            logo.save(stream, "PNG")
        save_setting(folder / SETTINGS_FILE, "logo", _LOGO)
        return amend_records(folder)

    return _amending(project, with_logo)


@router.delete("/logo", status_code=202)
def remove_logo(store: Store, project_id: ProjectId) -> Job:
    """Print no logo."""

    def without_logo(folder: Path) -> Records:
        save_setting(folder / SETTINGS_FILE, "logo", None)
        (folder / _LOGO).unlink(missing_ok=True)
        return amend_records(folder)

    return _amending(store.get(project_id, "ortho"), without_logo)


@router.get("/export")
def export(
    store: Store,
    project_id: ProjectId,
    folder: str,
    visit: str | None = None,
    format: Literal["jpeg", "dicom"] = "jpeg",
) -> Response:
    """A zip of the finished photos in a patient's `folder`, or of one visit there."""
    project = store.get(project_id, "ortho")
    records = project.folder / "results"
    visits = [own for own in visits_on_record(records) if own.folder == folder]
    if not (exports := [*exports_of([own for own in visits if visit in (None, own.name)], format)]):
        raise HTTPException(404, "there are no finished photos of that patient")
    file = tempfile.TemporaryFile(dir=project.folder)  # noqa: SIM115
    with WORKING, zipfile.ZipFile(file, "w") as archive:
        contents = in_order(lambda own: own.content(records), exports, Reading(progress=False))
        for own, content in zip(exports, contents, strict=True):
            archive.writestr(own.name, content)
    file.seek(0)
    name = quote(safe_name(" ".join(filter(None, (folder, visit, f"{format}.zip")))))
    return StreamingResponse(
        iter(partial(file.read, 2**20), b""),
        headers={"content-disposition": f"attachment; filename*=utf-8''{name}"},
        media_type="application/zip",
        background=BackgroundTask(file.close),
    )


@router.get("/{photo}/thumbnail")
def thumbnail(store: Store, project_id: ProjectId, photo: str, as_taken: bool = False) -> Response:
    """A finished photo, at most 400 pixels a side; or `as_taken`, at most 800."""
    project = store.get(project_id, "ortho")
    for visit in (project.saved.result or {}).get("visits", []):
        for entry in (entry for entry in visit["photos"] if entry["id"] == photo):
            path, look = project.folder / "results" / entry["file"], {} if as_taken else entry
            framing, in_mirror = Framing(**look.get("framing", {})), look.get("in_mirror", False)
            with WORKING:
                picture = finished(path, framing, in_mirror, 750 if as_taken else 368)
            return Response(
                jpeg_of(picture, 80),
                headers={"cache-control": "private, max-age=600"},
                media_type="image/jpeg",
            )
    raise HTTPException(404, "there is no such photo")


def _records_of(project: Project) -> Path:
    (project.folder / "results" / PRIVATE).mkdir(parents=True, exist_ok=True)
    return project.folder / "results"


def _amending(project: Project, change: Callable[[Path], Records]) -> Job:
    def work() -> dict[str, Any]:
        folder = _records_of(project)
        return _result(folder, change(folder).visits, [])

    return run(project, work)


def _result(folder: Path, visits: list[Visit], notes: list[str]) -> dict[str, Any]:
    return {
        "visits": [*map(_visit, visits)],
        "notes": notes,
        "folder": str(folder),
        "can_undo": bool(steps_in(folder)),
        "has_deleted": has_deleted(folder),
        "has_logo": read_settings(folder / SETTINGS_FILE).logo is not None,
    }


def _visit(visit: Visit) -> Mapping[str, Any]:
    return {
        "folder": visit.folder,
        "patient": visit.patient,
        "details": visit.details and asdict(visit.details),
        "proposed": visit.proposed and asdict(visit.proposed),
        "name": visit.name,
        "missing": visit.missing,
        "mirror": sorted({view for entry in visit.entries for view in entry.mirror or ()}),
        "photos": [_photo(entry, visit) for entry in sorted(visit.entries, key=in_shot_order)],
    }


def _photo(entry: Entry, visit: Visit) -> Mapping[str, Any]:
    return {
        "id": entry.id,
        "file": entry.file,
        "view": entry.view,
        "suggested": entry.suggested,
        "status": entry.status,
        "shown": visit.shown.get(str(entry.view)) is entry,
        "stands_in": visit.stand_ins.get(str(entry.suggested)) is entry,
        "doubt": entry.doubt,
        "framing": asdict(entry.framing),
        "in_mirror": entry.in_mirror,
        "look": basis_of(look_of(entry))[:8],
    }
