import shutil
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

import handlens
from handlens.evaluation.readiness import read_for_training
from handlens.evaluation.validation import Design, Plan, held_out_answers
from handlens.extraction.workers import Reading
from handlens.model.fitting import Problem
from handlens.model.presets import preset_recipe
from handlens.photos.drawn import draw_set
from tests.helpers import encoded, write

RECIPE = preset_recipe("general", pretrained=False)
train = partial(handlens.train, pretrained=False)


def out_of_fold(data, groups, labels=None):
    design = Design.of(Plan(), data.labels, groups, np.zeros(len(groups), bool), None)
    labels = data.labels if labels is None else labels
    problem = Problem(RECIPE, data.table.columns, data.classes, data.table.values, labels, groups)
    return held_out_answers(problem, design).probabilities[0], design.folds[0]


def test_copied_photos_with_shuffled_labels_score_chance(tmp_path):
    draw_set(tmp_path / "drawn", each=20, seed=3)
    labels = np.random.default_rng(0).permutation(list("abc") * 20)
    for label, path in zip(labels, sorted(tmp_path.glob("drawn/*/*")), strict=True):
        image = Image.open(path)
        copies = [
            path.read_bytes(),
            path.read_bytes(),
            encoded(image),
            encoded(image.resize((200, 200))),
        ]
        for number, content in enumerate(copies):
            write(tmp_path / "data" / label / f"{number}-{path.name}", content)
    score = train(tmp_path / "data").score
    assert score.n == 240
    assert 59 <= score.groups <= 60  # two drawn seeds have the very same ridges
    assert score.interval[0] < 1 / 3 < score.interval[1] < 0.6
    data = read_for_training(tmp_path / "data", RECIPE.steps, None, Reading())
    ungrouped, _ = out_of_fold(data, np.arange(240))
    assert (ungrouped.argmax(axis=1) == data.labels).mean() > 0.9


def test_a_folds_own_labels_and_photos_have_no_say_in_its_predictions(seeds):
    data = read_for_training(seeds, RECIPE.steps, None, Reading())
    before, folds = out_of_fold(data, data.grouping.groups)
    kept, *spoilt = np.flatnonzero(folds == 0)
    data.table.values[spoilt] *= 50
    after, _ = out_of_fold(data, data.grouping.groups, (data.labels + (folds == 0)) % 3)
    np.testing.assert_array_equal(before[kept], after[kept])
    assert (before[folds == 1] != after[folds == 1]).any()


def test_a_class_missing_from_a_training_fold_counts_as_wrong(seeds):
    data = read_for_training(seeds, RECIPE.steps, None, Reading())
    shares, _ = out_of_fold(data, np.where(data.labels == 1, 99, np.arange(36)))
    assert not shares[data.labels == 1, 1].any()
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_the_plan_changes_the_score_but_never_the_model(seeds, model):
    other = train(seeds, folds=3, repeats=2, seed=7)
    assert other.score.method == "3-fold cross-validation, repeated 2 times, seed 7"
    assert other.score.confusion != model.score.confusion
    np.testing.assert_array_equal(other.judge.head.coefficients, model.judge.head.coefficients)


def test_a_folder_a_zip_and_a_table_give_one_model(own_seeds, model, tmp_path):
    rows = [f"{path.relative_to(tmp_path)},{path.parent.name}" for path in own_seeds.glob("*/*")]
    table = write(tmp_path / "labels.csv", "\n".join(["path,label", *rows]).encode())
    for data in (table, shutil.make_archive(tmp_path / "z", "zip", tmp_path, "seeds")):
        other = train(data)
        assert other.score == model.score
        np.testing.assert_array_equal(other.judge.head.coefficients, model.judge.head.coefficients)


def test_given_splits_are_honoured_and_leaks_left_out(seeds, new_seeds, model, tmp_path, caplog):
    shutil.copytree(seeds, tmp_path / "train")
    shutil.copytree(new_seeds, tmp_path / "test")
    write(
        tmp_path / "test/plain/leak.png",
        encoded(Image.open(seeds / "plain/plain-03.jpg").rotate(90)),
    )
    split = train(tmp_path)
    assert (split.score.n, split.score.method) == (18, "the given test split")
    assert "leak.png" in caplog.text
    np.testing.assert_array_equal(split.judge.head.coefficients, model.judge.head.coefficients)
    assert handlens.evaluate(split, tmp_path).score == replace(split.score, steadiness=None)


def test_a_test_split_of_nothing_but_copies_is_not_believed(seeds, model, tmp_path):
    for name in ("train", "test"):
        shutil.copytree(seeds, tmp_path / name)
    assert train(tmp_path).score == model.score


def test_evaluate_leaves_out_what_the_model_has_seen(model, seeds, new_seeds, tmp_path):
    data = shutil.copytree(new_seeds, tmp_path / "data")
    exact = shutil.copy(seeds / "plain/plain-01.jpg", data / "plain/a.jpg")
    mirrored = Image.open(seeds / "ridged/ridged-01.jpg").transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    near = write(data / "ridged/b.png", encoded(mirrored.resize((300, 300))))
    write(data / "oats/c.png")
    result = handlens.evaluate(model, data)
    assert (result.seen, result.independent) == ([str(exact), str(near)], True)
    assert result.score == handlens.evaluate(model, new_seeds).score
    assert [item.reason for item in result.skipped] == ["the model has no class 'oats'"]


def test_evaluate_on_the_training_photos_says_so(model, seeds):
    result = handlens.evaluate(model, seeds)
    assert (len(result.seen), result.independent) == (36, False)
    assert "overstates" in result.score.method
