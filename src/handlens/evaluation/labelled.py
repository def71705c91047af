"""A labelled data set, measured and grouped."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.catalog import HEADS, SUBJECTS
from handlens.extraction.extract import FeatureTable, extract
from handlens.extraction.steps import Step, are_private
from handlens.extraction.subject import Division
from handlens.extraction.workers import Reading, in_order
from handlens.model.augmentation import augmented_for
from handlens.model.changed import measure_changed
from handlens.model.fitting import Problem
from handlens.model.recipe import Recipe
from handlens.photos.dataset import Dataset, Sample
from handlens.photos.source import Skipped, in_unit, report_unreadable
from handlens.splits.components import joined, members
from handlens.splits.groups import Grouping, group_photos
from handlens.support.errors import HandlensError
from handlens.support.typed import Floats, Integers, Mask
from handlens.support.words import counted, quoted


@dataclass(frozen=True, eq=False)
class Labelled:
    """The readable samples, with one row each in `table`, `labels` and `grouping`.

    With a `division`, some were cut out of a photo of many, whose digest and sketch they carry.
    """

    samples: list[Sample]
    classes: list[str]
    labels: Integers
    table: FeatureTable
    grouping: Grouping
    skipped: list[Skipped]
    division: Division | None = None
    #: As in `Dataset`.
    unfinished: bool = False
    checks: frozenset[str] | None = None
    guesses: frozenset[str] = frozenset()

    def among(self, paths: Collection[str]) -> Mask:
        """Mark the samples that are these photos, or were cut out of them."""
        own = (sample.photo.path for sample in self.samples)
        parents = (path.rpartition("#")[0] or path if self.division else path for path in own)
        return np.array([path in paths for path in parents])

    def measured_by(self, steps: Sequence[Step], reading: Reading) -> Labelled:
        """Return the same samples and groups, with the values of other steps."""
        table = extract([sample.photo for sample in self.samples], steps, reading)
        if table.skipped:
            raise HandlensError(f"{table.skipped[0].path}: {table.skipped[0].reason}")
        return replace(self, table=replace(self.table, values=table.values, columns=table.columns))

    @property
    def in_mm(self) -> bool:
        return self.samples[0].photo.px_per_mm is not None

    def group_counts(self, groups: Integers, rows: Integers | slice = slice(None)) -> Integers:
        """Return how many of these groups each class has."""
        distinct = np.unique(np.stack([self.labels, groups])[:, rows], axis=1)[0]
        return np.bincount(distinct, minlength=len(self.classes))

    @property
    def for_test(self) -> Mask:
        """Marks the samples of the given split that is for scoring."""
        held_out = held_out_split(self.samples)
        return np.array([sample.split == held_out for sample in self.samples])

    def problem(
        self,
        recipe: Recipe,
        reading: Reading,
        steps: Sequence[int] | None = None,
        *,
        always_changed: bool = False,
    ) -> Problem:
        """`steps` picks the recipe's from the table's, if that has more.

        This measures augmented photos. It measures changed ones if the head learns from them, or
        if they are `always_changed`.
        """
        values, columns = self.table.values, self.table.columns
        if steps is not None:
            chosen, columns = columns.of_steps(steps)
            values = values[:, chosen]
        photos, changed = [sample.photo for sample in self.samples], None
        if always_changed or HEADS[recipe.head].learns_from_changes:
            splits = members(self.for_test.astype(int))
            changed = measure_changed(photos, self.table.digests, splits, recipe.steps, reading)
        return Problem(
            replace(recipe, in_mm=self.in_mm),
            columns,
            self.classes,
            values,
            self.labels,
            self.grouping.groups,
            augmented_for(recipe, photos, self.classes, self.labels, reading),
            changed,
        )

    def paths(self, rows: Integers) -> list[str]:
        return [self.samples[row].photo.path for row in rows]


def measure_dataset(
    dataset: Dataset,
    steps: Sequence[Step],
    reading: Reading,
    *,
    in_mm: bool | None = None,
    known: Mapping[bytes, Floats] | None = None,
) -> Labelled:
    """`in_mm` is a finished model's unit; without it, lengths are in mm if a scale is known.

    `known` is as for `measure_photos`.
    """
    reading = replace(reading, cache=False) if are_private(steps) else reading
    if division := division_of(steps):
        data = _by_part(_by_photo(dataset, [], reading), division, steps, reading, in_mm)
    else:
        data = _by_photo(dataset, steps, reading, known)
    return replace(
        data, unfinished=dataset.unfinished, checks=dataset.checks, guesses=dataset.guesses
    )


def division_of(steps: Sequence[Step]) -> Division | None:
    """Return how these steps' subject makes several samples of one photo, if it does."""
    return next(filter(None, (SUBJECTS[step.subject].division for step in steps)), None)


