"""Several methods on identical folds, with paired intervals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from handlens.catalog import HEADS
from handlens.evaluation.held_out import HeldOutAnswers, answers_at
from handlens.evaluation.interval import difference_interval
from handlens.evaluation.labelled import Labelled
from handlens.evaluation.metrics import score_of
from handlens.evaluation.readiness import design_for, read_for_training, warn_of_leaks
from handlens.evaluation.validation import Answers, Design, Plan, held_out_answers
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.model.score import Score
from handlens.model.set_depth import scaled_alike
from handlens.photos.dataset import read_dataset
from handlens.photos.source import Skipped
from handlens.photos.tabular import Tabular
from handlens.support.errors import UsageError
from handlens.support.progress import tracked
from handlens.support.public import public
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
        """Whether this method is clearly "better" or "worse" than the first."""
        low, high = self.difference_interval
        return "better" if low > 0 else "worse" if high < 0 else "no clear difference"


@dataclass(frozen=True, eq=False)
class Comparison(Tabular):
    """An `Entry` for each method, all measured on the same folds."""

    entries: list[Entry]
    data: Labelled = field(repr=False)
    design: Design = field(repr=False)
    answers: dict[str, Answers] = field(repr=False)

    @property
    def skipped(self) -> list[Skipped]:
        """The photos that could not be used."""
        return self.data.skipped

    @property
    def held_out(self) -> HeldOutAnswers:
        """Each method's answer for each scored photo, in each repeat."""
        scored, folds = self.design.scored, self.design.folds
        return HeldOutAnswers(
            row
            for method, answers in self.answers.items()
            for row in answers_at(
                np.ndindex(folds.shape), method, answers, self.data, scored, folds
            )
        )

    def _table(self) -> Iterator[Sequence[object]]:
        yield [
            "method",
            "accuracy",
            "low",
            "high",
            "difference",
            "difference_low",
            "difference_high",
        ]
        for entry in self.entries:
            accuracy = entry.score.accuracy, *entry.score.interval
            yield [entry.method, *accuracy, entry.difference, *entry.difference_interval]


@public
def compare(
    data: PathLike,
    methods: str | Recipe | Sequence[str | Recipe] = "general",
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
    """Compare methods on identical folds.

    Parameters
    ----------
    methods : str or Recipe, or a sequence of them
        Each is compared with the first. A single one is compared with itself less each family of
        features.

    Returns
    -------
    Comparison
        Its `entries` have each method's `score`, and its `difference` from the first.

    Examples
    --------
    >>> mine = handlens.Recipe("patterns", [handlens.Step("lbp_histogram")])
    >>> [entry.method for entry in handlens.compare("photos", ["descriptors", mine]).entries]
    ['descriptors', 'patterns']
    """
    given = (
        list(methods)
        if isinstance(methods, Iterable) and not isinstance(methods, str)
        else [methods]
    )
    chosen = [preset_recipe("general", pretrained=pretrained, method=method) for method in given]
    recipes = {recipe.name: recipe for recipe in chosen}
    if any(recipes[recipe.name] != recipe for recipe in chosen):
        raise UsageError("two recipes have one name: give each its own")
    if len(recipes) == 1 and len((whole := chosen[0]).families) > 1:
        families = [] if HEADS[whole.head].needs_every_step else whole.families
        recipes |= {f"without {family}": whole.without(family) for family in families}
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
    warn_of_leaks(data, design)
    answers = {}
    for name, recipe in tracked(recipes.items(), "Comparing", len(recipes), show=reading.progress):
        problem = data.problem(recipe, reading, [steps.index(step) for step in recipe.steps])
        answers[name] = held_out_answers(problem, design)
    labels, groups = data.labels[design.scored], groups[design.scored]
    right = np.array([(answered.predicted == labels).mean(axis=0) for answered in answers.values()])
    entries = [
        Entry(
            name,
            score_of(data.classes, labels, answered, groups, design.method),
            float(gains.mean()),
            difference_interval(gains, groups) if index else (0.0, 0.0),
        )
        for index, ((name, answered), gains) in enumerate(
            zip(answers.items(), right - right[0], strict=True)
        )
    ]
    return Comparison(entries, data, design, answers)
