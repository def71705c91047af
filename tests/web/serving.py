"""A real server, in a process of its own, on loopback."""

import contextlib
import io
import subprocess
import sys
import time
import zipfile

import httpx
from fastapi.testclient import TestClient

from handlens.web.app import project_app

HOME = "http://127.0.0.1:8765"
#: The command, with a training that never ends.
STUCK = (
    "-c",
    "import threading, handlens.cli, handlens.web.classifier_routes as routes\n"
    "routes.train_recipe = lambda *_, **__: threading.Event().wait()\n"
    "handlens.cli.main()",
)


@contextlib.contextmanager
def serving(*arguments, under=(), program=("-m", "handlens")):
    """Yield the link that the server prints, and its process. It may run `under` a command."""
    command = [sys.executable, *program, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen([*under, *command], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1], process
        finally:
            process.kill()


def bare(link):
    return link.partition("?")[0]


def token_of(link):
    return httpx.URL(link).params["token"]


def client_of(link, path=""):
    headers = {"authorization": f"Bearer {token_of(link)}"}
    return httpx.Client(base_url=bare(link) + path, headers=headers, timeout=600, trust_env=False)


def app_client(folder):
    """The app within this process, and a client that bears its token."""
    headers = {"authorization": "Bearer secret"}
    return TestClient(project_app(folder, "secret"), HOME, headers=headers)


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def zip_of(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return zipped({path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in paths})


def create(client, kind="classifier", name="Mine"):
    return (
        "/api/projects/"
        + client.post("/api/projects", json={"name": name, "kind": kind}).json()["id"]
    )


def add(client, project, files, **fields):
    return client.post(
        f"{project}/photos", files=[("files", file) for file in files.items()], data=fields
    )


def wait(client, project):
    while (state := client.get(project).json())["job"]["running"]:
        time.sleep(0.05)
    return state


def trained(client, seeds):
    project = create(client)
    add(client, project, {"seeds.zip": zip_of(seeds)}, by_folder=True)
    assert client.post(f"{project}/train", json={"pretrained": False}).status_code == 202
    return project, wait(client, project)
