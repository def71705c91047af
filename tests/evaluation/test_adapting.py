"""Training adapts the general preset to its photos: tiles, depth, and a recall."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import handlens
from handlens.evaluation import depth, detail
from handlens.learning.catching import Catcher, examples_needed
from handlens.model.general import depth_of
from handlens.model.tiles import tile_families
from tests.helpers import encoded, scene, write


def plate(seed, scratch_at=None):
    """Blotches so strong that a thin scratch is lost among them in the shrunk frame."""
    random = np.random.default_rng(seed)
    blotches = cv2.resize(random.normal(0, 25, (45, 60)), (800, 600), interpolation=cv2.INTER_CUBIC)
    scratch = np.zeros((600, 800))
    if scratch_at is not None:
        end = np.rint(scratch_at + 70 * np.array([np.cos(seed), np.sin(seed)])).astype(int)
        cv2.line(scratch, tuple(scratch_at), end.tolist(), 70, 1)
    return np.clip(120 + blotches + scratch + random.normal(0, 5, (600, 800)), 0, 255).astype("u1")


def write_plates(folder, scratched):
    for seed in range(24):
        place = np.random.default_rng(seed).integers(100, 500, 2).tolist()
        picture = plate(seed, place if seed % 2 and scratched else None)
        write(folder / ("scratched" if seed % 2 else "good") / f"{seed}.png", encoded(picture))
    return folder


def test_a_scratch_is_found_in_tiles_and_the_explanation_shows_where(tmp_path, cli):
    data, file = write_plates(tmp_path / "plates", True), tmp_path / "m.lens"
    said = cli("train", data, "-o", file, "--no-pretrained", "--catch", "scratched").out
    assert "shrunk to 224 x 224 pixels. That was not enough" in said
    assert "It takes 299 independent examples" in said
    model = handlens.load(file)
    assert model.score.accuracy >= 0.95
    assert (model.score.catch.n, model.score.catch.supported) == (12, False)
    rows = model.predict([plate(100), plate(101, [600, 150])])
    assert [row.label for row in rows] == ["good", "scratched"]
    heat = handlens.explain(model, plate(101, [600, 150])).heat
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert np.hypot(row * 600 / 45 - 150, column * 800 / 45 - 600) < 100


def test_tiles_find_nothing_where_there_is_nothing(tmp_path):
    model = handlens.train(write_plates(tmp_path, False), pretrained=False)
    assert tile_families(model.recipe) == []
    assert model.score.accuracy < 0.75
    assert "tried, and did not help" in model.detail


def test_no_tile_is_measured_where_the_frame_suffices(tmp_path, monkeypatch):
    monkeypatch.setattr(detail, "with_tiles", None)
    for seed in range(16):
        write(tmp_path / f"{seed % 2}/{seed}.png", encoded(plate(seed) // (1 + 2 * (seed % 2))))
    assert "was enough" in handlens.train(tmp_path, pretrained=False).detail


@pytest.mark.parametrize("telling", [True, False])
def test_a_pilot_keeps_only_the_blocks_that_a_set_needs(weights, own_seeds, monkeypatch, telling):
    monkeypatch.setattr(depth, "_PILOT", 0)
    monkeypatch.setattr(depth, "_FEWEST_A_CLASS", 8)
    monkeypatch.setattr(depth, "_WORTHWHILE", 1)
    for number, file in enumerate(sorted(own_seeds.glob("*/*"))):
        if telling:  # each class gets a colour of its own
            Image.fromarray(np.roll(np.asarray(Image.open(file)), number // 12, axis=2)).save(file)
        else:
            file.rename(own_seeds / ("plain", "ridged", "speckled")[number % 3] / file.name)
    model = handlens.train(own_seeds)
    assert depth_of(model.recipe) == (4 if telling else 12)
    model.save(own_seeds / "m.lens")
    known, strange = handlens.load(own_seeds / "m.lens").predict(
        [min(own_seeds.glob("plain/*")), scene()]
    )
    assert strange.status == "unfamiliar" != known.status


@pytest.mark.parametrize("count", [30, 600])
def test_new_defects_are_missed_no_more_often_than_was_asked(count):
    random, missed = np.random.default_rng(0), []

    def shares(size):
        return np.outer(1 / (1 + np.exp(-random.normal(2, 2, size))), [-1, 1]) + np.array([1, 0])

    for _ in range(100):
        photos = np.ones(count, int), np.arange(count)
        catcher = Catcher.fit(shares(count), *photos, np.array([False, True]), 0.99)
        new = shares(5000)
        missed.append(np.mean((new.argmax(axis=1) == 0) & ~catcher.suspects(new)))
    assert 0.001 < np.mean(missed) < 0.0125
    assert count < examples_needed(0.99) or np.mean(np.array(missed) > 0.01) < 0.1


@given(st.floats(0.5, 0.999))
def test_so_many_examples_without_a_miss_vouch_for_a_recall_and_no_fewer(recall):
    needed = examples_needed(recall)
    assert recall**needed <= 0.05 * (1 + 1e-9) < recall ** (needed - 1) * (1 + 2e-9)


def test_a_photo_that_might_be_a_caught_class_never_passes(seeds, new_seeds):
    model = handlens.train(seeds, pretrained=False, catch="ridged", recall=0.999999)
    held = [
        row for row in model.predict(new_seeds) if row.label != "ridged" and row.status == "unsure"
    ]
    assert {row.reason for row in held} == {"it could also be ridged"}
    assert handlens.evaluate(model, new_seeds).score.catch.held_share >= len(held) / 12 > 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--recall", "99"], "give --catch"),
        (["--catch", "rigded"], "ridged"),
        (["--catch", "plain", "--recall", "100"], "just under 100%"),
        (["--catch", "plain", "--recall", "most"], "such as 99"),
        (["--catch", "plain", "--catch", "ridged", "--catch", "speckled"], "leave one out"),
    ],
)
def test_a_recall_that_makes_no_sense_gets_one_line(cli, seeds, tmp_path, options, words):
    assert (
        words in cli("train", seeds, "-o", tmp_path / "m.lens", "--no-pretrained", *options).error
    )
