import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import handlens
from handlens.leaf import finding, measuring
from handlens.leaf.diseases import disease_named
from tests.helpers import copied, decode, encoded, part_of, scene, write
from tests.leaf.drawing import draw_leaf, photograph


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def trial(tmp_path, weights):
    two = [draw_leaf(0.2, middle=(600, 100)), draw_leaf(0.4, middle=(600, 290))]
    write(tmp_path / "trial/a/healthy.png", encoded(photograph([draw_leaf(0)])))
    write(tmp_path / "trial/a/two.png", encoded(photograph(two)))
    write(tmp_path / "trial/a/field.png", encoded(scene()))
    write(tmp_path / "trial/b/cut.jpg", b"")
    return tmp_path / "trial"


def test_a_trial(cli, trial):
    call = ("leaf", trial, "--disease", "brown-spot", "--px-per-mm", 10, "-o", trial / "out")
    field, healthy, first, second, cut = rows = cli(*call, "--json").json
    assert (field["status"], field["disease"], field["affected_percent"]) == (
        "unfamiliar",
        None,
        None,
    )
    assert [healthy[name] for name in ("label", "disease", "affected_percent", "grade")] == [
        "no lesions",
        None,
        0,
        0,
    ]
    assert [(row["leaf"], row["grade"]) for row in (first, second)] == [(1, 6), (2, 7)]
    assert all(row["disease"] is None for row in rows if row["status"] != "ok")
    assert first["longest_lesion_mm"] == pytest.approx(first["longest_lesion_px"] / 10, abs=0.01)
    assert (cut["status"], cut["label"]) == ("unreadable", None)
    a, b = read(trial / "out/plots.csv")
    assert (a["leaves"], a["grade"], b["leaves"]) == ("3", "6", "0")
    assert float(a["mean_affected_percent"]) == pytest.approx(20, abs=1)
    assert (a["left_out"], b["left_out"], a["incidence_percent"]) == ("1", "1", "66.67")
    reasons = [row["reason"] for row in read(trial / "out/left-out.csv")]
    assert reasons == [field["withheld"], "the file is empty"]
    assert healthy["candidates"] == []
    shares = [candidate["confidence"] for candidate in first["candidates"]]
    assert (shares, sum(shares)) == (sorted(shares, reverse=True), pytest.approx(1, abs=0.001))
    assert first["candidates"][0] == {"name": first["label"], "confidence": shares[0]}
    assert cli(*call, "--json").json == rows  # its own overlays are neither read nor made again
    assert "Left out of" in cli(*call).out
    overlays = sorted((trial / "out/overlays").rglob("*.jpg"))
    assert [str(path) for path in overlays] == [healthy["overlay"], first["overlay"]]
    assert decode(overlays[0].read_bytes()).shape == (400, 1200, 3)


def test_a_tables_columns_are_carried_through(cli, trial):
    text = "Photo;Plot;Genotype;status\na/healthy.png;7;=IR64;dry\na/two.png;8;TN1;wet\n"
    cli("leaf", write(trial / "sheet.csv", text.encode()), "-o", trial / "out")
    found = [
        (row["plot"], row["Genotype"], row["given status"])
        for row in read(trial / "out/leaves.csv")
    ]
    assert found == [("7", "'=IR64", "dry"), ("8", "TN1", "wet"), ("8", "TN1", "wet")]
    assert [row["Genotype"] for row in read(trial / "out/plots.csv")] == ["'=IR64", "TN1"]


def test_severity_does_not_depend_on_the_model_or_the_photos_size(trial, model):
    picture = photograph([draw_leaf(0.1)])
    (shipped,), (other,) = (handlens.survey_leaves(picture, judge) for judge in (None, model))
    assert other.status == "unfamiliar"
    assert other.affected_percent == shipped.affected_percent == pytest.approx(10, abs=1)
    (large,) = handlens.survey_leaves(picture.repeat(3, axis=0).repeat(3, axis=1), model)
    assert large.longest_lesion_px == pytest.approx(3 * other.longest_lesion_px, rel=0.03)


@pytest.mark.parametrize(
    "call",
    [
        "--disease rust",
        "--grades 1=5,2=50",
        "--grades 1=100 --disease blast",
        "--px-per-mm 0",
        "--px-per-mm nan",
    ],
)
def test_wrong_calls(cli, tmp_path, call):
    assert cli("leaf", tmp_path, *call.split()).status == 2


@pytest.fixture(scope="module")
def drawn_diseases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaves")
    for kind in ("spots", "streak"):
        for seed in range(12):
            picture = photograph([draw_leaf(0.05 + 0.02 * seed, kind, seed)], kind, seed=seed)
            write(folder / kind / f"{seed}.jpg", encoded(picture[::2, ::2], "JPEG"))
    return folder


@pytest.mark.parametrize("method", ["azim-xgboost", "azim-svm", "leaf"])
@pytest.mark.usefixtures("few_trial_photos")
def test_each_method_saves_predicts_and_reports(cli, drawn_diseases, tmp_path, method):
    outputs = ("-o", tmp_path / "m.lens", "--report", tmp_path / "r.html")
    assert cli("train", drawn_diseases, "--method", method, "--no-pretrained", *outputs).status == 0
    fitted = handlens.train(drawn_diseases, method=method, pretrained=False)
    rows = handlens.load(tmp_path / "m.lens").predict(drawn_diseases)
    assert rows == fitted.predict(drawn_diseases)
    assert np.mean([row.label in row.path for row in rows]) > 0.9
    result = cli("explain", tmp_path / "m.lens", rows[0].path, "-o", tmp_path / "e.html")
    assert (result.status == 0) if method == "leaf" else "does not split into parts" in result.error


