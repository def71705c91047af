"""A score must not be raised by photos of one specimen, however they come to be in a set."""

import shutil
from functools import partial

import numpy as np
import pytest
from PIL import Image

import handlens
from tests.helpers import encoded, write
from tests.splits.shooting import edited, hand_held, on_a_tripod, pebble

train = partial(handlens.train, pretrained=False)


def write_shots(folder, specimens, shoot, shots):
    """Label the specimens in turn, and give their shots names that say nothing."""
    random = np.random.default_rng(0)
    for number, specimen in enumerate(specimens):
        for _ in range(shots):
            write(
                folder / "ab"[number % 2] / f"{random.bytes(4).hex()}.jpg", shoot(specimen, random)
            )
    return folder


@pytest.mark.parametrize(("shoot", "shots"), [(hand_held, 5), (edited, 3)])
def test_meaningless_labels_score_chance(tmp_path, shoot, shots):
    model = train(write_shots(tmp_path, map(pebble, range(20)), shoot, shots))
    assert (model.score.n, model.score.groups) == (20 * shots, 20)
    assert model.score.interval[0] < 0.5
    sets = [found for found in model.audit.findings if found.title.startswith("Shots")]
    assert [len(found.paths) for found in sets] == [shots] * 20


@pytest.mark.parametrize(("shoot", "shots"), [(hand_held, 5), (edited, 3)])
def test_meaningless_labels_on_real_leaves_score_chance(shared, tmp_path, shoot, shots):
    paths = sorted((shared / "uci-rice-leaf").glob("*/*"))[1::5]
    leaves = (Image.open(path).convert("RGB").resize((320, 240)) for path in paths)
    score = train(write_shots(tmp_path, leaves, shoot, shots)).score
    assert score.groups <= len(paths) + 1
    assert score.interval[0] < 0.5


def test_one_video_a_class_trains_without_a_score_unless_the_user_knows_better(cli, tmp_path):
    data = write_shots(tmp_path / "data", map(pebble, range(2)), edited, 8)
    call = ("train", data, "-o", tmp_path / "m.lens", "--no-pretrained", "--json")
    result = cli(*call).json
    assert (result["accuracy"], result["trained_on"]) == (None, 16)
    assert "'a', 'b' are shots or edited copies of one specimen" in result["withheld"]
    assert {found["kind"] for found in result["findings"]} >= {"duplicate"}
    assert cli(*call, "--groups", ".+").json["groups"] == 16


def test_a_fixed_camera_trains_and_says_what_was_assumed(tmp_path):
    sound, marked = pebble(0), pebble(0)
    marked[110:118, 150:158] = 60
    model = train(write_shots(tmp_path, [sound, marked], partial(on_a_tripod, jitter=1), 10))
    assert (model.score.groups, model.score.accuracy) == (20, 1)
    assert "duplicate" not in {found.kind for found in model.audit.findings}
    assert "as under a fixed camera" in model.audit.suggestions[0].message


def write_plants(folder, plants, seed):
    for number, plant in enumerate(plants):
        write(folder / "ab"[number % 2] / f"{plant}__{seed}.png", encoded(pebble(seed + number)))
    return folder


def test_evaluate_leaves_out_new_photos_of_training_groups(tmp_path):
    trained = write_plants(tmp_path / "old", ["Müller", "p2", "p3", "p4"], 0)
    write_plants(trained, ["Müller", "p2", "p3", "p4"], 50)
    train(trained, groups="^.+?__").save(tmp_path / "m.lens")
    assert b"ller" not in (tmp_path / "m.lens").read_bytes()
    new = write_plants(tmp_path / "new", ["MU\u0308LLER", "p2", "p5", "p6"], 100)
    result = handlens.evaluate(handlens.load(tmp_path / "m.lens"), new, groups="^.+?__")
    assert ([path[-11:-9] for path in result.seen], result.score.n) == (["ER", "p2"], 2)
    mates = handlens.evaluate(
        result.model, write_plants(tmp_path / "x", ["p3"], 7), groups="^.+?__"
    )
    assert not mates.independent


def test_the_audits_tables_of_two_sets_share_no_group_name(cli, tmp_path):
    for name, seed in (("old", 0), ("new", 100)):
        data = write_plants(tmp_path / name, "cdefgh", seed)
        assert cli("audit", data, "--no-pretrained", "--csv", tmp_path / f"{name}.csv").status == 0
    result = handlens.evaluate(train(tmp_path / "old.csv"), tmp_path / "new.csv")
    assert (result.seen, result.score.n) == ([], 6)


def test_an_edited_copy_in_the_test_split_is_left_out_then_and_later(seeds, new_seeds, tmp_path):
    shutil.copytree(seeds, tmp_path / "train")
    shutil.copytree(new_seeds, tmp_path / "test")
    write(tmp_path / "train/plain/pebble.png", encoded(pebble(0)))
    leak = write(tmp_path / "test/plain/x.jpg", edited(pebble(0), np.random.default_rng(0)))
    model = train(tmp_path)
    assert model.outcome.seen == handlens.evaluate(model, tmp_path).seen == [str(leak)]


def test_python_and_the_command_give_one_audit(cli, own_seeds, tmp_path):
    shutil.copy(own_seeds / "plain/plain-01.jpg", own_seeds / "ridged/copy.jpg")
    printed = cli("train", own_seeds, "-o", tmp_path / "m.lens", "--no-pretrained", "--json").json
    messages = [found.message for found in train(own_seeds).audit.findings]
    assert messages == [found["message"] for found in printed["findings"]] != []
