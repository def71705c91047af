"""A gallery of faces. Uploaded photos are not kept."""

import shutil
import tempfile
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form
from fastapi.responses import JSONResponse, Response

from handlens.face.enrolment import enroll, unenroll
from handlens.face.gallery import Gallery, Match
from handlens.face.gallery_file import load_gallery
from handlens.photos.dataset import Dataset, Sample
from handlens.photos.source import PhotoFile
from handlens.support.errors import HandlensError
from handlens.web.common import WORKING, Name, ProjectId, Store, Uploads, run
from handlens.web.jobs import Job
from handlens.web.uploads import as_photo, tidy_label, unpacked

router = APIRouter(prefix="/api/projects/{project}", tags=["faces"])
_GALLERY = "faces.gallery"


@router.post("/people", status_code=202)
def add_people(
    store: Store,
    project_id: ProjectId,
    files: Uploads,
    name: Annotated[Name | None, Form(description="By default, each photo's folder.")] = None,
) -> Job:
    """Start enrolling photos or zips of people who have agreed to it."""
    project, samples = store.get(project_id, "face"), []
    project.require_idle()
    with project.receiving(), unpacked(project, files) as (found, _):
        if not found or not (name or all(folder for _, folder in found)):
            raise HandlensError("give the person's name, or a folder of photos for each person")
        scratch = Path(tempfile.mkdtemp(dir=project.folder / "incoming"))
        for number, (photo, folder) in enumerate(found):
            with photo.stream() as stream, (scratch / str(number)).open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            samples.append(
                Sample(
                    PhotoFile(photo.path, location=scratch / str(number)),
                    photo.path,
                    name or tidy_label(folder),
                )
            )

    def work() -> dict[str, Any]:
        try:
            return {
                "people": enroll(
                    project.folder / _GALLERY, Dataset(samples, [], []), progress=False
                ).people
            }
        finally:
            shutil.rmtree(project.folder / "incoming", ignore_errors=True)

    return run(project, work)


@router.delete("/people", status_code=202)
def remove_person(store: Store, project_id: ProjectId, name: str) -> Job:
    """Start erasing a person."""
    project = store.get(project_id, "face")
    _loaded.cache_clear()
    return run(
        project,
        lambda: {"people": unenroll(project.folder / _GALLERY, name, progress=False).people},
    )


@router.post("/identify", response_model=list[Match])
def identify(store: Store, project_id: ProjectId, files: Uploads) -> Response:
    """Suggest who each photo shows: a lead for a person to check, never proof."""
    if not (path := store.get(project_id, "face").folder / _GALLERY).exists():
        raise HandlensError("nobody is enrolled in this gallery")
    with WORKING:
        rows = _loaded(path, path.stat().st_mtime_ns).identify(
            [*map(as_photo, files)], progress=False
        )
    return JSONResponse([*map(asdict, rows)])


@lru_cache(maxsize=1)
def _loaded(path: Path, changed: int) -> Gallery:
    return load_gallery(path)
