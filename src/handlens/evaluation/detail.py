"""How closely a model looks at its photos: at the shrunk frame, or at its tiles too."""

from dataclasses import dataclass, replace

import numpy as np

from handlens.evaluation.labelled import Labelled
from handlens.extraction.steps import Columns
from handlens.extraction.workers import Reading
from handlens.model.fitting import Problem
from handlens.model.recipe import Recipe
from handlens.model.tiles import CLOSE_UPS, MARKS, TiledProblem, tile_families, with_tiles
from handlens.support.typed import Integers

#: Tiles can show more only in photos that are shrunk at least this much.
_LEAST_SHRINKING = 2
_WAYS = {MARKS: "small spots and lines in tiles", CLOSE_UPS: "close-ups of the most striking tiles"}


@dataclass(frozen=True, eq=False)
class CloserLook:
    """`tried` has every kind of tile, for the folds to choose from.

    `problem` and its `data` have only the kind that all the photos chose, if they chose any.
    """

    tried: Problem
    problem: Problem
    data: Labelled


def loses_detail(data: Labelled, recipe: Recipe) -> bool:
    """Tell whether the photos are much larger than the frame that the recipe sees."""
    return bool(np.median(data.table.sketches["long_side"]) >= _LEAST_SHRINKING * recipe.view.side)


def look_closer(data: Labelled, frame: Problem, rows: Integers, reading: Reading) -> CloserLook:
    """Measure the tiles, and let these training `rows` choose."""
    recipe, count = with_tiles(frame.recipe), len(frame.recipe.steps)
    tiles = data.measured_by(recipe.steps[count:], reading).table
    columns = Columns(
        frame.columns.names + tiles.columns.names,
        frame.columns.steps + [count + step for step in tiles.columns.steps],
    )
    table = replace(data.table, values=np.hstack([frame.values, tiles.values]), columns=columns)
    wide = replace(data, table=table).problem(recipe, reading)
    tried = TiledProblem(**vars(wide))
    if (family := tried.choose(rows)[0]) is None:
        return CloserLook(tried, frame, data)
    problem = tried.of_steps(recipe.without(*set(tile_families(recipe)) - {family}))
    table = replace(table, values=problem.values, columns=problem.columns)
    return CloserLook(tried, problem, replace(data, table=table))


def detail_in_words(recipe: Recipe, *, tried_tiles: bool) -> str:
    """Say at which size a general model sees photos that are much larger."""
    shrunk = f"Each photo is shrunk to {recipe.view.side} x {recipe.view.side} pixels"
    for family in tile_families(recipe):
        return f"{shrunk}. That was not enough, so the model also looks at {_WAYS[family]}."
    if tried_tiles:
        return f"{shrunk}. Looking at its tiles too was tried, and did not help."
    return f"{shrunk}, which was enough to tell the classes apart."
