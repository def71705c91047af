"""Enrolled photos made to look like the probes of one level, and the matcher that they teach."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.face.augmentation import (
    DIRECTIONS,
    compressed,
    relit,
    rough_probe,
    sharp_probe,
    shifted_probe,
)
from handlens.face.head import FIRST_LARGE, Matcher, at_pixel_size, pixel_features
from handlens.face.pixels import FULL, LEVELS, face_gabor
from handlens.face.spaces import Subspaces, Whitened, standing
from handlens.support.typed import Floats, Integers

#: Each level learns from about this many Gabor rows, and twice as many rough probes.
_ROWS = 1600
#: The last levels at which it matters which filter shrank a face, how it is shifted, and that it
#: was saved as JPEG.
_LAST_FILTERED, _LAST_SHIFTED, _LAST_COMPRESSED = 1, 3, 4
#: A probe is taken to be sharp, or else a JPEG, unless another model is this much likelier, per
#: pixel. By level.
_PRIORS = ((0.3, 0.15), (0.25, 0.1), *[(0.15, 0.15)] * 5)
_SHRINKAGES = (0.001, 0.003, 0.003, *[0.03] * 4)
_NOISE_SAMPLES, _BLENDS_OF_TWO = 600, 6


@dataclass(frozen=True, eq=False)
class Probes:
    """Each array starts with (photos, probes). Of `gabors`, the even probes are sharp.

    `shifted` has a further axis for the directions, after the photos'.
    """

    level: int
    sharp: Floats
    rough: Floats
    shifted: Floats
    gabors: Floats

    @classmethod
    def of(cls, crops: Floats, level: int, photos: int | None = None) -> Self:
        """A gallery of fewer `photos`, by default as many as the crops, has more probes of each."""
        random, shape = np.random.default_rng(level), LEVELS[level]
        pairs = int(np.clip(_ROWS // (2 * (photos or len(crops))), 1, 12))
        directions = range(DIRECTIONS if level <= _LAST_SHIFTED else 0)
        sharp, rough, shifted, gabors = [], [], [], []
        for crop in crops:
            clean = [sharp_probe(crop, shape, number) for number in range(4)]
            astray = [rough_probe(crop, shape, random) for _ in range(max(4, min(4 * pairs, 24)))]
            plain = [face_gabor(face) for face in clean[: 1 if shape == FULL else pairs]]
            gabors.append(
                [
                    gabor
                    for at in range(pairs)
                    for gabor in (plain[at % len(plain)], face_gabor(astray[at]))
                ]
            )
            sharp.append([*map(at_pixel_size, clean)])
            rough.append([*map(at_pixel_size, astray)])
            shifted.append(
                [[shifted_probe(crop, shape, way, random) for _ in range(2)] for way in directions]
            )
        return cls(level, np.array(sharp), np.array(rough), np.array(shifted), np.array(gabors))

    def of_rows(self, rows: Integers) -> Self:
        arrays = self.sharp, self.rough, self.shifted, self.gabors
        return type(self)(self.level, *(array[rows] for array in arrays))

    def matcher(self, rows: Integers, labels: Integers) -> Matcher:
        """Its matrices have fewer axes, the fewer the photos, so that a small gallery is small."""
        random, people = np.random.default_rng(0), int(labels.max()) + 1
        shrinkage = _SHRINKAGES[self.level]
        kinds, priors, variants = [], [], []
        for probes, blends, prior, is_compressed in self._kinds(rows):
            count, each = probes.shape[1:3]
            owners = np.repeat((labels[:, None] + people * np.arange(count)).ravel(), each)
            faces = probes.reshape(-1, *probes.shape[3:])
            order = random.permutation((1 + blends) * len(faces))
            faces = _with_blends(faces, owners, blends, random)
            faces, owners = faces[order], np.tile(owners, 1 + blends)[order]
            features = pixel_features(self.level, faces)
            noises: list[Floats | None] = [None] * len(features)
            if is_compressed:
                saved = [compressed(face, random) for face in faces[:_NOISE_SAMPLES]]
                pairs = zip(pixel_features(self.level, saved), features, strict=True)
                noises = [after - before[: len(after)] for after, before in pairs]
            rank = max(40, 3 * len(rows))
            kinds.append(
                [
                    Subspaces.fit(values, owners, shrinkage, rank, noise)
                    for values, noise in zip(features, noises, strict=True)
                ]
            )
            priors.append(prior)
            variants.append(count)
        gabor = Whitened.fit(
            self.gabors[rows].reshape(-1, self.gabors.shape[2]),
            np.repeat(labels, self.gabors.shape[1]),
            max(24, 3 * len(rows) // 2),
        )
        pixels = tuple(model for models in zip(*kinds, strict=True) for model in models)
        return Matcher(gabor, pixels, np.array(priors, float), np.array(variants))

    def _kinds(self, rows: Integers) -> Iterator[tuple[Floats, int, float, bool]]:
        """Yield probes of shape (photos, variants, probes, ...) for each kind of model.

        With them come how often they are relit, the model's prior, and whether it expects JPEG.
        """
        sharp, (prior, jpeg_prior) = self.sharp[rows], _PRIORS[self.level]
        if self.level <= _LAST_FILTERED:
            yield sharp[:, :, None], 12, prior, False
        else:
            yield sharp[:, None], 3 if self.level < FIRST_LARGE else 1, prior, False
        yield self.rough[rows][:, None], 1, 0, False
        if self.level <= _LAST_SHIFTED:
            yield self.shifted[rows], 1, 0, False
        if self.level <= _LAST_COMPRESSED:
            yield sharp[:, None], 2, jpeg_prior, True

    def standings(self, matcher: Matcher, rows: Integers) -> Floats:
        """Return each person's `standing` for a sharp probe of each of these photos."""
        return standing(matcher.scores(self.level, self.sharp[rows, 0], self.gabors[rows, 0]))


def _with_blends(
    faces: Floats, owners: Integers, count: int, random: np.random.Generator
) -> Floats:
    """Follow the faces with `count` relit copies. The later ones blend earlier blends again."""
    copies = [faces]
    for number in range(1, 1 + count):
        copies.append(relit(copies[max(0, number - _BLENDS_OF_TWO)], owners, random))
    return np.concatenate(copies)
