"""The engine as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from handlens.extraction.extract import FeatureTable, extract
from handlens.extraction.steps import are_private
from handlens.extraction.workers import Reading
from handlens.model.augmentation import augmented_for
from handlens.model.changed import measure_changed
from handlens.model.fitting import Problem, fit_model
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.model.set_depth import scaled_alike
from handlens.photos.dataset import Sample
from handlens.photos.find import Photos, as_photos
from handlens.photos.source import Photo
from handlens.splits.groups import group_photos
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Floats


class ImageClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify pictures: X is a sequence of paths, arrays or Pillow images.

    Parameters
    ----------
    preset : str
    pretrained : bool
        False uses the measured descriptors alone.
    jobs : int, optional
        Threads; every core by default.
    cache : bool
        Keep features on disk, so that each picture is measured once for all folds.

    Attributes
    ----------
    classes_ : array of shape (classes,)
    model_ : Model
        What `handlens predict` can use, after ``model_.save(path)``. It has no score.
    """

    def __init__(
        self,
        *,
        preset: str = "general",
        pretrained: bool = True,
        jobs: int | None = None,
        cache: bool = True,
    ) -> None:
        self.preset = preset
        self.pretrained = pretrained
        self.jobs = jobs
        self.cache = cache

    def fit(self, X: Photos, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to labels of shape (pictures,). `groups` and copies stay together in the tuning."""
        recipe = preset_recipe(self.preset, pretrained=self.pretrained)
        photos, targets = as_photos(X), column_or_1d(y)
        named = (
            [""] * len(photos) if groups is None else [str(name) for name in column_or_1d(groups)]
        )
        check_consistent_length(photos, targets, named)
        check_classification_targets(targets)
        classes, labels = np.unique(targets, return_inverse=True)
        if len(classes) < 2:
            raise HandlensError("y has one class, but telling things apart needs at least two")
        (recipe,) = scaled_alike(photos, recipe)
        table = self._table(photos, recipe)
        samples = [
            Sample(photo, photo.path, str(label), group)
            for photo, label, group in zip(photos, targets, named, strict=True)
        ]
        reading = Reading(self.jobs, self.cache and not are_private(recipe.steps), False)
        grouping = group_photos(samples, table, reading)
        names, rows = [str(name) for name in classes], np.arange(len(labels))
        problem = Problem(
            recipe,
            table.columns,
            names,
            table.values,
            labels,
            grouping.groups,
            augmented_for(recipe, photos, names, labels, reading),
            measure_changed(photos, table.digests, [rows], recipe.steps, reading),
        )
        self.model_, _ = fit_model(problem, table, grouping, rows)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Photos) -> Floats:
        """Return calibrated probabilities, of shape (pictures, classes)."""
        check_is_fitted(self)
        return self.model_.judge.head.probabilities(
            self._table(as_photos(X), self.model_.recipe).values
        )

    def predict(self, X: Photos) -> Array:
        """Return the most likely class of each picture, of shape (pictures,)."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _table(self, photos: list[Photo], recipe: Recipe) -> FeatureTable:
        table = extract(photos, recipe.steps, Reading(self.jobs, self.cache, False), sketches=True)
        if table.skipped:  # scikit-learn needs a row for every picture
            raise HandlensError(f"{table.skipped[0].path}: {table.skipped[0].reason}")
        return table
