"""Counts, sizes and breakage, on trays whose content is known."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import handlens
from benchmarks.trays import outcomes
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


def stone(random, size, colour):
    """Return RGBA floats: a rough lump."""
    angles = np.sort(random.uniform(0, 2 * np.pi, 12)) / 4 + np.linspace(0, 1.5 * np.pi, 12)
    corners = size * (
        0.75 + random.uniform(0.4, 0.6, (12, 1)) * np.transpose([np.cos(angles), np.sin(angles)])
    )
    inside = cv2.fillPoly(np.zeros((round(1.5 * size),) * 2, "f4"), [np.int32(corners)], 1)
    mottle = cv2.resize(random.normal(1, 0.08, (9, 9)), inside.shape)
    return np.dstack([mottle[..., None] * colour, inside]).astype("f4")


@pytest.mark.parametrize("seed", range(3))
def test_stones_and_lentils_are_foreign(seed):
    random = np.random.default_rng(seed)
    stones = [stone(random, 42, colour) for colour in [(200, 170, 135), (150, 145, 140)] * 2]
    lentils = [kernel(random, 44, 42, (215, 150, 80)) for _ in range(3)]
    row = survey(drawn_tray(50, 10, seed, stones + lentils, SHEETS["black"]))
    assert (row.count, row.foreign, row.status) == (60, 7, "ok")


def test_a_sticker_on_the_desk_is_background():
    picture = np.pad(drawn_tray(30, sheet=(40, 40, 42)), ((0, 0), (0, 260), (0, 0)), "edge")
    left = picture.shape[1] - 240
    cv2.rectangle(picture, (left, 40), (left + 220, 260), (90, 160, 220), 5)
    for row, words in enumerate(("Inspected", "Mill no 4", "Keep dry")):
        cv2.putText(picture, words, (left + 15, 95 + 65 * row), 0, 1.2, (225, 225, 225), 3)
    assert survey(picture).count == 30


def test_white_rice_on_woven_cloth_is_counted():
    picture = drawn_tray(40, sheet=(45, 45, 50))
    rows, columns = np.indices(picture.shape[:2])
    weave = 1 + 0.5 * np.sin(rows / 1.3) * np.sin(columns / 1.3) * (picture[..., 0] < 70)
    row = survey(np.uint8(picture * weave[..., None]))
    assert (row.count, row.foreign, row.broken_share) == (40, 0, 0)


def test_dark_grains_of_several_shades_on_beige_are_all_found():
    random = np.random.default_rng(0)
    sprites = [
        kernel(random, colour=np.multiply((60, 45, 40), 1 + at % 3 * 0.6)) for at in range(15)
    ]
    assert survey(tray(sprites, sheet=(215, 195, 170), cover=0.04)).count == 15


@pytest.mark.parametrize("share", [0.5, 1])
def test_awns_are_no_part_of_a_length(share):
    random = np.random.default_rng(0)
    sprites = [
        np.pad(kernel(random, 84, 24, PADDY), [(40,), (40,), (0,)], "edge") for _ in range(40)
    ]
    for sprite in sprites[: round(40 * share)]:
        sprite[len(sprite) // 2 - 1 : len(sprite) // 2 + 2, len(sprite) // 2 : -4, 3] = 1
    row = survey(tray(sprites, cover=0.04, touching=False), px_per_mm=12)
    assert (row.count, row.measured, row.foreign, row.broken_share) == (40, 40, 0, 0)
    assert row.length_mm == pytest.approx(7, abs=0.2)


@pytest.mark.parametrize(("length", "cover"), [(40, 0.1), (40, 0.35), (60, 0.1)])
def test_soy_and_beans_are_whole_seeds(length, cover):
    row = survey(drawn_tray(60, length=length, width=37, colour=(225, 190, 120), cover=cover))
    assert (row.status, row.count, row.broken_share) == ("ok", 60, 0)
    assert row.length_px == pytest.approx(length, rel=0.03)


@pytest.mark.parametrize("spread", [45, 80])
def test_a_pile_among_scattered_grains_is_never_ok(spread):
    random = np.random.default_rng(0)
    picture = np.pad(drawn_tray(150), ((0, 0), (0, 600), (0, 0)), "symmetric")
    picture[:, -600:] = np.median(picture[:, -700:-600], axis=(0, 1))
    for column, row in random.normal(0, spread, (spread**2 // 8, 2)):
        middle, angle = (
            (picture.shape[1] - 300 + int(column), 500 + int(row)),
            random.uniform(0, 180),
        )
        cv2.ellipse(picture, middle, (33, 11), angle, 0, 360, [random.normal(175, 4)] * 3, -1)
    assert survey(picture).status != "ok"


@pytest.mark.parametrize(("count", "width"), [(1, 22), (1, 120), (3, 60), (8, 22)])
def test_a_few_grains_are_counted_however_close(count, width):
    row = survey(drawn_tray(count, length=3 * width, width=width, cover=0.05))
    assert (row.count, row.foreign, row.broken_share) == (count, 0, 0)


def test_a_clean_tray_needs_no_network(monkeypatch):
    monkeypatch.setattr("handlens.grain.seed_finder._session", None)
    assert survey(drawn_tray(90, 10, cover=0.2)).count == 100


def test_a_grain_that_lies_under_another_is_not_broken():
    random = np.random.default_rng(0)
    pair = np.pad(kernel(random), [(12,), (12,), (0,)], "edge")
    pair[:, len(pair) // 2 + 4 :, 3] = 0
    across = np.roll(np.pad(kernel(random), [(12,), (12,), (0,)], "edge").swapaxes(0, 1), 14, 1)
    pair = np.where(across[..., 3:] > pair[..., 3:], across, pair)
    row = survey(drawn_tray(60, others=[pair] * 4))
    assert (row.count, row.broken_share) == (68, 0)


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


@pytest.mark.parametrize("name", ["rice-with-foreign", "rice-on-desks"])
def test_real_trays_among_stones_and_stickers(shared, name):
    paths = sorted((shared / "grain-truth" / name).glob("*.jpg"))[1::2][:30]
    _, _, close, misleading, _ = outcomes([survey(path) for path in paths])
    assert close.mean() >= 0.7
    assert misleading.sum() <= 2


def test_real_whole_broken_and_heaped_rice(shared, tmp_path):
    names = "all-whole", "all-broken", "heap-cmyk"
    whole, pieces, heap = handlens.survey_grains(
        [shared / f"grain-trays/{name}.jpg" for name in names], overlays=tmp_path
    )
    assert (whole.status, whole.scale) == ("ok", None)
    assert whole.broken_share < 0.065
    assert pieces.status == "unsure"
    assert pieces.broken_share > 0.9
    assert heap.count is None
    assert "heap" in heap.reason
    assert Path(heap.overlay).is_file()
