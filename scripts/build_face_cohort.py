"""Build the statistics of strangers that small galleries borrow.

python -m scripts.build_face_cohort ORTHO_VIEWS

The faces are the frontal ones of the Face Research Lab London Set (DeBruine and Jones 2017,
CC BY 4.0). Random galleries get one photo of each of their people, and meet everyone else.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

from handlens.extraction.workers import Reading, in_order
from handlens.face.cohort import SHIPPED_COHORT, SIZES, STRANGERS_LET_IN, WEIGHTS
from handlens.face.crops import aligned_crops, sightings_to_enrol
from handlens.face.embedding import crop_embeddings
from handlens.face.fitting import Trial, at_level, trial
from handlens.face.pixels import FULL, LEVELS, face_gabor
from handlens.face.probes import Probes
from handlens.face.spaces import halved
from handlens.photos.find import gather
from handlens.photos.view import LATEST_DECODING
from handlens.support.typed import Floats, Integers

GALLERIES = 12
#: Added to each value's spread, as a share of their mean, so that no quiet value counts too much.
FLOOR = 0.3


def strangers_at(
    level: int, crops: Floats, embeddings: Floats, spreads: Floats, labels: Integers
) -> Floats:
    """Return the strangers' best scores, as a list by weight of lists by size."""
    probes, random = Probes.of(crops, level), np.random.default_rng(0)
    seen, spread = at_level(embeddings, level), at_level(spreads[None], level)

    def one(size: int) -> Trial:
        people = random.permutation(labels.max() + 1)[:size]
        learnt = np.array([random.choice(np.flatnonzero(labels == person)) for person in people])
        others = np.flatnonzero(~np.isin(labels, people))
        return trial(probes, seen, None if spread is None else spread[0], labels, learnt, others)

    trials = [[one(size) for _ in range(GALLERIES)] for size in SIZES]
    *joined, alone = WEIGHTS
    return [
        *(
            [np.ravel([one.scores(weight).max(1) for one in some]) for some in trials]
            for weight in joined
        ),
        [np.ravel([alone * one.standings.max(1) for one in some]) for some in trials],
    ]


def main() -> None:
    photos, reading = gather(sorted(Path(sys.argv[1]).glob("face-front*"))), Reading()
    labels = np.unique([Path(one.path).name.split("__")[0] for one in photos], return_inverse=True)[
        1
    ]
    sightings = sightings_to_enrol(photos, LATEST_DECODING, reading, are_crops=False)
    crops = np.rint(aligned_crops(sightings, np.zeros((0, *FULL), np.float32), reading))
    embeddings = np.array([*in_order(crop_embeddings, crops, reading)])
    spreads = embeddings.std(axis=0)
    spreads = halved(spreads + FLOOR * spreads.mean(axis=1, keepdims=True))
    with threadpool_limits(1):
        scores = list(
            in_order(
                lambda level: strangers_at(level, crops, embeddings, spreads, labels),
                range(len(LEVELS)),
                reading,
            )
        )
    figures = np.array(
        [
            [
                [(one.mean(), one.std(), np.quantile(one, 1 - STRANGERS_LET_IN)) for one in sizes]
                for sizes in weights
            ]
            for weights in scores
        ]
    )
    reaches = ((figures[..., 2] - figures[..., 0]) / figures[..., 1]).mean(axis=(0, 1))
    points = embeddings[:, -1] / spreads[-1], [*map(face_gabor, crops)]
    distances = [np.median(pdist(some, "sqeuclidean")) for some in points]
    np.savez(
        SHIPPED_COHORT,
        moments=figures[..., :2],
        reaches=reaches,
        spreads=spreads,
        distances=distances,
    )
    print("deviations up to the bar, by size of gallery:", reaches.round(2))


if __name__ == "__main__":
    main()
