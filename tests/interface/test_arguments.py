"""A wrong argument gets one clear line, and a right one means the same in every call."""

import inspect

import numpy as np
import pytest
from sklearn.utils import get_tags

import handlens
from tests.grain.drawing import drawn_tray
from tests.helpers import encoded, write

RIGHT = {
    "data": "photos", "photos": "new-photos", "photo": "new-photos/one.jpg", "model": "my.lens",
    "sets": "lbp", "folder": "out", "gallery": "g.gallery", "path": "out.pdf", "name": "general",
    "marked": "photos", "new_name": "other",
}  # fmt: skip
CALLS = [
    call
    for call in (getattr(handlens, name) for name in dir(handlens))
    if inspect.isfunction(call)
    and not inspect.signature(call).parameters.keys()
    & {"result", "rows", "explanation", "enrolled"}
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
@pytest.mark.parametrize("wrong", [object(), [object()], {"a": 1}], ids=["object", "list", "dict"])
def test_a_value_of_the_wrong_type_is_a_usage_error(examples_folder, call, wrong):
    parameters = inspect.signature(call).parameters
    needed = {
        name: RIGHT[name] for name, found in parameters.items() if found.default is found.empty
    }
    for name in parameters:
        with pytest.raises(handlens.UsageError):
            call(**needed | {name: wrong})


def test_the_writers_name_what_they_take(examples_folder, model):
    for call in (handlens.write_report, handlens.write_figures, handlens.write_explanation):
        with pytest.raises(handlens.UsageError, match=r"give what `\w+`.* returns, not Model"):
            call(handlens.load("my.lens"), "out")
    for call in (handlens.summarise_lot, handlens.summarise_plots):
        with pytest.raises(handlens.UsageError, match="give the rows that `survey_"):
            call(model.predict("new-photos"))


def test_a_list_of_groups_is_told_where_to_go(seeds):
    with pytest.raises(handlens.UsageError, match="table with a group column"):
        handlens.train(seeds, groups=["a"] * 36)


def test_numpys_numbers_and_flags_are_taken(model, new_seeds):
    assert model.predict(new_seeds, jobs=np.int64(1), cache=np.False_) == model.predict(new_seeds)


def test_a_model_may_be_given_as_its_file(examples_folder, model):
    for call in (
        handlens.survey_leaves,
        lambda photos, model: handlens.evaluate(model, "test-photos").score,
    ):
        assert call("leaves/spots", "my.lens") == call("leaves/spots", model)


def test_a_lot_is_pooled_with_the_model_that_named_its_grains(weights, examples_folder):
    rows = handlens.survey_grains("trays", expect="basmati")
    lot = handlens.summarise_lot(rows)
    assert (lot.expect, lot.composition.unfamiliar.n) == ("Basmati", 30)
    assert handlens.summarise_lot(list(rows), expect="Basmati") == lot
    assert handlens.summarise_lot(list(rows), "koklu", expect="Basmati") == lot
    with pytest.raises(handlens.UsageError, match="give `survey_grains` the same model"):
        handlens.summarise_lot(handlens.survey_grains("trays"), expect="Basmati")


@pytest.mark.parametrize(
    "estimator", [handlens.ImageClassifier(pretrained=False), handlens.LBPHistogram()]
)
@pytest.mark.parametrize("form", [np.asarray, list, lambda table: table.tolist()])
def test_a_table_of_numbers_is_not_taken_for_pictures(estimator, form):
    assert not get_tags(estimator).input_tags.two_d_array
    with pytest.raises(handlens.UsageError, match=r"reshape it to \(samples, rows, columns\)"):
        estimator.fit(form(np.zeros((18, 4096))), np.arange(18) % 2)


def test_the_estimator_learns_from_trays_and_names_them(tmp_path):
    lengths = [60, 76] * 3
    trays = [
        write(tmp_path / f"{seed}.png", encoded(drawn_tray(15, 0, seed, length=length)))
        for seed, length in enumerate(lengths)
    ]
    classifier = handlens.ImageClassifier(preset="grain", pretrained=False).fit(
        trays[:4], lengths[:4]
    )
    assert classifier.predict(trays[4:]).tolist() == lengths[4:]
    np.testing.assert_allclose(classifier.predict_proba(trays[4:]).sum(axis=1), 1)
