import cv2
import numpy as np
import pytest

import handlens
from handlens.descriptors.embedding import dinov2_by_patch
from handlens.extraction.extract import extract
from handlens.extraction.steps import columns_of
from handlens.extraction.workers import Reading
from handlens.model.explanation import describe_column
from handlens.model.presets import preset_recipe
from handlens.photos.find import gather
from tests.helpers import scene, write


def fruit(seed, spotted, place=None):
    random = np.random.default_rng(seed)
    picture = cv2.circle(np.full((224, 224, 3), 230, np.uint8), (112, 112), 100, (90, 160, 60), -1)
    row, column = place or random.integers(55, 170, 2).tolist()
    if spotted:
        cv2.circle(picture, (column, row), 12, (150, 70, 30), -1)
    return np.clip(picture + random.normal(0, 6, picture.shape), 0, 255).astype(np.uint8)


def test_the_parts_sum_to_the_heads_score(model, new_seeds):
    path = new_seeds / "speckled/speckled-01.jpg"
    explanation, (row,) = handlens.explain(model, path), model.predict(path)
    odds = np.log(row.confidence / row.probabilities[explanation.runner_up])
    assert explanation.prediction == row
    assert row.probabilities[explanation.runner_up] == sorted(row.probabilities.values())[-2]
    for parts in (explanation.parts, explanation.families):
        assert explanation.baseline + sum(parts.values()) == pytest.approx(odds, abs=1e-9)


def test_measurements_stand_against_the_training_ranges(model, seeds, new_seeds):
    explanation = handlens.explain(model, new_seeds / "ridged/ridged-01.jpg")
    names = columns_of(model.recipe.steps).names
    table = extract(gather(seeds / "ridged"), model.recipe.steps, Reading())
    assert len({measurement.description for measurement in explanation.measurements}) == 6
    for measurement in explanation.measurements:
        assert measurement.part == explanation.parts[measurement.name] > 0
        assert measurement.usual == pytest.approx(
            np.quantile(table.values[:, names.index(measurement.name)], [0.1, 0.5, 0.9])
        )


@pytest.mark.parametrize("pretrained", [False, True])
def test_the_heat_lies_on_the_mark_that_decides(pretrained, request):
    if pretrained:
        request.getfixturevalue("weights")
    pictures = [fruit(seed, seed % 2) for seed in range(24)]
    model = (
        handlens.ImageClassifier(pretrained=pretrained)
        .fit(pictures, ["sound", "spotted"] * 12)
        .model_
    )
    explanation = handlens.explain(model, fruit(99, True, (65, 150)))
    hottest = np.array(
        np.unravel_index(cv2.blur(explanation.heat, (9, 9)).argmax(), explanation.heat.shape)
    )
    assert explanation.prediction.label == "spotted"
    assert np.abs(hottest * 224 / len(explanation.heat) - (65, 150)).max() < 25


def test_the_embedding_is_the_mean_of_its_patches(weights):
    picture = scene(0, 224, 224)
    expected = handlens.descriptors.dinov2_embedding(picture)
    np.testing.assert_allclose(dinov2_by_patch(picture).mean(axis=(0, 1)), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("preset", "places"),
    [
        ("general", {"whole photo", "object"}),
        ("leaf", {"lesions"}),
        ("grain", {"kernel", "blunt end", "pointed end"}),
    ],
)
def test_every_measurement_has_plain_words(preset, places):
    steps = preset_recipe(preset, pretrained=False).steps
    columns = columns_of(steps)
    words = [
        describe_column(steps[step], name)
        for name, step in zip(columns.names, columns.steps, strict=True)
    ]
    assert {phrase.rpartition(" the ")[2] for phrase in words} == places
    assert {phrase.rpartition(" the ")[0] for phrase in words} > {"Average red in"}


def test_an_unreadable_photo_is_one_line(cli, model_file, tmp_path):
    result = cli("explain", model_file, write(tmp_path / "a.jpg", b""), "-o", tmp_path / "a.html")
    assert (result.status, (tmp_path / "a.html").exists()) == (1, False)
    assert result.error.endswith("a.jpg: the file is empty")
