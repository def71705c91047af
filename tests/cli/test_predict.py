import csv
import os
import shutil
from dataclasses import replace

import handlens
from handlens.extraction import steps
from handlens.model import sorting
from handlens.photos.made import OUTPUT_LIST
from tests.faults import close_folder, hold_open
from tests.helpers import write


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != OUTPUT_LIST)
    return {path: path.read_bytes() for path in files}


def test_cached_photos_are_named_without_running_a_descriptor(
    cli, model_file, new_seeds, monkeypatch
):
    first = cli("predict", model_file, new_seeds, "--json").json
    monkeypatch.setattr(steps, "_describe", None)
    assert cli("predict", model_file, new_seeds, "--json").json == first


def test_an_unreadable_photo_keeps_its_row(cli, model_file, new_seeds, tmp_path):
    photos = [
        new_seeds / "ridged/ridged-02.jpg",
        write(tmp_path / "bad.jpg", b"x"),
        tmp_path / "gone.jpg",
    ]
    result = cli("predict", model_file, *photos, "--json", "--csv", tmp_path / "out.csv")
    rows = [(row["path"], row["label"], row["status"]) for row in result.json]
    assert rows == [
        (str(photos[0]), "ridged", "ok"),
        *((str(path), None, "unreadable") for path in photos[1:]),
    ]
    assert (result.status, "2 photos skipped" in result.err) == (0, True)
    written = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["path"], row["label"] or None, row["status"]) for row in written] == rows
    assert float(written[0]["p(ridged)"]) == result.json[0]["confidence"]


def test_nothing_usable_exits_with_1(cli, model_file, tmp_path):
    assert "no photos in" in cli("predict", model_file, tmp_path).error
    result = cli("predict", model_file, write(tmp_path / "bad.jpg", b"x"), "--json")
    assert (result.status, result.json[0]["status"]) == (1, "unreadable")
    assert "not a handlens model" in cli("predict", tmp_path / "bad.jpg", model_file).error


def test_sorting_copies_once_and_overwrites_nothing(
    cli, model_file, own_seeds, new_seeds, tmp_path
):
    shutil.copytree(new_seeds, own_seeds / "same names")
    before, target = contents(own_seeds), tmp_path / "sorted"
    mine = write(target / "plain/plain-01.jpg", b"mine")
    for _ in range(2):
        assert cli("predict", model_file, own_seeds, "--sort-into", target).status == 0
        assert sorted(contents(target).values()) == sorted([b"mine", *before.values()])
    assert (contents(own_seeds), mine.read_bytes()) == (before, b"mine")


def test_labels_stay_text_in_folders_and_spreadsheets(cli, model, seeds, tmp_path):
    replace(model, classes=["../up", "_./UP", "=1+1"]).save(tmp_path / "m.lens")
    cli(
        "predict",
        tmp_path / "m.lens",
        seeds,
        "--sort-into",
        tmp_path / "to",
        "--csv",
        tmp_path / "o.csv",
    )
    shutil.rmtree(tmp_path / "to/_unsure", ignore_errors=True)
    assert sorted(os.listdir(tmp_path)) == ["m.lens", "o.csv", "to"]
    assert {"_._up", "=1+1"} < set(os.listdir(tmp_path / "to"))
    assert len({name.lower() for name in os.listdir(tmp_path / "to")} - {OUTPUT_LIST}) == 3
    assert ",'=1+1," in (tmp_path / "o.csv").read_text()


def test_the_csv_never_replaces_a_photo_or_the_model(cli, model_file, own_seeds, tmp_path):
    (tmp_path / "link.csv").symlink_to(own_seeds / "plain/plain-01.jpg")
    for target in (own_seeds / "plain/plain-01.jpg", tmp_path / "link.csv", model_file):
        before = target.read_bytes()
        assert cli("predict", model_file, own_seeds, "--csv", target).status == 1
        assert target.read_bytes() == before


