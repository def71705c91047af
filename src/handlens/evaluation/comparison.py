"""Several methods on identical folds, with paired intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from handlens.catalog import HEADS
from handlens.evaluation.interval import difference_interval
from handlens.evaluation.labelled import Labelled
from handlens.evaluation.metrics import score_of
from handlens.evaluation.training import design_for, read_for_training
from handlens.evaluation.validation import Answers, Design, Plan, held_out_answers
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.model.score import Score
from handlens.model.set_depth import scaled_alike
from handlens.photos.dataset import read_dataset
from handlens.support.errors import UsageError
from handlens.support.progress import tracked
from handlens.support.typed import PathLike


@dataclass(frozen=True)
class Entry:
    """`difference` is this method's accuracy less the first's, with its paired 95% interval."""

    method: str
    score: Score
    difference: float
    difference_interval: tuple[float, float]

    @property
    def verdict(self) -> str:
        low, high = self.difference_interval
        return "better" if low > 0 else "worse" if high < 0 else "no clear difference"


@dataclass(frozen=True, eq=False)
class Comparison:
    entries: list[Entry]
    data: Labelled = field(repr=False)
    design: Design = field(repr=False)
    answers: dict[str, Answers] = field(repr=False)


def compare(
    data: PathLike,
    methods: Sequence[str] = ("general",),
    *,
    pretrained: bool = True,
    groups: str | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Comparison:
    """Compare each method with the first; or one method with itself less each feature family.

    See `train` for the options.
    """
    recipes = {
        name: preset_recipe("general", pretrained=pretrained, method=name) for name in methods
    }
    if (
        len(recipes) == 1
        and len((whole := recipes[methods[0]]).families) > 1
        and not HEADS[whole.head].needs_every_step
    ):
        recipes |= {f"without {family}": whole.without(family) for family in whole.families}
    if len(recipes) < 2:
        raise UsageError("name two methods, or one that has several feature families")
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, cache, progress)
    return compare_recipes(data, recipes, groups, plan, reading)


def compare_recipes(
    source: PathLike, recipes: dict[str, Recipe], pattern: str | None, plan: Plan, reading: Reading
) -> Comparison:
    dataset = read_dataset(source)
    photos = [sample.photo for sample in dataset.samples]
    recipes = dict(zip(recipes, scaled_alike(photos, *recipes.values()), strict=True))
    steps: list[Step] = []
    for recipe in recipes.values():
        steps += [step for step in recipe.steps if step not in steps]
    data = read_for_training(dataset, steps, pattern, reading)
    design, groups = design_for(data, plan), data.grouping.groups
    answers = {}
    for name, recipe in tracked(recipes.items(), "Comparing", len(recipes), show=reading.progress):
        problem = data.problem(recipe, reading, [steps.index(step) for step in recipe.steps])
        answers[name] = held_out_answers(problem, design)
    labels, groups = data.labels[design.scored], groups[design.scored]
    right = np.array([(own.predicted == labels).mean(axis=0) for own in answers.values()])
    entries = [
        Entry(
            name,
            score_of(data.classes, labels, own, groups, design.method),
            float(gains.mean()),
            difference_interval(gains, groups) if index else (0.0, 0.0),
        )
        for index, ((name, own), gains) in enumerate(
            zip(answers.items(), right - right[0], strict=True)
        )
    ]
    return Comparison(entries, data, design, answers)
