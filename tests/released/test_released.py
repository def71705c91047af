"""Models saved by released versions must open and answer as they did. Never rewrite these files."""

import json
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
