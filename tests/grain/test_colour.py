"""Chalk and colour against the marker sheet, a reference lot, or neighbours alone."""

import numpy as np
import pytest

import handlens
from handlens.grain.light import relit
from handlens.regions import marker_sheet
from tests.grain.drawing import kernel, on_sheet, tray
from tests.helpers import encoded, write

SOUND, CHALKY, YELLOW = (185, 181, 168), (228, 226, 218), (200, 170, 95)
WARM_AND_DIM = np.float32([0.7, 0.6, 0.45])


def kernels(share, colour, seed=0):
    random = np.random.default_rng(seed)
    return [kernel(random, colour=colour if at < 60 * share else SOUND) for at in range(60)]


def judged(photo, **options):
    rows = handlens.survey_grains(photo, **options)
    return rows[0], handlens.summarise_lot(rows, limits={"chalky": 0.15, "discoloured": 0.15})


LOTS = [(0, SOUND, "pass"), (0.3, CHALKY, "fail"), (1, CHALKY, "fail"), (1, YELLOW, "fail")]


@pytest.mark.parametrize(("share", "colour", "verdict"), LOTS)
@pytest.mark.parametrize("basis", ["marker sheet", "reference lot"])
def test_a_lot_is_judged_by_a_known_colour_in_any_light(basis, share, colour, verdict):
    if basis == "marker sheet":
        row, lot = judged(relit(on_sheet(kernels(share, colour)), WARM_AND_DIM))
    else:
        photo = relit(tray(kernels(share, colour)), WARM_AND_DIM)
        row, lot = judged(photo, reference=tray(kernels(0, SOUND, 1), 1))
    found = row.discoloured_share if colour == YELLOW else row.chalky_share
    assert (row.colour_basis, lot.verdict) == (basis, verdict)
    assert found == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize(("share", "colour", "verdict"), LOTS)
def test_against_neighbours_alone_a_limit_can_fail_but_never_pass(share, colour, verdict):
    row, lot = judged(tray(kernels(share, colour)))
    assert (row.colour_basis, lot.verdict) == (None, "fail" if share == 0.3 else "inconclusive")
    # A lot that is yellow throughout may be paddy, whose chalk cannot be seen.
    chalky, discoloured = (
        lot.shares.get(f"{trait} by mass") for trait in ("chalky", "discoloured")
    )
    assert discoloured.interval[1] == 1
    assert chalky is None if colour == YELLOW else chalky.interval[1] == 1


def test_each_kernel_has_its_chalk_area_and_its_whiteness_whatever_the_light():
    sprites = kernels(0, SOUND)
    for sprite in sprites[:20]:
        sprite[:, : len(sprite) // 2, :3] *= np.divide(CHALKY, SOUND)
    photo = on_sheet(sprites)
    rows = [judged(picture)[0] for picture in (photo, relit(photo, WARM_AND_DIM))]
    areas = sorted(grain.chalk_percent for grain in rows[0].grains)
    assert (areas[39], np.mean(areas[40:])) == pytest.approx((0, 50), abs=6)
    assert rows[0].whiteness == pytest.approx(rows[1].whiteness, abs=1)
    assert judged(on_sheet(kernels(1, YELLOW)))[0].whiteness < rows[0].whiteness - 15


def test_a_sheet_without_patches_gives_its_scale_and_no_colour(monkeypatch):
    with monkeypatch.context() as printing:
        printing.setattr(marker_sheet, "GREY", 255)
        photo = on_sheet(kernels(0, SOUND))
    row, lot = judged(photo)
    assert (row.scale, row.colour_basis, lot.verdict) == ("marker sheet", None, "inconclusive")
    assert row.length_mm == pytest.approx(6.6, abs=0.1)


def test_a_reference_on_another_background_is_no_basis():
    row, _ = judged(tray(kernels(0, SOUND)), reference=tray(kernels(0, SOUND, 1), 1, (110, 85, 70)))
    assert row.colour_basis is None
    assert "reference lot was not used" in row.notes[-1]


def test_grains_that_merely_vary_in_a_dark_photo_are_not_chalky():
    random = np.random.default_rng(0)
    sprites = [
        kernel(random, colour=np.multiply(SOUND, random.normal(0.5, 0.05))) for _ in range(80)
    ]
    assert judged(tray(sprites, sheet=(14, 14, 16)))[0].chalky_share < 0.04


def test_the_reference_is_no_part_of_the_lot_and_must_be_countable(cli, tmp_path):
    sound = write(tmp_path / "in/sound.png", encoded(tray(kernels(0, SOUND, 1), 1)))
    write(tmp_path / "in/lot.png", encoded(tray(kernels(1, YELLOW))))
    rows = cli("grain", tmp_path / "in", "--reference", sound, "--json").json
    assert [(row["status"], row["discoloured_share"]) for row in rows] == [
        ("ok", 1),
        ("duplicate", None),
    ]
    blank = write(tmp_path / "blank.png", encoded(np.zeros((50, 50, 3), np.uint8)))
    assert "cannot serve as the reference" in cli("grain", sound, "--reference", blank).error
