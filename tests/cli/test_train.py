import shlex
import shutil

import pytest

from tests.helpers import python, write


@pytest.fixture
def train(cli, tmp_path):
    return lambda data, *more: cli(
        "train", data, "-o", tmp_path / "m.lens", "--no-pretrained", *more
    )


def test_json_names_and_counts_what_was_skipped(train, own_seeds):
    whole = (own_seeds / "plain/plain-01.jpg").read_bytes()
    cut = write(own_seeds / "plain/cut.jpg", whole[:2000])
    result = train(own_seeds, "--json")
    document = result.json
    assert (result.status, document["n"], document["classes"]) == (
        0,
        36,
        ["plain", "ridged", "speckled"],
    )
    assert document["interval"][0] < document["accuracy"] <= document["interval"][1]
    assert document["skipped"] == [{"path": str(cut), "reason": "the file is damaged or cut short"}]
    assert f"Skipped {cut}" in result.err
    assert "1 photo skipped" in result.err


def test_the_score_is_printed_and_names_stay_text(train, own_seeds):
    (own_seeds / "plain").rename(own_seeds / "[red]\x1b[2J")
    output = train(own_seeds).out
    for words in ("95% interval", "Balanced accuracy", "kappa", "specificity", "Confusion matrix"):
        assert words in output
    assert r"[red]\x1b[2J" in output


def test_classes_that_cannot_be_learnt(train, own_seeds, tmp_path):
    def message():
        result = train(own_seeds)
        assert (result.status, result.out, (tmp_path / "m.lens").exists()) == (1, "", False)
        return result.error

    (own_seeds / "oats").mkdir()
    assert "'oats' has no photos to train on: add photos" in message()
    first = write(own_seeds / "oats/1.png")
    assert "'oats' has only one photo" in message()
    write(own_seeds / "oats/2.png", b"")
    assert "2.png: the file is empty" in message()
    shutil.copy(first, own_seeds / "oats/2.png")
    assert "only copies of one photo" in message()
    for name in ("oats", "ridged", "speckled"):
        shutil.rmtree(own_seeds / name)
    assert "only one class, 'plain': add photos of at least one more" in message()


def test_a_class_of_one_group_cannot_be_scored(train, seeds):
    assert "are in one group" in train(seeds, "--groups", "^[a-z]+").error
    assert train(seeds, "--groups", r"\d+", "--json").json["groups"] == 12


def test_the_smallest_set_trains(train, own_seeds):
    for path in own_seeds.glob("*/*"):
        if path.stem[-2:] > "02":
            path.unlink()
    assert train(own_seeds, "--json").json["n"] == 6


@pytest.mark.parametrize(
    "call",
    ["--folds 1", "--seed -1", "--repeats 0", "--jobs 0", "--preset x", "--groups (", "--what"],
)
def test_a_wrong_call_exits_with_2(train, seeds, call):
    result = train(seeds, *call.split())
    assert (result.status, result.out, bool(result.error)) == (2, "", True)


def test_bad_paths_fail_before_any_work(cli, train, seeds, tmp_path, empty_cache):
    assert "does not exist" in train(tmp_path / "nowhere").error
    assert "each class in a folder" in train(seeds / "plain").error
    assert "never overwritten" in cli("train", seeds, "-o", seeds / "plain/plain-01.jpg").error
    assert "is a folder" in cli("train", seeds, "-o", tmp_path).error
    assert not empty_cache.exists()


def test_evaluate_flags_training_photos(cli, model_file, seeds, new_seeds):
    result = cli("evaluate", model_file, seeds, "--json")
    assert (result.status, len(result.json["seen"]), result.json["independent"]) == (0, 36, False)
    assert "trained on all these photos" in result.err
    assert cli("evaluate", model_file, new_seeds, "--json").json["seen"] == []


def test_the_demo_suggests_a_command_that_works_and_overwrites_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = write(tmp_path / "handlens-demo/seeds/plain/plain-01.jpg", b"mine")
    result = cli("demo")
    assert "drawn, not photographed" in result.out
    words = shlex.split(result.out.split("Try next:\n")[1].splitlines()[0])
    assert cli(*words[words.index("predict") :]).status == 0
    assert len(list(tmp_path.glob("handlens-demo-2/sorted/**/*.jpg"))) == 6
    assert mine.read_bytes() == b"mine"


def test_help_loads_no_numerical_library():
    code = """
import sys
from handlens.cli import main
try:
    main(["--help"])
finally:
    print("numpy" in sys.modules, file=sys.stderr)
"""
    result = python(code)
    assert (result.returncode, result.stderr) == (0, "False\n")