def _by_part(
    whole: Labelled, division: Division, steps: Sequence[Step], reading: Reading, in_mm: bool | None
) -> Labelled:
    view = next(step.view for step in steps if SUBJECTS[step.subject].division)
    quiet = replace(reading, progress=False)
    found = list(
        in_order(lambda sample: division.parts_of(sample.photo, view), whole.samples, quiet)
    )
    refused = [parts for parts in found if isinstance(parts, Skipped)]
    report_unreadable(refused, len(found))
    pairs = [
        (row, part) for row, parts in enumerate(found) if isinstance(parts, list) for part in parts
    ]
    if in_mm is None:
        in_mm = any(part.px_per_mm for _, part in pairs)
    parts = in_unit([part for _, part in pairs], in_mm)
    table = extract(parts, steps, reading)
    report_unreadable(table.skipped, len(parts))
    rows = np.array([row for row, _ in pairs])[table.kept]
    samples, places = [], []
    for row, part in zip(rows, (parts[index] for index in table.kept), strict=True):
        parent = whole.samples[row]
        places.append(place := part.path.removeprefix(parent.photo.path))
        samples.append(replace(parent, photo=part, name=parent.name + place))
    of_photos = whole.grouping
    grouping = Grouping(
        joined([*zip(of_photos.duplicates[rows].tolist(), places, strict=True)]),
        joined([*zip(of_photos.specimens[rows].tolist(), places, strict=True)]),
        joined(of_photos.groups[rows].tolist()),
        of_photos.kept_apart[rows],
    )
    return Labelled(
        samples,
        whole.classes,
        whole.labels[rows],
        replace(
            table,
            digests=[whole.table.digests[row] for row in rows],
            sketches=whole.table.sketches[rows],
        ),
        grouping,
        whole.skipped + refused + table.skipped,
        division if any(places) else None,
    )


def _by_photo(
    dataset: Dataset,
    steps: Sequence[Step],
    reading: Reading,
    known: Mapping[bytes, Floats] | None = None,
) -> Labelled:
    photos = [sample.photo for sample in dataset.samples]
    table = extract(photos, steps, reading, sketches=True, known=known)
    report_unreadable(table.skipped, len(dataset.samples), dataset.skipped)
    samples = [dataset.samples[index] for index in table.kept]
    number = {name: index for index, name in enumerate(dataset.classes)}
    labels = np.array([number[sample.label] for sample in samples])
    grouping = group_photos(samples, table, reading)
    table = replace(table, fingerprints=table.fingerprints[:0].copy())  # large, and done with
    return Labelled(
        samples, dataset.classes, labels, table, grouping, dataset.skipped + table.skipped
    )


def held_out_split(samples: Sequence[Sample]) -> str | None:
    """Name the given split that is for scoring: test if there is one, or else val."""
    splits = {sample.split for sample in samples}
    return next((name for name in ("test", "val") if name in splits), None)


def check_classes(
    classes: Sequence[str],
    samples: Sequence[Sample],
    unreadable: Sequence[Skipped] = (),
    *,
    one_is_enough: bool = False,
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
    for number, words in enumerate(
        ["no photos"] if one_is_enough else ["no photos", "only one photo"]
    ):
        if short := [name for name in classes if counts[name] == number]:
            subject = (
                f"class {quoted(short)} has" if len(short) == 1 else f"classes {quoted(short)} have"
            )
            raise HandlensError(
                f"the {subject} {words} to train on{cause}: add photos (at least 2, better 20 or "
                "more), or remove the class"
            )


def untestable(data: Labelled, rows: Integers) -> list[str]:
    """Return the classes whose `rows` all depend on each other: no fold could test them."""
    counts = data.group_counts(data.grouping.groups, rows)
    return [name for name, count in zip(data.classes, counts, strict=True) if count < 2]


def check_groups(data: Labelled, rows: Integers) -> None:
    for name in untestable(data, rows):
        if data.group_counts(data.grouping.duplicates, rows)[data.classes.index(name)] == 1:
            raise HandlensError(
                f"the class '{name}' has only copies of one photo: add other photos of it, or "
                "remove the class"
            )
        raise HandlensError(
            f"all photos of the class '{name}' are in one group, so it cannot be scored fairly: "
            "add photos of another person, plant or parent photo, or check the groups"
        )
