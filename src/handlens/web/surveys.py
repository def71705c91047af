"""What the routes for leaves and for grains share."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import Field

from handlens.outlines.outliner import Outliner
from handlens.photos.source import PhotoFile
from handlens.report.marker_sheet import sheet_pdf
from handlens.support.errors import HandlensError
from handlens.web.common import PAGE_HEADERS
from handlens.web.projects import Project

router = APIRouter(prefix="/api", tags=["leaves", "grains"])
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Taught = Annotated[bool, Field(description="Outline as this project's strokes teach.")]
OUTLINER = "outlines.lens"


@router.get("/marker-sheet.pdf")
def marker_sheet() -> Response:
    """The sheet that gives photos of grains or leaves their scale."""
    return Response(sheet_pdf(), headers=PAGE_HEADERS, media_type="application/pdf")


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


def keep_outliner(outliner: Outliner | None, folder: Path) -> dict[str, Any] | None:
    """Save a taught outliner among the results, and return what they say of it."""
    if outliner is None:
        return None
    outliner.save(folder / OUTLINER)
    return {"file": OUTLINER, "score": outliner.score and asdict(outliner.score)}


def below(folder: Path, path: str | None) -> str | None:
    """Return a path relative to this folder."""
    return path and Path(path).relative_to(folder).as_posix()
