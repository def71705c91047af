"""What the routes for leaves and for grains share."""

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
from handlens.support.files import numbered_names
from handlens.web.common import PAGE_HEADERS
from handlens.web.projects import Project

router = APIRouter(prefix="/api", tags=["leaves", "grains"])
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Taught = Annotated[bool, Field(description="Outline as this project's strokes teach.")]
OUTLINER = "outlines.lens"
#: The folder of a photo that came in none. Without one, its plot would be a folder of the server.
_UNNAMED = "photos"


@router.get("/marker-sheet.pdf")
def marker_sheet() -> Response:
    """The sheet that gives photos of grains or leaves their scale."""
    return Response(sheet_pdf(), headers=PAGE_HEADERS, media_type="application/pdf")


def named_photos(project: Project) -> dict[str, PhotoFile]:
    """Return each photo by its id. A name that recurs, as image.jpg does, is numbered."""
    named, taken = {}, set()
    for item in sorted(project.saved.photos, key=lambda item: item.name):
        names = numbered_names(Path(item.name if "/" in item.name else f"{_UNNAMED}/{item.name}"))
        taken.add(name := next(path for path in map(Path.as_posix, names) if path not in taken))
        named[item.id] = replace(project.photo(item), path=name)
    return named


def results_folder(project: Project) -> Path:
    """Return the folder for a job's new results, if there is anything to measure."""
    if not project.saved.photos:
        raise HandlensError("add photos first")
    return project.folder / "results"


def keep_outliner(outliner: Outliner | None, folder: Path) -> dict[str, Any] | None:
    """Save a taught outliner among the results, and return what they say of it."""
    if outliner is None:
        return None
    outliner.save(folder / OUTLINER)
    return {"file": OUTLINER, "score": outliner.score and asdict(outliner.score)}


def below(folder: Path, path: str | None) -> str | None:
    """Return a path relative to this folder."""
    return path and Path(path).relative_to(folder).as_posix()
