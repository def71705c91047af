"""Where millimetres come from, and where they must not."""

import re

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import handlens
from tests.grain import drawing
from tests.grain.drawing import drawn_tray, kernel, tray
from tests.helpers import encoded, write


def on_sheet(tilt, seed=0, length=66, count=90):
    random = np.random.default_rng(seed)
    return drawing.on_sheet([kernel(random, length) for _ in range(count)], tilt, seed)


@pytest.mark.parametrize("tilt", [0, 250])
def test_the_marker_sheet_gives_millimetres_despite_perspective(tilt):
    (row,) = handlens.survey_grains(on_sheet(tilt))
    assert (row.count, row.scale, row.foreign) == (90, "marker sheet", 0)
    assert (row.length_mm, row.width_mm) == pytest.approx((6.6, 2.2), abs=0.07)
    assert np.std([grain.length_mm for grain in row.grains]) < 0.25


def test_trays_on_the_marker_sheet_train_a_model_in_millimetres(tmp_path):
    for seed in range(4):
        picture = on_sheet(40, seed, (66, 80)[seed % 2], 15)
        write(tmp_path / f"{seed % 2}/{seed}.jpg", encoded(picture, "JPEG", quality=95))
    model = handlens.train(tmp_path, preset="grain", pretrained=False)
    assert (model.recipe.in_mm, model.score.n, model.score.groups) == (True, 60, 4)
    assert model.ranges[:, 1, 0] == pytest.approx([6.6, 8], abs=0.3)


def test_a_sheet_with_a_marker_cut_off_is_refused():
    (row,) = handlens.survey_grains(on_sheet(0)[:, 500:])
    assert row.count is None
    assert "show all four" in row.reason


def test_the_sheet_prints_at_its_true_size(cli, tmp_path):
    assert cli("grain", "--marker-sheet", tmp_path / "sheet.pdf").status == 0
    box = re.search(rb"MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", (tmp_path / "sheet.pdf").read_bytes())
    assert [float(side) * 25.4 / 72 for side in box.groups()] == pytest.approx([210, 279])
    assert cli("grain", "--marker-sheet", tmp_path / "sheet.png").status == 2


@pytest.mark.parametrize(
    ("dpi", "tags", "even", "scale"),
    [
        (300, {}, True, "scanner"),
        (400, {}, False, "scanner"),
        (300, {"Model": "Perfection V600"}, False, "scanner"),
        (300, {"Make": "Canon", "Model": "MG3600 series"}, False, "scanner"),
        (300, {}, False, None),  # an editor dropped the camera's name
        (300, {"Make": "NIKON"}, True, None),
        (400, {"Make": "Xiaomi"}, True, None),
        (300, {"Software": "Scanner app", "ExposureTime": 0.01}, True, None),
        (72, {}, True, None),
        (1200, {"Model": "CanoScan"}, True, None),  # shrunk afterwards: no rice is this thin
    ],
)
def test_only_a_scanners_dpi_is_believed(tmp_path, dpi, tags, even, scale):
    random, exif = np.random.default_rng(0), Image.Exif()
    for name, value in tags.items():
        table = exif.get_ifd(ExifTags.IFD.Exif) if name == "ExposureTime" else exif
        table[ExifTags.Base[name]] = value
    picture = tray([kernel(random) for _ in range(30)], uneven=not even)
    path = write(tmp_path / "tray.jpg", encoded(picture, "JPEG", dpi=(dpi, dpi), exif=exif))
    (row,) = handlens.survey_grains(path)
    assert row.scale == scale
    assert row.length_mm == (scale and pytest.approx(66 * 25.4 / dpi, rel=0.03))
    is_hinted = any(f"give --dpi {dpi}" in note for note in row.notes)
    assert is_hinted == (not scale and dpi > 72 and "ExposureTime" not in tags)


@pytest.mark.parametrize("dpi", [(600, 300), (300, 600)])
def test_a_scan_with_two_resolutions_is_squared(tmp_path, dpi):
    random = np.random.default_rng(0)
    square = tray([kernel(random, 132, 44) for _ in range(30)], uneven=False, touching=False)
    scan = cv2.resize(square, None, fx=dpi[0] / 600, fy=dpi[1] / 600, interpolation=cv2.INTER_AREA)
    path = write(tmp_path / "scan.png", encoded(scan, dpi=dpi))
    (row,) = handlens.survey_grains(path, masks=tmp_path / "masks")
    assert (row.count, row.broken_share, row.scale) == (30, 0, "scanner")
    assert (row.length_mm, row.ratio) == pytest.approx((132 * 25.4 / 600, 3), rel=0.03)
    mask = np.array(Image.open(row.mask))
    assert mask.shape == scan.shape[:2]
    assert all(mask[grain.row, grain.column] for grain in row.grains)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"px_per_mm": 300, "whole_length": 6.6}, "give it as --dpi 300"),
        ({"px_per_mm": 0.1}, "that scale was not used"),
        ({"px_per_mm": 10, "whole_length": 66}, "seem about 6."),
        ({"px_per_mm": 25, "whole_length": 6.6}, "check it, and the scale"),
        ({"whole_length_px": 6.6}, "was not used"),
    ],
)
def test_a_slip_in_a_typed_size_gives_no_broken_lot(options, advice):
    (row,) = handlens.survey_grains(drawn_tray(40), **options)
    assert (row.status, row.count, row.broken_share) == ("unsure", 40, 0)
    assert advice in row.reason
    assert handlens.summarise_lot([row], limits={"broken": 0.5}).verdict == "inconclusive"


def test_a_whole_length_in_mm_needs_a_scale():
    with pytest.raises(handlens.HandlensError, match="--whole-length-px"):
        handlens.survey_grains(drawn_tray(10), whole_length=7)
