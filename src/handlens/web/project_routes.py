"""Projects and their photos, of any kind."""

import contextlib
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form
from fastapi.responses import Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from handlens.extraction.cache import forget
from handlens.photos.find import is_hidden
from handlens.photos.preview import jpeg_of
from handlens.photos.source import picture_of
from handlens.photos.view import View
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.words import plainly
from handlens.web.classifier_routes import REPORT, trained_preset
from handlens.web.common import WORKING, Name, ProjectId, Store, Uploads, file_response
from handlens.web.leaf_routes import add_to_trial
from handlens.web.projects import Item, Kind, Origin, Project
from handlens.web.uploads import Received, check_room, folder_classes, keep, twin_ids, unpacked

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
def list_projects(store: Store, deleted: bool = False) -> list[dict[str, str | None]]:
    """Each project's id, name and kind; and the preset that a classifier was `trained` with.

    With `deleted`, those that can be restored.
    """
    return [
        {"id": saved.id, "name": saved.name, "kind": saved.kind, "trained": trained_preset(saved)}
        for saved in (project.saved for project in (store.deleted() if deleted else store.all()))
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
    actions = {"remove": "removing a class", "rename": "renaming a class", "add": "adding a class"}
    asked = (words for field, words in actions.items() if getattr(changes, field))
    with project.undoable(next(asked, "renaming the project")) as saved:
        saved.name = changes.name or saved.name
        if changes.rename:
            _rename(project, *changes.rename)
        if changes.add:
            project.renamed.pop(changes.add, None)
            if project.class_named(changes.add) not in saved.classes:
                saved.classes.append(changes.add)
        if changes.remove in saved.classes:
            photos = [item for item in saved.photos if item.label == changes.remove]
            for item in (item for item in photos if item.origin):  # back among the unsorted
                item.label, item.origin, saved.stale = None, "unsorted", True
            _erase(project, [item for item in photos if not item.origin])
            saved.classes.remove(changes.remove)
    return project.state()


@router.post("/{project}/undo")
def undo(store: Store, project_id: ProjectId) -> dict[str, Any]:
    """Take back the last change, which the project's `undo` names."""
    project = store.get(project_id)
    with project.at_rest(), project.changing() as saved:
        project.history.undo(saved)
        project.renamed.clear()
    return project.state()


@router.delete("/{project}/undo", status_code=204)
def erase_removed(store: Store, project_id: ProjectId) -> None:
    """Erase for good all that was removed. No change so far can then be undone."""
    project = store.get(project_id)
    with project.changing():
        project.history.forget()


@router.delete("/{project}", status_code=204)
def delete_project(store: Store, project_id: ProjectId, undoable: bool = False) -> None:
    """Delete it, with its copies of photos and all results; if `undoable`, after ten minutes."""
    project = store.get(project_id)
    with project.at_rest():
        if project.report and undoable:
            project.report.finish()
        elif project.report:
            project.report.drop()
        _forget(project, project.saved.photos)
        store.delete(project, undoable=undoable)


@router.post("/{project}/restore")
def restore_project(store: Store, project_id: ProjectId) -> dict[str, Any]:
    """Undo an `undoable` deletion."""
    return store.restore(project_id).state()


@router.get("/{project}/job")
def get_job(store: Store, project_id: ProjectId) -> dict[str, Any] | None:
    """The progress of its job, or how the last one ended."""
    job = store.get(project_id).job
    return None if job is None else dict(vars(job))


@router.post("/{project}/folders")
def read_folders(store: Store, project_id: ProjectId, paths: list[str]) -> list[str]:
    """The class that each path's folders give it among all these, or "". Nothing is changed."""
    return folder_classes(paths, store.get(project_id).saved.classes)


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
    unsorted: Annotated[bool, Form(description="They are to be labelled.")] = False,
    batch: Annotated[
        str | None, Form(description="Uploads of one batch are undone as one.")
    ] = None,
) -> Received:
    """Add photos or zips. In a classifier, those without a class are there to be tried.

    A project of leaves takes tables too.
    """
    project = store.get(project_id)
    if project.saved.kind == "face":
        raise HandlensError("a gallery keeps no photos: enrol them")
    if project.saved.kind == "leaf":
        with project.receiving():
            return add_to_trial(project, files, plot, batch)
    origin: Origin = "unsorted" if unsorted and project.saved.kind == "classifier" else ""
    with project.receiving(), unpacked(project, files) as (found, skipped):
        photos = [(photo, label or (folder if by_folder else None)) for photo, folder in found]
        received = keep(project, photos, batch, origin)
    return replace(received, skipped=skipped + received.skipped)


