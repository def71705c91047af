"""A recipe: all that decides how a model measures and learns, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from handlens.descriptors import DESCRIPTORS
from handlens.extraction.steps import Columns, Step
from handlens.learning.novelty import USUAL_REACH
from handlens.photos.view import LATEST_DECODING, View
from handlens.regions import REGIONS
from handlens.regions.subjects import SUBJECT_REGIONS, SUBJECTS
from handlens.support.errors import NewerFileError
from handlens.support.typed import Integers, Mask

PRETRAINED_FAMILY = "embedding"
_UNMEASURED = (PRETRAINED_FAMILY, "pixels")
_SIZES = ("region_shape", "contour_shape")
_HEADS = (
    "linear",
    "svm",
    "knn",
    "tree",
    "vote",
    "xgboost",
    "cnn",
    "rules",
    "pca-lda",
    "pca-svm",
    "pca-knn",
    "hmm",
    "faces",
)
_MOST_STEPS = 256
_LONGEST_SIDE = 4096


@dataclass(frozen=True)
class Recipe:
    """`weights` says where the linear head's search for each family's weight starts.

    Any other `head` tries each combination of `choices`, which lists the values of each setting.
    `reach` is the rule for what is familiar. With `in_mm`, it was fitted to lengths in mm.
    It also trains on about `copies` varied copies of each class's photos.
    """

    name: str
    steps: tuple[Step, ...]
    weights: Mapping[str, float]
    head: str = "linear"
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    reach: Sequence[float] = USUAL_REACH
    in_mm: bool = False
    copies: int = 0

    @property
    def families(self) -> list[str]:
        return list(dict.fromkeys(step.family for step in self.steps))

    @property
    def pretrained(self) -> bool:
        return PRETRAINED_FAMILY in self.families

    @property
    def needs_same_rig(self) -> bool:
        """Tell whether sizes in the photo's own pixels count, so that the camera must not move."""
        sized = (step.view.fit == "full" and step.descriptor in _SIZES for step in self.steps)
        return any(sized) and not self.in_mm

    def family_of(self, columns: Columns) -> Integers:
        """Return each column's index into `families`."""
        return np.array([self.families.index(step.family) for step in self.steps])[columns.steps]

    def measured(self, columns: Columns) -> Mask:
        """Tell for each column whether it is a measurement, not a pixel or an embedding's."""
        return np.array([step.family not in _UNMEASURED for step in self.steps])[columns.steps]

    def without(self, *families: str) -> Self:
        weights = {name: weight for name, weight in self.weights.items() if name not in families}
        steps = tuple(step for step in self.steps if step.family not in families)
        return replace(self, steps=steps, weights=weights)


def recipe_from(stored: Mapping[str, Any]) -> Recipe:
    """Rebuild a recipe from JSON. Raises `NewerFileError` for a part of a later version."""
    steps = tuple(
        Step(
            **{**step, "view": View(**{"decoding": 1, **step["view"]}), "keep": tuple(step["keep"])}
        )
        for step in stored["steps"]
    )
    if not 0 < len(steps) <= _MOST_STEPS:
        raise ValueError("number of steps")
    for step in steps:
        known = DESCRIPTORS.get(step.descriptor)
        if known is None or not 1 <= step.version <= known.version:
            raise NewerFileError(f"the descriptor {step.descriptor!r}, version {step.version}")
        if step.subject not in SUBJECTS:
            raise NewerFileError(f"the subject {step.subject!r}")
        if step.region not in (*REGIONS, *SUBJECT_REGIONS[step.subject]):
            raise NewerFileError(f"the region {step.region!r}")
        if step.view.fit not in ("full", "square", "within"):
            raise NewerFileError(f"the view {step.view.fit!r}")
        if step.view.decoding not in range(1, LATEST_DECODING + 1):
            raise NewerFileError(f"decoding {step.view.decoding}")
        if step.view.fit != "full" and step.view.side not in range(1, _LONGEST_SIDE + 1):
            raise ValueError("size of a view")
    recipe = Recipe(**{**stored, "steps": steps})
    if recipe.head not in _HEADS:
        raise NewerFileError(f"the head {recipe.head!r}")
    if set(recipe.families) != set(recipe.weights):
        raise ValueError("families")
    return recipe
