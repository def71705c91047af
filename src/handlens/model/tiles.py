"""Looking at a photo's tiles, where the shrunk frame has lost what tells the classes apart."""

from dataclasses import dataclass, replace

import numpy as np

from handlens.extraction.steps import Step
from handlens.model.fitting import Fitted, Problem
from handlens.model.recipe import Recipe, families_of
from handlens.photos.view import View
from handlens.support.typed import Floats, Integers, Mask

MARKS, CLOSE_UPS = "marks", "close-ups"
_VIEW = View("within", 2048)
#: Where the search for each family's weight starts. Marks enter only if they are telling.
_WEIGHTS = {MARKS: 4, CLOSE_UPS: 3}
#: The frame is enough if it names this share of left-out photos rightly.
_ENOUGH = 0.95
#: The chance that any mark seems telling by luck; and how near the best the others must come.
_LUCK, _NEAR_THE_BEST = 0.05, 0.7


def frame_suffices(fitted: Fitted) -> bool:
    return fitted.accuracy >= _ENOUGH


def with_tiles(recipe: Recipe) -> Recipe:
    """Return the recipe with steps for small marks and, if it may use the network, close-ups."""
    view = _VIEW.decoded_like(recipe.view)
    steps = [Step("small_marks", view=view, family=MARKS)]
    steps += [Step("dinov2_close_ups", view=view, family=CLOSE_UPS)] * recipe.pretrained
    weights = {**recipe.weights, **{step.family: _WEIGHTS[step.family] for step in steps}}
    return replace(recipe, steps=[*recipe.steps, *steps], weights=weights)


def tile_families(recipe: Recipe) -> list[str]:
    return [family for family in recipe.families if family in _WEIGHTS]


@dataclass(frozen=True, eq=False)
class TiledProblem(Problem):
    """Each fit decides from its own rows whether to use tiles, and in which way."""

    def fit(self, rows: Integers, *, to_keep: bool = False) -> Fitted:
        return self.choose(rows, to_keep)[1]

    def choose(self, rows: Integers, to_keep: bool = False) -> tuple[str | None, Fitted]:
        """Return the family of tiles that serves these rows best, if any does, and the fit."""
        recipe, families = self.recipe, families_of(self.recipe, self.columns)
        weights, names = [*recipe.weights.values(), 0], tile_families(recipe)
        of_frame = np.isin(recipe.families, names, invert=True)[families]

        def fit_with(used: Mask, stepped: Mask | None = None) -> Fitted:
            kept = np.where(of_frame | used, families, len(weights) - 1)
            present = [weight * (number in kept) for number, weight in enumerate(weights)]
            return self.fit_weighted(rows, kept, present, to_keep, stepped)

        plain = fit_with(of_frame)
        # As in the search for weights, a gain of less than one nat in all is noise.
        least = plain.loss - 1 / len(rows)
        chosen: tuple[str | None, Fitted] = None, plain
        for name in [] if frame_suffices(plain) else names:
            used = families == recipe.families.index(name)
            if name == MARKS:
                used[used] = _telling(self.values[:, used][rows], plain, self.groups[rows])
            if used.any() and (fitted := fit_with(used, used & (name == MARKS))).loss < least:
                chosen, least = (name, fitted), fitted.loss
        return chosen


def _telling(marks: Floats, frame: Fitted, groups: Integers) -> Mask:
    """Mark the columns whose ranks go with the frame's errors more closely than luck explains.

    Among so many, a ridge fit would drown the few that show a defect.
    """
    from scipy.special import stdtrit

    errors = np.eye(frame.left_out.shape[1])[frame.labels] - frame.left_out
    ordered = np.sort(marks, axis=0).T
    ranks = np.transpose(
        [
            np.searchsorted(rising, column, "left") + np.searchsorted(rising, column, "right")
            for rising, column in zip(ordered, marks.T, strict=True)
        ]
    )
    first, second = (
        (away := table - table.mean(axis=0)) / (np.linalg.norm(away, axis=0) + 1e-12)
        for table in (ranks, errors)
    )
    correlations, freedom = first.T @ second, max(len(np.unique(groups)) - 2, 1)
    t = np.abs(correlations) * np.sqrt(freedom / (1 - np.minimum(correlations**2, 0.9999)))
    bar = stdtrit(freedom, 1 - _LUCK / t.size)
    return np.asarray(((t > bar) & (t >= _NEAR_THE_BEST * t.max(axis=0))).any(axis=1))
