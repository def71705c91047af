"""A new application needs one folder and some lines in the catalog, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest

import handlens
from handlens import catalog
from tests.helpers import encoded, scene, write

LINES = [
    (catalog.DESCRIPTORS, "shine", "tests.toy.coins:SHINE"),
    (catalog.SUBJECTS, "coin", "tests.toy.coins:COIN"),
    (catalog.HEADS, "nearest-mean", "tests.toy.coins:NearestMean"),
    (catalog.AUGMENTERS, "turns", "tests.toy.coins:plan_turns"),
    (catalog.PRESETS, "coins", "tests.toy.coins:COINS"),
    (catalog.FEATURE_SETS, "coin-3", "tests.toy.coins:STEPS"),
]


@pytest.fixture
def coins(tmp_path, monkeypatch):
    for table, name, place in LINES:
        monkeypatch.setitem(table.lines, name, place)
    for number in range(16):
        name, tint = [("copper", (1, 0.6, 0.4)), ("nickel", (0.4, 0.6, 1))][number % 2]
        write(
            tmp_path / f"coins/{name}/{number}.png",
            encoded((scene(number) * np.array(tint)).astype("u1")),
        )
    return tmp_path / "coins"


def test_it_trains_reports_saves_predicts_and_exports(cli, coins, tmp_path, monkeypatch):
    model, report = tmp_path / "coins.lens", tmp_path / "report.html"
    trained = cli(
        "train", coins, "-o", model, "--preset", "coins", "--report", report, "--json"
    ).json
    assert (trained["recipe"], trained["accuracy"], trained["steadiness"]["n"]) == ("coins", 1, 48)
    assert "rim was found and described by its shine. The nearest class mean" in report.read_text()
    assert handlens.load(model).judge.head.rows_seen == 16 + 16 * 2
    assert cli("predict", model, coins / "nickel/1.png", "--json").json[0]["label"] == "nickel"
    assert handlens.features(coins, "coin-3").names == ["shine_red", "shine_green", "shine_blue"]
    monkeypatch.delitem(catalog.HEADS.lines, "nearest-mean")
    assert (
        "needs a newer handlens, for the head 'nearest-mean'" in cli("predict", model, coins).error
    )


def test_a_second_version_of_a_descriptor_serves_only_models_that_name_it(
    coins, tmp_path, monkeypatch
):
    first = handlens.train(coins, preset="coins")
    first.save(tmp_path / "first.lens")
    before = first.predict(coins, cache=False)
    with monkeypatch.context() as later:
        later.setitem(
            catalog.DESCRIPTORS.lines, "shine", "tests.toy.coins:SHINE_WITH_A_SECOND_VERSION"
        )
        assert handlens.load(tmp_path / "first.lens").predict(coins, cache=False) == before
        steps = [replace(step, version=2) for step in first.recipe.steps]
        second = handlens.train(coins, method=first.recipe.with_steps(steps))
        np.testing.assert_allclose(second.judge.head.means, first.judge.head.means[:, ::-1])
        second.save(tmp_path / "second.lens")
    with pytest.raises(handlens.HandlensError, match="newer handlens, for the shine version 2"):
        handlens.load(tmp_path / "second.lens")