def test_reproduce_prints_the_papers_figures_beside_ours(cli, drawn_diseases):
    output = cli("reproduce", "leaf", drawn_diseases, "--repeats", 1, "--no-pretrained").out
    assert all(words in output for words in ("86.58%", "81.67%", "accuracy by class", "streak"))


def test_the_papers_method_scores_as_published_on_its_photos(shared, few_trial_photos):
    score = handlens.train(shared / "uci-rice-leaf", method="azim-xgboost", repeats=2).score
    assert 0.8 < score.accuracy < 0.8658 < score.interval[1]


def test_the_preset_learns_real_leaves(shared, weights, few_trial_photos, tmp_path):
    copied(part_of(shared / "uci-rice-leaf", slice(0, None, 2)), tmp_path)
    assert handlens.train(tmp_path, preset="leaf", repeats=2).score.accuracy >= 0.85


def test_the_shipped_head_names_no_disease_for_other_things(shared, weights):
    strangers = [
        *sorted((shared / "sethy-plus-healthy/Healthy").iterdir())[::8],
        *sorted(shared.glob("[knvo]*/*/*"))[::300],
        *sorted(shared.glob("leaf-masks/[cm]*/*.jpg"))[::16],
    ]
    assert {row.disease for row in handlens.survey_leaves(strangers)} == {None}


def test_a_source_that_the_shipped_head_never_saw(shared, weights):
    photos = sorted(shared.glob("rice-leaf-sources/huydo/*/*"))[::6]
    rows = [row for row in handlens.survey_leaves(photos) if row.leaf == 1]
    truths = [disease_named(Path(row.plot).name) for row in rows]
    right = np.array([disease_named(row.label) for row in rows]) == truths
    assert len(rows) == len(photos)
    assert right.mean() > 0.55
    assert np.mean(~right & [row.status == "ok" for row in rows]) <= 0.05


@pytest.mark.parametrize(("crop", "most_error"), [("coffee", 1.2), ("wheat", 4)])
def test_severity_agrees_with_measured_masks(shared, weights, crop, most_error):
    photos, errors = sorted(shared.glob(f"leaf-masks/{crop}/*.jpg"))[::4], []
    for row in handlens.survey_leaves(photos):
        mask = np.asarray(Image.open(Path(row.path).with_suffix(".mask.png")))
        if row.affected_percent is not None:
            errors.append(abs(row.affected_percent - 100 * np.mean(mask[mask > 0] == 255)))
    assert len(errors) >= 0.9 * len(photos)
    assert np.mean(errors) <= most_error


def test_an_unsure_outline_is_shown_and_left_out(tmp_path, weights, monkeypatch):
    monkeypatch.setattr(finding, "_MOST_DOUBT", 0)
    rows = handlens.survey_leaves(photograph([draw_leaf(0.2)]), overlays=tmp_path, cache=False)
    ((row,), (plot,)) = rows, handlens.summarise_plots(rows)
    assert (row.affected_percent, row.disease, plot.leaves, plot.left_out) == (None, None, 0, 1)
    assert "teach the outlines" in row.withheld
    assert Path(row.overlay).exists()


def test_cached_outlines_give_the_same_rows(trial, empty_cache):
    cold, warm = (handlens.survey_leaves(trial) for _ in range(2))
    assert cold == warm == handlens.survey_leaves(trial, cache=False)


def test_a_copied_photo_counts_once_in_its_plot(cli, tmp_path, weights):
    spotted = write(tmp_path / "trial/a/1.png", encoded(photograph([draw_leaf(0.3)])))
    write(tmp_path / "trial/a/2.png", encoded(photograph([draw_leaf(0)])))
    for copy in ("a/1 (1).png", "b/1.png"):
        write(tmp_path / "trial" / copy, spotted.read_bytes())
    result = cli("leaf", tmp_path / "trial", "-o", tmp_path / "out", "--json")
    copy, original, _, _ = result.json
    assert (copy["status"], copy["affected_percent"]) == ("duplicate", None)
    a, b = read(tmp_path / "out/plots.csv")
    assert (a["leaves"], b["leaves"], "duplicate" in a["findings"]) == ("2", "1", False)
    half = original["affected_percent"] / 2
    assert float(a["mean_affected_percent"]) == pytest.approx(half, abs=0.01)
    assert f"the same photo as {spotted}" in read(tmp_path / "out/left-out.csv")[0]["reason"]
    assert "The same photo counts in 2 plots" in result.err


def test_a_photo_that_goes_before_it_is_diagnosed_is_unreadable(
    tmp_path, model, monkeypatch, weights
):
    photo, real = (
        write(tmp_path / "1.png", encoded(photograph([draw_leaf(0)]))),
        measuring.measure_blades,
    )
    monkeypatch.setattr(measuring, "measure_blades", lambda leaves: photo.unlink() or real(leaves))
    (row,) = handlens.survey_leaves(photo, model)
    assert (row.status, row.withheld, row.affected_percent) == ("unreadable", "no such file", None)
