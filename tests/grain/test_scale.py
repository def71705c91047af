"""Where millimetres come from, and where they must not."""

import re

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import handlens
from handlens.regions.marker_sheet import FIELD, drawn_sheet
from tests.grain.drawing import drawn_tray, kernel, tray
from tests.helpers import encoded, write


def on_sheet(tilt, seed=0, length=66, count=90):
    """Grains of 6.6 x 2.2 mm on the sheet, photographed askew on a table."""
    random, page = np.random.default_rng(seed), drawn_sheet(10)
    left, top, right, bottom = np.multiply(FIELD, 10) + np.array([40, 40, -40, -40])
    size, blue = (bottom - top, right - left), page[top, left]
    page[top:bottom, left:right] = tray(
        [kernel(random, length) for _ in range(count)], seed, blue, uneven=False, size=size
    )
    corners = np.float32([[0, 0], [2100, 0], [2100, 2790], [0, 2790]])
    seen = np.float32([[2500, 100 + tilt], [2450, 1900 - tilt], [100, 1950], [140, 80]])
    warp = cv2.getPerspectiveTransform(corners, seen)
    return cv2.warpPerspective(page, warp, (2600, 2000), borderValue=(120, 90, 60))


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


def test_a_whole_length_in_mm_needs_a_scale():
    with pytest.raises(handlens.HandlensError, match="--whole-length-px"):
        handlens.survey_grains(drawn_tray(10), whole_length=7)
