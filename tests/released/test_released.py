"""Files saved by released versions must open and answer as they did. Never rewrite these files."""

import json
import shutil
from pathlib import Path

import pytest

import handlens

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*.lens")), ids=lambda path: path.stem)
def test_a_released_model_keeps_its_answers(path, request):
    expected = json.loads(path.with_suffix(".json").read_text())
    if expected["pretrained"]:
        request.getfixturevalue("weights")
    model = handlens.load(path)
    assert model.score.accuracy == expected["accuracy"]
    # int8 rounding turns a CPU's last digits into small differences.
    tolerance = 0.05 if expected["pretrained"] else 0.005
    for name, answer in expected["answers"].items():
        (row,) = model.predict(path.parent / name, cache=False)
        assert (row.label, row.status) == (answer["label"], answer["status"])
        assert row.probabilities == pytest.approx(answer["probabilities"], abs=tolerance)


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*.gallery")), ids=lambda path: path.stem)
def test_a_released_gallery_keeps_its_answers_and_can_be_changed(path, tmp_path, request):
    expected, gallery = (
        json.loads(path.with_suffix(".json").read_text()),
        handlens.load_gallery(path),
    )
    if gallery.embeddings is not None:
        request.getfixturevalue("weights")
    assert gallery.people == expected["people"]
    for name, answer in expected["answers"].items():
        (row,) = gallery.identify(path.parent / name)
        assert [row.label, row.status, list(row.resolution)] == answer[:3]
        assert row.confidence == pytest.approx(
            answer[3], abs=0.005 if gallery.embeddings is None else 0.05
        )
    renamed = handlens.rename_person(copy := shutil.copy(path, tmp_path), gallery.names[0], "x")
    assert handlens.load_gallery(copy).identify(path.parent / name)[0].confidence == row.confidence
    changed = handlens.unenroll(copy, renamed.names[0])
    assert changed.names == gallery.names[1:]


def test_a_released_onnx_file_opens(weights, tmp_path):
    """Only its metadata is kept here. handlens reads no more, and the network has 24 MB."""
    expected = json.loads((HERE / "v3/portable.json").read_text())
    model = handlens.load(HERE / "v3/portable.onnx")
    for name, answer in expected["answers"].items():
        (row,) = model.predict(HERE / "v3" / name, cache=False)
        assert row.probabilities == pytest.approx(answer["probabilities"], abs=0.01)
