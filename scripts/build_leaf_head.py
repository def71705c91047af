"""Rebuild the shipped leaf head from the UCI rice leaf photos.

python -m scripts.build_leaf_head FOLDER
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from handlens.evaluation.training import read_for_training, run_training
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.leaf.survey import SHIPPED_HEAD
from handlens.model.presets import preset_recipe
from handlens.photos.outputs import write_table

#: Photos of one leaf, by the number in their names. These sets are model-labelled.
SAME_LEAF = [
    (365, 366), (375, 376), (299, 300), (302, 303), (308, 309),
    (312, 313), (314, 315), (320, 321, 322), (338, 339), (504, 512),
]  # fmt: skip


def grouped_table(photos, folder):
    """Write a label table in which the photos of one leaf share a group."""
    group_of = {f"DSC_{number:04}": own[0] for own in SAME_LEAF for number in own}
    rows = [
        [str(path.resolve()), path.parent.name, group_of.get(path.stem)]
        for path in photos.glob("*/*")
    ]
    write_table(folder / "leaves.csv", [["path", "label", "group"], *rows])
    return folder / "leaves.csv"


def build(photos):
    # Brown spot from another source was called leaf smut with confidence, and lay no farther from
    # these photos than their own odd 30% do. So only the nearer 70% set what is familiar.
    recipe, reading = replace(preset_recipe("leaf"), reach=(0.7, 1.0)), Reading()
    with tempfile.TemporaryDirectory() as scratch:
        data = read_for_training(grouped_table(photos, Path(scratch)), recipe.steps, None, reading)
    return run_training(data, recipe, Plan(repeats=10), reading).model


if __name__ == "__main__":
    model = build(Path(sys.argv[1]))
    model.save(SHIPPED_HEAD)
    print(model.score)
