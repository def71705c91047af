"""Signs that one specimen was photographed more than once. They are suggested, never acted on."""

import re
from collections.abc import Iterator

import numpy as np

from handlens.evaluation.audit.finding import Finding
from handlens.evaluation.labelled import Labelled
from handlens.learning.neighbours import nearest
from handlens.learning.novelty import Novelty
from handlens.splits.components import Components, members
from handlens.splits.groups import group_text
from handlens.support.typed import Floats, Integers
from handlens.support.words import quoted

#: How names commonly start with the person, plant, parent photo or minute.
_PATTERNS = (
    r"^.+?__",
    r"^[A-Za-z]*[_-]?\d+",
    r"^[^_ -]+",
    r"^[^_ -]+[_ -][^_ -]+",
    r"^.+(?=[_ -])",
    r"(?i)^.+?[._](jpe?g|png)",
    r"\d{8}[_-]\d{4}",
    r"^.+/",
)
#: Cosine 0.925, as a squared distance between unit vectors.
_ALIKE = 2 * (1 - 0.925)
_SECONDS = 10
_LEAST_SIGMAS = 5.0
#: A pattern must leave each class this many groups to be of use.
_LEAST_GROUPS = 3
RISK = "If one specimen is in both training and test photos, the score is too high."


def reshoots(data: Labelled, novelty: Novelty) -> tuple[list[Finding], Integers]:
    """Return the suggestions, and each photo's group if all of them were accepted."""
    groups, points = data.grouping.groups, novelty.points(data.table.values)
    components = Components(len(groups))
    components.join_equal(groups.tolist())
    if groups.max() == 0:
        return list(_one_scene(data)), groups
    neighbours, distances = nearest(points, points, (groups, groups))
    suggestions = list(_one_scene(data))
    if not any(sample.group for sample in data.samples) and (best := _best_pattern(data, points)):
        pattern, keys = best
        components.join_equal(keys.tolist())
        example = max(members(keys), key=len)
        suggestions.append(
            Finding(
                "groups",
                "File names suggest groups",
                "Many photos seem to come from one source, by their names, such as "
                f"{quoted([data.samples[row].name for row in example[:2]])}.",
                f'{RISK} If they share a person, plant or parent photo, add: --groups "{pattern}"',
                data.paths(example),
                {"pattern": pattern},
            )
        )
    pairs, covered = Components(len(groups)), components.numbers()
    for row in _shot_again(data, neighbours, distances, by_cosine=novelty.scaler is None):
        if covered[row] != covered[neighbours[row]]:
            for joined in (pairs, components):
                joined.join(row, neighbours[row])
    suggestions += [
        Finding(
            "groups",
            "Specimens that may have been photographed twice",
            f"{quoted([data.samples[row].name for row in rows], 3)} look much alike.",
            f"{RISK} Run handlens audit with --csv groups.csv for a table that groups them; "
            "check it, and train on it.",
            data.paths(rows),
        )
        for rows in members(pairs.numbers())
        if len(rows) > 1
    ]
    return suggestions, components.numbers()


def _one_scene(data: Labelled) -> Iterator[Finding]:
    rows = np.flatnonzero(data.grouping.kept_apart)
    if len(rows) and not any(sample.group for sample in data.samples):
        names = [data.classes[label] for label in np.unique(data.labels[rows])]
        yield Finding(
            "groups",
            "Many photos show much the same scene",
            f"Most photos of {quoted(names)} show much the same scene, as under a fixed camera. "
            "They were taken for different specimens.",
            f"{RISK} If several show the same one, name them with --groups or a group column.",
            data.paths(rows),
        )


def _shot_again(
    data: Labelled, neighbours: Integers, distances: Floats, *, by_cosine: bool
) -> list[int]:
    """Return the rows whose nearest photo is of their class, and much nearer or soon after."""
    taken, usual = data.table.sketches["taken"], np.median(distances)
    gaps = np.abs(taken - taken[neighbours])
    if np.nanmedian([*gaps, np.inf]) <= _SECONDS:  # all were shot in quick succession
        gaps[:] = np.nan
    alike = distances < (_ALIKE if by_cosine else usual)
    telling = (gaps <= _SECONDS) | (distances < (0.4 if by_cosine else 0.25) * usual)
    return list(np.flatnonzero(alike & telling & (data.labels == data.labels[neighbours])))


def _best_pattern(data: Labelled, points: Floats) -> tuple[str, Integers] | None:
    """Find the pattern whose groups most clearly stray from their classes in the same direction.

    Failing that, take the first under which most photos share a numbered name within their class.
    """
    rows = np.unique(data.grouping.specimens, return_index=True)[1]
    labels, strays = data.labels[rows], points[rows]
    for class_rows in members(labels):
        strays[class_rows] -= strays[class_rows].mean(axis=0)
    strays /= np.maximum(np.linalg.norm(strays, axis=1, keepdims=True), 1e-9)
    # The spread of the cosine between unrelated photos.
    noise = np.sqrt(np.square(strays.T @ strays).sum()) / len(rows)
    best, most = None, _LEAST_SIGMAS
    for pattern in _PATTERNS:
        matches = (re.search(pattern, group_text(sample.name, pattern)) for sample in data.samples)
        names = [match[0] if match else f"/{row}" for row, match in enumerate(matches)]
        keys = np.unique(names, return_inverse=True)[1]
        together = [strays[group] for group in members(keys[rows]) if len(group) > 1]
        if not together or data.group_counts(keys)[labels].min() < _LEAST_GROUPS:
            continue
        pairs = sum(len(group) * (len(group) - 1) / 2 for group in together)
        cosines = (
            sum(np.square(group.sum(axis=0)).sum() - np.square(group).sum() for group in together)
            / 2
        )
        if (sigmas := cosines / (noise * np.sqrt(pairs) + 1e-9)) > most:
            best, most = (pattern, keys), 1.2 * sigmas  # a later pattern must do clearly better
        in_one_class = data.group_counts(keys).sum() == keys.max() + 1
        numbered = all(re.search(r"\d", name) for name in set(names))
        if best is None and in_one_class and numbered and sum(map(len, together)) > len(rows) / 2:
            best = pattern, keys
    return best
