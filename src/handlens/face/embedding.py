"""A face as the pretrained network sees it. Saved galleries depend on these steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.descriptors.embedding import WIDTH, dinov2_grid
from handlens.face.augmentation import sharp_probe
from handlens.face.pixels import FULL, LEVELS, resized
from handlens.face.spaces import Whitened, floats, halved, means_of, narrowed, standing, unit
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers

#: The levels at which the network sees enough of a face, with the patches that it is cut into.
PATCHES = {4: 80, 5: 224, 6: 224}
EMBEDDING_WIDTH = 8 * WIDTH
_PENALTY = 0.1
#: The ridge learns from about this many photos at most.
_MOST_PHOTOS = 3000


def face_embedding(face: Floats, level: int) -> Floats:
    """Return the class token, the mean patch, and the later blocks' means over each half."""
    grey = np.clip(np.rint(resized(face, FULL)), 0, 255).astype(np.uint8)
    tokens, summary = dinov2_grid(np.dstack([grey] * 3), PATCHES[level])
    halves = np.split(tokens[:, :, WIDTH:], [len(tokens) // 2])
    return halved(
        np.concatenate([summary, *(part.mean(axis=(0, 1)) for part in (tokens, *halves))])
    )


def crop_embeddings(crop: Floats) -> Floats:
    """Return an enrolled crop's embedding at each level of `PATCHES`."""
    return np.array([face_embedding(sharp_probe(crop, LEVELS[at], 1), at) for at in PATCHES])


@dataclass(frozen=True, eq=False)
class EmbeddingMatcher:
    """The sum of two scores that mean much the same in any gallery.

    One is a ridge's, which is 1 for a person's own photos. The other says by what share the face
    lies nearer to that person than to the next few. Embeddings are first divided by `spread`.
    """

    spread: Floats
    space: Whitened
    places: Floats
    coefficients: Floats

    @classmethod
    def fit(cls, embeddings: Floats, labels: Integers, spread: Floats) -> Self:
        values, people = embeddings / spread, int(labels.max()) + 1
        space = Whitened.fit(values, labels)
        kept = np.sort(np.random.default_rng(0).permutation(len(labels))[:_MOST_PHOTOS])
        points = unit(values[kept] - space.centre).astype(float)
        targets = np.eye(people)[labels[kept]] - 1 / people
        duals = np.linalg.solve(points @ points.T + _PENALTY * np.eye(len(points)), targets)
        return cls(
            spread, space, halved(space.damped(means_of(values, labels))), halved(duals.T @ points)
        )

    @classmethod
    def load(cls, stored: Stored, people: int) -> Self:
        return cls(
            floats(stored, "spread", EMBEDDING_WIDTH),
            Whitened.load(stored / "space", EMBEDDING_WIDTH, people),
            floats(stored, "places", people, EMBEDDING_WIDTH),
            floats(stored, "coefficients", people, EMBEDDING_WIDTH),
        )

    def saved(self) -> Tree:
        arrays = {"spread": self.spread, "places": self.places, "coefficients": self.coefficients}
        return {"space": self.space.saved(), **{name: narrowed(arrays[name]) for name in arrays}}

    def scores(self, embeddings: Floats) -> Floats:
        values = embeddings / self.spread
        points, places = self.space.damped(values), self.places
        squares = (points**2).sum(axis=1)[:, None] - 2 * points @ places.T + (places**2).sum(axis=1)
        nearer = standing(-squares)
        ridge = unit(values - self.space.centre) @ self.coefficients.T
        return np.asarray(ridge + nearer / np.maximum(nearer + squares, 1e-9))
