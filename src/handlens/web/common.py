"""What the routes share."""

import io
import mimetypes
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, File, Request, UploadFile, params
from fastapi.responses import FileResponse, HTMLResponse, Response
from pydantic import AfterValidator, StringConstraints
from starlette.exceptions import HTTPException

from handlens.extraction.cores import CORES
from handlens.support.files import safe_name
from handlens.support.spreadsheet import write_csv
from handlens.web import jobs
from handlens.web.projects import Item, Project, Projects
from handlens.web.results import replacing_results
from handlens.web.uploads import LONGEST_NAME, tidy_label

#: Pictures are worked on only this many at a time, however many clients there are.
WORKING = threading.BoundedSemaphore(max(2, CORES))
#: A report brings its own policy, which lets it load nothing.
PAGE_HEADERS = {"content-security-policy": "frame-ancestors 'none'"}
#: Python's own table. Its functions ask the system, and Windows may call a script plain text.
_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True]
_OUTDATED = '<p class="notice">This is outdated: the photos have changed since it was made.</p>'


def _projects(request: Request) -> Projects:
    projects: Projects = request.app.state.projects
    return projects


Store = Annotated[Projects, Depends(_projects)]
ProjectId = Annotated[str, params.Path(alias="project")]
Uploads = Annotated[list[UploadFile], File(description="One or more photos.")]
Previews = Annotated[bool, params.Query(description="Give each row a small JPEG, as a data URI.")]
Name = Annotated[
    str, StringConstraints(pattern=r"\S", max_length=LONGEST_NAME), AfterValidator(tidy_label)
]


def run(
    project: Project,
    work: Callable[[], dict[str, Any] | None],
    options: dict[str, Any] | None = None,
    *,
    afresh: bool = False,
) -> jobs.Job:
    """Start the project's one job. What `work` returns becomes the project's result.

    If it works `afresh`, it finds the folder `results` empty, and a failure loses nothing.
    """

    def used() -> list[Item]:
        photos = project.saved.photos
        return [
            replace(item) for item in photos if item.label or project.saved.kind != "classifier"
        ]

    def saving() -> None:
        before = used()
        with replacing_results(project) if afresh else nullcontext():
            result = work()
            with project.changing() as saved:
                saved.result, saved.stale = result, before != used()

    return start_job(project, saving, options)


def start_job(
    project: Project, work: Callable[[], None], options: dict[str, Any] | None = None
) -> jobs.Job:
    """Start the project's one job, which leaves its result alone, and remember its `options`."""
    with project.changing() as saved:
        project.require_idle()
        project.job = jobs.start(work)
        saved.options = saved.options if options is None else options
        return project.job


def media_type(path: Path) -> str:
    return _MEDIA_TYPES.get(path.suffix.lower(), "application/octet-stream")


def file_response(path: Path, name: str | None = None, *, outdated: bool = False) -> Response:
    """With a `name`, it is a download. A page that is shown says at its top if it is `outdated`."""
    if not path.is_file():
        raise HTTPException(404, "there is no such file yet")
    if outdated and name is None and path.suffix == ".html":
        page = path.read_text("utf-8").replace("<main>", f"<main>{_OUTDATED}", 1)
        return HTMLResponse(page, headers=PAGE_HEADERS)
    headers = PAGE_HEADERS if path.suffix in (".html", ".pdf") else None
    return FileResponse(
        path, headers=headers, media_type=media_type(path), filename=name and safe_name(name)
    )


def csv_response(rows: Iterable[Sequence[object]], name: str) -> Response:
    write_csv(stream := io.BytesIO(), rows)
    headers = {"content-disposition": f"attachment; filename*=utf-8''{quote(safe_name(name))}"}
    return Response(stream.getvalue(), headers=headers, media_type="text/csv")
