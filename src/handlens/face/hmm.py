"""One left-to-right Gaussian HMM a person, over a sequence of single numbers.

A silent entry state leads to the first emitting state, and only the last leads to the silent exit.
A state either repeats or hands on to the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from handlens.support.compiling import compiled, compiled_sums
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Floats, Integers

#: Stands for the logarithm of zero, and unlike it survives reordered sums.
_NEVER = -1e30
_LEAST_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class Hmms:
    """Each array has shape (states, people). `stays` is the chance that a state repeats."""

    means: Floats
    variances: Floats
    stays: Floats

    @classmethod
    def start(cls, sequences: Floats, labels: Integers, states: int, floor: float) -> Self:
        """Share each sequence out evenly among the states."""
        if not 1 <= states <= sequences.shape[1]:
            raise HandlensError(f"{sequences.shape[1]} values cannot pass through {states} states")
        visits = np.eye(states)[np.arange(sequences.shape[1]) * states // sequences.shape[1]]
        each = np.stack([np.ones_like(sequences), sequences, sequences**2]) @ visits
        return cls._from_sums(
            each.swapaxes(1, 2) @ np.eye(labels.max() + 1)[labels], np.bincount(labels), floor
        )

    def improved(self, sequences: Floats, labels: Integers, floor: float) -> Self:
        """Return the models after one round of Baum-Welch. No variance falls under `floor`."""
        sums = np.zeros((3, *self.means.shape))
        _expect(self._checked(sequences), labels.astype(np.int64), self._terms, sums)
        return self._from_sums(sums, np.bincount(labels), floor)

    def viterbi(self, sequences: Floats) -> Floats:
        """Return the log probability of each sequence's best path, as (sequences, people)."""
        scores = np.empty((len(sequences), self.means.shape[1]))
        _viterbi(self._checked(sequences), self._terms, scores)
        return scores

    @classmethod
    def _from_sums(cls, sums: Floats, sizes: Integers, floor: float) -> Self:
        visits, firsts, seconds = sums
        means = firsts / visits
        # Every sequence leaves every state once; each other visit is a repeat.
        stays = np.clip(1 - sizes / visits, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
        return cls(means, np.maximum(seconds / visits - means**2, floor), stays)

    @cached_property
    def _terms(self) -> Floats:
        """(states, 5, people): mean, weight of the square, log constant, log stay and log move."""
        terms = (
            self.means,
            -0.5 / self.variances,
            -0.5 * np.log(2 * np.pi * self.variances),
            np.log(self.stays),
            np.log1p(-self.stays),
        )
        return np.stack(terms, axis=1)

    def _checked(self, sequences: Floats) -> Floats:
        if sequences.shape[1] < len(self.means):
            raise HandlensError(
                f"{sequences.shape[1]} values cannot pass through {len(self.means)} states"
            )
        return np.ascontiguousarray(sequences, np.float64)


def baum_welch(sequences: Floats, labels: Integers, states: int, floor: float) -> Iterator[Hmms]:
    """Yield the starting models, and then those after each epoch."""
    models = Hmms.start(sequences, labels, states, floor)
    while True:
        yield models
        models = models.improved(sequences, labels, floor)


@compiled_sums
def _viterbi(sequences: Array, terms: Array, scores: Array) -> None:
    """People are the innermost loop, so that a vector register holds several."""
    states, _, people = terms.shape
    length = sequences.shape[1]
    before, now = np.empty((states + 1, people)), np.empty((states + 1, people))
    moves = np.zeros((states + 1, people))
    moves[1:] = terms[:, 4]
    for row in range(len(sequences)):
        before[:], now[:] = _NEVER, _NEVER
        before[0] = 0
        for time in range(length):
            value = sequences[row, time]
            # Only these states can be reached by now, and still lead to the exit in time.
            for state in range(max(0, states - length + time), min(states, time + 1)):
                term, came, move, was, best = (
                    terms[state],
                    before[state],
                    moves[state],
                    before[state + 1],
                    now[state + 1],
                )
                for person in range(people):
                    away = value - term[0, person]
                    path = max(came[person] + move[person], was[person] + term[3, person])
                    best[person] = path + term[2, person] + term[1, person] * away * away
            before[0] = _NEVER
            before, now = now, before
        scores[row] = before[states] + moves[states]


@compiled
def _expect(sequences: Array, labels: Array, terms: Array, sums: Array) -> None:
    """Add up each state's expected visits, values and squares, by the forward-backward pass."""
    states, length = len(terms), sequences.shape[1]
    for row in range(len(sequences)):
        person_terms, values = terms[:, :, labels[row]], sequences[row]
        forward, emitted = np.full((length, states), _NEVER), np.zeros((length, states))
        for time in range(length):
            for state in range(max(0, states - length + time), min(states, time + 1)):
                emitted[time, state] = (
                    person_terms[state, 2]
                    + person_terms[state, 1] * (values[time] - person_terms[state, 0]) ** 2
                )
                path = 0.0 if time == 0 else forward[time - 1, state] + person_terms[state, 3]
                if state:
                    path = np.logaddexp(
                        path, forward[time - 1, state - 1] + person_terms[state - 1, 4]
                    )
                forward[time, state] = path + emitted[time, state]
        later, total = np.full(states + 1, _NEVER), forward[-1, -1] + person_terms[-1, 4]
        later[states] = 0
        for time in range(length - 1, -1, -1):
            now = np.full(states + 1, _NEVER)
            for state in range(max(0, states - length + time), min(states, time + 1)):
                onward = np.logaddexp(
                    later[state] + person_terms[state, 3], later[state + 1] + person_terms[state, 4]
                )
                now[state] = onward + emitted[time, state]
                visit = np.exp(forward[time, state] + onward - total)
                for power in range(3):
                    sums[power, state, labels[row]] += visit * values[time] ** power
            later = now
