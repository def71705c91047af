"""The varied copies that a recipe trains on beside its photos, and their labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.extraction.copies import measure_copies
from handlens.extraction.variation import Variation
from handlens.extraction.workers import Reading
from handlens.learning.rules import VIEWS, view_spelling
from handlens.model.recipe import Recipe
from handlens.photos.source import Photo
from handlens.support.typed import Floats, Integers

#: After an arch's name: a class of its own for those that lie the unusual way up.
TURNED = "-turned"
_OTHER_SIDE = {"left": "right", "right": "left"}
_FEWEST = 2


@dataclass(frozen=True, eq=False)
class Copies:
    """A row for each copy. `sources` has its photo's row, whose fold and group it shares."""

    values: Floats
    sources: Integers
    labels: Integers


def copies_for(
    recipe: Recipe,
    photos: Sequence[Photo],
    classes: Sequence[str],
    labels: Integers,
    reading: Reading,
) -> Copies | None:
    """Each class gets about `recipe.copies` in all, so rare views are varied most."""
    if not recipe.copies:
        return None
    names = [view_spelling(name) for name in classes]
    names = names if len(set(names)) == len(names) else list(classes)
    sizes = np.bincount(labels, minlength=len(names))
    each = np.clip(recipe.copies // np.maximum(sizes, 1), _FEWEST, recipe.copies // 32)
    plans = [
        [_copy(name, names, number) for number in range(count)]
        for name, count in zip(names, each, strict=True)
    ]
    wanted = [[variation for variation, _ in plans[label]] for label in labels]
    measured = measure_copies(photos, wanted, recipe.steps, reading)
    rows = np.flatnonzero([len(values) for values in measured])
    if not len(rows):
        return None
    return Copies(
        np.concatenate([measured[row] for row in rows]),
        np.repeat(rows, each[labels[rows]]),
        np.array([result for label in labels[rows] for _, result in plans[label]]),
    )


def _copy(name: str, names: Sequence[str], number: int) -> tuple[Variation, int]:
    """Return a class's variation of this number, and the class of the result."""
    kind = {"face": "face", "intraoral": "mouth"}.get(name.partition("-")[0], "")
    upright = name.removesuffix(TURNED)
    other = re.sub(r"\b(left|right)\b", lambda found: _OTHER_SIDE[found[0]], name)
    # A name in unknown words may hide a side, so is never mirrored.
    mirrored = number % 2 == 0 and other in names and (other != name or upright in VIEWS)
    flipped = number % 4 in (1, 2) and upright in ("intraoral-upper", "intraoral-lower")
    result = other if mirrored else name
    if flipped and {upright, upright + TURNED} <= set(names):
        result = upright + TURNED if name == upright else upright
    return Variation(number, kind, mirrored, flipped), names.index(result)
