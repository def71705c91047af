"""Fitting the pixel head to marked pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import scipy.linalg

from handlens.outlines.appearance import MEASURED, Appearance, Hints, suggested_damage
from handlens.outlines.greys import (
    DAMAGE,
    NO,
    SOUND,
    SUBJECT,
    UNMARKED,
    YES,
    Kinds,
    answers_by_grey,
)
from handlens.outlines.head import PixelHead, patch_scores
from handlens.outlines.network import fit_network
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Floats, Integers, Mask, Pixels

_MOST_FOLDS = 6
#: Damage is rare and often smaller than a patch, so in a patch it counts this many times.
_DAMAGE_WEIGHT = 4
#: The ridge penalty is half the number of patches, but at most this.
_MOST_PENALTY = 1500
#: Strokes show much damage and none of its faint rim, so they need a higher level than masks do.
_USUAL_LEVEL, _HIGHER_FOR_STROKES = 0.38, 0.12


@dataclass(frozen=True)
class Effort:
    """The network's `width`, `steps` and weight `decay`; and the head's `caution`."""

    width: int = 32
    steps: int = 400
    decay: float = 1e-3
    caution: float = 0.55


@dataclass(frozen=True, eq=False)
class Lesson:
    """All that fitting needs of one marked picture.

    `shares` has the share of each patch that has each of the `greys`. The other arrays after it
    have a row for each of a sample of the marked pixels, which stands for `weights` of the picture.
    """

    tokens: Floats
    sketch: Floats
    cell_grid: tuple[int, ...]
    greys: Pixels
    shares: Floats
    marks: Pixels
    cells: Integers
    measured: Floats
    weights: Floats


def lesson_of(appearance: Appearance, marks: Pixels, each: int = 2000) -> Lesson:
    """Sample at most `each` pixels of every grey in `marks`, which has the picture's size."""
    random, grid = np.random.default_rng(0), appearance.tokens.shape[1::-1]
    present = np.flatnonzero(cv2.calcHist([marks], [0], None, [256], [0, 256]))
    greys = present[present != UNMARKED].astype(np.uint8)
    shares, samples, weights = [], [], []
    for grey in greys:
        share = cv2.resize((marks == grey).astype(np.float32), grid, interpolation=cv2.INTER_AREA)
        pixels = np.flatnonzero(marks == grey)
        shares.append(share.ravel())
        samples.append(random.choice(pixels, count := min(each, len(pixels)), replace=False))
        weights.append(np.full(count, len(pixels) / count / marks.size))
    colours, cells = appearance.at(chosen := np.concatenate(samples))
    return Lesson(
        appearance.tokens,
        appearance.sketch,
        appearance.cells.shape,
        greys,
        np.column_stack(shares),
        marks.ravel()[chosen],
        cells,
        appearance.measured(colours, cells),
        np.concatenate(weights),
    )


def taught_by(lessons: Sequence[Lesson], kinds: Kinds) -> tuple[bool, ...]:
    """Tell for each question whether the lessons show both of its answers."""
    greys = [grey for lesson in lessons for grey in lesson.greys]
    taught = [{YES, NO} <= {*answers} for answers in answers_by_grey(kinds)[greys].T]
    return (taught[SUBJECT] and SOUND in greys, *taught[DAMAGE:])


def is_teachable(lessons: Sequence[Lesson], kinds: Kinds) -> bool:
    return any(taught_by(lessons, kinds)[: DAMAGE + 1])


