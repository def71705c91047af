"""A pool: photos that may be labelled, as points that lie close together if they look alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.extraction.extract import FeatureTable, extract
from handlens.extraction.workers import Reading
from handlens.learning.rows import in_parts
from handlens.learning.scaling import Scaler
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe, families_of, measurements_of
from handlens.model.set_depth import scaled_alike
from handlens.photos.checks import draw_of
from handlens.photos.source import Photo, report_unreadable
from handlens.support.typed import Floats

#: The features' scale is taken from this many photos at most.
_SCALING_PHOTOS = 500


@dataclass(frozen=True, eq=False)
class Pool:
    """The readable photos, each with a row in `points` and in `table`, and its `draw_of`."""

    photos: list[Photo]
    draws: list[bytes]
    points: Floats
    table: FeatureTable
    recipe: Recipe


def read_pool(
    photos: Sequence[Photo], reading: Reading, *, pretrained: bool, sketches: bool = False
) -> Pool:
    """Measure the photos as the general preset does, so that training finds them in the cache."""
    (recipe,) = scaled_alike(photos, preset_recipe("general", pretrained=pretrained))
    table = extract(photos, recipe.steps, reading, sketches=sketches)
    report_unreadable(table.skipped, len(photos))
    kept, families = [photos[index] for index in table.kept], families_of(recipe, table.columns)
    draws, weights = [*map(draw_of, kept)], np.array([*recipe.weights.values()])
    sample = sorted(range(len(kept)), key=draws.__getitem__)[:_SCALING_PHOTOS]
    scaler = Scaler.fit(table.values[sample], measurements_of(recipe, table.columns))
    scales = np.sqrt(weights / weights.sum() / np.bincount(families))[families]
    points = np.empty_like(table.values)
    for rows in in_parts(len(points)):
        points[rows] = scaler.apply(table.values[rows]) * scales
    return Pool(kept, draws, points, table, recipe)
