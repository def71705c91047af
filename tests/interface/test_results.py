"""Python gives what the commands give, and its results show themselves."""

import pickle
import shutil
import sys
from pathlib import Path

import pytest

import handlens

MARKUP = "<img src=x onerror=alert(1)>"


def files(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def test_training_writes_the_commands_files(cli, examples_folder):
    outputs = ["--report", "a/report.html", "--csv", "a/answers.csv", "--figures", "a/figures"]
    assert cli("train", "photos", "-o", "a/m.lens", "--no-pretrained", *outputs).status == 0
    assert cli("audit", "photos", "--no-pretrained", "--csv", "a/groups.csv").status == 0
    assert (
        cli("predict", "a/m.lens", "new-photos", "--csv", "a/new.csv", "--sort-into", "a/to").status
        == 0
    )
    model = handlens.train("photos", pretrained=False, learning_curve=True)
    model.save("b/m.lens")
    handlens.write_report(model, "b/report.html", title="photos")
    handlens.write_figures(model, "b/figures")
    model.held_out.save_csv("b/answers.csv")
    model.audit.save_groups("b/groups.csv")
    model.predict("new-photos", sort_into="b/to").save_csv("b/new.csv")
    assert files("a") == files("b")


def test_the_surveys_write_the_commands_files(cli, examples_folder, weights):
    assert cli("grain", "trays", "-o", "lot", "--max-broken", 5).status == 0
    assert cli("leaf", "leaves", "-o", "lot", "--model", "my.lens").status == 0
    expected = files(shutil.move("lot", "by-command"))
    trays = handlens.survey_grains("trays", overlays="lot/overlays")
    handlens.write_lot(trays, handlens.summarise_lot(trays, limits={"broken": 0.05}), "lot")
    leaves = handlens.survey_leaves("leaves", "my.lens", overlays="lot/overlays")
    handlens.write_trial(leaves, "lot")
    assert files("lot") == expected


def test_the_worst_mistakes_come_first_and_each_photo_once(own_seeds):
    for name in ("ridged-01.jpg", "ridged-02.jpg"):
        (own_seeds / "ridged" / name).rename(own_seeds / "plain" / name)
    model = handlens.train(own_seeds, pretrained=False, repeats=3)
    wrong = [answer for answer in model.held_out if answer.predicted != answer.label]
    worst = {answer.path: answer for answer in sorted(wrong, key=lambda answer: answer.confidence)}
    assert len(wrong) > len(worst) >= 2
    assert model.outcome.mistakes == sorted(worst.values(), key=lambda answer: -answer.confidence)


def test_every_result_is_a_table_in_which_names_stay_text(examples_folder):
    for folder in ("photos/plain", "people/p00", "leaves/spots"):
        Path(folder).rename(Path(folder).with_name(MARKUP))
    model, trays = handlens.train("photos", pretrained=False), handlens.survey_grains("trays")
    leaves, gallery = (
        handlens.survey_leaves("leaves", model),
        handlens.enroll("g.gallery", "people"),
    )
    results = [
        (model.score, 3), (model.outcome, 3), (model.audit, 0), (model.held_out, 36),
        (model.predict("new-photos"), 19), (model.predict([]), 0), (trays, 1), (trays.grains, 33),
        (handlens.summarise_lot(trays), 13), (leaves, 6), (handlens.summarise_plots(leaves), 2),
        (gallery, 3), (gallery.identify("people/p01"), 3),
        (handlens.features("photos", "glcm"), 36), (handlens.compare("photos", "descriptors"), 5),
        (handlens.explain(model, "new-photos/one.jpg"), 6),
        (handlens.sort_records("views", "records", method="riri-rules", dry_run=True), 6),
        (handlens.reproduce_leaf("leaves", pretrained=False, repeats=1), 3),
    ]  # fmt: skip
    for result, rows in results:
        assert len(result.to_frame()) == rows, type(result)
        assert result._repr_html_().count("<tr>") == 1 + min(rows, 30)
        assert MARKUP not in result._repr_html_()
    assert "&lt;img src=x" in model._repr_html_()
    assert model.score.in_words[0] in model._repr_html_()


def test_lists_of_rows_are_lists(model, new_seeds):
    rows = model.predict(new_seeds)
    assert isinstance(rows, list)
    assert pickle.loads(pickle.dumps(rows)).to_frame().equals(rows.to_frame())


def test_a_data_frame_without_pandas_names_the_extra(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(handlens.HandlensError, match="needs the 'pandas' extra"):
        model.score.to_frame()
