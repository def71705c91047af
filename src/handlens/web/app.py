"""The routes, put together behind the guard."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.exceptions import HTTPException

import handlens
from handlens.model.model import Model
from handlens.report.pages import rendered
from handlens.support.errors import HandlensError
from handlens.web import (
    classifier_routes,
    face_routes,
    grain_routes,
    labelling_routes,
    leaf_routes,
    outline_routes,
    project_routes,
    record_routes,
    review_routes,
    surveys,
)
from handlens.web.common import PAGE_HEADERS, media_type
from handlens.web.guard import Guard
from handlens.web.projects import Projects

_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}


def project_app(folder: Path, token: str) -> FastAPI:
    app = _base("index.html", token)
    app.state.projects = Projects(folder)
    for routes in (
        project_routes,
        classifier_routes,
        labelling_routes,
        leaf_routes,
        review_routes,
        grain_routes,
        outline_routes,
        surveys,
        record_routes,
        face_routes,
    ):
        app.include_router(routes.router)
    return app


def model_app(model: Model, name: str, token: str | None = None) -> FastAPI:
    app = _base("model.html", token)
    app.include_router(classifier_routes.one_model(model, name))
    return app


def _base(page: str, token: str | None) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(title="handlens", version=handlens.__version__, docs=None)
    app.add_middleware(Guard, token=token)

    @app.get("/static/{name}", include_in_schema=False)
    def static(name: str) -> Response:
        if name not in _STATIC:
            raise HTTPException(404, "there is no such file")
        return FileResponse(_STATIC[name], media_type=media_type(_STATIC[name]))

    @app.get("/", include_in_schema=False)
    def home() -> Response:
        return static(page)

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return HTMLResponse(
            rendered("api.html", "handlens.web", title="JSON API", api=app.openapi()),
            headers=PAGE_HEADERS,
        )

    @app.exception_handler(HandlensError)
    def refused(request: Request, error: HandlensError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(OSError)
    def failed(request: Request, error: OSError) -> Response:
        return JSONResponse({"detail": error.strerror or str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"detail": _in_words(error.errors()[0])}, 422)

    return app


def _in_words(fault: dict[str, Any]) -> str:
    """Word one of pydantic's complaints. The page puts a field's label in place of its name."""
    field = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "")
    limit = next(iter(fault.get("ctx", {}).values()), None)
    if fault["type"] == "string_pattern_mismatch" and limit == r"\S":
        return "a name cannot be blank"
    wanted = {
        "greater_than": f"must be above {limit}".removesuffix(".0"),
        "string_too_long": f"can have at most {limit} characters",
        "finite_number": "must be an ordinary number",
    }
    return f"{field!a}: {wanted.get(fault['type'], fault['msg'])}"
