"""Counts, sizes and breakage, on trays whose content is known."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import handlens
from handlens.grain.classes import length_class, shape_class
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from tests.grain.drawing import PADDY, SHEETS, broken, drawn_tray, kernel, tray
from tests.helpers import SEEDS, scene


def survey(picture, **options):
    (row,) = handlens.survey_grains(picture, **options)
    return row


@settings(max_examples=10)
@given(
    SEEDS, st.sampled_from([*SHEETS.values()]), st.integers(0, 25), st.sampled_from([40, 66, 90])
)
def test_touching_grains_are_counted_and_the_broken_share_found(seed, sheet, pieces, length):
    row = survey(drawn_tray(100 - pieces, pieces, seed, sheet=sheet, cover=0.2, length=length))
    assert row.status == "ok"
    assert row.count == pytest.approx(100, abs=2)
    assert row.broken_share == pytest.approx(pieces / 100, abs=0.03)
    assert row.broken_area_share <= row.broken_share
    assert row.foreign == 0


@pytest.mark.parametrize("colour", [PADDY, (50, 35, 40)])
def test_dark_grains_on_white_are_measured_despite_their_shadows(colour):
    row = survey(drawn_tray(60, sheet=(235, 235, 230), colour=colour), px_per_mm=10)
    assert (row.count, row.chalky_share) == (60, None)
    assert row.broken_share < 0.02
    assert (row.length_mm, row.width_mm) == pytest.approx((6.6, 2.2), abs=0.15)


@pytest.mark.parametrize("zoom", [0.45, 1, 3])
def test_sizes_do_not_depend_on_the_resolution(zoom):
    picture = drawn_tray(60, length=70, width=20)
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    row = survey(picture, px_per_mm=10 * zoom)
    assert (row.length_mm, row.width_mm, row.ratio) == pytest.approx((7, 2, 3.5), rel=0.035)
    assert (row.length_class, row.shape_class, row.scale) == ("long", "slender", "given")


def test_irri_classes_have_no_gaps():
    lengths = [5.5, 5.51, 6.6, 6.61, 7.5, 7.51]
    assert [*map(length_class, lengths)] == ["short", *["medium"] * 2, *["long"] * 2, "extra long"]
    ratios = [1.04, 1.06, 2.04, 2.06, 3.04, 3.06]
    assert [*map(shape_class, ratios)] == ["round", *["bold"] * 2, *["medium"] * 2, "slender"]


@pytest.mark.parametrize("kept", [(0.3, 0.65), (0.6, 0.6)])
def test_a_tray_of_pieces_is_never_sound_rice_even_if_they_are_all_one_size(kept):
    random = np.random.default_rng(0)
    picture = tray([broken(random, kernel(random, 90), kept) for _ in range(80)])
    row = survey(picture)
    assert (row.status, row.whole_length_assumed) == ("unsure", True)
    assert row.broken_share > 0.95
    assert "--whole-length" in row.reason
    told = survey(picture, px_per_mm=10, whole_length=9)
    assert (told.status, told.whole_length_assumed, told.broken_share) == ("ok", False, 1)


def test_round_whole_grains_are_not_taken_for_pieces():
    random = np.random.default_rng(0)
    assert survey(drawn_tray(80, length=34)).broken_share == 0
    stout = [kernel(random, 42, 28) for _ in range(10)]
    assert survey(drawn_tray(80, others=stout, length=80)).broken_share == 0


def test_grains_cut_by_the_frame_and_clumps_are_never_broken():
    picture = drawn_tray(150, cover=0.2)[90:-90, 90:-90].copy()
    for angle in range(0, 180, 30):  # a pile, without any seam
        cv2.ellipse(picture, (250, 200), (45, 14), angle, 0, 360, (190, 188, 176), -1)
    row = survey(picture)
    assert row.cut_by_frame > 10
    assert row.broken_share <= 0.02
    assert all(grain.length_px is None for grain in row.grains if grain.kind in ("cut", "clump"))


@pytest.mark.parametrize("table", [(150, 110, 70), (235, 235, 230), (30, 30, 30)])
def test_the_table_round_the_sheet_is_not_counted(table):
    picture = cv2.copyMakeBorder(drawn_tray(100), *[120] * 4, cv2.BORDER_CONSTANT, value=table)
    turn = cv2.getRotationMatrix2D((500, 400), 3, 1)
    row = survey(cv2.warpAffine(picture, turn, picture.shape[1::-1], None, 1, cv2.BORDER_REPLICATE))
    assert (row.count, row.foreign, row.broken_share) == (100, 0, 0)


@pytest.mark.parametrize("sheet", ["blue", "black"])
def test_chalky_discoloured_and_foreign_things_are_told_apart(sheet):
    random, dull = np.random.default_rng(0), (185, 183, 175)
    others = [kernel(random, colour=(228, 226, 218)) for _ in range(10)]
    others += [kernel(random, colour=(190, 160, 95)) for _ in range(5)]
    others += [kernel(random, 38, 34, (95, 80, 60)), kernel(random, 130, 125, (170, 170, 175))]
    row = survey(drawn_tray(85, others=others, sheet=SHEETS[sheet], colour=dull))
    assert (row.count, row.foreign) == (100, 2)
    assert row.chalky_share == pytest.approx(0.1, abs=0.02)
    assert row.discoloured_share == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize(
    ("picture", "reason"),
    [
        (np.full((300, 400, 3), 90, np.uint8), "nothing stands out"),
        (np.zeros((1, 1, 3), np.uint8), "nothing stands out"),
        (np.random.default_rng(0).integers(0, 255, (300, 400, 3), np.uint8), "heap|nothing"),
        (scene(0, 300, 400), "heap|nothing"),
        (cv2.resize(drawn_tray(200), None, fx=0.14, fy=0.14, interpolation=3), "come closer|heap"),
    ],
)
def test_what_cannot_be_counted_is_refused_with_the_reason(picture, reason):
    row = survey(picture)
    assert (row.status, row.count, row.broken_share) == ("unfamiliar", None, None)
    assert any(word in row.reason for word in reason.split("|"))


@settings(max_examples=30)
@given(SEEDS, st.integers(1, 300), st.integers(1, 300))
def test_any_picture_gets_a_row(seed, rows, columns):
    random = np.random.default_rng(seed)
    picture = np.full((rows, columns, 3), random.integers(0, 255, 3), np.uint8)
    for _ in range(random.integers(0, 12)):
        place, axes = (
            random.integers(0, [columns, rows]).tolist(),
            random.integers(0, 40, 2).tolist(),
        )
        cv2.ellipse(picture, place, axes, 30, 0, 360, random.integers(0, 255, 3).tolist(), -1)
    row = survey(picture)
    assert row.reason if row.count is None else 0 <= row.broken_share <= 1


@pytest.mark.parametrize("count", [60, 114, 205])
@pytest.mark.parametrize("zoom", [1, 1.7])
def test_real_counts_are_within_two_percent(shared, count, zoom):
    picture = picture_of(PhotoFile(str(shared / "grain-trays" / f"count-{count}.png")), View())
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    assert survey(picture).count == pytest.approx(count, rel=0.02)


def test_real_whole_broken_and_heaped_rice(shared):
    names = "all-whole", "all-broken", "heap-cmyk"
    whole, pieces, heap = handlens.survey_grains(
        [shared / f"grain-trays/{name}.jpg" for name in names]
    )
    assert (whole.status, whole.scale) == ("ok", None)
    assert whole.broken_share < 0.1
    assert pieces.status == "unsure"
    assert pieces.broken_share > 0.9
    assert heap.count is None
    assert "heap" in heap.reason
