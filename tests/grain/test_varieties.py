"""The grain preset, training from trays, and a lot's composition."""

import cv2
import numpy as np
import pytest

import handlens
from handlens.extraction.steps import columns_of, measure
from handlens.grain.samples import kernels_in
from handlens.model.presets import preset_recipe
from handlens.photos.source import PhotoArray, PhotoFile, picture_of
from handlens.photos.view import View
from tests.grain.drawing import cut_out, drawn_tray, kernel, tray
from tests.helpers import encoded, write
from tests.splits.shooting import mottling

LENGTHS = {"long": 76, "short": 60}
STEPS = preset_recipe("grain", pretrained=False).steps


def trays(folder, each):
    for number, (name, length) in enumerate(LENGTHS.items()):
        for seed in range(each):
            picture = drawn_tray(20, 3, 10 * number + seed, length=length)
            write(folder / name / f"{seed}.png", encoded(picture))
    return folder


@pytest.fixture(scope="module")
def lab_trays(tmp_path_factory):
    return trays(tmp_path_factory.mktemp("trays"), 4)


@pytest.fixture(scope="module")
def lab_model(lab_trays):
    return handlens.train(lab_trays, preset="grain", pretrained=False)


def mixed(long, short, seed=99):
    random = np.random.default_rng(seed)
    return drawn_tray(long, 0, seed, [kernel(random, 60) for _ in range(short)], length=76)


def measured(sheet, seed=0, size=(130, 140), uneven=False):
    sprite = kernel(np.random.default_rng(0), 100, 34)
    values = np.concatenate(measure(tray([sprite], seed, sheet, size=size, uneven=uneven), STEPS))
    return dict(zip(columns_of(STEPS).names, values, strict=True))


def test_a_kernel_measures_alike_on_any_background_at_any_angle_in_any_frame():
    first = measured((10, 10, 10))
    for other in (measured((60, 65, 190), 1), measured((30, 90, 40), 2, (1500, 2000))):
        for name in (
            "outline_region_major_axis",
            "outline_region_minor_axis",
            "kernel_rgb_red_mean",
            "kernel_rgb_blue_mean",
        ):
            assert other[name] == pytest.approx(first[name], rel=0.03)
    shaded = measured((150, 120, 110), 3, (900, 1200), uneven=True)
    assert shaded["outline_region_major_axis"] == pytest.approx(
        first["outline_region_major_axis"], rel=0.03
    )


def test_each_tray_is_a_group_and_only_its_whole_grains_are_learnt(lab_model):
    assert lab_model.score.groups == 8
    assert lab_model.score.n == pytest.approx(160, abs=2)
    assert lab_model.score.accuracy > 0.95
    assert lab_model.recipe.needs_same_rig


@pytest.mark.parametrize("each", [2, 4])
def test_a_tray_saved_again_joins_its_group_and_trays_on_one_desk_do_not(tmp_path, each):
    random, desk = np.random.default_rng(0), np.add(100, 4 * mottling(0, 600, 800))[..., None]
    for number in range(2 * each):
        name, length = list(LENGTHS.items())[number % 2]
        sprites = [kernel(random, length) for _ in range(12)]
        grains = tray(sprites, number, (0, 0, 0), uneven=False, size=(600, 800))
        picture = np.maximum(grains, desk * (0.6, 0.65, 1.7)).astype(np.uint8)
        write(tmp_path / name / f"{number}.png", encoded(picture))
    write(tmp_path / name / "sent.jpg", encoded(picture, "JPEG", quality=75))
    assert handlens.train(tmp_path, preset="grain", pretrained=False).score.groups == 2 * each


def test_a_tray_with_the_table_round_it_is_not_taken_for_one_kernel(tmp_path):
    framed = cv2.copyMakeBorder(
        drawn_tray(30), *[90] * 4, cv2.BORDER_CONSTANT, value=(150, 110, 70)
    )
    single = tray([kernel(np.random.default_rng(0), 400, 140)], size=(500, 600))
    found = [kernels_in(PhotoArray("a", picture), View()) for picture in (framed, single)]
    assert [*map(len, found)] == [30, 1]


