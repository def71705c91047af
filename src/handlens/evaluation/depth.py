"""Choosing on a pilot how much of the pretrained network a large set needs."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from handlens.descriptors.embedding import BLOCKS
from handlens.evaluation.labelled import held_out_split
from handlens.extraction.extract import extract, remembered_columns
from handlens.extraction.workers import Reading
from handlens.model.fitting import Problem
from handlens.model.general import at_depth
from handlens.model.recipe import Recipe
from handlens.photos.dataset import Dataset, Sample
from handlens.splits.groups import group_photos
from handlens.support.typed import Floats

#: The pilot has about this many photos, and at least this many of each class.
_PILOT, _FEWEST_A_CLASS = 160, 20
#: It pays only in a set this many times as large.
_WORTHWHILE = 3
#: With fewer blocks, the pilot's log loss must be this low, and this near that with all of them.
_MOST_LOSS, _MOST_EXTRA_LOSS = 0.1, 0.02


def shallowest(
    dataset: Dataset, recipe: Recipe, reading: Reading
) -> tuple[Recipe, Mapping[bytes, Floats]]:
    """Return the recipe with the fewest blocks that serve, and the pilot's values for it."""
    if not (pilot := _pilot(dataset)):
        return recipe, {}
    table = extract([sample.photo for sample in pilot], recipe.steps, reading, sketches=True)
    pilot = [pilot[index] for index in table.kept]
    classes, labels = np.unique([sample.label for sample in pilot], return_inverse=True)
    if len(classes) < len(dataset.classes):
        return recipe, {}
    groups, rows = group_photos(pilot, table, reading).groups, np.arange(len(pilot))
    whole = Problem(recipe, table.columns, classes.tolist(), table.values, labels, groups)
    chosen, full = whole, whole.fit(rows)
    places = {name: place for place, name in enumerate(table.columns.names)}
    for depth in BLOCKS[:-1] if full.loss <= _MOST_LOSS else ():
        shallow = at_depth(recipe, depth)
        columns = remembered_columns(shallow.steps, reading)
        values = table.values[:, [places[name] for name in columns.names]]
        fitted = (problem := replace(whole, recipe=shallow, columns=columns, values=values)).fit(
            rows
        )
        if fitted.loss <= min(_MOST_LOSS, full.loss + _MOST_EXTRA_LOSS):
            chosen = problem
            break
    return chosen.recipe, dict(zip(table.digests, chosen.values, strict=True))


def _pilot(dataset: Dataset) -> list[Sample]:
    """Pick equally many training photos of each class by their names, or none in a small set."""
    held_out, by_class = held_out_split(dataset.samples), dict[str, list[Sample]]()
    for sample in sorted(dataset.samples, key=_shuffled):
        if sample.split != held_out:
            by_class.setdefault(sample.label, []).append(sample)
    each = max(_PILOT // len(dataset.classes), _FEWEST_A_CLASS)
    pilot = [sample for samples in by_class.values() for sample in samples[:each]]
    is_full = len(pilot) == each * len(dataset.classes)
    return pilot if is_full and len(dataset.samples) >= _WORTHWHILE * len(pilot) else []


def _shuffled(sample: Sample) -> bytes:
    return hashlib.sha256(sample.name.encode(errors="replace")).digest()
