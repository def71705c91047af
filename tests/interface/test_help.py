"""Every public name is documented in full, and its example runs."""

import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import handlens
from handlens.catalog import DESCRIPTORS

BUILT_BY_USERS = [
    "ImageClassifier",
    "Recipe",
    "Step",
    "View",
    *(d.transformer for d in DESCRIPTORS.values()),
]
METHODS = [
    "Audit.save_groups", "Gallery.identify", "ImageClassifier.fit", "ImageClassifier.predict",
    "ImageClassifier.predict_proba", "LabelledFeatures.save", "LBPHistogram.fit",
    "LBPHistogram.get_feature_names_out", "LBPHistogram.transform", "Model.predict", "Model.save",
    "Predictions.save_csv", "Predictions.to_frame", "Recipe.with_steps", "Recipe.without",
    "TrayRows.by_folder",
]  # fmt: skip
FUNCTIONS = [name for name in dir(handlens) if inspect.isfunction(getattr(handlens, name))]
DESCRIPTOR_FUNCTIONS = [
    f"descriptors.{name}"
    for name in dir(handlens.descriptors)
    if inspect.isfunction(getattr(handlens.descriptors, name))
]
CALLS = [*FUNCTIONS, *METHODS, *BUILT_BY_USERS, *DESCRIPTOR_FUNCTIONS]


def named(name):
    found = handlens
    for part in name.split("."):
        found = getattr(found, part)
    return found


@pytest.mark.parametrize("name", CALLS)
def test_help_has_every_parameter_what_is_returned_and_an_example(name):
    text = inspect.getdoc(named(name))
    section = re.search(r"(?s)Parameters\n-+\n(.*?)\n\n\w+\n---", text)
    lines = re.findall(r"(?m)^\*?(\w[\w, ]*?)(?: :.*)?$", section[1]) if section else []
    documented = {parameter for line in lines for parameter in line.split(", ")}
    assert documented == set(inspect.signature(named(name)).parameters) - {"self"}
    assert name in BUILT_BY_USERS or "Returns\n-------\n" in text
    assert ">>> " in text.partition("Examples\n--------\n")[2]


@pytest.mark.parametrize("name", CALLS)
def test_the_example_runs(name, examples_folder, few_trial_photos, request):
    if re.search(
        "(?i)dino|lesion|outliner|teach|write_trial|survey_leaves|summarise_plots|sort_records",
        name,
    ):
        request.getfixturevalue("weights")
    names = {"handlens": handlens, "np": np, "Path": Path}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(named(name)), names, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_every_public_name_loads_and_says_what_it_is():
    for name in set(dir(handlens)) - {"__version__"}:
        assert not named(name).__doc__.startswith(f"{name}("), name  # as a dataclass's own does
    assert not hasattr(handlens, "Nothing")


def test_type_checkers_and_the_manual_know_the_same_names():
    source = Path(handlens.__file__).read_text()
    typed = set(re.findall(r"import (\w+) as \1\b", source))
    assert typed == set(dir(handlens)) - {"__version__", "descriptors", *BUILT_BY_USERS[4:]}
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    assert {name for name in typed if not re.search(rf"[`.]{name}\b", manual)} == set()
