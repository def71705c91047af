"""Listening: on loopback, or on the local network."""

import contextlib
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs
import uvicorn
from filelock import FileLock, Timeout

from handlens.model.file import load
from handlens.support.errors import HandlensError
from handlens.web import access
from handlens.web.app import model_app, project_app

USUAL_PORT = 8765


def serve(
    model: Path | None,
    folder: Path | None,
    port: int | None,
    lan: bool,
    browse: bool,
    announce: Callable[[str, Path | None], None],
) -> None:
    """Serve until interrupted. `announce` gets the link, and where the projects are kept.

    With `browse`, the projects are opened in a browser. Only one model on loopback, which keeps
    nothing, needs no token.
    """
    token = secrets.token_urlsafe(24)
    asked_token = token if lan or model is None else None
    with contextlib.ExitStack() as held:
        if model is None:
            folder = held.enter_context(
                _own(folder or platformdirs.user_data_path("handlens", appauthor=False))
            )
            app = project_app(folder, token)
        else:
            app, folder = model_app(load(model), model.name, asked_token), None
        listener = held.enter_context(_listener("0.0.0.0" if lan else "127.0.0.1", port))
        port = listener.getsockname()[1]
        here = f"http://127.0.0.1:{port}/"
        if folder:
            held.enter_context(access.published(folder, here, token))
        address = f"http://{_lan_address()}:{port}/" if lan else here
        announce(access.link(address, asked_token), folder)
        if folder and browse:
            held.enter_context(access.opened_in_browser(here, token))
        # No access log: it would hold the token and patients' names.
        config = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        if folder:
            app.state.projects.close()


@contextlib.contextmanager
def _own(folder: Path) -> Iterator[Path]:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", mode=0o600)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        running = access.published_link(folder) or "that one"
        raise HandlensError(
            f"handlens is already serving {folder}: give another --folder, or use {running}"
        ) from None
    try:
        yield Path(os.path.abspath(folder))
    finally:
        lock.release()


def _listener(host: str, port: int | None) -> socket.socket:
    """Without a port, take the usual one, or else any."""
    for number in [USUAL_PORT, 0] if port is None else [port]:
        with contextlib.suppress(OSError):
            listener = socket.create_server((host, number), backlog=256)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise HandlensError(f"port {port} is taken or not allowed: choose another with --port")


def _lan_address() -> str:
    """Ask which address would reach other computers. Connecting a UDP socket sends nothing."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe, contextlib.suppress(OSError):
        probe.connect(("192.0.2.1", 9))  # reserved for documentation
        return str(probe.getsockname()[0])
    return socket.gethostbyname(socket.gethostname())
