"""Projects and their photos, of any kind."""

import contextlib
from typing import Annotated, Any

from fastapi import APIRouter, Form
from fastapi.responses import Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from handlens.extraction.cache import forget
from handlens.photos.find import is_hidden
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.web.common import Name, ProjectId, Store, Uploads, file_response
from handlens.web.leaf_routes import add_to_trial
from handlens.web.projects import Item, Kind, Project
from handlens.web.uploads import Received, check_room, keep, tidy_label, unpacked

router = APIRouter(prefix="/api/projects", tags=["projects"])


class NewProject(BaseModel):
    name: Name
    kind: Kind = "classifier"


class Changes(BaseModel):
    """Classes change one at a time, so that a page that is out of date cannot undo another's."""

    name: Name | None = None
    add: Name | None = None
    remove: Name | None = None
    rename: tuple[Name, Name] | None = None


class Labelling(BaseModel):
    label: Name


@router.get("")
def list_projects(store: Store) -> list[dict[str, str]]:
    """Each project's id, name and kind."""
    return [
        {"id": project.saved.id, "name": project.saved.name, "kind": project.saved.kind}
        for project in store.all()
    ]


@router.post("", status_code=201)
def create_project(store: Store, wanted: NewProject) -> dict[str, Any]:
    """Make an empty project."""
    return store.create(wanted.name, wanted.kind).state()


@router.get("/{project}")
def get_project(store: Store, project_id: ProjectId) -> dict[str, Any]:
    """Its classes, photos, last options and result, and its job."""
    return store.get(project_id).state()


@router.patch("/{project}")
def change_project(store: Store, project_id: ProjectId, changes: Changes) -> dict[str, Any]:
    """Give it a new name; or add, rename or remove a class, the last with its photos."""
    project = store.get(project_id)
    project.require_idle()
    check_room(project, [changes.add])
    with project.changing() as saved:
        saved.name = changes.name or saved.name
        if changes.rename:
            old, new = changes.rename
            saved.classes = list(
                dict.fromkeys(new if name == old else name for name in saved.classes)
            )
            for item in (item for item in saved.photos if item.label == old):
                item.label, saved.stale = new, True
        if changes.add and changes.add not in saved.classes:
            saved.classes.append(changes.add)
        if changes.remove in saved.classes:
            _erase(project, [item for item in saved.photos if item.label == changes.remove])
            saved.classes.remove(changes.remove)
    return project.state()


@router.delete("/{project}", status_code=204)
def delete_project(store: Store, project_id: ProjectId) -> None:
    """Delete it, with its copies of photos and all results."""
    project = store.get(project_id)
    with project.at_rest():
        _erase(project, list(project.saved.photos))
        store.delete(project)


@router.get("/{project}/job")
def get_job(store: Store, project_id: ProjectId) -> dict[str, Any] | None:
    """The progress of its job, or how the last one ended."""
    job = store.get(project_id).job
    return None if job is None else dict(vars(job))


@router.post("/{project}/photos")
def add_photos(
    store: Store,
    project_id: ProjectId,
    files: Uploads,
    label: Annotated[Name | None, Form(description="Their class.")] = None,
    by_folder: Annotated[
        bool, Form(description="Take classes from the folders in their names.")
    ] = False,
    plot: Annotated[Name | None, Form(description="For leaves that are in no folder.")] = None,
) -> Received:
    """Add photos or zips. In a classifier, those without a class are there to be tried.

    A project of leaves takes tables too.
    """
    project = store.get(project_id)
    if project.saved.kind == "face":
        raise HandlensError("a gallery keeps no photos: enrol them")
    if project.saved.kind == "leaf":
        with project.receiving():
            return add_to_trial(project, files, plot)
    with project.receiving(), unpacked(project, files) as found:
        return keep(
            project,
            [
                (photo, label or (tidy_label(folder) if by_folder else None))
                for photo, folder in found
            ],
        )


@router.patch("/{project}/photos/{photo}")
def set_label(store: Store, project_id: ProjectId, photo: str, labelling: Labelling) -> Item:
    """Correct a photo's class. One that was being tried becomes a training photo."""
    project = store.get(project_id, "classifier")
    with project.changing() as saved:
        if labelling.label not in saved.classes:
            raise HandlensError(f"there is no class '{labelling.label}'")
        item = project.item(photo)
        item.label, saved.stale = labelling.label, True
    return item


@router.delete("/{project}/photos/{photo}", status_code=204)
def delete_photo(store: Store, project_id: ProjectId, photo: str) -> None:
    """Delete the project's copy of a photo."""
    project = store.get(project_id)
    project.require_idle()
    _erase(project, [project.item(photo)])


@router.get("/{project}/photos/{photo}/thumbnail")
def get_thumbnail(store: Store, project_id: ProjectId, photo: str) -> Response:
    """A JPEG of at most 400 pixels a side."""
    project = store.get(project_id)
    return file_response(project.thumbnail(project.item(photo).id))


@router.get("/{project}/files/{name:path}")
def get_file(store: Store, project_id: ProjectId, name: str, download: bool = False) -> Response:
    """A file that the last run wrote, by the name that its result gives."""
    project = store.get(project_id)
    folder = (project.folder / "results").resolve()
    if (
        "\0" in name
        or any(map(is_hidden, name.split("/")))
        or not (path := (folder / name).resolve()).is_relative_to(folder)
    ):
        raise HTTPException(404, "there is no such file")
    shown = path.suffix.lower() in (".html", ".jpg", ".pdf") and not download
    return file_response(path, None if shown else " ".join([project.saved.name, *name.split("/")]))


def _erase(project: Project, items: list[Item]) -> None:
    digests = []
    for item in items:
        with contextlib.suppress(UnreadablePhotoError), project.photo(item).opened() as (_, digest):
            digests.append(digest)
    if digests:
        forget(digests, thoroughly=False)
    project.saved.stale |= any(item.label or project.saved.kind != "classifier" for item in items)
    project.discard(items)
