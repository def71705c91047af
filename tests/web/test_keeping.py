"""Nothing is lost or misfiled, through the API."""

import shutil
import threading
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from handlens.web import classifier_routes, history, projects
from handlens.web.app import model_app
from tests.face.drawing import write_people
from tests.helpers import encoded, scene
from tests.web.serving import (
    HOME,
    TestClient,
    add,
    app_client,
    create,
    trained,
    wait,
    zip_of,
    zipped,
)

PICTURES = [encoded(scene(seed)) for seed in range(30)]
ACTIONS = st.tuples(
    st.sampled_from(["add", "try", "teach", "delete", "rename", "remove"]),
    st.integers(0, 2),
    st.sampled_from("abA"),
)


def kept(client, project):
    state = client.get(project).json()
    files = [
        client.get(f"{project}/photos/{photo['id']}/enlarged").content for photo in state["photos"]
    ]
    return state["classes"], state["photos"], files


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ACTIONS, min_size=3, max_size=10))
def test_every_change_is_undone_in_turn_and_no_photo_is_in_two_classes(client, actions):
    project = create(client)
    states = [kept(client, project)]
    for action, number, name in actions:
        photos = states[-1][1]
        photo = f"{project}/photos/{photos[number % len(photos)]['id'] if photos else 0}"
        if action in ("add", "try"):
            add(
                client,
                project,
                {f"{number}.png": PICTURES[number]},
                **{"label": name} if action == "add" else {},
            )
        elif action == "teach":
            client.patch(photo, json={"label": name})
        elif action == "delete":
            client.delete(photo)
        else:
            client.patch(
                project, json={action: name if action == "remove" else [name, "abA"[number]]}
            )
        classes, photos, _ = now = kept(client, project)
        states += [now] * (now != states[-1])
        assert len({name.lower() for name in classes}) == len(classes)
        assert len({(one["name"], one["label"] is None) for one in photos}) == len(photos)
    for state in states[-2::-1]:
        client.post(f"{project}/undo").raise_for_status()
        assert kept(client, project) == state
    assert client.post(f"{project}/undo").status_code == 400


def test_a_taught_photo_can_be_tried_again_and_taught_otherwise(client):
    project, file = create(client), {"a.png": PICTURES[0]}
    for label in "xy":
        client.patch(project, json={"add": label})
        assert add(client, project, file).json()["added"] == 1
        (tried,) = [one for one in client.get(project).json()["photos"] if not one["label"]]
        client.patch(f"{project}/photos/{tried['id']}", json={"label": label})
        assert [one["label"] for one in client.get(project).json()["photos"]] == [label]


@pytest.mark.parametrize("by", ["asking", "a restart", "later changes"])
def test_what_was_removed_is_erased_in_the_end(client, tmp_path, by):
    project = create(client)
    add(client, project, {"a.png": PICTURES[0]}, label="a")
    client.patch(project, json={"remove": "a"})
    assert len([*tmp_path.glob("home/*/removed/*")]) == 2
    if by == "asking":
        client.delete(f"{project}/undo")
    elif by == "a restart":
        app_client(tmp_path / "home")
    for number in range(history.MOST_STEPS * (by == "later changes")):
        client.patch(project, json={"add": f"class {number}"})
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["project.json"]


def test_a_deleted_project_comes_back_whole(client, seeds):
    project, before = trained(client, seeds)
    client.delete(f"{project}?undoable=true")
    assert (client.get(project).status_code, client.get("/api/projects").json()) == (404, [])
    assert [one["id"] for one in client.get("/api/projects?deleted=true").json()] == [before["id"]]
    assert client.post(f"{project}/restore").json() == before
    for name in ("files/report.html", f"photos/{before['photos'][0]['id']}/enlarged"):
        assert client.get(f"{project}/{name}").status_code == 200


