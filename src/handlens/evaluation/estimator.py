"""The engine as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from handlens.evaluation.labelled import division_of, measure_dataset
from handlens.extraction.extract import extract
from handlens.extraction.transformers import PictureEstimator
from handlens.extraction.workers import Reading, in_order
from handlens.model.fitting import fit_model
from handlens.model.presets import preset_recipe
from handlens.model.recipe import Recipe
from handlens.model.set_depth import scaled_alike
from handlens.photos.dataset import Dataset, Sample
from handlens.photos.find import Photos, one_photo_each
from handlens.photos.source import Skipped, in_unit
from handlens.support.errors import HandlensError
from handlens.support.public import check_argument
from handlens.support.typed import Array, Floats


class ImageClassifier(ClassifierMixin, PictureEstimator):  # type: ignore[misc]
    """Classify pictures within scikit-learn. It always names a class.

    With the grain preset, a picture may be a tray of one variety. Each whole grain is learnt from,
    and a tray's probabilities are the means of its grains'.

    Parameters
    ----------
    preset : str or Recipe
        A preset's name, or a recipe of your own.
    pretrained : bool
        False leaves out the pretrained network, so that nothing is downloaded.
    jobs : int, optional
        How many pictures are read at once; by default, one for each core.
    cache : bool
        Keep measurements on disk, so that each picture is measured once for all folds.

    Attributes
    ----------
    classes_ : array of shape (classes,)
    model_ : Model
        It gives statuses, and can be saved. It has no score.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> paths = sorted(Path("photos").glob("*/*"))
    >>> labels = [path.parent.name for path in paths]
    >>> len(cross_val_score(handlens.ImageClassifier(pretrained=False), paths, labels, cv=2))
    2
    """

    def __init__(
        self,
        *,
        preset: str | Recipe = "general",
        pretrained: bool = True,
        jobs: int | None = None,
        cache: bool = True,
    ) -> None:
        self.preset = preset
        self.pretrained = pretrained
        self.jobs = jobs
        self.cache = cache

    def fit(self, X: Photos, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from pictures and their classes.

        Parameters
        ----------
        X : sequence of paths, arrays or Pillow images
        y : array of shape (pictures,)
        groups : array of shape (pictures,), optional
            Each picture's person or plant. These, and copies, stay together in the tuning.

        Returns
        -------
        self

        Examples
        --------
        >>> paths = sorted(Path("photos").glob("*/*"))
        >>> labels = [path.parent.name for path in paths]
        >>> classifier = handlens.ImageClassifier(pretrained=False).fit(paths, labels)
        """
        recipe, reading = self._recipe(), self._reading()
        photos, targets = one_photo_each(X), column_or_1d(y)
        named = [""] * len(photos) if groups is None else [*map(str, column_or_1d(groups))]
        check_consistent_length(photos, targets, named)
        check_classification_targets(targets)
        classes, labels = np.unique(targets, return_inverse=True)
        if len(classes) < 2:
            raise HandlensError("y has one class, but telling things apart needs at least two")
        names = [*map(str, classes)]
        samples = [
            Sample(photo, photo.path, names[label], group)
            for photo, label, group in zip(photos, labels, named, strict=True)
        ]
        (recipe,) = scaled_alike(photos, recipe)
        data = measure_dataset(Dataset(samples, names, []), recipe.steps, reading)
        _refuse(data.skipped)
        rows = np.arange(len(data.labels))
        self.model_, _ = fit_model(data.problem(recipe, reading), data.table, data.grouping, rows)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Photos) -> Floats:
        """Return calibrated probabilities.

        Parameters
        ----------
        X : sequence of paths, arrays or Pillow images

        Returns
        -------
        array of shape (pictures, classes)

        Examples
        --------
        >>> paths = sorted(Path("photos").glob("*/*"))
        >>> labels = [path.parent.name for path in paths]
        >>> classifier = handlens.ImageClassifier(pretrained=False).fit(paths, labels)
        >>> classifier.predict_proba(paths[:2]).shape
        (2, 3)
        """
        check_is_fitted(self)
        recipe, reading, division = (
            self.model_.recipe,
            self._reading(),
            division_of(self.model_.recipe.steps),
        )

        photos = one_photo_each(X)
        found = list(
            in_order(
                lambda photo: division.parts_of(photo, recipe.view) if division else [photo],
                photos,
                reading,
            )
        )
        _refuse([parts for parts in found if isinstance(parts, Skipped)])
        divided = [parts for parts in found if isinstance(parts, list)]
        parts = in_unit([part for parts in divided for part in parts], recipe.in_mm)
        table = extract(parts, recipe.steps, reading)
        _refuse(table.skipped)
        counts = np.array([*map(len, divided)])
        sums = np.add.reduceat(
            self.model_.judge.head.probabilities(table.values), counts.cumsum() - counts
        )
        return np.asarray(sums / counts[:, None])

    def predict(self, X: Photos) -> Array:
        """Return the most likely class of each picture.

        Parameters
        ----------
        X : sequence of paths, arrays or Pillow images

        Returns
        -------
        array of shape (pictures,)

        Examples
        --------
        >>> paths = sorted(Path("photos").glob("*/*"))
        >>> labels = [path.parent.name for path in paths]
        >>> classifier = handlens.ImageClassifier(pretrained=False).fit(paths, labels)
        >>> classifier.predict(["new-photos/one.jpg"]).tolist()
        ['plain']
        """
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _recipe(self) -> Recipe:
        check_argument("pretrained", self.pretrained)
        if isinstance(self.preset, str):
            return preset_recipe(self.preset, pretrained=self.pretrained)
        return preset_recipe("general", pretrained=self.pretrained, method=self.preset)

    def _reading(self) -> Reading:
        check_argument("jobs", -1 if self.jobs is None else self.jobs)
        check_argument("cache", self.cache)
        return Reading(self.jobs, self.cache, progress=False)


def _refuse(skipped: list[Skipped]) -> None:
    """Raise on the first of any skipped pictures: scikit-learn needs a row for each."""
    if skipped:
        raise HandlensError(f"{skipped[0].path}: {skipped[0].reason}")
