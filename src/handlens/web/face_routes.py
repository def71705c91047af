"""A gallery of faces. Uploaded photos are not kept."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel

from handlens.face.enrolment import enroll, rename_person, unenroll
from handlens.face.gallery import Gallery, Match
from handlens.face.gallery_file import load_gallery
from handlens.face.page import crop_uris
from handlens.photos.dataset import Dataset, Sample
from handlens.photos.source import PhotoFile, report_unreadable
from handlens.support.errors import HandlensError
from handlens.support.words import quoted
from handlens.web.common import WORKING, Name, Previews, ProjectId, Store, Uploads, run
from handlens.web.jobs import Job
from handlens.web.loaded import Loaded
from handlens.web.projects import Project
from handlens.web.uploads import rows_of, unpacked, unreadable_rows

router = APIRouter(prefix="/api/projects/{project}", tags=["faces"])
_GALLERY = "faces.gallery"
_galleries = Loaded(load_gallery, 1)
PhotoId = Annotated[str | None, Query(pattern="^[0-9a-f]{10}$")]


class PersonRenaming(BaseModel):
    name: str
    new_name: Name


@router.post("/people", status_code=202)
def add_people(
    store: Store,
    project_id: ProjectId,
    files: Uploads,
    name: Annotated[Name | None, Form(description="By default, each photo's folder.")] = None,
    crops: Annotated[bool, Form(description="The pictures are face crops.")] = False,
    pretrained: Annotated[bool, Form(description="Use the pretrained network.")] = True,
) -> Job:
    """Start enrolling photos or zips of people who have agreed to it."""
    project, samples = store.get(project_id, "face"), []
    project.require_idle()
    with project.receiving(), unpacked(project, files) as (found, skipped):
        if skipped and not found:
            report_unreadable(skipped, len(skipped))
        if not found or not (name or all(folder for _, folder in found)):
            raise HandlensError("give the person's name, or a folder of photos for each person")
        if name and len(folders := sorted({folder for _, folder in found} - {""})) > 1:
            raise HandlensError(
                f"these photos lie in the folders {quoted(folders, 3)}. If each is a person, leave "
                f"the name empty; if all show {name}, drop one folder at a time"
            )
        scratch = Path(tempfile.mkdtemp(dir=project.folder / "incoming"))
        for number, (photo, folder) in enumerate(found):
            with photo.stream() as stream, (scratch / str(number)).open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            kept = PhotoFile(photo.path, location=scratch / str(number))
            samples.append(Sample(kept, photo.path, name or folder))

    def enrolled(path: Path) -> Gallery:
        try:
            dataset = Dataset(samples, [], skipped)
            return enroll(path, dataset, crops=crops, pretrained=pretrained, progress=False)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    return _changing(project, "enrolling", enrolled)


@router.get("/people")
def list_photos(store: Store, project_id: ProjectId) -> list[dict[str, Any]]:
    """Each enrolled photo's `name`, `id`, `picture`, and whether it is `questioned`."""
    if not (path := store.get(project_id, "face").folder / _GALLERY).exists():
        return []
    gallery = _galleries.get(path)
    pairs = zip(gallery.photos, crop_uris(gallery), strict=True)
    return [asdict(photo) | {"picture": picture} for photo, picture in pairs]


@router.patch("/people", status_code=202)
def rename(store: Store, project_id: ProjectId, renaming: PersonRenaming) -> Job:
    """Start giving a person another name."""
    change = partial(rename_person, name=renaming.name, new_name=renaming.new_name)
    return _changing(store.get(project_id, "face"), "renaming a person", change)


@router.delete("/people", status_code=202)
def remove_person(store: Store, project_id: ProjectId, name: str, photo: PhotoId = None) -> Job:
    """Start erasing a person, or one photo of theirs."""
    change = partial(unenroll, name=name, photo=photo, progress=False)
    action = "removing a photo" if photo else "removing a person"
    return _changing(store.get(project_id, "face"), action, change)


@router.post("/identify", response_model=list[Match])
def identify(
    store: Store,
    project_id: ProjectId,
    files: Uploads,
    crops: bool = False,
    previews: Previews = False,
) -> Response:
    """Suggest who each photo shows: a lead for a person to check, never proof."""
    project = store.get(project_id, "face")
    if not (path := project.folder / _GALLERY).exists():
        raise HandlensError("nobody is enrolled in this gallery")
    with WORKING, project.receiving(), unpacked(project, files) as (found, skipped):
        photos = [photo for photo, _ in found]
        matches = _galleries.get(path).identify(photos, crops=crops, progress=False)
        return JSONResponse(rows_of(matches, photos, previews) + unreadable_rows(Match, skipped))


def _changing(project: Project, action: str, change: Callable[[Path], Gallery]) -> Job:
    """Start a job that changes the gallery. Its earlier content stays in memory, for undoing."""
    path = project.folder / _GALLERY

    def work() -> dict[str, Any]:
        with project.changing() as saved:
            step = project.history.before(action, saved, [path], None)
        people = change(path).people
        _galleries.clear()
        with project.changing() as saved:
            project.history.add(step, saved)
        return {"people": people}

    return run(project, work)
