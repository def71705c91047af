"""Finding the enrolled photos that are unlike the rest of their person."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from handlens.face.cohort import shipped_cohort
from handlens.face.fitting import FEWEST_PEOPLE, trial
from handlens.face.pixels import LEVELS, face_gabor
from handlens.face.probes import Probes
from handlens.splits.components import members
from handlens.support.typed import Floats, Integers, Mask

_FULL = len(LEVELS) - 1
_FEWEST_PHOTOS = 3
#: Two photos are linked within this multiple of their person's usual distance to the nearest, or
#: within this share of the usual distance between strangers.
_LINK, _CLOSE = 1.5, 0.6
_FOLDS = 5
#: Half of a normal distribution lies within this many deviations of its middle.
_MEDIAN_DEVIATION = 0.6745
#: A questioned photo scores this many deviations below the usual, which spares galleries in which
#: many true photos score low.
_DEVIATIONS = 1.25


def questioned_photos(
    crops: Floats,
    embeddings: Floats | None,
    labels: Integers,
    weight: float,
    probes: Probes | None = None,
) -> Mask:
    """Mark the photos that score far lower for their person than usual, in a fit without them.

    With too few people for such scores, mark those that are `_apart`. `embeddings`, `probes` and
    the matcher's `weight` are those of the full size.
    """
    apart, folds = np.zeros(len(labels), bool), np.full(len(labels), -1)
    for rows in members(labels):
        if len(rows) >= _FEWEST_PHOTOS:
            apart[rows] = _apart(crops[rows], None if embeddings is None else embeddings[rows])
            # Left out together, since two photos of a stranger would vouch for each other.
            turns = np.where(apart[rows], 0, np.cumsum(~apart[rows]))
            folds[rows] = (turns + labels[rows]) % _FOLDS
    if (people := labels.max() + 1) < FEWEST_PEOPLE or (folds < 0).all():
        return apart
    own = _left_out_scores(probes or Probes.of(crops, _FULL), embeddings, labels, folds, weight)
    usual = np.nanmedian(own)
    deviation = np.nanmedian(np.abs(own - usual)) / _MEDIAN_DEVIATION
    # The more people there are, the less often a stranger is nearest to this one.
    return np.asarray(own < min(usual / people, usual - _DEVIATIONS * deviation))


def _left_out_scores(
    probes: Probes, embeddings: Floats | None, labels: Integers, folds: Integers, weight: float
) -> Floats:
    """Return each photo's score for its own person, by a fit without its fold; NaN without one."""
    own, spread = np.full(len(labels), np.nan), shipped_cohort().spread(_FULL)
    for fold in np.unique(folds[folds >= 0]):
        learnt, rows = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        scores = trial(probes, embeddings, spread, labels, learnt, rows).scores(weight)
        own[rows] = scores[np.arange(len(rows)), labels[rows]]
    return own


def _apart(crops: Floats, embeddings: Floats | None) -> Mask:
    """Mark the photos that no chain of look-alikes links to most of the others.

    Two photos are as close as the embedding or the Gabor magnitudes make them.
    """
    cohort = shipped_cohort()
    apart = pdist([*map(face_gabor, crops)], "sqeuclidean") / cohort.distances[1]
    if embeddings is not None:
        by_embedding = pdist(embeddings / cohort.spread(_FULL), "sqeuclidean") / cohort.distances[0]
        apart = np.minimum(apart, by_embedding)
    distances = squareform(apart) + np.diag(np.full(len(crops), np.inf))
    linked = distances < max(_LINK * np.median(distances.min(axis=1)), _CLOSE)
    parts = connected_components(linked, directed=False)[1]
    return np.asarray(parts != np.bincount(parts).argmax())
