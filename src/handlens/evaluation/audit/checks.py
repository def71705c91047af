"""The audit's plainer checks: copies, labels, picture quality and class sizes."""

from collections.abc import Iterator

import numpy as np

from handlens.evaluation.audit.finding import Finding
from handlens.evaluation.labelled import Labelled
from handlens.learning.novelty import Novelty
from handlens.learning.outliers import outliers
from handlens.splits.components import members
from handlens.support.typed import Floats, Integers
from handlens.support.words import counted, quoted

KEEP_HARD_PHOTOS = "deleting hard photos inflates the score without improving the model"
_DARK_LEVEL = 40
_TINY_SIDE = 96
_LEAST_SHARPNESS = 0.115
_FEW = 10
_UNEVEN = 3


def duplicates(data: Labelled) -> Iterator[Finding]:
    """Yield a finding for each set of copies, and for each wider set of shots of one specimen."""
    copies = data.grouping.duplicates
    findings = [_copies(data, rows) for rows in members(copies) if len(rows) > 1]
    yield from (finding for _, finding in sorted(findings, key=lambda pair: pair[0]))
    for rows in members(data.grouping.specimens):
        if np.ptp(copies[rows]):
            yield Finding(
                "duplicate",
                "Shots or edited copies of one specimen",
                f"{_names(data, rows)} are shots of one scene, or turned, cropped or recoloured "
                "copies of one photo.",
                "They count as one group, so none is tested on a model that has seen another. "
                "Photos of other specimens teach more.",
                data.paths(rows),
                _details(data, rows),
            )


def _copies(data: Labelled, rows: Integers) -> tuple[int, Finding]:
    """Return how soon to tell of these copies, and the finding."""
    details = _details(data, rows)
    fact = f"{_names(data, rows)} are " + (
        "identical files."
        if details["exact"]
        else "one picture, resized, saved again, flipped or turned."
    )
    if np.ptp(data.labels[rows]):
        rank, title = 0, "The same photo has different labels"
        advice = "Only one label can be right: keep the photo in that class alone."
    elif len({data.samples[row].split for row in rows}) > 1:
        rank, title = 1, "The same photo is in different splits"
        advice = "A test photo that was trained on is left out of the score: keep it in one split."
    else:
        rank, title = 2, "Copies"
        advice = "Copies stay in one fold and cannot raise the score, but teach nothing: keep one."
    return rank, Finding("duplicate", title, fact, advice, data.paths(rows), details)


def _names(data: Labelled, rows: Integers) -> str:
    return quoted([data.samples[row].name for row in rows], 3)


def _details(data: Labelled, rows: Integers) -> dict[str, object]:
    samples = [data.samples[row] for row in rows]
    return {
        "exact": len({data.table.digests[row] for row in rows}) == 1,
        "classes": sorted({sample.label for sample in samples}),
        "splits": sorted({sample.split for sample in samples} - {""}),
    }


def suspect_labels(data: Labelled, beliefs: Floats) -> Iterator[Finding]:
    in_label, best = beliefs[np.arange(len(beliefs)), data.labels], beliefs.max(axis=1)
    # A class of one or two groups is barely known once a photo's own group is left out.
    learnt = data.group_counts(data.grouping.groups)[data.labels] > 2
    suspects = np.flatnonzero(learnt & (best >= 0.7) & (in_label <= 0.15))
    for row in suspects[np.argsort(in_label[suspects])]:
        sample, other = data.samples[row], data.classes[beliefs[row].argmax()]
        yield Finding(
            "suspect-label",
            "Labels to check",
            f"'{sample.name}' is labelled '{sample.label}' but looks like '{other}'.",
            "Correct the label if it is wrong. If it is right, keep the photo: "
            f"{KEEP_HARD_PHOTOS}.",
            [sample.photo.path],
            {"label": sample.label, "predicted": other, "confidence": float(best[row])},
        )


def odd_ones(data: Labelled, novelty: Novelty) -> Iterator[Finding]:
    is_odd = outliers(novelty.points(data.table.values), data.grouping.specimens)
    if len(rows := np.flatnonzero(is_odd)):
        yield Finding(
            "outlier",
            "Odd photos",
            f"{counted(len(rows), 'photo')} {'is' if len(rows) == 1 else 'are'} unlike the rest: "
            f"{_names(data, rows)}.",
            "Leave out any that is there by mistake. If it shows a rare class, label it.",
            data.paths(rows),
        )


def quality(data: Labelled) -> Iterator[Finding]:
    sketches = data.table.sketches
    sharpness, sides = sketches["sharpness"], sketches["long_side"]
    tiny = (sides < _TINY_SIDE) | (sides < min(np.median(sides) / 4, 224))
    dark = (sketches["grey"] >= _DARK_LEVEL).mean(axis=(1, 2)) < 0.005
    usual = np.empty(len(sides))
    for rows in members(data.labels):
        usual[rows] = np.median(sharpness[rows])
    blurred = (sharpness < np.maximum(_LEAST_SHARPNESS, 0.45 * usual)) & ~tiny & ~dark
    for flagged, title, words, fix in (
        (blurred, "Blurred photos", "blurred or blank", "Take them again in focus"),
        (dark, "Dark photos", "nearly black", "Take them again in more light"),
        (tiny, "Tiny photos", "very small", "Use the full-size originals"),
    ):
        if len(rows := np.flatnonzero(flagged)):
            yield Finding(
                "quality",
                title,
                f"{counted(len(rows), 'photo')} {'is' if len(rows) == 1 else 'are'} {words}: "
                f"{quoted([data.samples[row].name for row in rows], 2)}.",
                f"{fix} if you can. If future photos will be like these, keep them: "
                f"{KEEP_HARD_PHOTOS}.",
                data.paths(rows),
            )


def imbalance(data: Labelled) -> Iterator[Finding]:
    """Copies and shots of one specimen count once."""
    sizes = data.group_counts(data.grouping.specimens)
    details: dict[str, object] = {"photos": dict(zip(data.classes, sizes.tolist(), strict=True))}
    small = [name for name, size in zip(data.classes, sizes, strict=True) if size < _FEW]
    rare = [
        name
        for name, size in zip(data.classes, sizes, strict=True)
        if size * _UNEVEN <= sizes.max()
    ]
    if len(data.classes) < 2:
        fact, advice = "There is only one class.", "Add photos of at least one more."
        yield Finding("imbalance", "One class", fact, advice, [], details)
    if rare:
        yield Finding(
            "imbalance",
            "Uneven classes",
            f"'{data.classes[sizes.argmax()]}' has {sizes.max():,} different photos, at least "
            f"{_UNEVEN} times as many as {quoted(rare)}.",
            "Training weighs all classes alike, but accuracy favours the large ones: read the "
            "balanced accuracy, and add photos to the small classes.",
            [],
            details,
        )
    elif small:
        fact = f"There are fewer than {_FEW} different photos of {quoted(small)}."
        advice = "Add more, of different specimens: aim for 20 or more in each class."
        yield Finding("imbalance", "Small classes", fact, advice, [], details)
