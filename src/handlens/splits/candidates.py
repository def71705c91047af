"""The few pairs of photos that are worth laying over each other."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from handlens.extraction.fingerprint import MOST_KEYPOINTS
from handlens.splits.alignment import FLIPS, unit_rows
from handlens.splits.buckets import buckets
from handlens.support.typed import Array, Floats, Integers

Pair = tuple[int, int]
_KEYPOINTS_A_BUCKET, _PHOTOS_A_BUCKET = 512, 1024
_BY_VOTES, _BY_POSE = 3, 2
#: Look-alikes scatter their votes over many photos. A pair needs this share of its keypoints'.
_LEAST_VOTES = 0.12
#: Patches propose a pair if they are this alike, and either the photo has few keypoints or the gap
#: between them is a small share of the gap to its sixth nearest.
_LEAST_PATCH_LIKENESS = 0.45
_FEW_KEYPOINTS = 24
_SMALL_SHARE, _RIVAL = 0.7, 6


def candidate_pairs(fingerprints: Array, sets: Integers) -> list[Pair]:
    """Return, for each of the `sets` of photos, its most promising pairs with other sets."""
    pairs = (
        *_best_of_each_set(*_by_votes(fingerprints, sets), sets, _BY_VOTES),
        *_best_of_each_set(*_by_pose(fingerprints, sets), sets, _BY_POSE),
    )
    return list(dict.fromkeys(pairs))


def _by_votes(fingerprints: Array, sets: Integers) -> tuple[Integers, Floats]:
    """Let each keypoint vote for the photo with its nearest. Returns pairs and their shares."""
    counts, photos = fingerprints["count"], len(sets)
    owners, slots = np.nonzero(np.arange(MOST_KEYPOINTS) < counts[:, None])

    def descriptors(rows: Integers) -> Floats:
        return unit_rows(fingerprints["descriptors"][owners[rows], slots[rows]])

    ballots = [np.empty(0, int)]
    for rows in buckets(descriptors, len(owners), _KEYPOINTS_A_BUCKET) if len(owners) else ():
        points, voters = descriptors(rows), owners[rows]
        likeness = points @ points.T
        likeness[sets[voters, None] == sets[voters]] = 0
        chosen = voters[likeness.argmax(axis=1)]
        cast = sets[voters] != sets[chosen]
        ballots.append((np.minimum(voters, chosen) * photos + np.maximum(voters, chosen))[cast])
    codes, votes = np.unique(np.concatenate(ballots), return_counts=True)
    pairs = np.column_stack(np.divmod(codes, photos))
    shares = votes / (2 * np.sqrt((counts[pairs] + 4).prod(axis=1)))
    return pairs[shares >= _LEAST_VOTES], shares[shares >= _LEAST_VOTES]


def _by_pose(fingerprints: Array, sets: Integers) -> tuple[Integers, Floats]:
    """Pair each photo with those whose patches are most like its own. Returns their likeness."""
    patches = fingerprints["patch"]

    def flipped(rows: Integers) -> list[Floats]:
        return [unit_rows(patches[rows, ::down, ::across]) for down, across in FLIPS]

    pairs, likenesses = [], []
    for rows in buckets(lambda rows: np.sum(flipped(rows), axis=0), len(sets), _PHOTOS_A_BUCKET):
        ways = flipped(rows)
        likeness = np.array([ways[0] @ others.T for others in ways]).max(axis=0)
        likeness[sets[rows, None] == sets[rows]] = 0
        nearest = np.argsort(-likeness, axis=1)[:, :_RIVAL]
        best = np.take_along_axis(likeness, nearest, axis=1)
        telling = 1 - best < _SMALL_SHARE * (1 - best[:, -1:])
        telling[:, 0] |= fingerprints["count"][rows] < _FEW_KEYPOINTS
        at, rank = np.nonzero((telling & (best >= _LEAST_PATCH_LIKENESS))[:, :_BY_POSE])
        pairs.append(np.sort(np.column_stack([rows[at], rows[nearest[at, rank]]]), axis=1))
        likenesses.append(best[at, rank])
    distinct, first = np.unique(np.concatenate(pairs), axis=0, return_index=True)
    return distinct, np.concatenate(likenesses)[first]


def _best_of_each_set(pairs: Integers, merits: Floats, sets: Integers, most: int) -> Iterator[Pair]:
    taken: Counter[int] = Counter()
    for first, second in pairs[np.argsort(-merits, kind="stable")].tolist():
        ends = int(sets[first]), int(sets[second])
        if min(taken[end] for end in ends) < most:
            yield first, second
        taken.update(ends)
