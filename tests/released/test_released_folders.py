"""Folders of records and app projects of released versions must open whole. Never rewrite them."""

import json
import shutil
from dataclasses import astuple
from pathlib import Path

import pytest

import handlens
from tests.ortho.drawing import cast, save_shot
from tests.web.serving import app_client, wait

V1 = Path(__file__).parent / "v1"


def contents(folder, pattern):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob(pattern)}


def test_a_folder_of_records_keeps_its_visits_corrections_and_photos(tmp_path):
    folder = shutil.copytree(V1 / "records", tmp_path / "records")
    visits = [
        {
            "patient": visit.patient,
            "name": visit.name,
            "to_review": visit.to_review,
            "shown": {view: entry.file for view, entry in visit.shown.items()},
        }
        for visit in handlens.sort_records([], folder).visits
    ]
    assert visits == json.loads((V1 / "records.json").read_text())["visits"]
    for pattern in ("manifest.csv", "cast-*.jpg", "IMG_*.jpg"):
        assert contents(folder, pattern) == contents(V1 / "records", pattern) != {}


def test_a_folder_of_records_knows_its_photos_and_takes_a_new_visit(weights, tmp_path):
    folder = shutil.copytree(V1 / "records", tmp_path / "records")
    save_shot(tmp_path / "card/new.jpg", cast("front", 9), 86400 * 90)
    shutil.copy(folder / "12/2027-02-11/cast-upper.jpg", tmp_path / "card/old.jpg")
    new, old = handlens.sort_records(tmp_path / "card", folder, patient="12").rows
    assert (new.added, new.visit) == (True, "2027-04-02")
    assert (old.added, old.visit, old.view, old.corrected) == (
        False,
        "2027-02-11",
        "cast-upper",
        True,
    )


@pytest.fixture
def client(tmp_path):
    return app_client(shutil.copytree(V1 / "projects", tmp_path / "projects"))


def test_app_projects_keep_their_photos_results_and_answers(client):
    expected = json.loads((V1 / "projects.json").read_text())
    assert [project["id"] for project in client.get("/api/projects").json()] == [
        *expected["projects"]
    ]
    for name, state in expected["projects"].items():
        photos = [photo | {"origin": ""} for photo in state["photos"]]
        assert client.get(f"/api/projects/{name}").json() == state | {
            "photos": photos,
            "undo": None,
        }
        for photo in state["photos"]:
            assert client.get(f"/api/projects/{name}/photos/{photo['id']}/thumbnail").is_success
        for file, content in contents(V1 / "projects" / name / "results", "*.csv").items():
            assert client.get(f"/api/projects/{name}/files/{file}").content == content
    for name, (answer,) in expected["answers"].items():
        (row,) = client.get(f"/api/projects/{name}/answers").json()
        assert (row["label"], row["status"]) == (answer["label"], answer["status"])
        assert row["probabilities"] == pytest.approx(answer["probabilities"], abs=0.005)


def test_app_projects_can_be_worked_on_again(client, weights):
    routes = {"classifier": "train", "leaf": "leaves", "grain": "grains", "ortho": "records"}
    for project in client.get("/api/projects").json():
        path = f"/api/projects/{project['id']}"
        before = client.get(path).json()
        client.post(f"{path}/{routes[project['kind']]}", json=before["options"])
        after = wait(client, path)
        assert after["job"]["error"] is None
        assert after["result"].keys() >= before["result"].keys()


def test_second_version_projects_keep_their_unsorted_photos_and_their_gallery(weights, tmp_path):
    pinned = V1.with_name("v3")
    client = app_client(shutil.copytree(pinned / "projects", tmp_path / "projects"))
    for name, state in json.loads((pinned / "projects.json").read_text()).items():
        now = client.get(path := f"/api/projects/{name}").json()
        assert {key: now[key] for key in state} == state
        if state["kind"] == "face":
            files = {"files": (V1 / "face-1.png").read_bytes()}
            assert client.post(f"{path}/identify", files=files).json()[0]["label"] == "p01"
        else:
            client.post(f"{path}/labelling", json={"pretrained": False})
            wait(client, path)
            assert client.get(f"{path}/labelling").json()["progress"]["labelled"] == 3


def test_a_second_version_ledger_keeps_its_patients_frames_mirrors_and_doubts(tmp_path):
    folder = shutil.copytree(V1.with_name("v2") / "records", tmp_path / "records")
    named, unnamed = handlens.sort_records([], folder).visits
    assert astuple(named.details) == ("12/3", "0042", "2014-03-09")
    assert unnamed.proposed.number == "0043"
    assert astuple(named.shown["face-front"].framing) == (1, 5.0, (-0.2, -0.3, 0.2, 0.3))
    assert named.shown["intraoral-upper"].in_mirror
    assert contents(folder, "*.csv") == contents(V1.with_name("v2") / "records", "*.csv")
    assert b"repeats face-front" in (folder / "manifest.csv").read_bytes()
