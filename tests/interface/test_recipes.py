"""A researcher's own recipe gets the same score, audit and model file as a preset."""

import numpy as np
import pytest

import handlens
from handlens import Recipe, Step, View
from handlens.catalog import DESCRIPTORS
from handlens.extraction.steps import columns_of
from handlens.model.explanation import describe_column

STEPS = [Step("gabor_statistics", region="foreground"), Step("colour_histogram", {"bins": 4})]


def test_a_presets_steps_under_another_name_give_its_score(seeds, model):
    preset = handlens.get_recipe("general", pretrained=False)
    mine = handlens.train(seeds, method=Recipe("mine", list(preset.steps), preset.weights))
    assert (mine.score, mine.audit.findings) == (model.score, model.audit.findings)


@pytest.mark.parametrize(
    "head", ["linear", "svm", "knn", "tree", "vote", "xgboost", "pca-lda", "pca-svm", "pca-knn"]
)
def test_each_general_head_learns_with_its_default_settings(cli, seeds, new_seeds, tmp_path, head):
    model = handlens.train(seeds, method=Recipe("mine", STEPS, head=head), folds=2)
    model.save(tmp_path / "m.lens")
    handlens.write_report(model, tmp_path / "report.html")
    rows = cli("predict", tmp_path / "m.lens", new_seeds, "--json").json
    assert [row["probabilities"] for row in rows] == [
        row.probabilities for row in model.predict(new_seeds)
    ]
    assert np.mean([row.label in row.path for row in model.predict(seeds)]) > 0.6


@pytest.mark.parametrize(
    "name", [name for name in DESCRIPTORS if "dino" not in name and "pixels" not in name]
)
def test_any_descriptor_can_be_put_in_words(name):
    options = {"lbp_histogram": {"grid": [2, 2]}, "colour_moments": {"space": "ycbcr"}}.get(
        name, {}
    )
    step = Step(name, options, view=View("square", 32))
    for column in columns_of([step]).names:
        assert describe_column(step, column)[0].isupper()


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (lambda: Recipe("r", [Step("lpb")]), "no descriptor 'lpb': choose from colour_moments"),
        (lambda: Recipe("r", [Step("hu_moments", region="tip")]), "no region 'tip'"),
        (lambda: Recipe("r", ["hu_moments"]), "list of 1 to 256 handlens.Step"),
        (lambda: Recipe("r", [Step("hu_moments", {"glow": 1})]), "wrong option.*glow"),
        (lambda: Recipe("r", [Step("lbp_histogram", {"radius": np.int64(1)})]), "plain numbers"),
        (lambda: Recipe("r", [Step("hu_moments", keep=("hu_9",))]), "no value 'hu_9'"),
        (lambda: Recipe("r", [Step("hog_blocks", view=View())]), "square view"),
        (lambda: Recipe("r", STEPS, recall=1), "just under 100%"),
        (lambda: Recipe("r", STEPS * 2), "its own prefix"),
        (lambda: Recipe("r", STEPS, {"shape": 1}), "no step has the family 'shape'"),
        (lambda: Recipe("r", STEPS, {"colour": -1}), "from 0 upwards"),
        (lambda: Recipe("r", STEPS, head="forest"), "no head 'forest'"),
        (lambda: Recipe("r", STEPS, head="svm", choices={"C": [1]}), "no setting 'C'"),
        (lambda: Recipe("r", STEPS, head="svm", choices={"cost": 1}), "a list of values"),
        (lambda: Recipe("r", STEPS, choices={"cost": [1]}), "no setting 'cost'"),
        (lambda: Recipe("r", STEPS, head="faces"), "built-in recipes"),
    ],
)
def test_a_wrong_recipe_is_refused_before_any_photo_is_read(recipe, message):
    with pytest.raises(handlens.UsageError, match=message):
        handlens.train("nowhere", method=recipe())
