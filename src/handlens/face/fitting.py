"""Fitting the face head. Strangers are played by enrolled people who are left out in turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from handlens.extraction.workers import Reading, in_order
from handlens.face.cohort import WEIGHTS, shipped_cohort
from handlens.face.embedding import PATCHES, EmbeddingMatcher
from handlens.face.head import FaceHead, Level
from handlens.face.pixels import FULL, LEVELS, face_of, resized
from handlens.face.probes import Probes
from handlens.learning.calibration import calibrate, softmax
from handlens.splits.components import members
from handlens.support.typed import Floats, Integers

#: With fewer people, nobody can be left out to play the stranger.
FEWEST_PEOPLE = 3
_FOLDS = 4
#: The finished head has more photos than a fold's, and so deserves less doubt than these few imply.
_EVIDENCE = 5
#: The matcher gets its greater weight if that names this many more of the left-out photos.
_CLEARLY_MORE = 0.02
#: The bar is at least this share of enrolled people's usual score, which keeps look-alikes out.
_LEAST_OF_USUAL = 0.46


@dataclass(frozen=True, eq=False)
class Trial:
    """The two parts of the scores of some `rows`, by a fit that knows only the `present` people."""

    rows: Integers
    present: Integers
    standings: Floats
    by_embedding: Floats

    def scores(self, weight: float) -> Floats:
        return weight * self.standings + self.by_embedding


def trial(
    probes: Probes,
    embeddings: Floats | None,
    spread: Floats | None,
    labels: Integers,
    learnt: Integers,
    rows: Integers,
) -> Trial:
    """Score these `rows` by a fit to the `learnt` ones."""
    present, renumbered = np.unique(labels[learnt], return_inverse=True)
    standings = probes.standings(probes.matcher(learnt, renumbered), rows)
    if embeddings is None or spread is None:
        return Trial(rows, present, standings, np.zeros_like(standings))
    matcher = EmbeddingMatcher.fit(embeddings[learnt], renumbered, spread)
    return Trial(rows, present, standings, matcher.scores(embeddings[rows]))


def crops_of(values: Floats) -> Floats:
    """Return rows of `face_pixels` as pictures of a gallery's size."""
    return np.array([np.clip(resized(face_of(row), FULL), 0, 255) for row in values], np.float32)


def at_level(embeddings: Floats | None, level: int) -> Floats | None:
    """Pick one level's from the `crop_embeddings` of some photos, if it has any."""
    if embeddings is None or level not in PATCHES:
        return None
    return embeddings[:, [*PATCHES].index(level)]


def fit_faces(
    crops: Floats,
    labels: Integers,
    groups: Integers,
    levels: Iterable[int] = range(len(LEVELS)),
    reading: Reading | None = None,
    embeddings: Floats | None = None,
) -> tuple[FaceHead, Floats]:
    """Return a head, and at its highest level the probabilities of photos that were left out."""
    wanted = sorted(levels)

    def one(level: int) -> tuple[Level, Floats]:
        return fit_level(Probes.of(crops, level), at_level(embeddings, level), labels, groups)

    with threadpool_limits(1):  # levels run side by side instead
        fitted = list(in_order(one, wanted, reading or Reading(progress=False), "Learning faces"))
    return FaceHead(
        {number: level for number, (level, _) in zip(wanted, fitted, strict=True)}
    ), fitted[-1][1]


def fit_level(
    probes: Probes, embeddings: Floats | None, labels: Integers, groups: Integers
) -> tuple[Level, Floats]:
    """Return one level of a head, and the probabilities of the photos that were left out."""
    people, cohort = int(labels.max()) + 1, shipped_cohort()
    spread = None if embeddings is None else cohort.spread(probes.level)
    trials = [
        trial(probes, embeddings, spread, labels, learnt, rows)
        for learnt, rows in _folds(labels, groups)
    ]
    weight, bar, accepted = 0.0, -1.0, -np.inf
    for candidate in WEIGHTS[-1:] if embeddings is None else WEIGHTS[:-1]:
        found = _bar_and_share(trials, labels, probes.level, candidate)
        if found[1] > accepted + _CLEARLY_MORE:
            weight, (bar, accepted) = candidate, found
    inverse_temperature, left_out = _calibrated(trials, labels, weight)
    if inverse_temperature is None:
        # Without a second photo of anyone, a score at the bar is taken for odds of 20 to 1.
        inverse_temperature = float(np.log(20 * people) / bar) if bar > 0 else 1.0
    by_embedding = None
    if embeddings is not None and spread is not None:
        by_embedding = EmbeddingMatcher.fit(embeddings, labels, spread)
    matcher = probes.matcher(np.arange(len(labels)), labels)
    return Level(matcher, inverse_temperature, bar, accepted, by_embedding, weight), left_out


def _bar_and_share(
    trials: list[Trial], labels: Integers, level: int, weight: float
) -> tuple[float, float]:
    """Return the bar, and the share of left-out photos that it lets be named; -1 if not known."""
    if (people := int(labels.max()) + 1) < FEWEST_PEOPLE:
        return -1.0, -1.0
    parts = []
    for one in trials:
        scores, truth = one.scores(weight), labels[one.rows]
        is_right = one.present[scores.argmax(axis=1)] == truth
        parts.append((scores.max(axis=1), is_right, np.isin(truth, one.present)))
    best, is_right, is_known = map(np.concatenate, zip(*parts, strict=True))
    bar = shipped_cohort().bar(best[~is_known], level, weight, people)
    if not is_known.any():
        return bar, -1.0
    bar = max(bar, _LEAST_OF_USUAL * float(np.median(best[is_known])))
    return bar, float(np.mean((is_right & (best > bar))[is_known]))


def _calibrated(
    trials: list[Trial], labels: Integers, weight: float
) -> tuple[float | None, Floats]:
    """Return the inverse temperature if photos could be left out, and their probabilities."""
    left_out = np.full((len(labels), labels.max() + 1), np.nan)
    known = [
        (one.rows[held], one.present, one.scores(weight)[held])
        for one in trials
        if (held := np.isin(labels[one.rows], one.present)).any()
    ]
    if not known:
        return None, left_out
    width = min(len(present) for _, present, _ in known)
    scores = np.concatenate([scored[:, :width] for _, _, scored in known])
    truth = np.concatenate([np.searchsorted(present, labels[rows]) for rows, present, _ in known])
    scores, truth = scores[truth < width], truth[truth < width]
    if not len(truth):
        return None, left_out
    centred = scores - scores.mean(axis=1, keepdims=True)
    sharpness = calibrate(
        centred, truth, np.ones(width), _EVIDENCE * len(truth)
    ).inverse_temperature
    for rows, present, scored in known:
        left_out[rows] = 0
        left_out[np.ix_(rows, present)] = softmax(sharpness * scored)
    return sharpness, left_out


def _folds(labels: Integers, groups: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Yield rows to learn from; and rows to score: one more group of each, and other people."""
    rows_of = members(labels)
    for fold in range(_FOLDS if len(rows_of) > 1 else 0):
        held = np.zeros(len(labels), bool)
        for person, rows in enumerate(rows_of):
            own = np.unique(groups[rows])
            held[rows] = (groups[rows] == own[fold * len(own) // _FOLDS]) & (len(own) > 1)
            held[rows] |= person % _FOLDS == fold and len(rows_of) >= FEWEST_PEOPLE
        if held.any():
            yield np.flatnonzero(~held), np.flatnonzero(held)