def test_a_file_name_that_is_not_utf8(cli, model_file, tmp_path):
    path = write(tmp_path / os.fsdecode(b"caf\xe9.png"))
    assert cli("predict", model_file, path, "--json").json[0]["path"] == str(path)
    result = cli(
        "predict", model_file, path, "--csv", tmp_path / "o.csv", "--sort-into", tmp_path / "to"
    )
    assert (result.status, r"caf\udce9" in result.out) == (0, True)


def test_photos_that_need_a_look_are_sorted_apart(cli, model, new_seeds, tmp_path):
    replace(model, judge=replace(model.judge, least_confidence=1)).save(tmp_path / "m.lens")
    photos = new_seeds / "ridged/ridged-02.jpg", write(tmp_path / "other.png")
    rows = cli(
        "predict", tmp_path / "m.lens", *photos, "--sort-into", tmp_path / "to", "--json"
    ).json
    assert [row["status"] for row in rows] == ["unsure", "unfamiliar"]
    assert all(row["label"] and row["reason"] for row in rows)
    expected = {tmp_path / "to/_unsure/ridged/ridged-02.jpg", tmp_path / "to/_unfamiliar/other.png"}
    assert set(contents(tmp_path / "to")) == expected


def test_sorted_copies_are_not_judged_again_and_can_be_trained_on(cli, model_file, own_seeds):
    target = own_seeds / "sorted"
    first = cli("predict", model_file, own_seeds, "--sort-into", target, "--json").json
    again = cli("predict", model_file, own_seeds, "--json")
    assert (len(first), again.json) == (36, first)
    assert f"Passed over 36 photos that handlens copied into {target}" in again.err
    assert len(cli("predict", model_file, target, "--json").json) == 36


def test_a_photo_that_goes_before_it_is_sorted_is_named_in_every_output(
    cli, model_file, own_seeds, tmp_path, monkeypatch
):
    gone, real = own_seeds / "plain/plain-03.jpg", sorting.sorted_into
    monkeypatch.setattr(
        "handlens.model.model.sorted_into", lambda *given: gone.unlink() or real(*given)
    )
    outputs = "--sort-into", tmp_path / "to", "--csv", tmp_path / "o.csv", "--json"
    result = cli("predict", model_file, own_seeds, *outputs)
    lost = [(row["path"], row["reason"]) for row in result.json if row["status"] == "unreadable"]
    assert (result.status, lost) == (0, [(str(gone), "no such file")])
    assert len(contents(tmp_path / "to")) == 35
    assert f"{gone},,,unreadable,no such file" in (tmp_path / "o.csv").read_text()


def test_a_closed_folder_is_named_and_the_rest_is_done(
    cli, model_file, own_seeds, tmp_path, monkeypatch
):
    closed = close_folder(monkeypatch, own_seeds / "lost+found")
    named = {"path": str(closed), "reason": "the folder cannot be opened: Permission denied"}
    result = cli("predict", model_file, own_seeds, "--json")
    *rows, last = result.json
    assert (result.status, "1 folder skipped." in result.err) == (0, True)
    assert (len(rows), last["status"], last.items() >= named.items()) == (36, "unreadable", True)
    table = cli("features", own_seeds, "--set", "lbp", "-o", tmp_path / "f.csv", "--json").json
    assert (table["n"], table["skipped"]) == (36, [named])
    assert named["reason"] in cli("predict", model_file, closed).error
    assert named["reason"] in cli("train", closed, "-o", tmp_path / "m.lens").error


def test_a_table_that_is_open_in_excel_is_refused_before_the_work(
    cli, model_file, seeds, tmp_path, monkeypatch
):
    table = hold_open(monkeypatch, write(tmp_path / "answers.csv", b"old"))
    monkeypatch.setattr(handlens, "load", None)
    assert "such as Excel: close it" in cli("predict", model_file, seeds, "--csv", table).error
    assert table.read_bytes() == b"old"
