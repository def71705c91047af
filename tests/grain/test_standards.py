"""Grades against a standard, shares by mass, and the certificate."""

import datetime
import json

import pytest
from pypdf import PdfReader

import handlens
from handlens.grain.rows import Grain, TrayRow
from handlens.grain.wording import lot_notes, verdict_lines
from tests.grain.drawing import drawn_tray
from tests.helpers import encoded, write


def grain(length=1.0, ratio=3.5, chalk=0.0):
    kind = "whole" if length >= 0.75 else "broken"
    sizes = 100 * length, 10 * ratio * length, 10, ratio * length
    colour = {"chalky": chalk >= 50, "chalk_percent": chalk, "discoloured": False}
    return Grain("a", 1, kind, 1, 0, 0, *sizes, relative_length=length, **colour)


def lot_of(grains, standard=None, basis="marker sheet"):
    row = TrayRow("a", "ok", count=len(grains), grains=grains, colour_basis=basis)
    return handlens.summarise_lot([row], standard=standard)


def test_shares_by_mass_and_the_classes_of_brokens():
    lot = lot_of([grain()] * 80 + [grain(0.6)] * 20 + [grain(0.4)] * 15 + [grain(0.2)] * 10)
    names = ("head rice", "broken", "large broken", "medium broken", "small broken")
    shares = [100 * lot.shares[f"{name} by mass"].share for name in names]
    assert shares == pytest.approx([80, 20, 12, 6, 2])
    bands = {band.start: (band.whole, band.broken) for band in lot.lengths if band.count}
    assert bands == {20: (0, 10), 40: (0, 15), 60: (0, 20), 100: (80, 0)}


GRADES = {share: f"U.S. No. {number}" for number, share in enumerate((3, 6, 14, 24, 34, 48), 1)}


@pytest.mark.parametrize(("broken", "grade"), [*GRADES.items(), (55, "U.S. Sample grade")])
def test_usda_grades_by_brokens(broken, grade):
    lot = lot_of([grain()] * (10_000 - 100 * broken) + [grain(0.5)] * (200 * broken), "usda")
    assert (lot.standard.grade, lot.verdict) == (grade, "fail" if broken > 50 else "pass")
    assert "moisture" in verdict_lines(lot)[-1]


@pytest.mark.parametrize(("ratio", "verdict"), [(3.2, "fail"), (2.5, "pass")])
def test_usda_allows_long_grain_less_chalk(ratio, verdict):
    grains = [grain(ratio=ratio)] * 9850 + [grain(ratio=ratio, chalk=60)] * 150
    assert lot_of(grains, "usda-1").verdict == verdict


@pytest.mark.parametrize(("chalk", "verdict"), [(55, "pass"), (75, "inconclusive"), (95, "fail")])
def test_codex_counts_a_kernel_as_chalky_from_three_quarters(chalk, verdict):
    assert lot_of([grain()] * 4000 + [grain(chalk=chalk)] * 1000, "codex").verdict == verdict


def test_no_grade_is_given_while_colour_is_only_judged_against_neighbours():
    lot = lot_of([grain()] * 5000, "usda", basis=None)
    assert (lot.standard.grade, lot.verdict) == (None, "inconclusive")
    assert "It is at best U.S. No. 1, and no grade is sure." in verdict_lines(lot)


def test_a_small_sample_is_told_how_many_grains_a_limit_needs():
    assert "needs 3,838 grains" in " ".join(lot_notes([], lot_of([grain()] * 3837, "usda-1")))
    assert lot_of([grain()] * 3838, "usda-1").verdict == "pass"


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_a_buyers_specification_is_read_as_notepad_saves_it(tmp_path, start):
    text = (
        'name = "Süd"\r\nmin_head_rice = 90\r\nmax_small_broken = 0.5\r\nnot_judged = ["odour"]\r\n'
    )
    file = write(tmp_path / "buyer.txt", start + text.encode())
    lot = lot_of([grain()] * 1000 + [grain(0.2)] * 100, file)
    assert (lot.standard.title, lot.standard.not_judged) == ("Süd", ["odour"])
    verdicts = {name: check.verdict for name, check in lot.checks.items()}
    assert verdicts == {"head rice by mass": "pass", "small broken by mass": "fail"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no limit"),
        (b"max_broken = 5,5", "cannot be read"),
        (b"max_broken = 150", "from 0 to 100"),
        (b"max_broken = true", "from 0 to 100"),
        (b"max_moisture = 14", "a photo cannot judge 'max_moisture'"),
        (b"min_purity = 90", "give --expect"),
        ("max_broken = 5".encode("utf-16"), "UTF-8"),
        (b"#" * 30_000, "too large"),
    ],
    ids=range(8),
)
def test_a_specification_that_cannot_be_used_gets_one_line(cli, tmp_path, content, message):
    result = cli("grain", write(tmp_path / "a.png"), "--standard", write(tmp_path / "s", content))
    assert message in result.error


def test_the_certificate_has_all_that_a_buyer_needs_and_none_of_our_folders(cli, tmp_path):
    trays, out = tmp_path / "private-folder", tmp_path / "out"
    write(trays / "قمح.png", encoded(drawn_tray(60, 60)))
    write(trays / "bad.png", b"not a photo")
    names = "--lot", "Lô <b>4</b> & 米", "--lab", "Лаборатория", "--operator", "shift 2"
    assert cli("grain", trays, "-o", out, "--standard", "usda-2", *names).status == 0
    pages = PdfReader(out / "certificate.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in (
        *names[1::2],
        datetime.date.today().isoformat(),
        "7 CFR 868.310, U.S. No. 2",
        "Verdict: fail",
        "120 grains in 1 of 2 photos",
        "at most 7%",
        "Photos left out bad.png",
        "A photo cannot judge",
        "Mass is estimated",
        "Signature",
        "[U+0642]",
    ):
        assert words in text
    assert "private-folder" not in text
    assert sum(len(page.images) for page in pages) == 1
    assert json.loads((out / "lot.json").read_text())["standard"]["title"].endswith("No. 2")


def test_a_name_that_cannot_be_printed_is_refused_before_any_work(cli, tmp_path):
    result = cli("grain", write(tmp_path / "a.png"), "-o", tmp_path / "out", "--lab", "مختبر")
    assert (result.status, (tmp_path / "out").exists()) == (2, False)
    assert "cannot print" in result.error
