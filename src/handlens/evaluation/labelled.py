"""A labelled data set, measured and grouped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.extraction.extract import FeatureTable, extract
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading
from handlens.photos.dataset import Dataset, Sample
from handlens.photos.source import Skipped, report_unreadable
from handlens.splits.groups import Grouping, group_photos
from handlens.support.errors import HandlensError
from handlens.support.typed import Integers
from handlens.support.words import counted, quoted


@dataclass(frozen=True, eq=False)
class Labelled:
    """The readable samples, with one row each in `table`, `labels` and `grouping`."""

    samples: list[Sample]
    classes: list[str]
    labels: Integers
    table: FeatureTable
    grouping: Grouping
    skipped: list[Skipped]

    def group_counts(self, groups: Integers) -> Integers:
        """Return how many of these groups each class has."""
        distinct = np.unique(np.stack([self.labels, groups]), axis=1)[0]
        return np.bincount(distinct, minlength=len(self.classes))

    def paths(self, rows: Integers) -> list[str]:
        return [self.samples[row].photo.path for row in rows]


def measure_dataset(dataset: Dataset, steps: Sequence[Step], reading: Reading) -> Labelled:
    table = extract([sample.photo for sample in dataset.samples], steps, reading, sketches=True)
    report_unreadable(table.skipped, len(dataset.samples), dataset.skipped)
    samples = [dataset.samples[index] for index in table.kept]
    number = {name: index for index, name in enumerate(dataset.classes)}
    labels = np.array([number[sample.label] for sample in samples])
    grouping = group_photos(samples, table.digests, table.sketches)
    return Labelled(
        samples, dataset.classes, labels, table, grouping, dataset.skipped + table.skipped
    )


def held_out_split(samples: Sequence[Sample]) -> str | None:
    """Name the given split that is for scoring: test if there is one, or else val."""
    splits = {sample.split for sample in samples}
    return next((name for name in ("test", "val") if name in splits), None)


def check_classes(
    classes: Sequence[str], samples: Sequence[Sample], unreadable: Sequence[Skipped] = ()
) -> None:
    """Refuse training photos from which these classes cannot be learnt and scored."""
    counts = Counter(sample.label for sample in samples)
    cause = ""
    if unreadable:
        first = unreadable[0]
        cause = (
            f" ({counted(len(unreadable), 'photo')} skipped, such as {first.path}: {first.reason})"
        )
    if len(classes) < 2:
        raise HandlensError(
            f"there is only one class, {quoted(list(classes))}: add photos of at least one more "
            "class, each class in a folder of its own"
        )
    for number, words in enumerate(("no photos", "only one photo")):
        if short := [name for name in classes if counts[name] == number]:
            subject = (
                f"class {quoted(short)} has" if len(short) == 1 else f"classes {quoted(short)} have"
            )
            raise HandlensError(
                f"the {subject} {words} to train on{cause}: add photos (at least 2, better 20 or "
                "more), or remove the class"
            )


def check_groups(data: Labelled, rows: Integers) -> None:
    """Refuse a class whose photos all depend on each other: no fold could test it."""
    for number, name in enumerate(data.classes):
        own = rows[data.labels[rows] == number]
        if len(np.unique(data.grouping.groups[own])) > 1:
            continue
        if len(np.unique(data.grouping.copies[own])) == 1:
            raise HandlensError(
                f"the class '{name}' has only copies of one photo: add other photos of it, or "
                "remove the class"
            )
        raise HandlensError(
            f"all photos of the class '{name}' are in one group, so it cannot be scored fairly: "
            "add photos of another person, plant or parent photo, or check the groups"
        )
