"""Plots, dates, areas and the trial's files."""

import csv
import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

import handlens
from handlens.leaf.dates import read_dates
from handlens.leaf.rows import LeafRow
from handlens.leaf.treatments import treatments_of
from handlens.regions.marker_sheet import drawn_sheet
from tests.helpers import encoded, write
from tests.leaf.drawing import draw_leaf, mask_of, photograph
from tests.web.serving import zipped


def measured(plot, date, *percents, **columns):
    return [
        LeafRow("x", plot, date, status="ok", affected_percent=percent, columns=columns)
        for percent in percents
    ]


def leaf(share, seed=0, taken=None):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    picture = photograph([draw_leaf(share, seed=seed)], seed=seed)[::2, ::2]
    return encoded(picture, "JPEG", quality=95, exif=exif)


def test_each_plot_and_date_has_a_row_and_the_area_under_its_curve():
    rows = measured("p", "2027-01-21", 30, 50) + measured("p", "2027-01-01", 0, 4, 8)
    plots = handlens.summarise_plots(rows + measured("p", "2027-01-11", 10))
    assert [(plot.leaves, plot.sd_affected_percent, plot.incidence_percent) for plot in plots] == [
        (3, 4, 66.67),
        (1, None, 100),
        (2, 14.14, 100),
    ]
    assert [plot.audpc for plot in plots] == [0, 70, 320]


@given(st.dictionaries(st.dates(), st.integers(0, 100), min_size=2, max_size=6))
def test_the_area_is_numpys_trapezoid(curve):
    rows = [row for day, mean in curve.items() for row in measured("p", day.isoformat(), mean)]
    days = sorted(curve)
    area = np.trapezoid([curve[day] for day in days], [day.toordinal() for day in days])
    assert handlens.summarise_plots(rows)[-1].audpc == area


def test_a_treatment_weighs_its_plots_alike_and_no_shorter_curve():
    rows = [
        *measured("1", "2027-01-01", 0, 0, 0, Treatment="A"),
        *measured("2", "2027-01-01", 10, Treatment="a."),
        *measured("1", "2027-01-11", 20, Treatment="A"),
        *measured("2", "2027-01-06", 10, Treatment="A"),
    ]
    (treatment,) = treatments_of(handlens.summarise_plots(rows))
    assert treatment.severity["2027-01-01"] == 5
    assert (treatment.plots, treatment.whole_plots, treatment.audpc) == (2, 1, 100)


@pytest.mark.parametrize(
    "cells",
    [
        ["2027-02-03", "2027-02-13 00:00:00"],
        ["3/2/2027", "13/2/2027"],
        ["2/3/27", "2/13/27"],
        ["03.02.2027", "20270213"],
        ["3-Feb-27", "February 13, 2027"],
    ],
)
def test_dates_as_spreadsheets_write_them(cells):
    assert [*read_dates(cells, "t").values()] == ["2027-02-03", "2027-02-13"]


@pytest.mark.parametrize(
    ("cell", "words"), [("3/2/2027", "could be"), ("week 2", "cannot be read")]
)
def test_a_date_is_never_guessed(cell, words):
    with pytest.raises(handlens.HandlensError, match=words):
        read_dates([cell], "t")


def test_dates_come_from_folders_or_else_the_camera(tmp_path, weights, model):
    write(tmp_path / "a/1.jpg", leaf(0.1, 1, "2027:01:05 09:00:00"))
    write(tmp_path / "a/2027-01-15/2.jpg", leaf(0.3, 2, "2020:01:01 09:00:00"))
    first, second = handlens.summarise_plots(handlens.survey_leaves(tmp_path, model))
    assert (first.date, second.date, first.plot) == ("2027-01-05", "2027-01-15", second.plot)
    assert second.audpc == pytest.approx(200, rel=0.05)


def test_a_table_in_a_zip_gives_a_report_of_treatments(cli, tmp_path, weights, opened):
    table = "photo,plot,date,treatment\n" + "".join(
        f"{at}.jpg,{at // 2},2027-01-{1 + at % 2}1,<b>{at // 2}\n" for at in range(4)
    )
    files = {f"t/{at}.jpg": leaf(0.05 + 0.1 * at, at) for at in range(4)} | {"t/plan.csv": table}
    assert cli("leaf", write(tmp_path / "t.zip", zipped(files)), "-o", tmp_path / "out").status == 0
    plots = list(csv.DictReader(io.StringIO((tmp_path / "out/plots.csv").read_text("utf-8-sig"))))
    assert [float(plot["audpc"]) for plot in plots] == pytest.approx([0, 100, 0, 300], rel=0.06)
    page = opened(tmp_path / "out/trial.html", 375)
    assert page.locator("tbody th").all_inner_texts()[:2] == ["<b>0", "<b>1"]
    assert (page.locator("figure img").count(), page.locator("svg").count()) == (4, 1)


def test_the_marker_sheet_gives_areas_and_its_mask_fits_the_photo(tmp_path, weights, model):
    leaves, sheet = [draw_leaf(0.2)], drawn_sheet(8)
    truth = np.zeros(sheet.shape[:2], np.uint8)
    truth[900:1300, 240:1440] = mask_of(leaves)
    sheet[truth > 0] = photograph(leaves)[leaves[0][0]]
    turn = cv2.getRotationMatrix2D((840, 1116), 6, 0.85)
    photo = cv2.warpAffine(sheet, turn, sheet.shape[1::-1], borderValue=(200, 200, 200))
    (row,) = handlens.survey_leaves(photo, model, masks=tmp_path)
    areas = [mask.sum() / 64 for mask in leaves[0]]
    assert [row.leaf_area_mm2, row.lesion_area_mm2] == pytest.approx(areas, rel=0.06)
    found, truth = (
        np.asarray(Image.open(row.mask)) > 0,
        cv2.warpAffine(truth, turn, sheet.shape[1::-1]) > 60,
    )
    assert (found & truth).sum() / (found | truth).sum() > 0.95
