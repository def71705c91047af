"""The face head: a matcher for each resolution, each with its own bar for strangers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.face.pixels import GABOR_WIDTH, LEVELS, face_gabor, face_of, resized
from handlens.face.spaces import Subspaces, Whitened, unit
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
#: A probe is taken to be well aligned unless the rough model is this much likelier, per pixel.
_SHARP_PRIOR = 0.15
_RIVALS = 4


@dataclass(frozen=True, eq=False)
class Matcher:
    """`pixels` has a sharp and a rough model for each of `pixel_features`."""

    gabor: Whitened
    pixels: tuple[Subspaces, ...]

    def scores(self, level: int, faces: Floats, gabors: Floats) -> Floats:
        total = _GABOR_WEIGHTS[level] * self.gabor.scores(gabors)
        models = zip(pixel_features(level, faces), self.pixels[::2], self.pixels[1::2], strict=True)
        for values, sharp, rough in models:
            total = total + np.maximum(sharp.scores(values) + _SHARP_PRIOR, rough.scores(values))
        return total


@dataclass(frozen=True, eq=False)
class Level:
    """A `lead` under `bar` could be a stranger's. `accepted` is the share of enrolled people's
    left-out photos that pass it. Either is negative where it could not be measured.
    """

    matcher: Matcher
    inverse_temperature: float
    bar: float
    accepted: float

    @classmethod
    def load(cls, stored: Stored, level: int, people: int) -> Self:
        width, models = math.prod(min(LEVELS[level], PIXEL_SHAPE)), 4 if level < FIRST_LARGE else 2
        pixels = (
            Subspaces.load(stored / f"matcher/pixels/{number}", width, people)
            for number in range(models)
        )
        matcher = Matcher(Whitened.load(stored / "matcher/gabor", GABOR_WIDTH, people), (*pixels,))
        return cls(matcher, *map(stored.number, ("sharpness", "bar", "accepted")))

    def saved(self) -> Tree:
        pixels = {str(number): model.saved() for number, model in enumerate(self.matcher.pixels)}
        return {
            "matcher": {"gabor": self.matcher.gabor.saved(), "pixels": pixels},
            "sharpness": self.inverse_temperature,
            "bar": self.bar,
            "accepted": self.accepted,
        }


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
        face, level = face_of(row), self.levels[int(row[0])]
        scores = level.matcher.scores(int(row[0]), face[None], face_gabor(face)[None])
        clear = level.bar >= 0 and np.ptp(face) > 2 and lead(scores)[0] > level.bar
        return softmax(level.inverse_temperature * scores)[0], bool(clear)

    def probabilities(self, values: Floats) -> Floats:
        return np.array([self.match(row)[0] for row in values])


def lead(scores: Floats) -> Floats:
    """Return how far each row's best score stands above the next few."""
    ranked = -np.sort(-scores, axis=1)
    return np.asarray(ranked[:, 0] - ranked[:, 1 : 1 + _RIVALS].mean(axis=1))


def pixel_features(level: int, faces: Iterable[Floats]) -> list[Floats]:
    """Return the pixels' logarithms and, if few, the pixels; both without overall brightness."""
    flat = np.array([at_pixel_size(face).ravel() for face in faces]) + np.float32(0.5)
    logged = np.log(flat + 0.5 * flat.mean(axis=1, keepdims=True))
    logged -= logged.mean(axis=1, keepdims=True)
    return [logged, unit(flat)] if level < FIRST_LARGE else [logged]


def at_pixel_size(face: Floats) -> Floats:
    return resized(face, PIXEL_SHAPE) if len(face) > PIXEL_SHAPE[0] else face
