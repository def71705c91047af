"""The face head: a matcher for each resolution, each with its own bar for strangers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from handlens.descriptors.face import face_gabor, face_of, resized
from handlens.learning.calibration import softmax
from handlens.learning.face_spaces import Subspaces, Whitened, unit
from handlens.support.typed import Floats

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
    sharpness: float
    bar: float
    accepted: float


@dataclass(frozen=True, eq=False)
class FaceHead:
    """A feature row starts with `face_pixels`."""

    levels: Mapping[int, Level]

    def match(self, row: Floats) -> tuple[Floats, bool]:
        """Return each person's probability, and whether the best stands clear of any stranger."""
        face, level = face_of(row), self.levels[int(row[0])]
        scores = level.matcher.scores(int(row[0]), face[None], face_gabor(face)[None])
        clear = level.bar >= 0 and np.ptp(face) > 2 and lead(scores)[0] > level.bar
        return softmax(level.sharpness * scores)[0], bool(clear)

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
    return [logged - logged.mean(axis=1, keepdims=True), *[unit(flat)] * (level < FIRST_LARGE)]


def at_pixel_size(face: Floats) -> Floats:
    return resized(face, PIXEL_SHAPE) if len(face) > PIXEL_SHAPE[0] else face
