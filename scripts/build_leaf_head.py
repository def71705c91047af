"""Rebuild the shipped leaf head from the UCI rice leaf photos.

python -m scripts.build_leaf_head FOLDER
"""

import sys
from dataclasses import replace

from handlens.evaluation.training import train_recipe
from handlens.evaluation.validation import Plan
from handlens.extraction.workers import Reading
from handlens.leaf.survey import SHIPPED_HEAD
from handlens.model.presets import preset_recipe


def build(photos):
    # Brown spot from another source was called leaf smut with confidence, and lay no farther from
    # these photos than their own odd 30% do. So only the nearer 70% set what is familiar.
    recipe = replace(preset_recipe("leaf"), reach=(0.7, 1.0))
    return train_recipe(photos, recipe, Plan(repeats=10), Reading())


if __name__ == "__main__":
    model = build(sys.argv[1])
    model.save(SHIPPED_HEAD)
    print(model.score)
