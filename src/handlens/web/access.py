"""Handing the app's token to its owner's browser and programs, and to no other account."""

import contextlib
import html
import logging
import os
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from handlens.support.errors import HandlensError
from handlens.support.files import atomic_write

#: A folder of its own, because on Windows only a new folder can be closed to other accounts.
_FOLDER = ".access"
#: Seconds that a browser gets to start and read the page that leads it in.
_PATIENCE = 90


def link(address: str, token: str | None) -> str:
    return address + (f"?token={token}" if token else "")


def close_to_others(folder: Path) -> None:
    """Make a folder its owner's alone, or warn that it cannot be."""
    with contextlib.suppress(OSError):
        folder.chmod(0o700)
    if os.name == "posix" and folder.stat().st_mode & 0o077:
        logging.getLogger("handlens").warning(
            "%s cannot be closed to other accounts: give --folder on a drive that can.", folder
        )


@contextlib.contextmanager
def published(folder: Path, address: str, token: str) -> Iterator[None]:
    """Keep the address and the token where programs look for them. It needs the folder's lock."""
    (access := folder / _FOLDER).mkdir(0o700, exist_ok=True)
    close_to_others(access)
    files = {access / "address": address, access / "token": token}
    try:
        for path, text in files.items():
            with atomic_write(path, private=True) as stream:
                stream.write(text.encode())
        yield
    finally:
        with contextlib.suppress(OSError):
            for path in files:
                path.unlink(missing_ok=True)
            access.rmdir()


def published_link(folder: Path) -> str | None:
    """Return the link into the app that serves this folder, if this account may read it."""
    try:
        return link(*((folder / _FOLDER / name).read_text() for name in ("address", "token")))
    except OSError:
        return None


@contextlib.contextmanager
def opened_in_browser(address: str, token: str) -> Iterator[None]:
    """Open a private page that leads into the app: any account can read a browser's command line.

    It lies in the home folder for a while, since a browser from Snap can open neither hidden
    folders nor the temporary one. Its name is the port's, so a killed run's page is replaced.
    """
    page = Path.home() / f"open-handlens-{urlsplit(address).port}.html"
    target = html.escape(link(address, token))
    try:
        with atomic_write(page, private=True) as stream:
            stream.write(
                f'<!doctype html><meta charset="utf-8"><title>handlens</title>'
                f'<meta http-equiv="refresh" content="0; url={target}">'
                f'<a href="{target}">Open handlens</a>'.encode()
            )
    except HandlensError:
        logging.getLogger("handlens").info("Open that address in your browser.")
        yield
        return
    removal = threading.Timer(_PATIENCE, page.unlink, kwargs={"missing_ok": True})
    removal.start()
    try:
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
    finally:
        removal.cancel()
        page.unlink(missing_ok=True)
