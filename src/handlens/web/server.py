"""Listening: on loopback, or with a token on the local network."""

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
from handlens.web.app import model_app, project_app

USUAL_PORT = 8765


def serve(
    model: Path | None,
    folder: Path | None,
    port: int | None,
    lan: bool,
    announce: Callable[[str, Path | None], None],
) -> None:
    """Serve until interrupted. `announce` gets the address, and where the projects are kept."""
    token = secrets.token_urlsafe(24) if lan else None
    with contextlib.ExitStack() as held:
        if model is None:
            folder = held.enter_context(
                _own(folder or platformdirs.user_data_path("handlens", appauthor=False))
            )
            app = project_app(folder, token)
        else:
            app, folder = model_app(load(model), model.name, token), None
        listener = held.enter_context(_listener("0.0.0.0" if lan else "127.0.0.1", port))
        address = f"http://{_lan_address() if lan else '127.0.0.1'}:{listener.getsockname()[1]}/"
        announce(address + (f"?token={token}" if token else ""), folder)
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


@contextlib.contextmanager
def _own(folder: Path) -> Iterator[Path]:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise HandlensError(
            f"handlens is already serving {folder}: use that one, or give --folder"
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
