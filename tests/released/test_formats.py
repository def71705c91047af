"""What is saved today has the names of the latest released format. Changing one is a new format."""

import json
import zipfile
from pathlib import Path

import pytest

import handlens

HERE = Path(__file__).parent
#: Version 1 also wrote these, which nothing read.
UNUSED = tuple(f"/{part}/sharpness.npy" for part in ("svm", "knn", "tree", "inner"))


def entries(path):
    with zipfile.ZipFile(path) as archive:
        arrays = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(arrays.pop("manifest.json")), arrays


def test_a_model_of_the_latest_format_is_saved_as_it_was(tmp_path):
    handlens.load(HERE / "v3/tiles.lens").save(tmp_path / "again.lens")
    (before, old), (after, new) = map(entries, (HERE / "v3/tiles.lens", tmp_path / "again.lens"))
    assert (after | {"written_by": before["written_by"]}, new) == (before, old)


@pytest.mark.parametrize("path", sorted(HERE.glob("v[12]/*.lens")), ids=lambda path: path.stem)
def test_a_migrated_model_is_saved_whole(path, tmp_path, request):
    if json.loads(path.with_suffix(".json").read_text())["pretrained"]:
        request.getfixturevalue("weights")
    model = handlens.load(path)
    model.save(tmp_path / "again.lens")
    old = {name: content for name, content in entries(path)[1].items() if not name.endswith(UNUSED)}
    assert entries(tmp_path / "again.lens")[1] == old
    again = handlens.load(tmp_path / "again.lens")
    assert (again.recipe, again.score, again.curve) == (model.recipe, model.score, model.curve)
