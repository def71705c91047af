"""Finding the enrolled photos that are unlike the rest of their person."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from handlens.face.cohort import shipped_cohort
from handlens.face.fitting import FEWEST_PEOPLE, trial
from handlens.face.head import Level
from handlens.face.pixels import LEVELS, face_gabor
from handlens.face.probes import Probes
from handlens.splits.components import members
from handlens.support.typed import Floats, Integers, Mask

_FULL = len(LEVELS) - 1
_FEWEST_PHOTOS = 3
#: Two photos are linked within this multiple of their person's usual distance to the nearest, or
#: within this share of the usual distance between strangers.
_LINK, _CLOSE = 1.5, 0.6
#: A photo is cleared if a fit without any suspect names it, with this share of the bar.
_CLEARED = 0.45


def questioned_photos(
    crops: Floats,
    embeddings: Floats | None,
    labels: Integers,
    level: Level,
    probes: Probes | None = None,
) -> Mask:
    """Mark the photos that no chain of look-alikes links to most of their person's.

    Harsh light breaks such chains too, so a photo that the matcher knows all the same is cleared.
    `embeddings`, `level` and `probes` are those of the full size.
    """
    suspect = np.zeros(len(labels), bool)
    for rows in members(labels):
        if len(rows) >= _FEWEST_PHOTOS:
            suspect[rows] = _apart(crops[rows], None if embeddings is None else embeddings[rows])
    if suspect.any() and labels.max() + 1 >= FEWEST_PEOPLE:
        rows, spread = np.flatnonzero(suspect), shipped_cohort().spread(_FULL)
        found = trial(
            probes or Probes.of(crops, _FULL),
            embeddings,
            spread,
            labels,
            np.flatnonzero(~suspect),
            rows,
        )
        own = found.scores(level.weight)[np.arange(len(rows)), labels[rows]]
        suspect[rows] = own < _CLEARED * level.bar
    return suspect


def _apart(crops: Floats, embeddings: Floats | None) -> Mask:
    """Two photos are as close as the embedding or the Gabor magnitudes make them."""
    cohort = shipped_cohort()
    apart = pdist([*map(face_gabor, crops)], "sqeuclidean") / cohort.distances[1]
    if embeddings is not None:
        by_embedding = pdist(embeddings / cohort.spread(_FULL), "sqeuclidean") / cohort.distances[0]
        apart = np.minimum(apart, by_embedding)
    distances = squareform(apart) + np.diag(np.full(len(crops), np.inf))
    linked = distances < max(_LINK * np.median(distances.min(axis=1)), _CLOSE)
    parts = connected_components(linked, directed=False)[1]
    return np.asarray(parts != np.bincount(parts).argmax())
