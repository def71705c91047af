"""One round of labelling: the next photos, a guess for each, and how good the guesses are."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from handlens.labelling.choosing import FEWEST_LABELS, most_instructive
from handlens.labelling.guessing import Guesses, guess
from handlens.labelling.pool import Pool
from handlens.photos.checks import CHECK_EVERY, check_photos
from handlens.support.proportions import wilson
from handlens.support.words import counted, percent

USUAL_COUNT, MOST_COUNT = 12, 1000
#: The guesses learn from this many accepted ones at most, which teach little.
_MOST_ACCEPTED = 400


@dataclass(frozen=True)
class Progress:
    """Of `checks` photos that were drawn at random, a fit without each named `right` rightly.

    `labelled` counts all labels. The guesses have `settled` if more labels no longer change them.
    """

    labelled: int
    checks: int = 0
    right: int = 0
    settled: bool = False

    @property
    def in_words(self) -> list[str]:
        lines = [f"{counted(self.labelled, 'photo')} labelled so far."]
        if self.checks:
            low, high = map(percent, wilson(self.right / self.checks, self.checks))
            lines.append(
                f"The guess was right for {self.right} of {counted(self.checks, 'check photo')}, "
                f"drawn at random: likely {low} to {high} of all photos."
            )
        if self.settled:
            lines.append("More labels no longer help: the latest hardly changed any guess.")
        return lines


@dataclass(frozen=True, eq=False)
class Round:
    """`rows` of the pool are to be labelled next; those in `checks` without seeing the guess."""

    rows: list[int]
    checks: list[int]
    classes: list[str]
    guesses: Guesses | None
    progress: Progress

    def guess_for(self, row: int) -> tuple[str | None, float | None]:
        """Return the likeliest class and its probability, once two classes are known."""
        if self.guesses is None:
            return None, None
        shares = self.guesses.probabilities[row]
        return self.classes[shares.argmax()], float(shares.max())


def next_round(
    pool: Pool,
    labels: Mapping[int, str],
    count: int,
    *,
    passed: Collection[int] = (),
    accepted: Collection[int] = (),
) -> Round:
    """`labels` has the class of some rows, in the order they were given.

    Rows that were `passed` over are not suggested again. Labels that are only `accepted` guesses
    are learnt from, but are no test: such a photo is asked again if it is drawn as a check.
    """
    order = sorted(range(len(pool.photos)), key=pool.draws.__getitem__)
    untested = [
        row for row in order if (row not in labels or row in accepted) and row not in passed
    ]
    rows, classes = np.array([*labels], int), sorted({*labels.values()})
    copies = np.unique(pool.table.digests, return_inverse=True)[1]
    progress = Progress(len(rows))

    def fitted(chosen: list[int]) -> Guesses | None:
        numbers = np.array([classes.index(labels[row]) for row in chosen], int)
        if len(np.unique(numbers)) < 2:
            return None
        return guess(pool.points, np.array(chosen), numbers, copies[chosen], len(classes))

    # An accepted guess may echo a check photo's label, so the checks meet a fit without any.
    given = [row for row in labels if row not in accepted]
    draws = ([pool.draws[row] for row in some] for some in (given, untested))
    is_check = np.array(check_photos(*draws), bool)
    if guesses := fitted(given):
        fair = guesses.right[is_check]
        progress = Progress(len(rows), len(fair), int(fair.sum()), guesses.settled)
    if len(given) < len(rows):
        some = [row for row in order if row in accepted][:_MOST_ACCEPTED]
        guesses = fitted([*some, *given])
    # Counted over all rounds, so that even rounds of one photo have their share of checks.
    due = math.ceil((len(given) + count) / CHECK_EVERY) - math.ceil(len(given) / CHECK_EVERY)
    checks = untested[:due]
    known = np.array([*rows, *checks], int)
    waiting = np.array([row for row in untested[due:] if row not in labels], int)
    # One of each set of identical files, if none has a label; the others only to fill the round.
    firsts = np.sort(np.unique(copies[waiting], return_index=True)[1])
    fresh = waiting[firsts][~np.isin(copies[waiting[firsts]], copies[known])]
    picks = []
    if len(fresh) and count > len(checks):
        # Picks that knew the check photos would shun their likes, and so lower their score.
        basis = [row for row, drawn in zip(given, is_check, strict=True) if not drawn]
        steering = fitted(basis) if len(basis) >= max(FEWEST_LABELS, len(rows) // 2) else None
        if steering is None:
            basis, steering = known.tolist(), guesses
        scores = steering.scores if steering else None
        picks = most_instructive(
            pool.points, np.array(basis, int), scores, fresh, count - len(checks)
        )
    spare = waiting[~np.isin(waiting, picks)].tolist()
    return Round([*checks, *picks, *spare][:count], checks, classes, guesses, progress)
