"""The audit: reasons not to believe a score, each with what to do about it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from handlens.evaluation.audit.checks import (
    duplicates,
    imbalance,
    odd_ones,
    quality,
    suspect_labels,
)
from handlens.evaluation.audit.finding import Finding
from handlens.evaluation.audit.reshoots import reshoots
from handlens.evaluation.audit.shortcuts import shortcuts
from handlens.evaluation.labelled import Labelled, measure_dataset
from handlens.extraction.workers import Reading
from handlens.learning.novelty import Novelty
from handlens.model.fitting import Problem
from handlens.model.presets import preset_recipe
from handlens.model.set_depth import scaled_alike
from handlens.photos.dataset import read_dataset
from handlens.photos.outputs import write_table
from handlens.photos.source import PhotoFile, Skipped
from handlens.photos.tabular import Tabular, table_of
from handlens.splits.components import members
from handlens.splits.groups import with_named_groups
from handlens.support.errors import UsageError
from handlens.support.public import public
from handlens.support.typed import Floats, Integers, PathLike
from handlens.support.words import counted

NO_TABLE_OF_A_ZIP = "a table cannot point into a zip: unzip it to use --csv"


@dataclass(frozen=True, eq=False)
class Audit(Tabular):
    """`suggestions` point to photos that may show one specimen. They change no fold.

    `suggested_groups` numbers the photos of `data` as if they were all accepted.
    """

    findings: list[Finding]
    suggestions: list[Finding]
    suggested_groups: Integers = field(repr=False)
    data: Labelled = field(repr=False)

    @property
    def skipped(self) -> list[Skipped]:
        """The photos that could not be used."""
        return self.data.skipped

    @public
    def save_groups(self, path: PathLike) -> None:
        """Write a label table with the suggested groups, to check and then to train on.

        Parameters
        ----------
        path : path
            The CSV file.

        Returns
        -------
        None

        Examples
        --------
        >>> handlens.audit("photos", pretrained=False).save_groups("groups.csv")
        >>> handlens.train("groups.csv", pretrained=False).score.n
        36
        """
        photos = (sample.photo for sample in self.data.samples)
        if any(isinstance(photo, PhotoFile) and photo.archive for photo in photos):
            raise UsageError(NO_TABLE_OF_A_ZIP)
        write_table(Path(path), self._suggested_rows())

    def _summary(self) -> list[str]:
        found = counted(len(self.findings), "finding"), counted(len(self.suggestions), "suggestion")
        return [
            f"The audit of {counted(len(self.data.samples), 'photo')} has {' and '.join(found)}."
        ]

    def _table(self) -> Iterator[Sequence[object]]:
        return table_of(Finding, self.findings + self.suggestions, ["details"])

    def _suggested_rows(self) -> Iterator[list[object]]:
        """Yield a label table with the suggested groups: a header, and a row for each photo.

        A model remembers its groups' names, so a group is named after its photos' content unless
        it has a name already. Numbers would recur in the table of any other set.
        """
        samples, digests = self.data.samples, self.data.table.digests
        names = [
            max(samples[row].group for row in rows)
            or f"set-{min(digests[row] for row in rows)[:6].hex()}"
            for rows in members(self.suggested_groups)
        ]
        yield ["path", "label", "group", "split"]
        for sample, number in zip(samples, self.suggested_groups, strict=True):
            yield [os.path.abspath(sample.photo.path), sample.label, names[number], sample.split]


@public
def audit(
    data: PathLike,
    *,
    pretrained: bool = True,
    groups: str | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Audit:
    """Look for copies, shortcuts, wrong labels and poor photos, even in a set too small to train.

    Photos without any labels are searched for copies, poor photos and odd ones.

    Returns
    -------
    Audit
        Its `findings` and `suggestions` are lists of `Finding`.

    Examples
    --------
    >>> handlens.audit("photos", pretrained=False).findings
    []
    """
    recipe = preset_recipe("general", pretrained=pretrained)
    dataset = with_named_groups(read_dataset(data, need_labels=None), groups)
    (recipe,) = scaled_alike([sample.photo for sample in dataset.samples], recipe)
    reading = Reading(jobs, cache, progress)
    labelled = measure_dataset(dataset, recipe.steps, reading)
    table, numbers = labelled.table, labelled.grouping.groups
    beliefs = np.full((len(numbers), len(labelled.classes)), np.nan)
    present = np.unique(labelled.labels)
    if len(present) > 1:
        fitted = labelled.problem(recipe, reading).fit(np.arange(len(numbers)))
        beliefs[:] = 0
        beliefs[:, present], novelty = fitted.left_out, fitted.judge.novelty
    else:
        problem = Problem(
            recipe, table.columns, labelled.classes, table.values, labelled.labels, numbers
        )
        novelty = problem.fit_novelty(table.values, numbers)
    return audit_of(labelled, beliefs, novelty)


def audit_of(
    data: Labelled, beliefs: Floats, novelty: Novelty, *, for_training: bool = True
) -> Audit:
    """`beliefs` has each photo's probabilities from a model that had not seen it, or NaN."""
    if data.classes == [""]:
        findings = [*duplicates(data), *odd_ones(data, novelty), *quality(data)]
        return Audit(findings, *reshoots(data, novelty), data)
    findings = [
        *shortcuts(data),
        *duplicates(data),
        *suspect_labels(data, beliefs),
        *quality(data),
        *(imbalance(data) if for_training else []),
    ]
    return Audit(findings, *reshoots(data, novelty), data)
