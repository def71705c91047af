"""What a person has said about single things, and what that teaches about the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.grain.tray import Tray
from handlens.support.typed import Floats

NAMES = ("whole", "broken", "chalky", "discoloured", "foreign", "background")
BY_HAND, BY_LIKENESS = "by hand", "by likeness"
#: One unit of unlikeness: in the logarithms of length and width, and in CIELAB's L, a and b.
_UNITS = np.array([0.12, 0.12, 6, 4, 4])
_FURTHEST = 4


@dataclass(frozen=True)
class Correction:
    """The thing at a point is one of `NAMES`. Both distances are in widths of the overlay."""

    across: float
    down: float
    name: str


@dataclass(frozen=True, eq=False)
class Lesson:
    """What is `found` to be one thing, within `reach` of this `look`, should have this `name`."""

    found: str
    look: Floats
    reach: float
    name: str


def looks_of(tray: Tray, colours: Floats) -> Floats:
    """Return each piece's size and colour, relative to the usual grain of its own photo."""
    sizes = np.log(np.column_stack([tray.pieces.lengths, tray.pieces.widths]) / tray.scatter.width)
    return np.asarray(np.column_stack([sizes, colours]) / _UNITS)


def named_by_hand(tray: Tray, corrections: Sequence[Correction]) -> dict[int, str]:
    """Return the name of each piece that was pointed at. A finger may miss by a grain's width."""
    labels, reach, named = tray.pieces.labels, round(tray.scatter.width), {}
    for correction in corrections:
        point = np.multiply((correction.down, correction.across), labels.shape[1])
        top, left = corner = np.maximum(point.astype(int) - reach, 0)
        near = labels[top : top + 2 * reach, left : left + 2 * reach]
        if len(places := np.argwhere(near)):
            nearest = places[np.square(corner + places - point).sum(axis=1).argmin()]
            named[int(near[tuple(nearest)]) - 1] = correction.name
    return named


def lessons_of(found: Sequence[str], looks: Floats, by_hand: dict[int, str]) -> list[Lesson]:
    """A lesson reaches half way to the usual whole grain, so one slip cannot rename the lot."""
    whole = [index for index, name in enumerate(found) if name == "whole"]
    usual, lessons = np.median(looks[whole] if whole else looks, axis=0), []
    for index, name in by_hand.items():
        reach = min(_FURTHEST, float(np.linalg.norm(looks[index] - usual)) / 2)
        lessons.append(Lesson(found[index], looks[index], reach, name))
    return lessons


def named_by_likeness(
    found: Sequence[str], looks: Floats, lessons: Sequence[Lesson]
) -> dict[int, str]:
    """Return a new name for each piece that the nearest lesson within reach would rename."""
    names, nearest = dict[int, str](), np.full(len(found), np.inf)
    for lesson in (lesson for lesson in lessons if lesson.found != "not measured"):
        distances = np.linalg.norm(looks - lesson.look, axis=1)
        taught = (np.array(found) == lesson.found) & (distances < np.minimum(lesson.reach, nearest))
        nearest[taught] = distances[taught]
        names |= dict.fromkeys(np.flatnonzero(taught).tolist(), lesson.name)
    return {index: name for index, name in names.items() if name != found[index]}