@pytest.mark.parametrize("by", ["stopping", "a restart", "waiting"])
def test_a_deleted_project_is_erased_in_the_end(client, tmp_path, monkeypatch, by):
    monkeypatch.setattr(projects, "_REPRIEVE", 0 if by == "waiting" else 600)
    add(client, project := create(client), {"a.png": PICTURES[0]}, label="a")
    client.delete(f"{project}?undoable=true")
    if by == "stopping":
        client.app.state.projects.close()
    elif by == "a restart":
        client = app_client(tmp_path / "home")
    deadline = time.monotonic() + 300 * (by == "waiting")
    while any(tmp_path.glob("home/*/*")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert "erased for good" in client.post(f"{project}/restore").json()["detail"]


def test_a_zip_without_faces_is_named_beside_those_enrolled(client, tmp_path):
    people = write_people(tmp_path / "people", range(2), 2)
    project, empty = create(client, "face"), zipped({"a.txt": b"a"})

    def enrol(**archives):
        files = [("files", (f"{name}.zip", content)) for name, content in archives.items()]
        return client.post(f"{project}/people", files=files, data={"pretrained": False})

    assert "notes.zip: it holds no photos" in enrol(notes=empty, more=empty).json()["detail"]
    enrol(people=zip_of(people), notes=empty)
    state = wait(client, project)
    assert state["result"] == {"people": {"p00": 2, "p01": 2}}
    assert state["job"]["notes"] == ["Skipped notes.zip: it holds no photos", "1 zip skipped."]


def test_an_upload_under_way_follows_its_class_to_a_new_name(client):
    project = create(client)
    for number, change in enumerate(
        [{"rename": ["a", "b"]}, {"rename": ["b", "c"]}, {"add": "a"}, {}]
    ):
        add(client, project, {"x.png": PICTURES[number]}, label="a")
        state = client.patch(project, json=change).json()
    assert [photo["label"] for photo in state["photos"]] == ["c", "c", "c", "a"]


def test_a_tree_is_read_alike_as_files_and_as_a_zip_and_an_empty_zip_stops_nothing(client):
    names = [f"all/{kind}/{day}/1.png" for kind in ("metal", "wood") for day in ("mon", "tue")]
    tree = dict(zip(names, PICTURES, strict=False)) | {"all/.DS_Store": b""}
    for files in (tree, {"t.zip": zipped(tree)}):
        project = create(client)
        result = add(
            client, project, {"notes.zip": zipped({"a.txt": b"a"})} | files, by_folder=True
        ).json()
        assert result["skipped"] == [{"path": "notes.zip", "reason": "it holds no photos"}]
        assert [photo["label"] for photo in client.get(project).json()["photos"]] == [
            "metal"
        ] * 2 + ["wood"] * 2


def test_a_served_model_reads_zips_and_passes_over_system_files(model, new_seeds):
    photo = (new_seeds / "plain/plain-01.jpg").read_bytes()
    files = {
        "a.zip": zipped({"a/1.jpg": photo, "__MACOSX/a/._1.jpg": b"x"}),
        ".DS_Store": b"x",
        "2.pgm": encoded(scene()[..., 0], "PPM"),
    }
    rows = (
        TestClient(model_app(model, "m"), HOME)
        .post("/api/predict?previews=true", files=[("files", file) for file in files.items()])
        .json()
    )
    assert [(row["path"], row["preview"][:16]) for row in rows] == [
        (name, "data:image/jpeg;") for name in ("a/1.jpg", "2.pgm")
    ]


@pytest.mark.parametrize("killed", [False, True])
def test_a_job_that_fails_or_is_killed_leaves_the_last_results(
    client, seeds, tmp_path, monkeypatch, killed
):
    project, before = trained(client, seeds)
    files = {
        name: client.get(f"{project}/files/{name}").content
        for name in ("model.lens", "report.html")
    }
    reached, go = threading.Event(), threading.Event()

    def failing(findings):
        reached.set()
        go.wait()
        raise OSError("the disk is full")

    monkeypatch.setattr(classifier_routes, "by_title", failing)
    client.patch(project, json={"rename": ["plain", "smooth"]})
    client.post(f"{project}/train", json={"pretrained": False})
    assert reached.wait(120)
    assert client.get(f"{project}/files/model.lens").content == files["model.lens"]
    shutil.copytree(tmp_path / "home", tmp_path / "as left")
    go.set()
    assert "disk is full" in wait(client, project)["job"]["error"]
    after = app_client(tmp_path / "as left") if killed else client
    assert after.get(project).json()["result"] == before["result"]
    for name, content in files.items():
        assert after.get(f"{project}/files/{name}?download=true").content == content
    assert "This is outdated" in after.get(f"{project}/files/report.html").text


def test_accepted_guesses_do_not_raise_the_score(client, seeds, new_seeds):
    """The labels are noise, so a fair score is near 50% however many guesses are accepted."""
    files = sorted([*seeds.glob("*/*"), *new_seeds.glob("*/*")])
    project = create(client)
    add(
        client,
        project,
        {str(at): file.read_bytes() for at, file in enumerate(files)},
        unsorted=True,
    )
    client.post(f"{project}/labelling", json={"pretrained": False})
    wait(client, project)
    scores = []
    for _ in range(3):
        rows = client.get(f"{project}/labelling").json()["next"]
        client.post(
            f"{project}/labels",
            json={"given": {row["id"]: "ab"[at % 2] for at, row in enumerate(rows)}},
        )
    guesses = client.get(f"{project}/labelling").json()["guesses"]
    for accepted in ({}, {photo: guess["label"] for guess in guesses for photo in guess["photos"]}):
        client.post(f"{project}/labels", json={"accepted": accepted}).raise_for_status()
        client.post(f"{project}/train", json={"pretrained": False})
        scores.append(wait(client, project)["result"]["score"])
    assert len(accepted) > 5
    assert scores[0]["n"] == scores[1]["n"] < 36
    assert scores[0]["accuracy"] == scores[1]["accuracy"]
