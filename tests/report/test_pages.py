import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import handlens
from handlens.evaluation.metrics import score_of
from handlens.evaluation.validation import Answers
from handlens.model.score import CurvePoint
from handlens.photos.source import PhotoArray
from handlens.report.prose import more_photos
from handlens.report.score_page import write_report
from tests.helpers import write

MARKUP = "<img src=x onerror=\"document.title='run'\">&amp;"


@pytest.fixture
def trained(cli, own_seeds, tmp_path):
    (own_seeds / "plain").rename(own_seeds / MARKUP)
    (own_seeds / "speckled").rename(own_seeds / "=1+1\x01")
    shutil.copy(own_seeds / "ridged/ridged-01.jpg", own_seeds / MARKUP / f"{MARKUP}.jpg")
    write(own_seeds / "ridged/cut.jpg", b"")
    outputs = (
        "--report",
        tmp_path / "r.html",
        "--figures",
        tmp_path / "f",
        "--csv",
        tmp_path / "o.csv",
    )
    return cli(
        "train", own_seeds, "-o", tmp_path / "m.lens", "--no-pretrained", "--json", *outputs
    ).json


@pytest.mark.parametrize("width", [1100, 360])
def test_the_report(trained, opened, tmp_path, width):
    page = opened(tmp_path / "r.html", width)
    text = page.inner_text("main")
    for words in (
        f"{trained['accuracy']:.1%}",
        MARKUP,
        "different labels",
        "cut.jpg: the file is empty",
    ):
        assert words in text
    assert page.title() == "seeds · handlens"
    assert page.locator("svg").count() == 4
    assert not page.locator("#cell-0-2").is_visible()
    page.click("a[href='#cell-0-2']")
    assert page.locator("#cell-0-2 img:visible").count() == trained["confusion"][0][2]
    assert page.locator("#mistakes img").count() == round(trained["n"] * (1 - trained["accuracy"]))
    assert str(tmp_path) not in page.content()
    assert page.pdf().startswith(b"%PDF")


def test_figures_and_tables_keep_names_as_text(trained, tmp_path):
    figures = {path.stem: ElementTree.parse(path).getroot() for path in (tmp_path / "f").iterdir()}
    assert set(figures) == {"confusion", "roc", "calibration", "families", "learning-curve"}
    assert any(text.startswith("<img src") for text in figures["confusion"].itertext())
    assert ",=1+1" not in (tmp_path / "o.csv").read_text()


def test_evaluate_reports_the_models_own_curve(trained, cli, opened, own_seeds, tmp_path):
    assert (
        cli("evaluate", tmp_path / "m.lens", own_seeds, "--report", tmp_path / "e.html").status == 0
    )
    text = opened(tmp_path / "e.html").inner_text("main")
    assert "The model was trained on all these photos" in text
    assert "training photos took the accuracy from" in text


@pytest.mark.parametrize("width", [1100, 360])
def test_the_explanation(trained, cli, opened, new_seeds, tmp_path, width):
    photo = shutil.copy(new_seeds / "plain/plain-01.jpg", tmp_path / f"{MARKUP}.jpg")
    row = cli("explain", tmp_path / "m.lens", photo, "-o", tmp_path / "e.html", "--json").json
    page = opened(tmp_path / "e.html", width)
    assert page.inner_text("h1") == f"{MARKUP}.jpg"
    assert page.inner_text(".big") == row["label"] == MARKUP
    assert page.locator("img").count() == 2
    assert row["measurements"][0]["description"] in page.inner_text("main")


@pytest.mark.parametrize("classes", [3, 40, 200])
def test_ten_thousand_noisy_photos_stay_under_10_mb(model, new_seeds, opened, tmp_path, classes):
    outcome, random = handlens.evaluate(model, new_seeds), np.random.default_rng(0)
    names, rows = [f"class {number}" for number in range(classes)], np.arange(10_000)
    noise = PhotoArray("noise", random.integers(0, 256, (240, 240, 3), np.uint8))
    labels, data = rows % classes, outcome.data
    samples = [replace(data.samples[0], photo=noise, label=names[label]) for label in labels]
    table = replace(data.table, values=data.table.values[rows % 18])
    answers = Answers(
        random.dirichlet(np.ones(classes), (1, len(rows))), np.zeros((1, len(rows)), int)
    )
    grouping = replace(data.grouping, groups=rows)
    large = replace(
        outcome,
        score=score_of(names, labels, answers, rows, "new photos"),
        data=replace(
            data, samples=samples, classes=names, labels=labels, table=table, grouping=grouping
        ),
        audit=replace(outcome.audit, findings=[], suggestions=[]),
        scored=rows,
        folds=answers.statuses,
        answers=answers,
    )
    write_report(large, tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 10**7
    assert opened(tmp_path / "r.html", 360).locator("img").count() > 100


@pytest.mark.parametrize(
    ("before", "now", "answer"),
    [(0.8, 0.9, "Probably yes"), (0.8, 0.8, "Probably not"), (0.97, 0.995, "Hardly")],
)
def test_would_more_photos_help(before, now, answer):
    assert more_photos([CurvePoint(50, before, (0, 1)), CurvePoint(100, now, (0, 1))]).startswith(
        answer
    )


def test_outputs_are_checked_before_training(cli, own_seeds, tmp_path, empty_cache):
    call = ("train", own_seeds, "-o", tmp_path / "m.lens", "--report")
    assert "never overwritten" in cli(*call, own_seeds / "plain/plain-01.jpg").error
    assert "same name" in cli(*call, tmp_path / "m.lens").error
    assert not empty_cache.exists()
