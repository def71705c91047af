import csv

import numpy as np
import pyarrow.parquet
import pytest

import handlens
from benchmarks.leaf_features import leaf_26
from handlens.catalog import FEATURE_SETS
from tests.helpers import decode, encoded, scene, write


def test_three_formats_hold_the_same_table(cli, seeds, tmp_path):
    for suffix in ("csv", "parquet", "npz"):
        result = cli(
            "features", seeds, "--set", "glcm, hog", "-o", tmp_path / f"f.{suffix}", "--json"
        )
        assert (result.status, result.json["n"]) == (0, 36)
    arrays = np.load(tmp_path / "f.npz")
    header, *rows = csv.reader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines())
    parquet = pyarrow.parquet.read_table(tmp_path / "f.parquet").to_pydict()
    assert header == list(parquet) == ["path", "label", *arrays["names"]]
    assert [row[1] for row in rows] == parquet["label"] == arrays["label"].tolist()
    np.testing.assert_array_equal([list(map(float, row[2:])) for row in rows], arrays["values"])
    np.testing.assert_array_equal(np.transpose(list(parquet.values())[2:]), arrays["values"])
    first = handlens.descriptors.glcm_statistics(
        decode((seeds / "plain/plain-01.jpg").read_bytes())
    )
    assert parquet["glcm_contrast"][0] == first["glcm_contrast"]


def test_every_set_works_on_odd_photos_in_a_plain_folder(tmp_path, weights):
    for index, picture in enumerate([scene(), np.zeros((1, 1), "u1"), np.full((40, 3), 255, "u1")]):
        write(tmp_path / f"{index}.png", encoded(picture))
    table = handlens.features(tmp_path, list(FEATURE_SETS))
    assert table.labels == ["", "", ""]
    assert np.isfinite(table.values).all()
    assert len(set(table.names)) == table.values.shape[1]


def test_the_help_lists_every_set(cli):
    listed = "".join(cli("features", "--help").out.split())
    assert ",".join(FEATURE_SETS) in listed


def test_grain_56_measures_the_kernel(tmp_path):
    picture = np.zeros((100, 120, 3), np.uint8)
    picture[30:50, 20:100] = 200, 180, 90
    write(tmp_path / "kernel.png", encoded(picture))
    table = handlens.features(tmp_path, "grain-56")
    values = dict(zip(table.names, table.values[0], strict=True))
    assert len(values) == 56
    assert (values["grain_region_width"], values["grain_region_height"]) == (80, 20)
    assert values["grain_rgb_green_mean"] == 180
    assert values["grain_haar_rgb_green_ll_magnitude"] == 360


def test_leaf_26_is_the_plain_loops_recipe(tmp_path):
    picture = scene(3) // 2 + np.random.default_rng(0).integers(0, 99, (96, 128, 3), np.uint8)
    write(tmp_path / "leaf.png", encoded(picture))
    found, expected = handlens.features(tmp_path, "leaf-26").values[0], leaf_26(picture)
    np.testing.assert_allclose(found[:-256], expected[:-256], 1e-6)
    np.testing.assert_allclose(found[-256:], expected[-256:], atol=1e-3)


@pytest.mark.parametrize(
    ("sets", "name", "message"),
    [("sift", "f.csv", "choose from colour, glcm"), ("glcm", "f.xlsx", "must end in .csv")],
)
def test_wrong_calls(cli, seeds, tmp_path, sets, name, message):
    result = cli("features", seeds, "--set", sets, "-o", tmp_path / name)
    assert (result.status, message in result.error) == (2, True)


def test_the_label_table_is_never_the_output(cli, tmp_path):
    table = write(tmp_path / "labels.csv", b"path,label\na.png,a\n")
    assert "also an input" in cli("features", table, "--set", "glcm", "-o", table).error
