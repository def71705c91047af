"""Fitting the linear head: class-balanced ridge, tuned and calibrated by leaving groups out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from handlens.learning.calibration import Calibration, calibrate, softmax
from handlens.learning.linear import LinearHead
from handlens.learning.ridge import fit_dual, fit_ridge
from handlens.learning.rows import Rows
from handlens.learning.scaling import Scaler
from handlens.learning.steadying import STRENGTHS, Changed, Shifts, is_affordable
from handlens.support.typed import Floats, Integers, Mask

_Weights = tuple[float, ...]
_Loss = Callable[[_Weights, float], float]
_PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_FIRST_PENALTY = 0.1
_WEIGHT_STEP = 4
#: A constant feature this large is in effect an intercept without penalty.
_CONSTANT = 10.0
#: The search takes time in the cube of its rows, so it sees about this many at most.
_TUNING_ROWS = 600
#: The discriminant's mixing has seen the left-out rows, so it must win by a margin.
_CLEARLY_LESS = 0.9


@dataclass(frozen=True)
class _Problem:
    """Labelled rows, with what class balance and leaving out need."""

    labels: Integers
    groups: Integers
    sizes: Floats

    @property
    def row_scales(self) -> Floats:
        """The root of each row's weight, as a column."""
        return np.asarray(np.sqrt(self.sizes.mean() / self.sizes)[self.labels, None])

    @property
    def targets(self) -> Floats:
        return np.asarray(np.eye(len(self.sizes))[self.labels] * self.row_scales)

    def with_shifts(self, shifts: Shifts) -> tuple[Floats, Integers]:
        """Return the targets and groups of these rows, followed by those of the shifts."""
        targets = np.pad(self.targets, ((0, len(shifts.groups)), (0, 0)))
        return targets, np.append(self.groups, shifts.groups)

    def discriminant(self, residuals: Floats) -> tuple[Floats, Floats]:
        """Return the matrix and offsets that turn ridge scores into those of penalised LDA.

        One against the rest, a class that lies between others is masked by them. Whitening the
        scores by their residuals' covariance, known as optimal scoring, undoes that.
        """
        classes, scatter = len(self.sizes), self.targets.T @ residuals / self.sizes.mean()
        # The scores' sum is constant: it has no residual, and says nothing.
        centring = np.eye(classes) - 1 / classes
        mixing = centring @ np.linalg.inv(scatter + 1 / classes) @ centring
        mixing /= mixing.diagonal().mean()
        return mixing, -mixing.diagonal() / 2

    def calibration(self, left_out: Floats) -> Calibration:
        # Without its only group a class is unknown, so such rows say nothing about the fit.
        pairs = np.unique(self.groups * len(self.sizes) + self.labels)
        usable = (np.bincount(pairs % len(self.sizes)) > 1)[self.labels]
        if not usable.any():
            return Calibration(1.0, np.zeros(len(self.sizes)), 0.0)
        scores = (left_out / self.row_scales)[usable]
        # Photos of one group are worth more than one photo, and less than their number.
        evidence = round(np.sqrt(len(np.unique(self.groups[usable])) * usable.sum()))
        return calibrate(scores, self.labels[usable], self.sizes, evidence)


def fit_linear(
    values: Floats | Rows,
    labels: Integers,
    groups: Integers,
    *,
    families: Integers,
    weights: Sequence[float],
    rooted: Mask,
    changed: Changed | None = None,
    stepped: Mask | None = None,
) -> tuple[LinearHead, Floats]:
    """Return a head, and each row's probabilities from a fit without its group.

    Parameters
    ----------
    values : array of shape (rows, features)
    labels : array of shape (rows,)
        Every number from 0 to the highest occurs.
    groups : array of shape (rows,)
    families : array of shape (features,)
        Each feature's index into `weights`.
    weights
        Where the search for each family's share of the total variance starts.
    rooted : array of shape (features,)
        The skewed features, of which the square root is taken.
    changed : optional
        Some of the photos in other light, or saved again. The head learns to ignore that.
    stepped : array of shape (features,), optional
        The features of which it matters only whether they pass some level.
    """
    scaler = Scaler.fit(values, rooted)
    if stepped is not None and stepped.any():
        scaler = scaler.stepped(values, labels, stepped)
    problem = _Problem(labels, groups, np.bincount(labels).astype(float))
    rows = _tuning_rows(labels)
    sample = _Problem(labels[rows], groups[rows], np.bincount(labels[rows]).astype(float))
    scaled = scaler.apply(values[rows]) * sample.row_scales
    shifts = Shifts(scaled[:0], groups[:0])
    if changed is not None:
        shifts = Shifts.of(changed, values[changed.sources], groups[changed.sources], scaler)
    shifts, loss = _affordable(scaled, sample, families, shifts, tuple(weights))
    shares, penalty = _tune(loss, tuple(weights), len(rows))
    sizes = np.maximum(np.bincount(families, minlength=len(shares)), 1)
    column_scales = np.sqrt(shares / sizes)[families] * shifts.damping(families)
    steadying, row_scales = shifts.rows(len(labels)) * column_scales, problem.row_scales

    def design(part: Integers) -> Floats:
        """Return these rows of the photos, after which come the rows of the shifts."""
        block, is_photo = np.zeros((len(part), len(families) + 1)), part < len(labels)
        photos = part[is_photo]
        block[is_photo, :-1] = scaler.apply(values[photos]) * column_scales * row_scales[photos]
        block[is_photo, -1:] = _CONSTANT * row_scales[photos]
        block[~is_photo, :-1] = steadying[part[~is_photo] - len(labels)]
        return block

    solution, residuals, left_out = fit_ridge(design, *problem.with_shifts(shifts), penalty)
    residuals, left_out = residuals[: len(labels)], left_out[: len(labels)]
    calibration, (mixing, offsets) = problem.calibration(left_out), problem.discriminant(residuals)
    mixed = left_out @ mixing + row_scales * offsets
    if (rival := problem.calibration(mixed)).loss < _CLEARLY_LESS * calibration.loss:
        solution, left_out, calibration = solution @ mixing, mixed, rival
        solution[-1] += offsets / _CONSTANT
    solution *= calibration.inverse_temperature
    head = LinearHead(
        scaler,
        np.ascontiguousarray(solution[:-1] * column_scales[:, None]),
        solution[-1] * _CONSTANT + calibration.offsets,
    )
    return head, softmax(
        left_out / problem.row_scales * calibration.inverse_temperature + calibration.offsets
    )


