"""Hu moments, and the shape of contours and of a region."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.features import Features
from handlens.descriptors.inputs import bounds, checked, in_space, prepared
from handlens.support.typed import Array, Pixels

REGION_MEASURES = (
    "area",
    "width",
    "height",
    "aspect_ratio",
    "extent",
    "major_axis",
    "minor_axis",
    "eccentricity",
    "equivalent_diameter",
    "perimeter",
    "circularity",
    "solidity",
)
_PIXEL_CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.int32)


def hu_moments(
    image: ArrayLike, mask: ArrayLike | None = None, *, binary: bool = False
) -> Features:
    """Hu's seven invariants, which do not change when the picture is moved, turned or scaled.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        Pixels outside weigh nothing.
    binary : bool
        Weigh the pixels of the shape (see `region_shape`) alike, not by their grey level.

    Returns
    -------
    Features
        ``hu_1`` to ``hu_7``.

    Examples
    --------
    >>> square = np.pad(np.full((10, 10), 255, np.uint8), 5)
    >>> handlens.descriptors.hu_moments(square, binary=True)["hu_1"]
    0.165
    """
    if binary:
        weights = silhouette(image, mask)
    else:
        weights, inside = prepared(image, mask)
        weights = weights * inside if inside.size else weights
    # Near the origin, the central moments lose fewer digits.
    weights = weights[bounds(weights)]
    values = cv2.HuMoments(cv2.moments(weights)).ravel() if weights.size else np.zeros(7)
    return Features(np.asarray(values, np.float64), (["hu"], "1234567"))


def contour_shape(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """The number of separate pieces of a shape, and the mean perimeter and area of their outlines.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        The shape. Without it, the shape is every pixel whose grey level is above 0.

    Returns
    -------
    Features
        ``contour_count``, ``contour_mean_perimeter`` and ``contour_mean_area``, in pixels.

    Examples
    --------
    >>> square = np.pad(np.full((10, 10), 255, np.uint8), 5)
    >>> handlens.descriptors.contour_shape(square)["contour_count"]
    1.0
    """
    outlines = _outlines(silhouette(image, mask))
    count = len(outlines)
    values = [count, *(total / max(count, 1) for total in _perimeter_and_area(outlines))]
    return Features(np.array(values), (["contour"], ["count", "mean_perimeter", "mean_area"]))


def region_shape(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """Size and proportions of a shape, all its pieces taken as one region.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        The shape. Without it, the shape is every pixel whose grey level is above 0.

    Returns
    -------
    Features
        Twelve values, named like ``region_area``. Lengths are in pixels.

    Examples
    --------
    >>> square = np.pad(np.full((10, 10), 255, np.uint8), 5)
    >>> handlens.descriptors.region_shape(square)["region_area"]
    100.0
    """
    region = silhouette(image, mask)
    region = region[bounds(region)]
    if region.size == 0:
        return Features(np.zeros(len(REGION_MEASURES)), (["region"], REGION_MEASURES))
    height, width = region.shape
    moments = cv2.moments(region)
    area = moments["m00"]
    middle = (moments["mu20"] + moments["mu02"]) / (2 * area)
    half_gap = math.hypot((moments["mu20"] - moments["mu02"]) / 2, moments["mu11"]) / area
    long, short = middle + half_gap, max(middle - half_gap, 0)
    outlines = _outlines(region)
    perimeter, enclosed = _perimeter_and_area(outlines)
    corners = cv2.convexHull(np.concatenate(outlines)) + _PIXEL_CORNERS
    values = [
        area,
        width,
        height,
        width / height,
        area / (width * height),
        4 * math.sqrt(long),
        4 * math.sqrt(short),
        math.sqrt(1 - short / long) if long > 0 else 0,
        math.sqrt(4 * area / math.pi),
        perimeter,
        4 * math.pi * enclosed / perimeter**2 if perimeter else 0,
        area / cv2.contourArea(cv2.convexHull(corners.reshape(-1, 2))),
    ]
    return Features(np.array(values), (["region"], REGION_MEASURES))


def silhouette(image: ArrayLike, mask: ArrayLike | None) -> Pixels:
    """Return the shape as 0 and 1: the mask, or else all that is not black."""
    pixels, inside = checked(image, mask)
    return inside if inside.size else (in_space(pixels, "grey") > 0).view(np.uint8)


def _outlines(region: Pixels) -> Sequence[Array]:
    return cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _perimeter_and_area(outlines: Sequence[Array]) -> tuple[float, float]:
    perimeter = sum(cv2.arcLength(outline, closed=True) for outline in outlines)
    return perimeter, sum(cv2.contourArea(outline) for outline in outlines)