def test_purity_and_composition(lab_model):
    rows = handlens.survey_grains(mixed(90, 10), lab_model, expect="LONG")
    assert rows[0].purity == pytest.approx(0.9, abs=0.03)
    assert rows[0].composition["short"] == pytest.approx(0.1, abs=0.03)
    for limit, verdict in ((0.7, "pass"), (0.9, "inconclusive"), (0.99, "fail")):
        lot = handlens.summarise_lot(rows, lab_model, expect="long", limits={"purity": limit})
        assert lot.verdict == verdict
    with pytest.raises(handlens.HandlensError, match="only 'long', 'short'"):
        handlens.survey_grains(mixed(5, 0), lab_model, expect="round")


def test_a_variety_left_out_of_training_has_its_own_share(lab_model):
    random = np.random.default_rng(0)
    picture = drawn_tray(80, 0, 5, [kernel(random, 66, 31) for _ in range(20)], length=76)
    (row,) = handlens.survey_grains(picture, lab_model, expect="long")
    assert (row.purity, row.unfamiliar_share) == pytest.approx((0.8, 0.2), abs=0.04)


def test_from_another_distance_no_grain_is_named_unless_the_scale_is_known(
    lab_trays, lab_model, tmp_path
):
    farther = cv2.resize(mixed(40, 0), None, fx=0.79, fy=0.79, interpolation=cv2.INTER_AREA)
    rows = handlens.survey_grains(farther, lab_model, expect="long")
    assert (rows[0].status, rows[0].count) == ("unfamiliar", 40)
    assert not any(grain.variety for grain in rows[0].grains)
    lot = handlens.summarise_lot(rows, lab_model, expect="long", limits={"purity": 0.9})
    assert lot.verdict == "inconclusive"
    handlens.train(lab_trays, preset="grain", pretrained=False, px_per_mm=10).save(
        tmp_path / "mm.lens"
    )
    in_mm = handlens.load(tmp_path / "mm.lens")
    assert not in_mm.recipe.needs_same_rig
    assert handlens.survey_grains(farther, in_mm, expect="long", px_per_mm=7.9)[0].purity > 0.9
    with pytest.raises(handlens.HandlensError, match="--px-per-mm"):
        handlens.survey_grains(farther, in_mm)


def test_a_scale_changes_no_answer_of_a_model_in_pixels(lab_model):
    plain, scaled = (
        handlens.survey_grains(mixed(15, 5), lab_model, px_per_mm=scale) for scale in (None, 3)
    )
    assert plain[0].composition == scaled[0].composition


def test_with_one_photo_a_variety_it_trains_but_gives_no_score(cli, tmp_path):
    options = "--preset", "grain", "--no-pretrained", "-o", tmp_path / "m.lens"
    result = cli("train", trays(tmp_path / "data", 1), *options, "--json")
    assert (result.status, result.json["accuracy"], result.json["interval"]) == (0, None, None)
    assert "add a second photo" in result.json["withheld"]
    assert handlens.load(tmp_path / "m.lens").score is None
    shown = cli("grain", tmp_path / "data/long/0.png", "--model", tmp_path / "m.lens")
    assert "not corrected" in shown.out


def test_evaluate_takes_trays_and_knows_those_it_has_seen(lab_model, lab_trays):
    assert not handlens.evaluate(lab_model, lab_trays).independent


def test_predict_sends_a_tray_to_the_grain_command(lab_model):
    (row,) = lab_model.predict(mixed(30, 0))
    assert row.label is None
    assert "handlens grain" in row.reason


def test_another_presets_model_is_refused(model):
    with pytest.raises(handlens.HandlensError, match="--preset grain"):
        handlens.survey_grains(mixed(5, 0), model)


def test_the_shipped_head_names_nothing_under_other_conditions(weights):
    (row,) = handlens.survey_grains(drawn_tray(12), "koklu")
    assert row.status == "unfamiliar"
    assert not any(grain.variety for grain in row.grains)


def test_the_shipped_head_finds_an_admixture_in_its_own_conditions(shared, weights):
    paths = [
        path
        for name, count in (("Arborio", 36), ("Karacadag", 4))
        for path in sorted((shared / "koklu-rice" / name).iterdir())[:count]
    ]
    sprites = [cut_out(picture_of(PhotoFile(str(path)), View())) for path in paths]
    (row,) = handlens.survey_grains(tray(sprites, 0, (0, 0, 0), uneven=False), expect="arborio")
    assert (row.purity, row.composition["Karacadag"]) == pytest.approx((0.9, 0.1), abs=0.03)
