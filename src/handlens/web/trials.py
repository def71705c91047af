"""What a project of leaves has beside its photos: the plots' names, and tables."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from handlens.leaf.listing import Listed, Review, in_its_folder, with_tables
from handlens.leaf.tables import TrialTable
from handlens.photos.source import PhotoFile
from handlens.support.files import atomic_write
from handlens.support.schema import TEXT, dict_of, list_of, record
from handlens.web.marks import marks_of
from handlens.web.projects import Project
from handlens.web.surveys import named_photos

_FILE = "tables.json"
#: The form of that file.
_TABLES = list_of(record(TrialTable, name=TEXT, rows=list_of(dict_of(TEXT))))


def tables_of(project: Project) -> list[TrialTable]:
    path = project.folder / _FILE
    return list(_TABLES.read(json.loads(path.read_bytes()))) if path.exists() else []


def change_tables(
    project: Project, added: Sequence[TrialTable], removed: str = "", batch: str | None = None
) -> None:
    """A table takes the place of an earlier one of its name."""
    action = "removing a table" if removed else "adding a table"
    with project.undoable(action, project.folder / _FILE, batch=batch) as saved:
        tables = {table.name: table for table in (*tables_of(project), *added)}
        tables.pop(removed, None)
        with atomic_write(project.folder / _FILE) as stream:
            stream.write(json.dumps(_TABLES.write(tables.values())).encode())
        saved.stale = True


def by_folders(project: Project) -> dict[str, Listed]:
    """Return each photo by its id, in its folder's plot."""
    return {photo: in_its_folder(file) for photo, file in named_photos(project).items()}


def listed_photos(project: Project) -> dict[str, Listed]:
    """Return each photo by its id, with all that its folders and the tables say."""
    listed = by_folders(project)
    return dict(zip(listed, with_tables([*listed.values()], tables_of(project)), strict=True))


def reviewed_photos(project: Project) -> dict[str, Listed]:
    """Return `listed_photos`, with what a person has decided about each."""
    labels = {item.id: item.label for item in project.saved.photos}

    def review(photo: str) -> Review:
        mask = project.marks(photo, ".png")
        accepted = PhotoFile(str(mask)) if mask.exists() else None
        return Review(accepted, marks_of(project, photo).rejected, labels.get(photo))

    listed = listed_photos(project)
    return {photo: replace(entry, review=review(photo)) for photo, entry in listed.items()}


def in_plot(name: str, plot: str, date: str | None = None) -> str:
    """Return the name that puts a photo in this plot, and on this date."""
    return "/".join(filter(None, (plot.strip("/"), date, PurePosixPath(name).name)))
