"""Fitting the face head. Strangers are played by enrolled people who are left out in turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from handlens.extraction.workers import Reading, in_order
from handlens.face.augmentation import relit, rough_probe, sharp_probe
from handlens.face.head import (
    FIRST_LARGE,
    FaceHead,
    Level,
    Matcher,
    at_pixel_size,
    lead,
    pixel_features,
)
from handlens.face.pixels import FULL, LEVELS, face_gabor, face_of, resized
from handlens.face.spaces import Subspaces, Whitened
from handlens.learning.calibration import calibrate, softmax
from handlens.splits.components import members
from handlens.support.typed import Floats, Integers

#: With fewer people, nobody can be left out to play the stranger.
FEWEST_PEOPLE = 3
STRANGERS_LET_IN = 0.01
_FOLDS, _TAIL = 4, 0.2
#: Each level learns from about this many Gabor rows, and twice as many rough probes.
_ROWS = 1600
#: The finished head has more photos than a fold's, and so deserves less doubt than these few imply.
_EVIDENCE = 5
#: The bar is the measured tail times a + b / people. Large faces of people with several photos
#: vary less from gallery to gallery, and need less.
_MARGIN, _SURE_MARGIN, _SURE_LEVEL = (1.1, 4.0), (1.05, 2.5), 5


@dataclass(frozen=True, eq=False)
class _Probes:
    """Enrolled photos made to look like probes of one level.

    Each array starts with (photos, probes). Of `gabors`, the even probes are sharp.
    """

    level: int
    sharp: Floats
    rough: Floats
    gabors: Floats

    @classmethod
    def of(cls, crops: Floats, level: int) -> Self:
        random, shape = np.random.default_rng(level), LEVELS[level]
        pairs = int(np.clip(_ROWS // (2 * len(crops)), 1, 12))
        sharp, rough, gabors = [], [], []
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
        return cls(level, np.array(sharp), np.array(rough), np.array(gabors))

    def matcher(self, rows: Integers, labels: Integers) -> Matcher:
        random, models = np.random.default_rng(0), []
        for probes in (self.sharp, self.rough):
            faces, owners = (
                probes[rows].reshape(-1, *probes.shape[2:]),
                np.repeat(labels, probes.shape[1]),
            )
            order = random.permutation(2 * len(faces))
            faces, owners = (
                np.concatenate([faces, relit(faces, owners, random)])[order],
                np.tile(owners, 2)[order],
            )
            shrinkage = 0.003 if self.level < FIRST_LARGE else 0.03
            models.append(
                [
                    Subspaces.fit(features, owners, shrinkage)
                    for features in pixel_features(self.level, faces)
                ]
            )
        gabor = Whitened.fit(
            self.gabors[rows].reshape(-1, self.gabors.shape[2]),
            np.repeat(labels, self.gabors.shape[1]),
        )
        return Matcher(gabor, tuple(model for pair in zip(*models, strict=True) for model in pair))

    def scores(self, matcher: Matcher, rows: Integers) -> Floats:
        """Return shape (2, rows, people): for a sharp and for a rough probe of each photo."""
        return np.array(
            [
                matcher.scores(self.level, faces[rows, 0], self.gabors[rows, at])
                for at, faces in enumerate((self.sharp, self.rough))
            ]
        )


def crops_of(values: Floats) -> Floats:
    """Return rows of `face_pixels` as pictures of a gallery's size."""
    return np.array([np.clip(resized(face_of(row), FULL), 0, 255) for row in values], np.float32)


def fit_faces(
    crops: Floats,
    labels: Integers,
    groups: Integers,
    levels: Iterable[int] = range(len(LEVELS)),
    reading: Reading | None = None,
) -> tuple[FaceHead, Floats]:
    """Return a head, and at its highest level the probabilities of photos that were left out."""
    wanted = sorted(levels)

    def one(level: int) -> tuple[Level, Floats]:
        return _level(_Probes.of(crops, level), labels, groups)

    with threadpool_limits(1):  # levels run side by side instead
        fitted = list(in_order(one, wanted, reading or Reading(progress=False), "Learning faces"))
    return FaceHead(
        {number: level for number, (level, _) in zip(wanted, fitted, strict=True)}
    ), fitted[-1][1]


def _level(probes: _Probes, labels: Integers, groups: Integers) -> tuple[Level, Floats]:
    people = int(labels.max()) + 1
    leads, known = [], []
    for learnt, held, strangers in _folds(labels, groups):
        present, renumbered = np.unique(labels[learnt], return_inverse=True)
        matcher = probes.matcher(learnt, renumbered)
        if len(strangers):
            leads.append([lead(scored) for scored in probes.scores(matcher, strangers)])
        if len(held) and len(present) > 1:
            known.append((held, present, probes.scores(matcher, held)))
    always, few = _SURE_MARGIN if known and probes.level >= _SURE_LEVEL else _MARGIN
    bar = (
        (always + few / people) * max(map(_tail, np.concatenate(leads, axis=1))) if leads else -1.0
    )
    left_out = np.full((len(labels), people), np.nan)
    # Without a second photo of anyone, a lead as large as the bar is taken for odds of 20 to 1.
    inverse_temperature, accepted = float(np.log(20 * people) / bar) if bar > 0 else 1.0, -1.0
    if known:
        width = min(len(present) for _, present, _ in known)
        scores = np.concatenate([scored[0, :, :width] for _, _, scored in known])
        truth = np.concatenate(
            [np.searchsorted(present, labels[held]) for held, present, _ in known]
        )
        scores, truth = scores[truth < width], truth[truth < width]
        if len(truth):
            inverse_temperature = calibrate(
                scores - scores.mean(axis=1, keepdims=True),
                truth,
                np.ones(width),
                _EVIDENCE * len(truth),
            ).inverse_temperature
            accepted = (
                float(np.mean((lead(scores) > bar) & (scores.argmax(axis=1) == truth)))
                if bar >= 0
                else -1.0
            )
        for held, present, scored in known:
            left_out[held] = 0
            left_out[np.ix_(held, present)] = softmax(inverse_temperature * scored[0])
    return Level(
        probes.matcher(np.arange(len(labels)), labels), inverse_temperature, bar, accepted
    ), left_out


def _folds(labels: Integers, groups: Integers) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Yield rows to learn from, one more group of each of their people, and other people's rows."""
    rows_of = members(labels)
    for fold in range(_FOLDS if len(rows_of) > 1 else 0):
        held, absent = np.zeros((2, len(labels)), bool)
        for person, rows in enumerate(rows_of):
            absent[rows] = person % _FOLDS == fold and len(rows_of) >= FEWEST_PEOPLE
            person_groups = np.unique(groups[rows])
            held[rows] = (groups[rows] == person_groups[fold * len(person_groups) // _FOLDS]) & (
                len(person_groups) > 1
            )
        yield (
            np.flatnonzero(~held & ~absent),
            np.flatnonzero(held & ~absent),
            np.flatnonzero(absent),
        )


def _tail(leads: Floats) -> float:
    """Extend the strangers' upper tail, as an exponential: a quantile of so few would be low."""
    start = np.quantile(leads, 1 - _TAIL)
    reach = (leads[leads >= start] - start).mean() * np.log(_TAIL / STRANGERS_LET_IN)
    return float(start + reach)
