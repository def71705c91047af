"""The face head: a matcher for each resolution, each with its own bar for strangers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import batched
from typing import Self

import numpy as np

from handlens.face.embedding import PATCHES, EmbeddingMatcher, face_embedding
from handlens.face.pixels import GABOR_WIDTH, LEVELS, face_gabor, face_of, resized
from handlens.face.spaces import Subspaces, Whitened, standing, unit
from handlens.learning.calibration import softmax
from handlens.learning.head import UNSURE, Head, TrainingSet, statuses_of
from handlens.learning.novelty import Novelty
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Floats, Integers

#: Pixels are compared at no more than this size; finer detail is the Gabor filters' to see.
PIXEL_SHAPE = (21, 15)
#: The level from which plain pixels stop helping beside their logarithms.
FIRST_LARGE = 3
_GABOR_WEIGHTS = (0.5, 0.5, 1, 2, 2, 4, 4)
#: Format versions 1 and 2 had a sharp and a rough model, each in one variant, with these priors.
_FIRST_PRIORS = np.array([0.15, 0])


@dataclass(frozen=True, eq=False)
class Matcher:
    """`pixels` has the same kinds of model for each of `pixel_features`: sharp, rough and so on.

    A model may know each person in several `variants`, such as shifted each way. A probe takes the
    best of all, once each kind's log likelihood per pixel has its part of `priors` added.
    """

    gabor: Whitened
    pixels: tuple[Subspaces, ...]
    priors: Floats
    variants: Integers

    @classmethod
    def load(cls, stored: Stored, level: int, people: int) -> Self:
        priors, variants = _FIRST_PRIORS, np.ones(2, int)
        if "priors" in stored:
            priors = stored.array("priors", "f8", None)
            variants = stored.array("variants", "i8", len(priors))
        width = math.prod(min(LEVELS[level], PIXEL_SHAPE))
        pixels = (
            Subspaces.load(stored / f"pixels/{number}", width, count * people)
            for number, count in enumerate(variants.tolist() * (2 if level < FIRST_LARGE else 1))
        )
        return cls(
            Whitened.load(stored / "gabor", GABOR_WIDTH, people), (*pixels,), priors, variants
        )

    def saved(self) -> Tree:
        pixels = {str(number): model.saved() for number, model in enumerate(self.pixels)}
        kinds = {"priors": self.priors, "variants": self.variants}
        is_first = np.array_equal(self.priors, _FIRST_PRIORS)
        return {"gabor": self.gabor.saved(), "pixels": pixels, **({} if is_first else kinds)}

    def scores(self, level: int, faces: Floats, gabors: Floats) -> Floats:
        total = _GABOR_WEIGHTS[level] * self.gabor.scores(gabors)
        for values, models in zip(
            pixel_features(level, faces),
            batched(self.pixels, len(self.priors), strict=True),
            strict=True,
        ):
            kinds = (
                model.scores(values).reshape(len(values), count, -1).max(axis=1) + prior
                for model, count, prior in zip(models, self.variants, self.priors, strict=True)
            )
            total = total + np.max([*kinds], axis=0)
        return total


@dataclass(frozen=True, eq=False)
class Level:
    """A best score under `bar` could be a stranger's. `accepted` is the share of enrolled people's
    left-out photos that pass it. Either is negative where it could not be measured.

    A score is `weight` times a person's `standing` by the matcher, plus that `by_embedding`.
    """

    matcher: Matcher
    inverse_temperature: float
    bar: float
    accepted: float
    by_embedding: EmbeddingMatcher | None = None
    weight: float = 1.0

    @classmethod
    def load(cls, stored: Stored, level: int, people: int) -> Self:
        matcher = Matcher.load(stored / "matcher", level, people)
        sharpness, bar, accepted = map(stored.number, ("sharpness", "bar", "accepted"))
        if "embedding/places" not in stored or level not in PATCHES:
            return cls(matcher, sharpness, bar, accepted)
        by_embedding = EmbeddingMatcher.load(stored / "embedding", people)
        return cls(matcher, sharpness, bar, accepted, by_embedding, stored.number("weight"))

    def saved(self) -> Tree:
        return {
            "matcher": self.matcher.saved(),
            "embedding": self.by_embedding.saved() if self.by_embedding else None,
            "weight": self.weight if self.by_embedding else None,
            "sharpness": self.inverse_temperature,
            "bar": self.bar,
            "accepted": self.accepted,
        }

    def scores(
        self, number: int, faces: Floats, gabors: Floats, embeddings: Floats | None
    ) -> Floats:
        """Return each face's score for each person. This is the level of that `number`."""
        scores = self.weight * standing(self.matcher.scores(number, faces, gabors))
        if self.by_embedding is None or embeddings is None:
            return scores
        return scores + self.by_embedding.scores(embeddings)


@dataclass(frozen=True, eq=False)
class FaceHead(Head):
    """A feature row starts with `face_pixels`."""

    levels: Mapping[int, Level]

    description = (
        "Training faces were degraded to each probe's resolution, and matched by whitened cosine "
        "and by a subspace for each person."
    )
    needs_every_step = True

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple[FaceHead, Floats]:
        from handlens.face.fitting import crops_of, fit_faces

        levels = set(range(len(LEVELS)))
        if training.asked is not None:
            levels = {int(level) for table in training.asked for level in table[:, 0]}
        return fit_faces(crops_of(training.values[:]), training.labels, training.groups, levels)

    @classmethod
    def load(cls, stored: Stored, width: int, classes: int) -> Self:
        return cls(
            {
                level: Level.load(stored / f"levels/{level}", level, classes)
                for level in range(len(LEVELS))
            }
        )

    def saved(self) -> Tree:
        return {"levels": {str(number): level.saved() for number, level in self.levels.items()}}

    @property
    def knows_strangers(self) -> bool:
        """Whether there were enough people to measure the bar for strangers."""
        return all(level.bar >= 0 for level in self.levels.values())

    def decide(
        self, values: Floats, novelty: Novelty | None, least_confidence: float
    ) -> tuple[Floats, Integers]:
        """A face is unfamiliar if its lead could be a stranger's, whatever its `novelty`."""
        probabilities, clear = map(np.array, zip(*map(self.match, values), strict=True))
        if not self.knows_strangers:
            return probabilities, np.full(len(values), UNSURE)
        return probabilities, statuses_of(probabilities, ~clear, least_confidence)

    def match(self, row: Floats) -> tuple[Floats, bool]:
        """Return each person's probability, and whether the best stands clear of any stranger."""
        face, number = face_of(row), int(row[0])
        level = self.levels[number]
        embedding = face_embedding(face, number)[None] if level.by_embedding else None
        scores = level.scores(number, face[None], face_gabor(face)[None], embedding)
        clear = level.bar >= 0 and np.ptp(face) > 2 and scores.max() > level.bar
        return softmax(level.inverse_temperature * scores)[0], bool(clear)

    def probabilities(self, values: Floats) -> Floats:
        return np.array([self.match(row)[0] for row in values])


def pixel_features(level: int, faces: Iterable[Floats]) -> list[Floats]:
    """Return the pixels' logarithms and, if few, the pixels; both without overall brightness."""
    flat = np.array([at_pixel_size(face).ravel() for face in faces]) + np.float32(0.5)
    logged = np.log(flat + 0.5 * flat.mean(axis=1, keepdims=True))
    logged -= logged.mean(axis=1, keepdims=True)
    return [logged, unit(flat)] if level < FIRST_LARGE else [logged]


def at_pixel_size(face: Floats) -> Floats:
    return resized(face, PIXEL_SHAPE) if len(face) > PIXEL_SHAPE[0] else face