@router.patch("/{project}/photos/{photo}")
def set_label(store: Store, project_id: ProjectId, photo: str, labelling: Labelling) -> Item:
    """Correct a photo's class. One that was being tried becomes a training photo."""
    project = store.get(project_id, "classifier")
    with project.undoable("changing a photo's class") as saved:
        if (label := project.class_named(labelling.label)) not in saved.classes:
            raise HandlensError(f"there is no class '{label}'")
        if (item := project.item(photo)).is_tried:
            with project.photo(item).opened() as (_, digest):
                twins = set(twin_ids(digest)) - {item.id}
            if twin := [other for other in saved.photos if other.id in twins]:
                project.require_idle()
                project.discard(twin)  # or the photo would be in two classes
        item.label, item.origin, saved.stale = label, "asked" if item.origin else "", True
    return item


@router.delete("/{project}/photos/{photo}", status_code=204)
def delete_photo(store: Store, project_id: ProjectId, photo: str) -> None:
    """Delete the project's copy of a photo."""
    project = store.get(project_id)
    project.require_idle()
    with project.undoable("removing a photo"):
        _erase(project, [project.item(photo)])


@router.get("/{project}/photos/{photo}/thumbnail")
def get_thumbnail(store: Store, project_id: ProjectId, photo: str) -> Response:
    """A JPEG of at most 400 pixels a side."""
    project = store.get(project_id)
    return file_response(project.thumbnail(project.item(photo).id))


@router.get("/{project}/photos/{photo}/enlarged")
def get_enlarged(store: Store, project_id: ProjectId, photo: str) -> Response:
    """A JPEG of at most 1,600 pixels a side."""
    project = store.get(project_id)
    with WORKING:
        picture = picture_of(project.photo(project.item(photo)), View("within", 1600))
    return Response(jpeg_of(picture, 88), media_type="image/jpeg")


@router.get("/{project}/files/{name:path}")
def get_file(store: Store, project_id: ProjectId, name: str, download: bool = False) -> Response:
    """A file that the last run wrote, by the name that its result gives."""
    project = store.get(project_id)
    if name == REPORT and project.report:
        project.report.finish()
    folder = project.results.resolve()
    if (
        "\0" in name
        or any(map(is_hidden, name.split("/")))
        or not (path := (folder / name).resolve()).is_relative_to(folder)
    ):
        raise HTTPException(404, "there is no such file")
    shown = path.suffix.lower() in (".html", ".jpg", ".pdf") and not download
    saved_as = None if shown else " ".join([project.saved.name, *name.split("/")])
    outdated = project.saved.stale and project.saved.kind != "ortho"
    return file_response(path, saved_as, outdated=outdated)


def _rename(project: Project, old: str, new: str) -> None:
    """A class that is given another one's name, in any letter case, joins it."""
    saved = project.saved
    others = (name for name in saved.classes if name != old and plainly(name) == plainly(new))
    new = next(others, new)
    saved.classes = list(dict.fromkeys(new if name == old else name for name in saved.classes))
    for item in (item for item in saved.photos if item.label == old):
        item.label, saved.stale = new, True
    earlier = {first: new if last == old else last for first, last in project.renamed.items()}
    project.renamed = earlier | {old: new}


def _forget(project: Project, items: list[Item]) -> None:
    """Erase what the feature cache holds of these photos."""
    digests = []
    for item in items:
        with contextlib.suppress(UnreadablePhotoError), project.photo(item).opened() as (_, digest):
            digests.append(digest)
    if digests:
        forget(digests, thoroughly=False)


def _erase(project: Project, items: list[Item]) -> None:
    _forget(project, items)
    project.saved.stale |= any(item.label or project.saved.kind != "classifier" for item in items)
    project.discard(items)
