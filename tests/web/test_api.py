"""The JSON API, its guard and its limits."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import httpx
import pytest
import uvicorn
from fastapi.testclient import TestClient

import handlens
from handlens.web import classifier_routes, guard, server, uploads
from handlens.web.app import model_app, project_app
from tests.helpers import encoded, scene, write
from tests.web.serving import (
    HOME,
    add,
    app_client,
    client_of,
    create,
    serving,
    trained,
    wait,
    zipped,
)


def test_the_api_trains_the_librarys_model_and_projects_survive_a_restart(
    client, seeds, new_seeds, model, tmp_path
):
    project, state = trained(client, seeds)
    assert state["result"]["score"]["accuracy"] == model.score.accuracy
    restarted = app_client(tmp_path / "home")
    assert restarted.get(project).json() == state | {"job": None, "undo": None}
    assert "The worst mistakes" in client.get(f"{project}/files/report.html").text
    photo = new_seeds / "ridged/ridged-01.jpg"
    (row,) = restarted.post(
        f"{project}/predict", files={"files": ("a.jpg", photo.read_bytes())}
    ).json()
    assert row == asdict(model.predict(photo)[0]) | {"path": "a.jpg"}
    (tmp_path / "m.lens").write_bytes(restarted.get(f"{project}/files/model.lens").content)
    assert handlens.load(tmp_path / "m.lens").classes == model.classes
    for name in ("report.html", "held-out.csv"):
        assert str(tmp_path) not in restarted.get(f"{project}/files/{name}").text
    assert restarted.delete(project).status_code == 204
    assert list((tmp_path / "home").iterdir()) == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:8765", "origin": "http://localhost:8765"}, 200),
        ({"host": "[::1]:8765"}, 200),
        ({"host": "rebound.example:8765"}, 400),
        ({"host": "127.0.0.1.example"}, 400),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9999"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    assert client.get("/api/projects", headers=headers).status_code == status
    assert client.post("/api/projects", json={"name": "a"}, headers=headers).status_code == (
        201 if status == 200 else status
    )


def test_on_the_network_everything_needs_the_token(tmp_path):
    client = TestClient(project_app(tmp_path, "secret"), "http://192.0.2.7:8765")
    for path in (
        "/",
        "/?token=wrong",
        "/?token=é",
        "/api/projects",
        "/api/projects?token=secret",
        "/static/app.js",
        "/openapi.json",
    ):
        assert client.get(path).status_code == 401
    assert (
        client.get("/api/projects", headers={"authorization": "Bearer secret"}).status_code == 200
    )
    home = client.get("/?token=secret").url
    assert "secret" not in str(home)
    assert client.get(f"{home}api/projects").status_code == 200
    assert client.get("/api/projects", headers={"host": "rebound.example"}).status_code == 400


@pytest.mark.parametrize("lan", [False, True])
def test_it_listens_on_loopback_unless_asked_and_then_prints_a_code(
    cli, tmp_path, monkeypatch, lan
):
    asked, real = [], socket.create_server
    monkeypatch.setattr(
        socket,
        "create_server",
        lambda address, **_: asked.append(address[0]) or real(("127.0.0.1", 0)),
    )
    monkeypatch.setattr(server, "_lan_address", lambda: "192.0.2.7")
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: None)
    first, second = (cli("serve", "--folder", tmp_path, *["--lan"] * lan).out for _ in range(2))
    assert set(asked) == {"0.0.0.0" if lan else "127.0.0.1"}
    assert ("█" in first) == lan
    assert "token=" in first
    assert first.split()[3][-32:] != second.split()[3][-32:]


def test_a_taken_port_or_folder_gets_one_line(cli, tmp_path):
    with serving("--folder", tmp_path / "a") as (address, _):
        assert "already serving" in cli("serve", "--folder", tmp_path / "a").error
        assert (
            "is taken"
            in cli("serve", "--folder", tmp_path / "b", "--port", httpx.URL(address).port).error
        )


def test_classes_are_added_merged_and_removed_with_their_photos_alone(client, tmp_path):
    project = create(client)
    for seed, label in enumerate("abc"):
        add(client, project, {f"{label}.png": encoded(scene(seed))}, label=label)
    for change in ({"add": "d"}, {"add": "a"}, {"rename": ["b", "a"]}, {"remove": "c"}):
        state = client.patch(project, json=change).json()
    assert state["classes"] == ["a", "d"]
    assert {photo["name"]: photo["label"] for photo in state["photos"]} == {
        "a.png": "a",
        "b.png": "a",
    }
    assert len(list(tmp_path.glob("home/*/photos/*"))) == 2


def test_names_never_become_paths(client, tmp_path):
    project = create(client, name='../"=x\r\n')
    pictures = [encoded(scene(seed)) for seed in range(3)]
    files = {
        "../../a.png": pictures[0],
        "/tmp/b.png": pictures[1],
        "c.zip": zipped({"x/C:\\c.png": pictures[2]}),
    }
    assert add(client, project, files, label="../../up").json()["added"] == 3
    stored = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.parts[:2] for path in stored} == {("home", project.rpartition("/")[2])}
    assert all(path.stem == "project" or len(path.stem) == 24 for path in stored)
    for name in (
        "..%2Fproject.json",
        "%2Fetc%2Fhostname",
        "%00",
        ".handlens/ledger.json",
        "x" * 400,
    ):
        assert client.get(f"{project}/files/{name}").status_code in (400, 404)


def test_uploads_have_limits_and_bad_files_are_named(client, monkeypatch):
    project, picture = create(client), encoded(scene())
    result = add(
        client,
        project,
        {"a.png": picture, "b.png": picture, "c.txt": b"text", ".DS_Store": b""},
        label="x",
    ).json()
    assert (result["added"], result["repeated"], [item["path"] for item in result["skipped"]]) == (
        1,
        1,
        ["c.txt"],
    )
    assert (
        "already in 'x'"
        in add(client, project, {"a.png": picture}, label="y").json()["skipped"][0]["reason"]
    )
    assert (
        add(client, project, {"bad.zip": b"PK"}).json()["detail"].startswith("bad.zip is not a zip")
    )
    many = {"many.zip": zipped({f"k/{number}.png": b"\0" * 4000 for number in range(5)})}
    for limit, words in (
        ("MOST_PHOTOS", "at most 3 photos"),
        ("MOST_UNPACKED_BYTES", "unpacks to more"),
        ("MOST_PHOTO_BYTES", "over the limit"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(uploads, limit, 3)
            assert words in add(client, project, many).json()["detail"]
    monkeypatch.setattr(guard, "MOST_BYTES", 1000)
    assert add(client, project, {"a.png": picture}).status_code == 413
    unmeasured = iter(
        [b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n', b"x" * 2000]
    )
    assert (
        client.post(
            f"{project}/photos",
            content=unmeasured,
            headers={"content-type": "multipart/form-data; boundary=b"},
        ).status_code
        == 413
    )
    assert len(client.get(project).json()["photos"]) == 1


def test_wrong_requests_get_one_line(client):
    project = create(client)
    for response, status in (
        (client.post("/api/projects", json={"name": " "}), 422),
        (
            client.post(
                f"{project}/train", content=b"{", headers={"content-type": "application/json"}
            ),
            422,
        ),
        (client.post(f"{project}/grains", json={}), 404),
        (client.get(f"{project}/answers"), 400),
        (client.get("/api/projects/none"), 404),
    ):
        assert (response.status_code, type(response.json()["detail"])) == (status, str)
    client.post(f"{project}/train", json={})
    assert "two classes" in wait(client, project)["job"]["error"]


def test_training_shows_progress_and_blocks_no_other_request(client, seeds, new_seeds, monkeypatch):
    project, _ = trained(client, seeds)
    reached, go, real = threading.Event(), threading.Event(), classifier_routes.train_recipe

    def held(*arguments, **options):
        reached.set()
        go.wait()
        return real(*arguments, **options)

    monkeypatch.setattr(classifier_routes, "train_recipe", held)
    client.post(f"{project}/train", json={"pretrained": False})
    assert reached.wait(60)
    photo = (new_seeds / "plain/plain-01.jpg").read_bytes()
    try:
        assert (
            client.post(f"{project}/predict", files={"files": photo}).json()[0]["label"] == "plain"
        )
        assert add(client, project, {"new.jpg": photo}, label="plain").json()["added"] == 1
        assert client.get(f"{project}/job").json()["stage"] == "Starting"
        assert (
            client.post(f"{project}/train", json={}).status_code
            == client.delete(project).status_code
            == 409
        )
    finally:
        go.set()
    assert wait(client, project)["stale"]


def test_what_is_served_does_not_depend_on_the_systems_file_types(tmp_path, monkeypatch):
    wanted = {
        ".js": "javascript",
        ".css": "text/css",
        ".svg": "image/svg+xml",
        ".html": "text/html",
        ".jpg": "image/jpeg",
        ".pdf": "application/pdf",
        ".csv": "text/csv",
    }
    # As a Windows registry may have it from before the server starts.
    (tmp_path / "sitecustomize.py").write_text(
        f"import mimetypes\nfor suffix in {[*wanted]}: mimetypes.add_type('text/plain', suffix)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with serving("--folder", tmp_path / "home") as (link, _), client_of(link) as client:
        project = create(client)
        paths = {"/": ".html"} | {
            f"/static/{name}": Path(name).suffix for name in ("app.js", "app.css", "icon.svg")
        }
        for suffix in (".html", ".jpg", ".pdf", ".csv"):
            write(tmp_path / "home" / project.rpartition("/")[2] / f"results/a{suffix}", b"x")
            paths[f"{project}/files/a{suffix}"] = suffix
        for path, suffix in paths.items():
            assert wanted[suffix] in client.get(path).headers["content-type"], path
        assert client.get("/static/app.py").status_code == 404


def test_every_route_is_documented(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert all(route["description"] for methods in paths.values() for route in methods.values())
    page = client.get("/docs").text
    assert all(path in page for path in paths)
    assert "http" not in page.replace("http-equiv", "")


def test_one_model_is_served_without_projects(model):
    client = TestClient(model_app(model, "seeds.lens"), HOME)
    assert client.get("/api/model").json()["classes"] == model.classes
    assert client.get("/api/model", headers={"host": "192.0.2.7:8765"}).status_code == 400
    assert client.get("/api/projects").status_code == 404
    assert (
        client.post("/api/predict", files={"files": ("a.jpg", b"")}).json()[0]["status"]
        == "unreadable"
    )


def test_sixteen_clients_at_once_get_the_librarys_answers(model, model_file, new_seeds):
    photos = sorted(new_seeds.glob("*/*"))[:16]
    with serving(model_file) as (address, _):

        def ask(photo):
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as http:
                return {
                    http.post("/api/predict", files={"files": photo.read_bytes()}).json()[0][
                        "confidence"
                    ]
                    for _ in range(4)
                }

        assert list(ThreadPoolExecutor(16).map(ask, photos)) == [
            {row.confidence} for row in model.predict(photos)
        ]
