"""A model reads every photo as it read its training photos."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import handlens
from handlens.photos.view import LATEST_DECODING
from tests.helpers import ROOT, scene, write
from tests.model.test_blame import altered
from tests.photos.unusual import by_opencv, sensed

RELEASED = ROOT / "tests/released/v1"


def test_a_released_model_keeps_its_answers_on_twelve_bits(tmp_path):
    model, twelve = handlens.load(RELEASED / "descriptors.lens"), sensed(scene()[:, :, 0], 12)
    path, seen = write(tmp_path / "a.png", by_opencv(twelve, ".png")), np.rint(twelve / 257)
    forms = [seen.astype("u1"), path, twelve, Image.open(path)]
    expected, *others = model.predict(forms)
    assert [row.probabilities for row in others] == [expected.probabilities] * 3
    assert handlens.explain(model, twelve).prediction.probabilities == expected.probabilities
    steps = [
        replace(step, view=replace(step.view, decoding=LATEST_DECODING))
        for step in model.recipe.steps
    ]
    today = replace(model, recipe=replace(model.recipe, steps=tuple(steps)))
    clean, *others = today.predict([scene()[:, :, 0], *forms[1:]])
    assert [row.probabilities for row in others] == [clean.probabilities] * 3
    assert clean.probabilities != expected.probabilities


def test_brightness_can_be_the_class_in_twelve_bit_photos(tmp_path):
    for number in range(16):
        name, dimmed = [("lit", 1), ("dark", 4)][number % 2]
        samples = sensed(scene(number), 12) // dimmed
        write(tmp_path / "set" / name / f"{number}.png", by_opencv(samples, ".png"))
    handlens.train(tmp_path / "set", pretrained=False).save(tmp_path / "m.lens")
    model, new = handlens.load(tmp_path / "m.lens"), sensed(scene(99), 12)
    assert {step.view.least_bits for step in model.recipe.steps} == {12}
    assert [row.label for row in model.predict([new, new // 4])] == ["lit", "dark"]


def test_one_more_field_in_the_manifest_needs_a_newer_handlens(tmp_path):
    with pytest.raises(handlens.HandlensError, match="newer handlens, for the field 'glow'"):
        handlens.load(altered(RELEASED / "descriptors.lens", tmp_path / "m.lens", dict, glow=1))
