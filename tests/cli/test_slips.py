"""A run that fails leaves the results of the last good one as they were."""

from pathlib import Path

import pytest

import handlens
from tests.helpers import write


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "photos", "outputs"),
    [
        ("predict my.lens", "new-photos", "--csv out/rows.csv --sort-into out/sorted"),
        ("evaluate my.lens", "test-photos", "--csv out/rows.csv"),
        ("features", "new-photos", "--set glcm -o out/rows.csv"),
        ("leaf", "leaves/spots/0.jpg", "-o out --csv out/rows.csv"),
        ("grain", "trays", "-o out --csv out/rows.csv"),
        ("face identify g", "people/p00", "--csv out/rows.csv"),
    ],
)
def test_a_mistyped_or_unreadable_input_replaces_nothing(
    cli, examples_folder, weights, command, photos, outputs
):
    (out := Path("out")).mkdir()
    if command.startswith("face"):
        handlens.enroll("g", "people/p00", name="p00", pretrained=False)
    assert cli(*command.split(), photos, *outputs.split()).status == 0
    before = contents(out)
    assert out / "rows.csv" in before
    for wrong in ("mistyped", write(Path("bad/plain/a.jpg"), b"x").parents[1]):
        assert cli(*command.split(), wrong, *outputs.split()).status == 1
        assert contents(out) == before
