"""Groups: the photos that are not independent of each other."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.photos.dataset import Dataset, Sample
from handlens.splits.components import Components
from handlens.splits.copies import TOLERANCE, copy_groups
from handlens.support.errors import UsageError
from handlens.support.typed import Array, Integers
from handlens.support.words import counted

#: A class made of one picture in this many different files is a fixed scene, not copies.
_FIXED_SCENE_FILES = 10


@dataclass(frozen=True, eq=False)
class Grouping:
    """A number for each photo: the same in `copies` for copies, in `groups` for all dependents."""

    copies: Integers
    groups: Integers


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


def group_photos(samples: Sequence[Sample], digests: Sequence[bytes], sketches: Array) -> Grouping:
    """Join copies, and photos that share a named group."""
    copies = copy_groups(digests, sketches)
    if _is_fixed_scene(samples, digests, copies):
        copies = copy_groups(digests, sketches, TOLERANCE / 4)
    components = Components(len(samples))
    components.join_equal(copies.tolist())
    components.join_equal(sample.group or None for sample in samples)
    return Grouping(copies, components.numbers())


def _is_fixed_scene(samples: Sequence[Sample], digests: Sequence[bytes], copies: Integers) -> bool:
    """Tell whether a fixed camera makes most photos of some class pass for one picture."""
    files: dict[str, dict[bytes, int]] = {}
    for sample, digest, number in zip(samples, digests, copies.tolist(), strict=True):
        files.setdefault(sample.label, {})[digest] = number
    return any(
        np.bincount(list(own.values())).max() >= max(_FIXED_SCENE_FILES, 0.75 * len(own))
        for own in files.values()
    )
