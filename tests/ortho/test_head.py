"""The preset's varied copies, and the shipped head."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import handlens
from handlens.evaluation.readiness import read_for_training
from handlens.extraction.workers import Reading
from handlens.model.presets import preset_recipe
from handlens.ortho.augmentation import Variation
from tests.helpers import ROOT, encoded, pictures, scene, write
from tests.ortho.drawing import cast, document, radiograph, save_shot


@given(pictures(colour=True), st.integers(0, 50), st.sampled_from(["", "face", "mouth"]))
def test_any_picture_can_be_varied_and_always_alike(picture, number, kind):
    first, second = (Variation(number, kind).applied(picture) for _ in range(2))
    assert first.dtype == np.uint8
    assert first.size
    np.testing.assert_array_equal(first, second)


def problem_of(folder, names):
    for at, name in enumerate(names):
        for seed in range(2):
            write(folder / name / f"{seed}.png", encoded(scene(2 * at + seed)))
    recipe = preset_recipe("ortho", pretrained=False)
    return read_for_training(folder, recipe.steps, None, Reading()).problem(recipe, Reading())


def test_a_mirrored_copy_swaps_left_and_right_and_unknown_words_are_not_mirrored(tmp_path):
    problem = problem_of(
        tmp_path, ["Intraoral_Left", "Intraoral_Right", "droite", "face-profile-left"]
    )
    copies = problem.augmented
    assert copies.labels.reshape(8, -1)[::2].tolist() == [
        [1, 0, 1, 0],
        [0, 1, 0, 1],
        [2] * 4,
        [3] * 4,
    ]
    red = problem.columns.names.index("frame_rgb_red_mean")
    assert copies.values[0, red] == problem.values[0, red]
    assert not np.array_equal(copies.values[0], problem.values[0])


def test_copies_of_held_out_photos_have_no_say(tmp_path):
    problem, rows = problem_of(tmp_path, ["face-front", "intraoral-front"]), np.array([0, 2, 3])
    first = problem.fit(rows).judge.head.coefficients
    spoilt = problem.augmented.values.copy()
    spoilt[problem.augmented.sources == 1] = 1e6
    object.__setattr__(problem.augmented, "values", spoilt)
    np.testing.assert_array_equal(problem.fit(rows).judge.head.coefficients, first)


def test_casts_radiographs_and_documents_go_to_review(weights, tmp_path):
    for number, picture in enumerate([cast("upper"), cast("left"), radiograph(), document()]):
        save_shot(tmp_path / f"P1/{number}.jpg", picture, number)
    rows = handlens.sort_records(tmp_path / "P1", tmp_path / "out").rows
    assert [row.status for row in rows] == ["unsure"] * 2 + ["unfamiliar"] * 2
    assert [row.label for row in rows[:2]] == ["cast-upper", "cast-left"]
    assert all("/review/" in row.file for row in rows)
    assert rows[0].rules


@pytest.mark.usefixtures("few_trial_photos")
def test_a_clinics_own_casts_teach_the_head(weights, tmp_path):
    for view in ("upper", "left"):
        for seed in range(3):
            picture = np.roll(cast(view, seed), 15 * seed, axis=0)
            write(tmp_path / f"data/cast-{view}/{seed}.png", encoded(picture))
    model = handlens.train(tmp_path / "data", preset="ortho", folds=2)
    for number, picture in enumerate([cast("upper", 9), cast("left", 9), document()]):
        save_shot(tmp_path / f"P1/{number}.jpg", picture, number)
    rows = handlens.sort_records(tmp_path / "P1", tmp_path / "out", model=model).rows
    assert [(row.label, row.status) for row in rows[:2]] == [
        ("cast-upper", "ok"),
        ("cast-left", "ok"),
    ]
    assert rows[2].status == "unfamiliar"


@pytest.mark.parametrize("mirrored", [False, True])
def test_real_photos_get_their_views_sides_and_smiles(weights, shared, tmp_path, mirrored):
    paths = sorted(
        path
        for person in ("london002", "sjtu0")
        for path in (shared / "ortho-views").glob(f"*/{person}__*")
    )
    for number, path in enumerate(paths):
        save_shot(
            tmp_path / f"P1/{number:02}.jpg",
            np.asarray(Image.open(path))[:, :: -1 if mirrored else 1],
            number,
        )
    views = [
        row.view
        for row in handlens.sort_records(tmp_path / "P1", tmp_path / "out", dry_run=True).rows
    ]
    one, other = ("right", "left") if mirrored else ("left", "right")
    assert views == [
        "face-front", "face-front-smile", f"face-profile-{one}", f"face-profile-{one}-smile",
        f"face-profile-{other}", f"face-profile-{other}-smile", f"face-three-quarter-{one}",
        f"face-three-quarter-{other}", f"face-three-quarter-smile-{one}",
        f"face-three-quarter-smile-{other}", "intraoral-front", f"intraoral-{one}",
        "intraoral-lower", f"intraoral-{other}", "intraoral-upper",
    ]  # fmt: skip


def test_the_ortho_and_grain_presets_explain_themselves(weights, cli, tmp_path):
    for name, photo in (("ortho", "mouth.png"), ("grain", "plain.png")):
        model, picture = (ROOT / "tests/released/v1" / file for file in (f"{name}.lens", photo))
        result = cli("explain", model, picture, "-o", tmp_path / "why.html", "--json").json
        assert result["margin"] == pytest.approx(
            result["baseline"] + sum(result["families"].values())
        )
        assert np.ptp(result["heat"]) > 0
