"""Pooling, intervals, limits, and the command's files."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from scipy.stats import binomtest

import handlens
from handlens.grain.rows import Grain, TrayRow
from handlens.grain.shares import composition_of, share_of
from tests.grain.drawing import drawn_tray, kernel, tray
from tests.helpers import encoded, write


def photo(whole, pieces=0, said=()):
    kinds = [("whole", 100.0)] * whole + [("broken", 50.0)] * pieces
    grains = [
        Grain("a", 1, kind, 1, 0, 0, area, 20, 7, 3, discoloured=False) for kind, area in kinds
    ]
    grains += [replace(grains[0], variety=name, variety_status="ok") for name in said]
    return TrayRow("a", "ok", count=len(grains), grains=grains)


def test_one_photos_interval_is_wilsons_and_disagreeing_photos_widen_it():
    alone = share_of(np.zeros(200, int), np.arange(200) < 20, np.ones(200), np.zeros(200, bool))
    assert alone.interval == pytest.approx(binomtest(20, 200).proportion_ci(method="wilson"))
    alike = handlens.summarise_lot([photo(90, 10)] * 2).shares["broken"]
    unlike = handlens.summarise_lot([photo(100), photo(80, 20)]).shares["broken"]
    assert (alike, unlike.share) == (alone, 0.1)
    assert np.ptp(unlike.interval) > 2 * np.ptp(alike.interval)


@pytest.mark.parametrize(
    ("limit", "verdict"), [(0.1, "pass"), (0.05, "inconclusive"), (0.02, "fail")]
)
def test_the_broken_limit_is_held_against_the_interval_by_area(limit, verdict):
    lot = handlens.summarise_lot([photo(450, 50)], limits={"broken": limit})
    assert lot.shares["broken by area"].share == pytest.approx(25 / 475)
    assert lot.verdict == verdict


def test_what_was_not_measured_cannot_pass_and_the_worst_verdict_counts():
    limits = {"chalky": 0.5, "discoloured": 0.5}
    assert handlens.summarise_lot([photo(100)], limits=limits).verdict == "inconclusive"
    assert (
        handlens.summarise_lot([photo(50, 50)], limits=limits | {"broken": 0.05}).verdict == "fail"
    )


def test_grains_that_could_be_either_widen_the_interval_and_hold_back_a_verdict():
    sure = photo(480, 20)
    doubted = [replace(grain, doubts=["broken"]) for grain in sure.grains[460:]]
    unsure = replace(sure, grains=sure.grains[:460] + doubted)
    lots = [handlens.summarise_lot([row], limits={"broken": 0.05}) for row in (sure, unsure)]
    assert [lot.verdict for lot in lots] == ["pass", "inconclusive"]
    low, high = (binomtest(count, 500).proportion_ci(method="wilson") for count in (0, 40))
    assert lots[1].shares["broken"].share == 0.04
    assert lots[1].shares["broken"].interval == pytest.approx((low[0], high[1]))


@pytest.mark.parametrize(
    "other", [TrayRow("b", "unfamiliar", "a heap"), replace(photo(9), path="b", status="unsure")]
)
def test_a_photo_that_could_not_be_counted_surely_lets_a_lot_fail_but_not_pass(other):
    lot = handlens.summarise_lot([photo(300), other], limits={"broken": 0.05})
    assert (lot.checks["broken by area"].verdict, lot.verdict) == ("pass", "inconclusive")
    assert "'b' could not be counted surely" in lot.withheld
    assert lot.headline == (
        "309 grains in 2 photos" if other.count else "300 grains in 1 of 2 photos"
    )
    assert handlens.summarise_lot([photo(99, 99), other], limits={"broken": 0.05}).verdict == "fail"


def test_sizes_are_all_of_the_same_grains_when_only_some_photos_have_a_scale():
    long = replace(photo(1).grains[0], length_mm=6.5, width_mm=1.5, ratio=4.33)
    scaled = TrayRow("b", "ok", count=10, scale="given", grains=[long] * 10)
    sizes = handlens.summarise_lot([photo(90), scaled]).sizes
    assert (sizes["length_mm"], sizes["width_mm"], sizes["ratio"]) == (6.5, 1.5, 4.33)


def test_a_purity_that_was_not_measured_has_no_figure(weights, cli, tmp_path):
    path = write(tmp_path / "a.png", encoded(drawn_tray(20)))
    (row,) = cli("grain", path, "--expect", "Basmati", "--json").json
    assert (row["status"], row["purity"], row["composition"]) == ("unfamiliar", None, {})
    printed = cli("grain", path, "--expect", "Basmati", "--min-purity", 90).out
    assert re.search(r"purity as Basmati +not measured +at least 90% +inconclusive", printed)


def test_photos_of_one_name_each_show_their_own_overlay(cli, tmp_path):
    for seed, folder in enumerate("ab"):
        write(tmp_path / "in" / folder / "image.jpg", encoded(drawn_tray(20, 0, seed), "JPEG"))
    cli("grain", tmp_path / "in", "-o", tmp_path / "out")
    assert (
        len({*re.findall(r'src="(data:image[^"]+)', (tmp_path / "out/lot.html").read_text())}) == 2
    )


def test_each_folder_can_be_a_lot(cli, tmp_path):
    for seed, (name, pieces) in enumerate({"silo 1": 0, "overlays": 60, "truck/silo 1": 2}.items()):
        write(tmp_path / "in" / name / "image.png", encoded(drawn_tray(120 - pieces, pieces, seed)))
    out = tmp_path / "out"
    result = cli("grain", tmp_path / "in", "-o", out, "--lot-per-folder", "--max-broken", 10)
    lots = list(csv.DictReader((out / "lots.csv").open(encoding="utf-8-sig")))
    assert [(lot["lot"], lot["count"], lot["verdict"]) for lot in lots] == [
        ("overlays", "120", "fail"),
        ("silo 1", "120", "pass"),
        ("truck/silo 1", "120", "pass"),
    ]
    assert len({"overlays", *(lot["folder"] for lot in lots)}) == 4
    for lot in lots:
        assert (
            json.loads((out / lot["folder"] / "lot.json").read_text())["verdict"] == lot["verdict"]
        )
        assert f"Lot {lot['lot']}: 120 grains in 1 photo" in result.out


def test_composition_is_corrected_for_confusion_and_its_intervals_cover(model):
    confusion = np.array([[170, 20, 10], [30, 160, 10], [0, 20, 180]])
    truth, random, estimates, covered = np.array([0.85, 0.15, 0]), np.random.default_rng(0), [], []
    for _ in range(40):
        tested = [random.multinomial(200, row / 200).tolist() for row in confusion]
        confused = replace(model, score=replace(model.score, confusion=tested, unfamiliar_share=0))
        said = random.choice(model.classes, 400, p=truth @ confusion / 200).tolist()
        first = composition_of([photo(1, said=said).grains], confused).varieties[model.classes[0]]
        estimates.append(first.share)
        covered.append(first.interval[0] <= 0.85 <= first.interval[1])
    assert np.mean(estimates) == pytest.approx(0.85, abs=0.025)  # uncorrected: 0.745
    assert np.mean(covered) >= 0.9


def test_a_report_names_no_option_of_the_command(cli, tmp_path):
    Image.fromarray(drawn_tray(30, 3)).save(photo := tmp_path / "a.png", dpi=(300, 300))
    for scale, words in (([], "give the pixels per mm"), (["--px-per-mm", 300], "as 300 dpi")):
        assert "give --" in cli("grain", photo, "-o", tmp_path / "lot", *scale).out
        page = (tmp_path / "lot/lot.html").read_text().partition("<main>")[2]
        printed = " ".join(
            sheet.extract_text() for sheet in PdfReader(tmp_path / "lot/certificate.pdf").pages
        )
        assert words in page
        assert not re.findall(r"\s--[a-z-]+", page + printed)


def test_the_command_writes_a_lot_and_keeps_names_as_text(cli, tmp_path):
    folder, out = tmp_path / "lot", tmp_path / "lot" / "results"
    for seed, name in enumerate(("=a.png", "<b>.png")):
        write(folder / name, encoded(drawn_tray(45, 5, seed)))
    write(folder / "bad.png", b"not a photo")
    for _ in range(2):  # its own overlays are not taken for trays
        result = cli("grain", folder, "-o", out, "--dpi", 254, "--max-broken", 30, "--json")
        assert [(row["status"], row["count"]) for row in result.json] == [
            ("ok", 50),
            ("ok", 50),
            ("unreadable", None),
        ]
    assert sorted(path.name for path in (out / "overlays").glob("[!.]*")) == ["=a.jpg", "_b_.jpg"]
    lot = json.loads((out / "lot.json").read_text())
    assert (lot["count"], lot["verdict"], lot["shares"]["broken"]["share"]) == (100, "pass", 0.1)
    assert lot["sizes"]["length_mm"] == pytest.approx(6.6, abs=0.1)
    grains = list(csv.DictReader((out / "grains.csv").open(encoding="utf-8-sig")))
    assert [row["number"] for row in grains] == [str(number) for number in range(1, 51)] * 2
    page = (out / "lot.html").read_text()
    assert "&lt;b&gt;.png" in page
    assert "bad.png" in page
    assert "for brown rice" in cli("grain", folder / "=a.png").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-broken", "150"], "from 0 to 100%"),
        (["--max-broken", "nan"], "from 0 to 100%"),
        (["--min-purity", "90"], "--expect"),
        (["--px-per-mm", "0"], "above 0"),
        (["--px-per-mm", "3", "--dpi", "300"], "once"),
        (["--whole-length", "-1"], "above 0"),
        (["--standard", "usdaa"], "choose from usda"),
        (["--lot", "7"], "give -o DIR"),
        (["--lot", "7", "--lot-per-folder"], "leave out --lot"),
    ],
)
def test_wrong_calls_get_one_line(cli, tmp_path, options, message):
    result = cli("grain", write(tmp_path / "a.png"), *options)
    assert result.status == 2
    assert message in result.error


def test_a_photo_that_cannot_be_counted_fails_with_its_reason(cli, tmp_path):
    path = write(tmp_path / "a.png", encoded(np.zeros((50, 50, 3), np.uint8)))
    result = cli("grain", path, "--json", "-o", tmp_path / "out")
    assert (result.status, result.json[0]["count"]) == (1, None)
    assert "nothing stands out" in result.error
    assert not (tmp_path / "out").exists()


def test_a_copied_tray_counts_once_and_earlier_results_never(cli, tmp_path):
    trays = tmp_path / "trays"
    photo = write(trays / "a.png", encoded(drawn_tray(60, 0)))

    def lot(name):
        result = cli("grain", trays, "-o", trays / name, "--max-broken", 4)
        return json.loads((trays / name / "lot.json").read_text()), result

    alone, _ = lot("first")
    assert cli("grain", "--marker-sheet", trays / "sheet.pdf").status == 0
    copy = write(trays / "a - Copy.png", photo.read_bytes())
    twice, result = lot("second")
    reason = f"it is the same photo as {photo}, and copies count once"
    assert (alone["count"], alone["verdict"]) == (60, "inconclusive")
    assert twice == alone | {"left_out": [{"path": str(copy), "reason": reason}]}
    assert reason in result.err
    assert reason in (trays / "second/lot.html").read_text()
    assert len((trays / "second/grains.csv").read_text().splitlines()) == 61


def test_the_same_array_counts_once_and_unreadable_twins_are_not_duplicates(tmp_path):
    first, second = drawn_tray(20, 0, seed=1), drawn_tray(25, 0, seed=2)
    empty = [write(tmp_path / name, b"") for name in ("x.png", "y.png")]
    rows = handlens.survey_grains([first, second, first.copy(), *empty])
    assert [row.status for row in rows] == ["ok", "ok", "duplicate", "unreadable", "unreadable"]
    assert handlens.summarise_lot(rows).count == 45


@pytest.mark.parametrize("count", [3, 60])
def test_a_tray_that_was_saved_again_counts_once_and_other_trays_on_its_sheet_count(
    tmp_path, count
):
    random = np.random.default_rng(0)
    sprites = [kernel(random) for _ in range(count)]
    first, second = (tray(sprites, seed, uneven=False, size=(1500, 2000)) for seed in (1, 2))
    for picture in (first, second):
        picture[:200, :200] = picture[-200:, -200:] = 255
    small = Image.fromarray(first).resize((1200, 900)).transpose(Image.Transpose.ROTATE_90)
    write(tmp_path / "a.jpg", encoded(small, "JPEG", quality=70))
    write(tmp_path / "first.png", encoded(first))
    write(tmp_path / "second.png", encoded(second))
    assert [row.status for row in handlens.survey_grains(tmp_path)] == ["duplicate", "ok", "ok"]
