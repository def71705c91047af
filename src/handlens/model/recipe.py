"""A recipe: all that decides how a model measures and learns, as data."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from handlens.catalog import AUGMENTERS, DESCRIPTORS, HEADS, METHODS, PRESETS, SUBJECTS
from handlens.descriptors.descriptor import EMBEDDING, PIXELS
from handlens.extraction.steps import Columns, Step, columns_of, measure
from handlens.extraction.subject import Subject
from handlens.learning.catching import USUAL_RECALL
from handlens.learning.novelty import USUAL_REACH
from handlens.photos.view import View
from handlens.support.errors import UnknownNameError, UsageError
from handlens.support.typed import Integers, Mask

_MOST_STEPS = 256


def is_pretrained(step: Step) -> bool:
    return DESCRIPTORS[step.descriptor].family == EMBEDDING


@dataclass(frozen=True)
class Recipe:
    """How a model measures photos and learns from them. Give one to `train` as its `method`.

    Parameters
    ----------
    name : str
        What reports call it.
    steps : sequence of Step
        The measurements.
    weights : dict, optional
        For each family of steps, where the linear head's search for its weight starts. The
        default is 1.
    head : str
        The classifier on top of the measurements: "linear", "svm", "knn", "tree", "vote",
        "xgboost", "pca-lda", "pca-svm" or "pca-knn".
    choices : dict, optional
        For any head but the linear one, the values to try for each of its settings. The best
        combination is chosen on inner folds.
    reach : (float, float)
        A photo is unfamiliar if it lies farther from the training photos than this quantile of
        them lie from each other, times this margin.
    in_mm : bool
        Set by training if lengths were measured in mm.
    augmenter : str, optional
        The name of a way to vary the training photos, such as "ortho".
    augmented_per_class : int
        About how many varied photos of each class are learnt from as well.
    catch, recall
        As for `train`.

    Examples
    --------
    >>> steps = [handlens.Step("lbp_histogram"), handlens.Step("colour_moments")]
    >>> recipe = handlens.Recipe("mine", steps, head="svm", choices={"cost": [1, 10]})
    >>> recipe.families
    ['texture', 'colour']
    >>> handlens.train("photos", method=recipe).score.n
    36
    """

    name: str
    steps: Sequence[Step]
    weights: Mapping[str, float] = field(default_factory=dict)
    head: str = "linear"
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    reach: Sequence[float] = USUAL_REACH
    in_mm: bool = False
    augmenter: str | None = None
    augmented_per_class: int = 0
    catch: Sequence[str] = ()
    recall: float = USUAL_RECALL

    def __post_init__(self) -> None:
        given = list(self.steps) if isinstance(self.steps, Sequence) else []
        if not 0 < len(given) <= _MOST_STEPS or not all(isinstance(step, Step) for step in given):
            raise UsageError(f"a recipe's steps must be a list of 1 to {_MOST_STEPS} handlens.Step")
        if not 0.5 <= self.recall < 1:
            raise UsageError(
                f"the recall must be from 50% to just under 100%, not {100 * self.recall:g}%"
            )
        object.__setattr__(self, "catch", tuple(self.catch))
        steps = [
            replace(step, family=step.family or DESCRIPTORS[step.descriptor].family)
            for step in given
        ]
        object.__setattr__(self, "steps", tuple(steps))
        if unused := self.weights.keys() - self.families:
            raise UsageError(f"no step has the family '{min(unused)}': leave out its weight")
        weights = {family: self.weights.get(family, 1) for family in self.families}
        object.__setattr__(self, "weights", weights)
        if self.head not in HEADS:
            raise UnknownNameError("head", self.head, HEADS)
        if self.augmenter is not None and self.augmenter not in AUGMENTERS:
            raise UnknownNameError("augmenter", self.augmenter, AUGMENTERS)

    @property
    def families(self) -> list[str]:
        """The steps' families, in order."""
        return list(dict.fromkeys(step.family for step in self.steps))

    @property
    def view(self) -> View:
        """The view of the first step."""
        return self.steps[0].view

    @property
    def subjects(self) -> dict[str, Subject]:
        """What the steps cut out of a photo, by name."""
        return {step.subject: SUBJECTS[step.subject] for step in self.steps}

    @property
    def pretrained(self) -> bool:
        """Whether any step needs the pretrained network."""
        return any(map(is_pretrained, self.steps))

    @property
    def needs_same_rig(self) -> bool:
        """Whether sizes in the photo's own pixels count, so that the camera must not move."""
        sized = (step for step in self.steps if DESCRIPTORS[step.descriptor].dimensions)
        return any(step.view.fit == "full" for step in sized) and not self.in_mm

    def without(self, *families: str) -> Self:
        """Return this recipe without some families of steps.

        Parameters
        ----------
        *families : str
            Some of `families`.

        Returns
        -------
        Recipe

        Examples
        --------
        >>> handlens.get_recipe("general").without("shape", "layout").families
        ['colour', 'texture', 'embedding']
        """
        if unknown := set(families) - set(self.families):
            raise UnknownNameError("family", min(unknown), self.families)
        return self.with_steps([step for step in self.steps if step.family not in families])

    def with_steps(self, steps: Sequence[Step]) -> Self:
        """Return this recipe with other steps. Families that remain keep their weights.

        Parameters
        ----------
        steps : sequence of Step

        Returns
        -------
        Recipe

        Examples
        --------
        >>> general = handlens.get_recipe("general")
        >>> general.with_steps([*general.steps, handlens.Step("spot_sizes")]).families[-1]
        'spots'
        """
        families = {step.family for step in steps}
        weights = {name: weight for name, weight in self.weights.items() if name in families}
        return replace(self, steps=steps, weights=weights)


