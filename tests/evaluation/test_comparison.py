import csv
from xml.etree import ElementTree

import numpy as np
import pytest

import handlens


def test_families_are_left_out_on_the_folds_that_train_uses(cli, seeds, model, tmp_path):
    outputs = ("--csv", tmp_path / "folds.csv", "--figures", tmp_path)
    methods = cli("compare", seeds, "--no-pretrained", "--json", *outputs).json["methods"]
    names = ["general", *(f"without {name}" for name in ("colour", "texture", "shape", "layout"))]
    assert [method["name"] for method in methods] == names
    assert methods[0]["confusion"] == model.score.confusion
    assert methods[2]["difference"] == pytest.approx(
        methods[2]["accuracy"] - methods[0]["accuracy"]
    )
    low, high = methods[2]["difference_interval"]
    assert low < methods[2]["difference"] < high
    rows = list(csv.DictReader((tmp_path / "folds.csv").read_text("utf-8-sig").splitlines()))
    assert len({(row["path"], row["fold"]) for row in rows}) == 36
    for method in methods:
        right = [
            row["label"] == row["predicted"] for row in rows if row["method"] == method["name"]
        ]
        assert np.mean(right) == pytest.approx(method["accuracy"])
    assert "without texture" in ElementTree.parse(tmp_path / "comparison.svg").getroot().itertext()


def test_a_method_scores_the_same_alone_and_beside_others(seeds, weights):
    entries = handlens.compare(seeds, ["embedding", "descriptors"]).entries
    for entry in entries:
        assert entry.score.confusion == handlens.train(seeds, method=entry.method).score.confusion


@pytest.mark.parametrize(
    "call", ["--method nothing", "--method embedding", "--method embedding --no-pretrained"]
)
def test_nothing_to_compare_is_a_wrong_call(cli, seeds, call):
    assert cli("compare", seeds, *call.split()).status == 2


def test_the_learning_curve_ends_at_the_score(seeds, model):
    curve = handlens.train(seeds, pretrained=False, learning_curve=True).curve
    assert [point.photos for point in curve] == [6, 14, 29]
    assert curve[0].accuracy < curve[-1].accuracy == model.score.accuracy
