"""The sizes of a shape's separate pieces, such as a leaf's lesions."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.descriptor import Descriptor, Options
from handlens.descriptors.features import Features, numbered
from handlens.descriptors.shape import silhouette

_SIZES = 9
_NAMES = (
    *numbered("count", _SIZES),
    *numbered("share", _SIZES),
    "density",
    "cover",
    "largest",
    "elongation",
    "elongation_by_area",
)


def spot_sizes(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """How many pieces of each size a shape has, and how elongated they are.

    Size k holds pieces of 3^k to 3^(k + 1) pixels; the last holds all larger ones too.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        The shape. Without it, the shape is every pixel whose grey level is above 0.

    Returns
    -------
    Features
        23 values, named like ``spots_count0``. Counts are per 10,000 pixels of the picture.

    Examples
    --------
    >>> square = np.pad(np.full((10, 10), 255, np.uint8), 5)
    >>> handlens.descriptors.spot_sizes(square)["spots_cover"]
    0.25
    """
    shape = silhouette(image, mask)
    stats = cv2.connectedComponentsWithStats(shape)[2][1:]
    if not len(stats):
        return Features(np.zeros(len(_NAMES)), (["spots"], _NAMES))
    areas, sides = stats[:, cv2.CC_STAT_AREA], stats[:, cv2.CC_STAT_WIDTH : cv2.CC_STAT_HEIGHT + 1]
    sizes = np.searchsorted(3 ** np.arange(1, _SIZES), areas, side="right")
    elongations = np.log(sides.max(axis=1) / sides.min(axis=1))
    counts = np.bincount(sizes, minlength=_SIZES) * 10_000 / shape.size
    summary = counts.sum(), areas.sum() / shape.size, areas.max(), elongations.mean()
    shares = np.bincount(sizes, areas, _SIZES) / areas.sum()
    return Features(
        np.array([*counts, *shares, *summary, np.average(elongations, weights=areas)]),
        (["spots"], _NAMES),
    )


def _in_words(name: str, options: Options) -> str:
    figure = name.removeprefix("spots_")
    if not figure[-1].isdigit():
        return f"{figure.replace('_', ' ').capitalize()} of the {{}}"
    size, kind = int(figure[-1]), "Frequency" if figure.startswith("count") else "Share"
    return f"{kind} of {3**size:,} to {3 ** (size + 1):,} px pieces of the {{}}"


SPOT_SIZES = Descriptor(
    (spot_sizes,), "SpotSizes", "spots", "the distribution of lesion sizes", _in_words
)
