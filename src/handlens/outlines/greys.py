"""The greys of masks and strokes, and the questions that they answer."""

from collections.abc import Mapping
from itertools import pairwise
from numbers import Integral

import numpy as np

from handlens.support.errors import UsageError
from handlens.support.typed import Array

BACKGROUND, SOUND, DAMAGED = 0, 128, 255
#: No file has these two: they stand for what its marks leave open.
UNMARKED, UNDAMAGED = 1, 2
#: The first two questions: is a pixel part of the subject, and is it damaged? Each further kind of
#: damage adds one: is a damaged pixel of this kind?
SUBJECT, DAMAGE = 0, 1
YES, NO, UNKNOWN = 1, 0, -1
#: A grey this near to a known one is taken for it.
TOLERANCE = 7
MOST_KINDS = 6
#: The name of each kind of damage, by its grey. The first is `DAMAGED`.
Kinds = dict[int, str]


def kinds_of(named: Mapping[str, int] | None) -> Kinds:
    """Check a user's kinds of damage. Grey 255 is always one, called "damaged" unless named."""
    named = {} if named is None else named
    if not isinstance(named, Mapping) or not all(
        isinstance(name, str) and name.strip() and isinstance(grey, Integral)
        for name, grey in named.items()
    ):
        raise UsageError("give each kind of damage a name and a grey, such as halo=200")
    kinds = {DAMAGED: "damaged"} | {int(grey): name.strip() for name, grey in named.items()}
    greys = sorted([BACKGROUND, SOUND, *{DAMAGED} - {*named.values()}, *named.values()])
    crowded = any(higher - lower <= 2 * TOLERANCE for lower, higher in pairwise(greys))
    if crowded or (greys[0], greys[-1]) != (BACKGROUND, DAMAGED):
        raise UsageError(
            f"a kind's grey must be 255, or lie between 0 and 255 and at least {2 * TOLERANCE + 1} "
            "from 0, 128, 255 and each other kind's"
        )
    if len(kinds) > MOST_KINDS or len({*kinds.values()}) < len(kinds):
        raise UsageError(f"give at most {MOST_KINDS} kinds of damage, each with a name of its own")
    return kinds


def answers_by_grey(kinds: Kinds) -> Array:
    """Return `YES`, `NO` or `UNKNOWN` for each grey and question, in shape (256, questions)."""
    answers = np.full((256, 1 + len(kinds)), UNKNOWN, np.int8)
    answers[BACKGROUND, :2], answers[SOUND, :2], answers[UNDAMAGED, DAMAGE] = NO, (YES, NO), NO
    for place, grey in enumerate(kinds):
        answers[grey] = [YES, YES, *(place == further for further in range(1, len(kinds)))]
    return answers
