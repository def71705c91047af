"""Who may ask, and for how much."""

import hashlib
import ipaddress
import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handlens.report.pages import rendered
from handlens.web.common import PAGE_HEADERS

MOST_BYTES, _MOST_JSON_BYTES = 2**30, 8 * 2**20
_HOME = re.compile(r"/([0-9a-f]{16}/)?")
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Without a `token`, only this computer is answered; with one, only those who bear it.

    A program sends it in a header, and a browser in a cookie. Browsers send a host's cookies to
    all its ports, where another account may listen. So the browser's pages lie under a `prefix`
    that cannot be guessed, and the cookie is for that path alone. Knowing the prefix lets nobody
    in, and two apps never share a cookie.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token
        name = hashlib.sha256(token.encode()).hexdigest()[:16] if token else ""
        self.prefix, self.cookie = name and f"/{name}", f"handlens-{name}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if is_under_prefix := scope["path"].startswith(f"{self.prefix}/"):
            scope = {**scope, "path": scope["path"].removeprefix(self.prefix)}
        request, received = Request(scope), 0
        is_upload = request.headers.get("content-type", "").startswith("multipart/form-data")
        most = MOST_BYTES if is_upload else _MOST_JSON_BYTES

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > most:
                raise HTTPException(413, _too_large(most))
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        refusal = self._refusal(request, most, is_under_prefix)
        await (refusal or self.app)(scope, counted, with_headers)
        return None

    def _refusal(self, request: Request, most: int, is_under_prefix: bool) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        if not self._is_ours(host):
            return _refused(
                400, "this server does not answer to that name: use the address that it printed"
            )
        # A page under an earlier start's prefix counts too: reloaded, it must say what to do.
        is_visit = request.method == "GET" and _HOME.fullmatch(request.scope["path"])
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit
        if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refused(403, "requests from other sites are refused")
        if self.token is not None:
            if is_visit and self._is_token(request.query_params.get("token")):
                response = RedirectResponse(home := f"{self.prefix}/", 303)
                response.set_cookie(
                    self.cookie, self.token, path=home, httponly=True, samesite="lax"
                )
                return response
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            cookie = request.cookies.get(self.cookie) if is_under_prefix else None
            if not self._is_token(bearer) and not self._is_token(cookie):
                return _locked(request)
        length = headers.get("content-length", "0")
        return (
            _refused(413, _too_large(most))
            if not length.isdecimal() or int(length) > most
            else None
        )

    def _is_ours(self, host: str) -> bool:
        """Another site can point its name at this computer, but it cannot be a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name == "localhost" or ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return False

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), (self.token or "?").encode())


def _locked(request: Request) -> Response:
    """Say how to get in: on a page to a person, and in a line to a program."""
    headers = {"www-authenticate": "Bearer"}
    if "text/html" in request.headers.get("accept", ""):
        page = rendered("locked.html", "handlens.web", title="This address is old or incomplete")
        return HTMLResponse(page, 401, headers | PAGE_HEADERS)
    detail = (
        "the token is missing or old: send the one that handlens printed at its start, "
        "as 'Authorization: Bearer TOKEN'"
    )
    return JSONResponse({"detail": detail}, 401, headers)


def _too_large(most: int) -> str:
    return f"more than the limit of {most >> 20:,} MB at once: send it in parts"


def _refused(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
