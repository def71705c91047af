"""Models must hold in another day's light, yet learn colour where colour is the class."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings

import handlens
from handlens.extraction.workers import Reading
from handlens.learning.linear_fit import fit_linear
from handlens.learning.steadying import Changed
from handlens.model.presets import preset_recipe
from handlens.photos.drawn import draw_seed
from tests.helpers import SEEDS, encoded, write


def fitted(values, labels, light, steadied=True):
    rows = np.arange(24)
    swings = np.where(rows % 2, 1, -1)[:, None] * light
    head, _ = fit_linear(
        values,
        labels,
        np.arange(len(labels)),
        families=np.zeros(len(light), int),
        weights=[1],
        rooted=np.zeros(len(light), bool),
        changed=Changed(values[rows] + swings, rows, rows >= 0) if steadied else None,
    )
    return lambda new: head.probabilities(new).argmax(axis=1)


@settings(max_examples=10)
@given(SEEDS)
def test_a_head_ignores_the_direction_in_which_light_moves_its_features(seed):
    random, labels = np.random.default_rng(seed), np.arange(400) % 2
    values = random.normal(size=(400, 40)) + labels[:, None] * 0.8
    light = np.repeat([4.0, 0], [6, 34])
    plain, steady = (fitted(values[:100], labels[:100], light, flag) for flag in (False, True))
    assert (plain(values[100:] + light) == labels[100:]).mean() < 0.93
    for shift in (0, light, -light):
        assert (steady(values[100:] + shift) == labels[100:]).mean() > 0.94


@settings(max_examples=10)
@given(SEEDS)
def test_classes_that_differ_only_as_the_light_does_are_still_learnt(seed):
    random, labels = np.random.default_rng(seed), np.arange(400) % 2
    light = np.repeat([3.0, 0], [6, 34])
    values = random.normal(size=(400, 40)) + labels[:, None] * light
    assert (fitted(values[:100], labels[:100], light)(values[100:]) == labels[100:]).mean() > 0.97


def test_ripeness_is_learnt_from_colour_alone(tmp_path):
    random = np.random.default_rng(0)
    for name, gains in (
        ("green", (0.9, 1, 0.9)),
        ("turning", (1, 1, 0.9)),
        ("ripe", (1, 0.9, 0.9)),
    ):
        for number in range(12):
            picture = (draw_seed("plain", random) * np.array(gains)).astype(np.uint8)
            write(tmp_path / name / f"{number}.png", encoded(picture))
    assert handlens.train(tmp_path, pretrained=False).score.accuracy > 0.94


def test_the_score_says_how_it_holds_and_a_saved_model_keeps_that(cli, seeds, tmp_path):
    model, report = tmp_path / "m.lens", tmp_path / "r.html"
    printed = cli("train", seeds, "-o", model, "--no-pretrained", "--report", report).out
    steadiness = handlens.load(model).score.steadiness
    assert steadiness.n == 48
    assert steadiness.accuracy > 0.8
    assert steadiness.in_words in printed
    assert steadiness.in_words in report.read_text()


def test_the_trial_photos_are_scored_out_of_fold(tmp_path):
    random = np.random.default_rng(0)
    for number in range(40):
        write(tmp_path / "ab"[number % 2] / f"{number}.png", encoded(draw_seed("plain", random)))
    assert handlens.train(tmp_path, pretrained=False).score.steadiness.accuracy < 0.8


def test_photos_that_vanish_before_they_are_varied_cost_only_their_variations(own_seeds):
    recipe = replace(
        preset_recipe("general", pretrained=False), augmenter="ortho", augmented_per_class=64
    )
    data = handlens.audit(own_seeds, pretrained=False).data
    for path in own_seeds.glob("plain/*"):
        path.unlink()
    problem = data.problem(recipe, Reading())
    for extra in (problem.augmented, problem.changed):
        assert set(data.labels[extra.sources]) == {1, 2}
        assert len(extra.values) == len(extra.sources)
