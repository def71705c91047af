import pytest

import handlens
from handlens.extraction.steps import columns_of
from handlens.grain.paper import CLASSIFIERS, table_recipes


def test_the_feature_sets_have_the_papers_sizes():
    recipes = table_recipes()
    sizes = [
        len(columns_of(recipes[f"{name} knn"].steps).names)
        for name in ("glcm", "rgb", "hsv", "all")
    ]
    assert sizes == [8, 24, 24, 56]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_method_learns_saves_and_reports(cli, seeds, new_seeds, tmp_path, name):
    method, outputs = (
        f"shadaksharappa-{name}",
        ("-o", tmp_path / "m.lens", "--report", tmp_path / "r.html"),
    )
    assert cli("train", seeds, "--method", method, "--json", *outputs).json["accuracy"] > 0.45
    expected = handlens.train(seeds, method=method).predict(new_seeds)
    assert handlens.load(tmp_path / "m.lens").predict(new_seeds) == expected


def test_reproduce_gives_the_table_and_the_sweep(cli, seeds):
    call = ("reproduce", "grain", seeds, "--no-pretrained")
    methods = {method["name"]: method for method in cli(*call, "--json").json["methods"]}
    assert len(methods) == 2 + 24 + 5
    assert methods["gamma 0.8"]["confusion"] == methods["all svm-rbf"]["confusion"]
    assert f"{100 * methods['all svm-poly']['accuracy']:.1f} (72.48)" in cli(*call).out
