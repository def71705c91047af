"""The general preset on real photos. The tests share a file so that they share a feature cache.

They take a part of the larger sets. `benchmarks.accuracy` scores the whole of each.
"""

import numpy as np
import pytest
from PIL import Image

import handlens
from benchmarks.harness import GROUPS
from handlens.extraction.changes import Change
from handlens.photos.view import View
from tests.helpers import copied, part_of

CHANGES = [Change((1.06, 1, 0.92)), Change((0.85,) * 3), Change(quality=70)]


@pytest.fixture(scope="module")
def paddy_model(shared, weights, tmp_path_factory):
    paths = part_of(shared / "vn-rice-seed", slice(0, 100, 2))
    data = copied(paths, tmp_path_factory.mktemp("paddy"))
    return handlens.train(data, groups=GROUPS["vn-rice-seed"])


def test_look_alike_seeds_are_told_apart_with_an_honest_confidence(paddy_model):
    score = paddy_model.score
    assert score.accuracy >= 0.88
    assert score.calibration_error <= 0.05
    assert score.unfamiliar_share <= 0.05
    assert score.ok_accuracy > score.accuracy


def test_look_alike_seeds_hold_in_other_light(shared, paddy_model):
    held_out = part_of(shared / "vn-rice-seed", slice(110, None, 3))
    labels = [path.parent.name for path in held_out]

    def shares(change):
        pictures = [change.applied(Image.open(path), [View()]) for path in held_out]
        rows = paddy_model.predict(pictures)
        right = np.array([row.label for row in rows]) == labels
        return right.mean(), (~right & [row.status == "ok" for row in rows]).mean()

    unchanged, wrongly_ok = shares(Change())
    for change in CHANGES:
        right, wrong = shares(change)
        assert right == pytest.approx(unchanged, abs=0.06)
        assert wrong < wrongly_ok + 0.04


def test_leaves_are_unfamiliar_to_a_model_of_seeds(shared, paddy_model):
    assert {row.status for row in paddy_model.predict(shared / "uci-rice-leaf")} == {"unfamiliar"}


def test_leaf_diseases_are_told_apart_and_their_shortcuts_found(shared, weights):
    model = handlens.train(shared / "uci-rice-leaf", repeats=3)
    assert model.score.accuracy >= 0.9
    findings = model.audit.findings
    cues = {found.details["cue"] for found in findings if found.kind == "shortcut"}
    assert {"camera", "capture time"} <= cues
    copies = (found for found in findings if found.kind == "duplicate")
    pairs = [[path[-8:-4] for path in found.paths] for found in copies]
    assert ["0312", "0313"] in pairs
    assert ["0504", "0512"] in pairs


def test_a_class_from_another_source_is_a_shortcut(shared):
    findings = handlens.audit(shared / "sethy-plus-healthy", pretrained=False).findings
    shortcuts = (found for found in findings if found.kind == "shortcut")
    assert ["Healthy"] in [found.details["classes"] for found in shortcuts]


def test_steel_defects_are_told_apart(shared, weights, few_trial_photos, tmp_path):
    data = copied(part_of(shared / "neu-steel", slice(0, None, 3)), tmp_path)
    assert handlens.train(data).score.accuracy >= 0.97
