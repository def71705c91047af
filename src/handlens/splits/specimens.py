"""Which photos show one specimen: bursts, video frames and edited copies, but not a fixed camera's.

Photos that match are joined. Where that would make one specimen of most of a class, what they share
is more likely the rig or the kind of thing, and that set is looked at again more strictly.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.photos.dataset import Sample
from handlens.splits.alignment import Match
from handlens.splits.components import joined, members
from handlens.splits.matching import Matcher
from handlens.support.typed import Array, Integers, Mask

#: Different specimens agree by up to about 0.2, and edited copies by about 0.8.
_LEAST_AGREEMENT, _CLOSE_AGREEMENT = 0.25, 0.7
#: Tiles of one long picture overlap too, so frames that were only shifted must share more.
_LEAST_OVERLAP, _LEAST_OVERLAP_OF_TILES = 0.6, 0.85
#: A camera that turns or shifts by less than this share of the frame is taken to be fixed.
_STILL = 0.01
#: Fewer files of one scene may be one photo, saved again and again.
_FEWEST_RIG_FILES = 4
_PAIRS_A_CLASS, _MOST_CLASSES = 10, 8
#: Parts whose worst spots differ by less than this cannot be told from shots of one part.
_TELLING_SPOT = 0.12
#: Tools that make edited copies put the original's file name in theirs: "a_jpg.rf.3c1f.jpg".
_ORIGINAL = re.compile(r"(?i).+?[._](jpe?g|png|bmp|tiff?|webp|heic)(?=[._].*\.)")


def find_specimens(
    samples: Sequence[Sample], sketches: Array, duplicates: Integers, matcher: Matcher
) -> tuple[Integers, Mask]:
    """Return a number for each photo's specimen, and which photos were kept apart from others."""
    labels = np.unique([sample.label for sample in samples], return_inverse=True)[1]
    files = joined([*zip(matcher.digests, labels.tolist(), strict=True)])
    counted = np.zeros(len(files), bool)
    counted[np.unique(files, return_index=True)[1]] = True
    classes = _Classes(labels, counted, np.bincount(labels[counted]))
    specimens = matcher.grown(np.arange(len(samples)), duplicates, _is_one_specimen)
    kept_apart = np.zeros(len(samples), bool)
    for rows in members(specimens):
        if classes.filled_by(rows):
            named = len({samples[row].group for row in rows} - {""}) > 1
            parts = _divided(rows, duplicates[rows], sketches[rows], named, classes, matcher)
            kept_apart[rows] = parts.max() > 0
            specimens[rows] = specimens.max() + 1 + parts
    originals = joined([_original_of(sample) for sample in samples])
    for rows in members(originals):
        if classes.filled_by(rows):  # such as crops that are all named after one sheet
            originals[rows] = originals.max() + 1 + np.arange(len(rows))
    return joined(specimens.tolist(), originals.tolist()), kept_apart


@dataclass(frozen=True, eq=False)
class _Classes:
    """`counted` marks one of each class's identical files, and `sizes` counts those by class."""

    labels: Integers
    counted: Mask
    sizes: Integers

    def files_in(self, rows: Integers) -> Integers:
        return np.bincount(self.labels[rows[self.counted[rows]]], minlength=len(self.sizes))

    def spanned_by(self, rows: Integers) -> bool:
        """Tell whether these photos are half of each of two classes."""
        files = self.files_in(rows)
        return bool(np.count_nonzero((files > 1) & (2 * files >= self.sizes)) > 1)

    def filled_by(self, rows: Integers) -> bool:
        """Tell whether these photos are three quarters of one class, or span two."""
        if len(rows) == 1:
            return False
        files = self.files_in(rows)
        return bool(((files > 1) & (files >= 0.75 * self.sizes)).any()) or self.spanned_by(rows)


def _is_one_specimen(found: Match) -> bool:
    needed = _LEAST_OVERLAP_OF_TILES if found.turn < _STILL else _LEAST_OVERLAP
    return found.agreement >= _LEAST_AGREEMENT and found.overlap >= needed


def _divided(
    rows: Integers,
    duplicates: Integers,
    sketches: Array,
    named: bool,
    classes: _Classes,
    matcher: Matcher,
) -> Integers:
    """Number the specimens in a set that fills a class. If `named`, it has several groups."""
    by_class = _random_matches(rows, classes, matcher)
    moves = [max(found.turn, found.shift) for matches in by_class for found in matches]
    one_size = 2 * np.unique(sketches["long_side"], return_counts=True)[1].max() > len(rows)
    still = one_size and np.median(moves) < _STILL
    several = classes.files_in(rows).sum() >= _FEWEST_RIG_FILES
    if not (named or (several and (still or classes.spanned_by(rows)))):
        return matcher.grown(
            rows,
            duplicates,
            lambda found: _is_one_specimen(found) and found.agreement >= _CLOSE_AGREEMENT,
        )
    # Under a rig, two shots of one part differ far less, at their worst spot, than two parts do.
    files = joined([matcher.digests[row] for row in rows])
    usual = min(np.quantile([found.worst_spot for found in matches], 0.7) for matches in by_class)
    if usual < _TELLING_SPOT:
        return files
    parts = matcher.grown(
        rows, files, lambda found: _is_one_specimen(found) and found.worst_spot < 0.4 * usual
    )
    return files if any(classes.filled_by(rows[part]) for part in members(parts)) else parts


def _random_matches(rows: Integers, classes: _Classes, matcher: Matcher) -> list[list[Match]]:
    """Compare a few random pairs of these photos, within each of their largest classes."""
    random, files = np.random.default_rng(0), rows[classes.counted[rows]]
    by_class = sorted((files[part] for part in members(classes.labels[files])), key=len)
    drawn = (
        [random.choice(photos, 2, replace=False).tolist() for _ in range(_PAIRS_A_CLASS)]
        for photos in by_class[-_MOST_CLASSES:]
        if len(photos) > 1
    )
    return [matcher.matches(pairs, unmoved_first=True) for pairs in drawn]


def _original_of(sample: Sample) -> tuple[str, str] | None:
    found = _ORIGINAL.match(sample.name.rpartition("/")[2])
    return (sample.label, found[0]) if found else None
