"""Plots, teaching and reviews, through the API."""

import time

import numpy as np
import pytest

from tests.helpers import encoded
from tests.leaf.drawing import draw_leaf, photograph
from tests.web.serving import app_client, zipped


def leaf(share, seed=0, kind="spots"):
    return encoded(photograph([draw_leaf(share, kind, seed)], kind, seed=seed)[::2, ::2])


class Trial:
    def __init__(self, folder):
        self.client = app_client(folder)
        found = self.client.get("/api/projects").json()
        made = (
            found[0]
            if found
            else self.client.post("/api/projects", json={"name": "t", "kind": "leaf"}).json()
        )
        self.path = f"/api/projects/{made['id']}"

    def call(self, method, path="", **options):
        answer = self.client.request(method, self.path + path, **options)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def add(self, files, **fields):
        return self.call(
            "POST", "/photos", files=[("files", pair) for pair in files.items()], data=fields
        )

    def measure(self, **options):
        self.call("POST", "/leaves", json=options)
        while (job := self.call("GET", "/job"))["running"]:
            time.sleep(0.02)
        return job["error"] or self.call("GET")["result"]

    def review(self, row, action, **more):
        self.call("POST", f"/photos/{row['id']}/review", json={"action": action, **more})
        return self.call("GET")["result"]

    def plots(self):
        return {plot["name"]: len(plot["photos"]) for plot in self.call("GET", "/plots")["plots"]}


@pytest.fixture
def trial(tmp_path, weights):
    return Trial(tmp_path)


def test_zips_names_and_tables_make_plots(trial):
    trial.add({f"{name}.zip": zipped({"1.png": leaf(0.1, at)}) for at, name in enumerate("ab")})
    for seed in (2, 3):
        trial.add({"image.jpg": leaf(0.1, seed)}, plot="Low field")
    table = "Photo;Plot;Date\n4.png;7;13/1/2027\n5.png;8;14/1/2027\n"
    trial.add({"c.zip": zipped({"4.png": leaf(0.1, 4), "5.png": leaf(0.1, 5), "t.csv": table})})
    trial.call("PATCH", "/plots", json={"plot": "b", "name": "High field"})
    assert trial.plots() == {"7": 1, "8": 1, "a": 1, "High field": 1, "Low field": 2}
    plots = trial.measure()["plots"]
    assert [plot["date"] for plot in plots[:3]] == ["2027-01-13", "2027-01-14", None]
    trial.call("DELETE", "/tables", params={"name": "c/t.csv"})
    assert trial.plots()["c"] == 2


def test_the_tables_follow_each_decision_which_outlasts_a_restart(trial, tmp_path):
    two = [draw_leaf(0.2, middle=(600, 100)), draw_leaf(0.4, middle=(600, 290))]
    trial.add({"a.png": encoded(photograph(two)), "b.png": leaf(0)})
    first, _, healthy = trial.measure()["rows"]

    def mean(result):
        return pytest.approx(result["plots"][0]["mean_affected_percent"], abs=1)

    assert mean(trial.review(first, "reject", leaf=2)) == 10
    assert "you rejected" in trial.client.get(f"{trial.path}/files/left-out.csv").text
    half = {"grey": 255, "width": 0.05, "points": [[0.2, 0.5], [0.8, 0.5]]}
    repaired = trial.review(healthy, "accept", strokes=[half])["rows"][2]["affected_percent"]
    assert repaired == pytest.approx(100 * (360 * 31 + 750) / (np.pi * 260 * 27.5), abs=3)
    trial = Trial(tmp_path)
    assert mean(trial.measure()) == (20 + repaired) / 2
    trial.review(healthy, "undo")
    assert mean(trial.review(first, "undo")) == 20
    assert len([*tmp_path.glob("*/results/overlays/*/*.jpg")]) == 2
    trial.call("DELETE", f"/photos/{first['id']}")
    assert not [*tmp_path.glob(f"*/marks/{first['id']}*")]
    late = trial.client.post(
        f"{trial.path}/photos/{healthy['id']}/review", json={"action": "accept"}
    )
    assert "press Measure" in late.json()["detail"]


@pytest.mark.usefixtures("few_trial_photos")
def test_confirmed_photos_name_the_rest(trial):
    kinds = ("spots", "streak")
    trial.add(
        {
            f"{kind}/{at}.png": leaf(0.06 + 0.03 * at, at + 9 * len(kind), kind)
            for kind in kinds
            for at in range(7)
        }
    )
    rows = trial.measure()["rows"]
    assert "confirm about five" in trial.measure(model="confirmed")
    for row in rows[:5] + rows[7:12]:
        result = trial.review(row, "confirm", name=row["plot"])
    assert result["plots"][0]["findings"]["spots"] == 5
    result = trial.measure(model="confirmed")
    assert [row["label"] for row in result["rows"]] == [row["plot"] for row in rows]
    assert result["model"]["score"]["n"] == 10


def test_a_slip_in_teaching_costs_no_result(trial):
    trial.add({"a.png": leaf(0.1)})
    before = trial.measure()
    assert "nothing is painted" in trial.measure(taught=True)
    path, dot = f"/photos/{before['rows'][0]['id']}/strokes", {"width": 0.01, "points": [[1, 1]]}
    assert not trial.call("PUT", path, json={"strokes": [dot | {"grey": 0}]})["subject"]
    assert (
        trial.client.put(trial.path + path, json={"strokes": [dot | {"grey": 7}]}).status_code
        == 400
    )
    assert "nothing to tell apart" in trial.measure(taught=True)
    assert trial.call("GET")["result"] == before