def fit_head(
    lessons: Sequence[Lesson], kinds: Kinds, patches: int, effort: Effort | None = None
) -> PixelHead:
    """The network learns from patch scores that were fitted without their own picture."""
    effort, taught = effort or Effort(), taught_by(lessons, kinds)
    if not is_teachable(lessons, kinds):
        raise HandlensError(
            "there is nothing to tell apart yet: mark at least two of background, sound and damaged"
        )
    by_grey, count = answers_by_grey(kinds), min(len(lessons), _MOST_FOLDS)
    folds = [lessons[fold::count] for fold in range(count)]
    ridges = np.zeros((count + 1, lessons[0].tokens.shape[2] + 1, len(taught)), np.float32)
    ridges[:, -1, SUBJECT] = 1
    for question in np.flatnonzero(taught):
        ridges[:, :, question] = _ridges(folds, by_grey[:, question], question == DAMAGE)
    rows = np.concatenate(
        [_rows(lesson, ridges[number % count]) for number, lesson in enumerate(lessons)]
    )
    marks = np.concatenate([lesson.marks for lesson in lessons])
    answers = np.where(taught, by_grey[marks], np.int8(-1))
    weights = np.concatenate([lesson.weights for lesson in lessons])
    damaged, boost = answers[:, DAMAGE] == YES, 1.0
    level = _level(suggested_damage(rows[:, MEASURED:]), damaged, weights)
    level += _HIGHER_FOR_STROKES * float(1 - weights.sum() / len(lessons))
    weights[marks == SOUND] *= 2  # harder to tell from damage than the background is
    if damaged.any():
        boost = max(1.0, weights[~damaged].sum() / weights[damaged].sum()) ** 0.5
        weights[damaged] *= boost
    network = fit_network(rows, answers, weights, effort.width, effort.steps, effort.decay)
    bias = network.second_bias.copy()
    bias[DAMAGE] -= np.log(boost) / 2
    network = replace(network, second_bias=bias)
    return PixelHead(kinds, patches, taught, ridges[-1], network, effort.caution, level)


def _level(suggested: Floats, damaged: Mask, weights: Floats) -> float:
    """Return a cut between the usual one and those that give the best overlap with the marks."""
    levels = np.linspace(0.2, 0.8, 25)
    above = suggested > levels[:, None]
    overlaps = (above & damaged) @ weights / ((above | damaged) @ weights + 1e-12)
    best = levels[overlaps >= 0.95 * overlaps.max()].mean()
    return float(0.6 * best + 0.4 * _USUAL_LEVEL)


def _rows(lesson: Lesson, ridge: Floats) -> Floats:
    hints = Hints(patch_scores(lesson.tokens, ridge), lesson.sketch, lesson.cell_grid)
    return np.hstack([lesson.measured, hints.of(lesson.measured[:, :3], lesson.cells)])


def _ridges(folds: Sequence[Sequence[Lesson]], answers: Array, is_rare: bool) -> Floats:
    """Return the ridge without each fold, and last the one with all.

    That one also stands in where the other folds do not show both answers.
    """
    sums = [_sums(fold, answers, _DAMAGE_WEIGHT if is_rare else 1) for fold in folds]
    total = sum(sums[1:], sums[0])
    whole = _solved(total)
    ridges = []
    for left_out, fold_sums in zip(folds, sums, strict=True):
        others = (lesson for fold in folds if fold is not left_out for lesson in fold)
        shown = {answer for lesson in others for answer in answers[lesson.greys]}
        ridges.append(_solved(total - fold_sums) if {YES, NO} <= shown else whole)
    return np.array([*ridges, whole])


def _sums(lessons: Sequence[Lesson], answers: Array, yes_weight: float) -> Floats:
    """Return the weighted sums of products of the patches' tokens, a one and their target."""
    width = lessons[0].tokens.shape[2]
    sums = np.zeros((width + 2, width + 2), np.float32)
    for lesson in lessons:
        yes, no = (lesson.shares @ (answers[lesson.greys] == answer) for answer in (YES, NO))
        marked = np.flatnonzero(yes + no)
        yes, no = yes[marked], no[marked]
        weights = yes_weight * yes + no
        tokens = lesson.tokens.reshape(-1, width)[marked]
        rows = np.column_stack([tokens, np.ones_like(yes), yes_weight * yes / weights])
        # A stroke speaks for more of a patch than it covers.
        rows *= np.sqrt(weights / np.sqrt(yes + no))[:, None]
        sums += rows.T @ rows
    return sums


def _solved(sums: Floats) -> Floats:
    """Return the weights and the intercept, with the penalty on standardised tokens."""
    count = sums[-2, -2]
    means = sums[-2] / count
    spread = sums[:-2] - np.outer(sums[-2, :-2], means)
    variances = np.maximum(np.diag(spread), 0) / count
    system = spread[:, :-2]
    penalty = min(count / 2, _MOST_PENALTY)
    system[np.diag_indices_from(system)] += penalty * (variances + 0.1 * variances.mean() + 1e-3)
    factor = scipy.linalg.cho_factor(system, check_finite=False)
    weights = scipy.linalg.cho_solve(factor, spread[:, -1], check_finite=False)
    return np.append(weights, means[-1] - weights @ means[:-2])
