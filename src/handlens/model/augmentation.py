"""The varied photos that a recipe learns from beside the given ones, and their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.catalog import AUGMENTERS
from handlens.extraction.augmentation import measure_variations
from handlens.extraction.workers import Reading
from handlens.model.recipe import Recipe
from handlens.photos.source import Photo
from handlens.support.typed import Floats, Integers

_FEWEST = 2


@dataclass(frozen=True, eq=False)
class Augmented:
    """A row for each varied photo. `sources` has its original's row, whose fold it shares."""

    values: Floats
    sources: Integers
    labels: Integers


def augmented_for(
    recipe: Recipe,
    photos: Sequence[Photo],
    classes: Sequence[str],
    labels: Integers,
    reading: Reading,
) -> Augmented | None:
    """Give each class about equally many, so that the photos of rare classes are varied most."""
    if recipe.augmenter is None:
        return None
    sizes, per_class = np.bincount(labels, minlength=len(classes)), recipe.augmented_per_class
    each = np.clip(per_class // np.maximum(sizes, 1), _FEWEST, max(_FEWEST, per_class // 32))
    augmenter = AUGMENTERS[recipe.augmenter]
    plans = [augmenter(classes, label, count) for label, count in enumerate(each.tolist())]
    wanted = [[variation for variation, _ in plans[label]] for label in labels]
    measured = measure_variations(photos, wanted, recipe.steps, reading)
    rows = np.flatnonzero([len(values) for values in measured])
    if not len(rows):
        return None
    return Augmented(
        np.concatenate([measured[row] for row in rows]),
        np.repeat(rows, each[labels[rows]]),
        np.array([result for label in labels[rows] for _, result in plans[label]]),
    )