def families_of(recipe: Recipe, columns: Columns) -> Integers:
    """Return each column's index into the recipe's families."""
    return np.array([recipe.families.index(step.family) for step in recipe.steps])[columns.steps]


def measurements_of(recipe: Recipe, columns: Columns) -> Mask:
    """Tell for each column whether it is a measurement, not a pixel or an embedding's."""
    kinds = [DESCRIPTORS[step.descriptor].family for step in recipe.steps]
    return np.isin(kinds, (EMBEDDING, PIXELS), invert=True)[columns.steps]


def likeness_of(recipe: Recipe, columns: Columns) -> Integers:
    """Return the columns by which the recipe's subjects count as familiar."""
    steps = [recipe.steps[index] for index in columns.steps]
    names = [
        name.removeprefix(step.prefix) for step, name in zip(steps, columns.names, strict=True)
    ]
    for subject in recipe.subjects.values():
        for selector in subject.likeness:
            if len(chosen := np.flatnonzero([*map(selector, steps, names, strict=True)])):
                return chosen
    return np.arange(len(names))


def check_recipe(recipe: Recipe) -> None:
    """Refuse a user's recipe that would fail only after the photos were read, or when saved."""
    try:
        json.dumps([recipe.choices, *(step.options for step in recipe.steps)], allow_nan=False)
    except (TypeError, ValueError) as error:
        raise UsageError(f"options must be plain numbers, text and lists: {error}") from None
    if HEADS[recipe.head].needs_every_step and not _has_built_in_steps(recipe):
        raise UsageError(f"the head '{recipe.head}' takes only the steps of its built-in recipes")
    weights = list(recipe.weights.values())
    if not all(isinstance(weight, int | float) and weight >= 0 for weight in weights) or not any(
        weights
    ):
        raise UsageError("a recipe's weights must be numbers from 0 upwards, and not all 0")
    if len(recipe.reach) != 2 or not 0 <= recipe.reach[0] <= 1:
        raise UsageError("reach must be a quantile from 0 to 1 and a margin, such as (0.975, 1.1)")
    for step in recipe.steps:
        blanks = (np.zeros((*step.view.shape(side, side), 3), np.uint8) for side in (96, 192))
        try:
            counts = {len(measure(blank, [step])[0]) for blank in blanks}
        except TypeError as error:
            raise UsageError(f"a step has a wrong option: {error}") from None
        except KeyError as error:
            raise UsageError(f"{step.descriptor} has no value {error} to keep") from None
        if len(counts) > 1:
            raise UsageError(
                f"{step.descriptor} gives more values for a larger photo: give it a square view"
            )
    name, uses = Counter(columns_of(recipe.steps).names).most_common(1)[0]
    if uses > 1:
        raise UsageError(f"several steps give a value '{name}': give each its own prefix")


def _has_built_in_steps(recipe: Recipe) -> bool:
    built_in = (*PRESETS.values(), *METHODS.values())
    return any((other.head, other.steps) == (recipe.head, recipe.steps) for other in built_in)
