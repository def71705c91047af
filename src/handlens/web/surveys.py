"""What the routes for leaves and for grains share."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from handlens.photos.source import PhotoFile
from handlens.support.errors import HandlensError
from handlens.web.projects import Project

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def afresh(project: Project) -> tuple[list[PhotoFile], Path]:
    """Drop the last results. Returns the project's photos, and the folder for new results."""
    if not project.saved.photos:
        raise HandlensError("add photos first")
    with project.changing() as saved:
        saved.result = None
        shutil.rmtree(project.folder / "results", ignore_errors=True)
        items = sorted(saved.photos, key=lambda item: item.name)
    # A photo outside any folder would be given the server's own folder as its plot.
    return [
        replace(project.photo(item), path=item.name if "/" in item.name else f"photos/{item.name}")
        for item in items
    ], project.folder / "results"


def below(folder: Path, path: str | None) -> str | None:
    """Return a path relative to this folder."""
    return path and Path(path).relative_to(folder).as_posix()