def _tuning_rows(labels: Integers) -> Integers:
    if len(labels) <= _TUNING_ROWS:
        return np.arange(len(labels))
    random = np.random.default_rng(0)
    classes = range(labels.max() + 1)
    each = max(_TUNING_ROWS // len(classes), 4)
    return np.concatenate([random.permutation(np.flatnonzero(labels == k))[:each] for k in classes])


def _affordable(
    scaled: Floats, problem: _Problem, families: Integers, shifts: Shifts, start: _Weights
) -> tuple[Shifts, _Loss]:
    """Return the shifts at the greatest strength that the photos can afford, and the loss then."""
    plain = _loss_with(scaled, problem, families, shifts.at(0), len(start))
    for strength in STRENGTHS if len(shifts.groups) else ():
        steadied = _loss_with(scaled, problem, families, shifts.at(strength), len(start))
        if is_affordable(plain(start, _FIRST_PENALTY), steadied(start, _FIRST_PENALTY)):
            return shifts.at(strength), steadied
    return shifts.at(0), plain


def _loss_with(
    scaled: Floats, problem: _Problem, families: Integers, shifts: Shifts, count: int
) -> _Loss:
    """Return the left-out log loss as a function of the `count` families' weights and a penalty."""
    photos, (targets, groups) = len(scaled), problem.with_shifts(shifts)
    rows = np.concatenate([scaled, shifts.rows(photos)])
    rows *= shifts.damping(families)
    parts = (rows[:, families == family] for family in range(count))
    grams = np.stack([part @ part.T / max(part.shape[1], 1) for part in parts])
    constant = _CONSTANT**2 * problem.row_scales * problem.row_scales.T

    @cache
    def loss(weights: _Weights, penalty: float) -> float:
        gram = np.tensordot(np.divide(weights, sum(weights)), grams, 1)
        gram[:photos, :photos] += constant
        return problem.calibration(fit_dual(gram, targets, groups, penalty)[1][:photos]).loss

    return loss


def _tune(loss: _Loss, start: _Weights, photos: int) -> tuple[Floats, float]:
    """Return each family's share and the penalty, by one round of coordinate search."""
    # A change must gain one nat over the whole sample: less is noise.
    margin = 1 / photos

    def best_penalty(weights: _Weights, penalty: float) -> float:
        best = first = _PENALTIES.index(penalty)
        for step in (-1, 1):
            while 0 <= best + step < len(_PENALTIES) and (
                loss(weights, _PENALTIES[best + step]) < loss(weights, _PENALTIES[best])
            ):
                best += step
        gain = loss(weights, _PENALTIES[first]) - loss(weights, _PENALTIES[best])
        return _PENALTIES[best] if gain > margin else penalty

    weights = start
    penalty = best_penalty(weights, _FIRST_PENALTY)
    for family in reversed(range(len(weights) if len(weights) > 1 else 0)):
        for factor in (_WEIGHT_STEP, 1 / _WEIGHT_STEP) if weights[family] else ():
            trial = (*weights[:family], weights[family] * factor, *weights[family + 1 :])
            if loss(trial, penalty) < loss(weights, penalty) - margin:
                weights = trial
                break
    return np.divide(weights, sum(weights)), best_penalty(weights, penalty)
