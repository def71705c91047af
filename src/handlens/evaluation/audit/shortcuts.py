"""Shortcuts: can the label be told without looking at the subject?

Each cue sorts the photos into cells of like photos, without regard to labels, and a photo is
given the class that the other groups in its cell favour. Dealing the labels again at random then
tests cheaply whether cells and labels go together by more than luck.
"""

from collections.abc import Iterator

import numpy as np

from handlens.evaluation.audit.finding import Finding
from handlens.evaluation.labelled import Labelled
from handlens.support.typed import Array, Floats, Integers
from handlens.support.words import quoted

_MOST_PHOTOS = 3000
_SMALLEST_CELL = 5
#: No deal may do as well as the true labels: a false alarm in about 1 of 2,000 tries of a cue.
_DEALS = 2000
#: The share of the way from chance to certainty that makes a cue worth a reader's time.
_LEAST_GAIN = 0.1
_GIVEN_AWAY = 0.8
_ADVICE = {
    "pixel size": "The model does not measure size, but small and large photos differ in "
    "sharpness. Unless size reflects the subject itself, take all classes with the same camera "
    "settings.",
    "file format": "The classes probably came from different sources. Collect them all the same "
    "way.",
    "camera": "The model may learn the camera instead of the subject. Photograph every class with "
    "every camera.",
    "capture time": "The model may learn the light of the hour instead of the subject. Mix the "
    "classes when you photograph, and repeat on other days.",
    "background": "Unless the subject fills the frame, the model may learn the background. "
    "Photograph every class on the same backgrounds, in the same light.",
}


def shortcuts(data: Labelled) -> Iterator[Finding]:
    random = np.random.default_rng(0)
    rows = _sample(data, random)
    present, labels = np.unique(data.labels[rows], return_inverse=True)
    if len(present) < 2:
        return
    groups, chance = data.grouping.groups[rows], 1 / len(present)
    for cue, points in _cues(data.table.sketches[rows]):
        cells = _cells(points, max(_SMALLEST_CELL, len(rows) // (12 * len(present))))
        if cells.max() == 0:
            continue
        recall, precision = _vote(labels, groups, cells, random)
        exposed = present[np.minimum(recall, precision) >= _GIVEN_AWAY]
        matters = len(exposed) or recall.mean() >= chance + _LEAST_GAIN * (1 - chance)
        if not matters or _could_be_luck(labels, groups, cells, random):
            continue
        names = [data.classes[label] for label in exposed]
        yield Finding(
            "shortcut",
            f"The {cue} gives the label away",
            f"From the {cue} alone, {recall.mean():.0%} of photos can be labelled correctly; "
            "guessing "
            f"gives {chance:.0%}." + (f" It singles out {quoted(names)}." if names else ""),
            _ADVICE[cue],
            data.paths(np.flatnonzero(np.isin(data.labels, exposed))),
            {"cue": cue, "accuracy": float(recall.mean()), "chance": chance, "classes": names},
        )


def _sample(data: Labelled, random: np.random.Generator) -> Integers:
    """Pick one of each set of copies, a bounded number a class, from classes of several groups."""
    rows = np.unique(data.grouping.specimens, return_index=True)[1]
    rows = random.permutation(rows[data.group_counts(data.grouping.groups)[data.labels[rows]] > 1])
    each = max(_MOST_PHOTOS // len(data.classes), 4 * _SMALLEST_CELL)
    return np.concatenate(
        [rows[data.labels[rows] == label][:each] for label in range(len(data.classes))]
    )


def _cues(sketches: Array) -> Iterator[tuple[str, Floats]]:
    def one_hot(names: Array) -> Floats:
        codes = np.unique(names, return_inverse=True)[1]
        return np.eye(codes.max() + 1)[codes]

    yield "pixel size", np.log(np.stack([sketches["long_side"], sketches["short_side"]], axis=1))
    yield "file format", one_hot(sketches["format"])
    yield "camera", one_hot(sketches["camera"])
    # The order alone counts, so that minutes and years weigh alike. Undated photos stand apart.
    dated = np.isfinite(sketches["taken"])
    order = np.unique(np.nan_to_num(sketches["taken"]), return_inverse=True)[1]
    yield "capture time", np.where(dated, order, -len(order))[:, None].astype(float)
    colour = sketches["colour"].astype(float)
    edge = np.concatenate([colour[:, 0], colour[:, -1], colour[:, :, 0], colour[:, :, -1]], axis=1)
    middle = np.median(edge, axis=1)
    yield "background", np.column_stack([middle.mean(axis=1), np.diff(middle)])


def _cells(points: Floats, smallest: int) -> Integers:
    """Halve the points again and again where they part most clearly; equals stay together."""
    points = points / np.maximum(points.std(axis=0), 1e-9)
    cells, pending = np.zeros(len(points), int), [np.arange(len(points))]
    while pending:
        rows = pending.pop()
        if len(rows) < 2 * smallest:
            continue
        ordered, below = np.sort(points[rows], axis=0), np.arange(1, len(rows))[:, None]
        sums = np.cumsum(ordered - ordered.mean(axis=0), axis=0)[:-1]
        allowed = (np.diff(ordered, axis=0) > 0) & (
            np.minimum(below, len(rows) - below) >= smallest
        )
        parting = allowed * sums**2 / (below * (len(rows) - below))
        if allowed.any():
            cut, axis = np.unravel_index(parting.argmax(), parting.shape)
            upper = points[rows, axis] > ordered[cut, axis]
            cells[rows[upper]] = cells.max() + 1
            pending += [rows[upper], rows[~upper]]
    return cells


def _counts(keys: Integers, labels: Integers, classes: int) -> Array:
    """Return the number of photos of each key and class."""
    flat = np.bincount(keys * classes + labels, minlength=(keys.max() + 1) * classes)
    return flat.reshape(-1, classes)


def _vote(
    labels: Integers, groups: Integers, cells: Integers, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return each class's recall and precision, with the classes weighed alike."""
    sizes = np.bincount(labels)

    def sharing(keys: Integers) -> Array:
        keys = np.unique(keys, return_inverse=True)[1]
        return _counts(keys, labels, len(sizes))[keys]

    in_cell = sharing(cells) - sharing(groups * len(labels) + cells)
    votes = in_cell / np.maximum(sizes - sharing(groups), 1)
    said = (votes + random.uniform(0, 1e-9, votes.shape)).argmax(axis=1)
    recall = np.bincount(labels, said == labels) / sizes
    return recall, recall / np.maximum(np.bincount(said, 1 / sizes[labels], len(sizes)), 1e-9)


def _could_be_luck(
    labels: Integers, groups: Integers, cells: Integers, random: np.random.Generator
) -> bool:
    """Deal labels again, a group's photos of one class together, and compare chi-squared."""
    classes, cell_sizes = labels.max() + 1, np.bincount(cells)
    kinds, units = np.unique(groups * classes + labels, return_inverse=True)

    def association(dealt: Integers) -> float:
        counts = _counts(cells, dealt[units], classes)
        return float((1 / cell_sizes) @ counts**2 @ (1 / counts.sum(axis=0)))

    true = association(kinds % classes)
    return any(
        association(random.permutation(kinds % classes)) >= true - 1e-12 for _ in range(_DEALS)
    )
