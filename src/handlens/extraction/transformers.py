"""A scikit-learn transformer for each descriptor, made from its function's signature."""

import dataclasses
import inspect
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import cv2
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from handlens.catalog import DESCRIPTORS
from handlens.descriptors import Features
from handlens.descriptors.descriptor import Descriptor
from handlens.descriptors.inputs import checked, one_of, whole
from handlens.extraction.workers import Reading, in_order
from handlens.photos.decode import decoded
from handlens.photos.find import Photos, as_photos, one_photo_each
from handlens.photos.source import Photo
from handlens.photos.view import View
from handlens.regions import REGIONS
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.typed import Array, Floats

_DOCSTRING = """The scikit-learn transformer of `handlens.descriptors.{function}`.

X is a sequence of paths, arrays or Pillow images, or a list of (picture, mask) pairs.

Parameters
----------
{options}size : int, optional
    Stretch each picture to `size` x `size` first.
region : str
    "frame" measures the whole picture, and "foreground" what stands out from its edge.
jobs : int, optional
    How many pictures are measured at once; by default, one for each core.

Examples
--------
>>> handlens.{transformer}(size=64).fit_transform(["photos/plain/plain-01.jpg"]).shape[0]
1
"""


class PictureEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose X is pictures or their paths, never a table of numbers."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.two_d_array, inputs.one_d_array, inputs.three_d_array, inputs.string = (
            False,
            True,
            True,
            True,
        )
        return tags


class DescriptorTransformer(TransformerMixin, PictureEstimator):  # type: ignore[misc]
    """X is a sequence of paths, arrays or Pillow images, or of (picture, mask) pairs."""

    descriptor: ClassVar[Descriptor]
    size: int | None
    region: str
    jobs: int | None

    def fit(self, X: Photos, y: object = None) -> Self:
        """Check the options, and take the names of the values from the first picture.

        Parameters
        ----------
        X : sequence of paths, arrays or Pillow images, or a list of (picture, mask) pairs
        y : None
            Ignored.

        Returns
        -------
        self

        Examples
        --------
        >>> lbp = handlens.LBPHistogram().fit(["photos/plain/plain-01.jpg"])
        """
        self.feature_names_ = np.array(self._describe(_with_masks(X)[0]).names, object)
        return self

    def transform(self, X: Photos) -> Floats:
        """Measure each picture.

        Parameters
        ----------
        X : sequence of paths, arrays or Pillow images, or a list of (picture, mask) pairs

        Returns
        -------
        array of shape (pictures, values)

        Examples
        --------
        >>> lbp = handlens.LBPHistogram().fit(["photos/plain/plain-01.jpg"])
        >>> lbp.transform(["photos/plain/plain-02.jpg"]).shape
        (1, 10)
        """
        check_is_fitted(self)
        pairs = _with_masks(X)
        table = np.empty((len(pairs), len(self.feature_names_)))
        reading = Reading(self.jobs, progress=False)
        for index, row in enumerate(in_order(self._describe, pairs, reading)):
            if len(row) != table.shape[1]:
                raise HandlensError(
                    f"{pairs[index][0].path} gives {len(row)} values, not {table.shape[1]}: the "
                    "pictures differ in size, so set size= to bring them to one"
                )
            table[index] = row.values
        return table

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Return the names of the values.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        array of shape (values,)

        Examples
        --------
        >>> lbp = handlens.LBPHistogram().fit(["photos/plain/plain-01.jpg"])
        >>> lbp.get_feature_names_out()[0]
        'lbp_code0'
        """
        check_is_fitted(self)
        return self.feature_names_.copy()

    def _describe(self, pair: tuple[Photo, Array | None]) -> Features:
        photo, mask = pair
        options = self.get_params()
        size, region, _ = (options.pop(name) for name in ("size", "region", "jobs"))
        one_of("region", region, REGIONS)
        view = View() if size is None else View("square", whole("size", size, 1, 2**14))
        try:
            with photo.opened() as (content, _):
                if mask is not None and size is not None:
                    with decoded(content, View()) as whole_picture:
                        inside = checked(whole_picture, mask)[1]
                    mask = cv2.resize(inside, (size, size), interpolation=cv2.INTER_NEAREST_EXACT)
                with decoded(content, view) as picture:
                    mask = REGIONS[region](picture) if mask is None else mask
                    return self.descriptor.function(picture, mask, **options)
        except UnreadablePhotoError as error:
            raise HandlensError(f"{photo.path}: {error}") from None


def _with_masks(pictures: Any) -> Sequence[tuple[Photo, Array | None]]:
    if (
        isinstance(pictures, list)
        and pictures
        and all(isinstance(item, tuple) for item in pictures)
    ):
        photos = as_photos([picture for picture, _ in pictures])
        return list(zip(photos, [np.asarray(mask) for _, mask in pictures], strict=True))
    return [(photo, None) for photo in one_photo_each(pictures)]


def _transformer_of(descriptor: Descriptor) -> type:
    parameters = inspect.signature(descriptor.function).parameters.values()
    defaults = {item.name: item.default for item in parameters if item.kind is item.KEYWORD_ONLY}
    function_options = list(defaults)
    defaults |= {"size": None, "region": "frame", "jobs": None}
    made = dataclasses.make_dataclass(
        descriptor.transformer,
        [(name, Any, default) for name, default in defaults.items()],
        bases=(DescriptorTransformer,),
        namespace={"descriptor": descriptor},
        repr=False,
        eq=False,
        kw_only=True,
    )
    function = descriptor.function.__name__
    options = "".join(f"{name}\n    As for `{function}`.\n" for name in function_options)
    made.__doc__ = _DOCSTRING.format(
        function=function, options=options, transformer=descriptor.transformer
    )
    made.__module__ = __name__
    return made


globals().update({item.transformer: _transformer_of(item) for item in DESCRIPTORS.values()})
