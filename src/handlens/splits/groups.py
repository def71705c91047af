"""Groups: the photos that are not independent of each other."""

import logging
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from handlens.extraction.cache import FeatureCache
from handlens.extraction.extract import FeatureTable
from handlens.extraction.workers import Reading
from handlens.photos.dataset import Dataset, Sample
from handlens.splits.components import joined
from handlens.splits.duplicates import duplicate_groups
from handlens.splits.matching import Matcher
from handlens.splits.specimens import find_specimens
from handlens.support.errors import UsageError
from handlens.support.typed import Integers, Mask
from handlens.support.words import counted


@dataclass(frozen=True, eq=False)
class Grouping:
    """Three ever coarser numberings of the photos.

    Photos have one number in `duplicates` if they are one picture; in `specimens` also if they are
    edited copies or shots of one scene; and in `groups` also if they share a named group.
    `kept_apart` marks the photos that count as separate though they show much the same scene.
    """

    duplicates: Integers
    specimens: Integers
    groups: Integers
    kept_apart: Mask


def group_text(name: str, pattern: str) -> str:
    """Return what `pattern` is searched in: the file name, or the path if it has a slash."""
    return name if "/" in pattern else name.rpartition("/")[2]


def with_named_groups(dataset: Dataset, pattern: str | None) -> Dataset:
    """Give each sample the match of `pattern` as its group."""
    if pattern is None:
        return dataset
    try:
        regex = re.compile(pattern)
    except re.error as error:
        raise UsageError(f"--groups '{pattern}' is not a regular expression: {error}") from None
    if any(sample.group for sample in dataset.samples):
        raise UsageError("the table already has a group column: leave out --groups, or that column")
    texts = [group_text(sample.name, pattern) for sample in dataset.samples]
    names = [match[0] if (match := regex.search(text)) else "" for text in texts]
    if not any(names):
        raise UsageError(f"--groups '{pattern}' matches no photo's name, such as '{texts[0]}'")
    log = logging.getLogger("handlens")
    if missed := [text for text, name in zip(texts, names, strict=True) if not name]:
        message = "--groups does not match %s, such as '%s'. Each counts as a group of its own."
        log.warning(message, counted(len(missed), "photo"), missed[0])
    elif len(set(names)) == len(names):
        log.warning(
            "--groups joins no photos: its whole match, such as '%s', is the group.", names[0]
        )
    pairs = zip(dataset.samples, names, strict=True)
    return replace(dataset, samples=[replace(sample, group=name) for sample, name in pairs])


def group_photos(samples: Sequence[Sample], table: FeatureTable, reading: Reading) -> Grouping:
    """Join duplicates, shots of one specimen, and photos that share a named group."""
    duplicates = duplicate_groups(table.digests, table.sketches)
    with closing(FeatureCache(enabled=reading.cache)) as cache:
        matcher = Matcher(table.digests, table.fingerprints, cache, reading)
        specimens, kept_apart = find_specimens(samples, table.sketches, duplicates, matcher)
    return Grouping(
        joined([*zip(duplicates.tolist(), specimens.tolist(), strict=True)]),
        specimens,
        joined(specimens.tolist(), [sample.group or None for sample in samples]),
        kept_apart,
    )
