"""Teaching an outliner, and scoring it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from handlens.extraction.workers import Reading, in_order
from handlens.outlines.appearance import MOST_PATCHES, Appearance, appearance_of
from handlens.outlines.fitting import fit_head, lesson_of, taught_by
from handlens.outlines.greys import DAMAGE, Kinds, kinds_of
from handlens.outlines.head import outline_of
from handlens.outlines.marked import Marked, find_pairs, read_marked
from handlens.outlines.outliner import Outliner
from handlens.outlines.score import overlap_shares, pooled_score
from handlens.photos.source import Skipped, report_unreadable
from handlens.support.errors import HandlensError
from handlens.support.public import public
from handlens.support.typed import Array, PathLike, Pixels

#: With more marked photos than this, several are left out at a time.
_MOST_FOLDS = 12
_PIXELS_A_PATCH, _FEWEST_PATCHES = 400, 196


@public
def teach(
    marked: PathLike,
    *,
    kinds: Mapping[str, int] | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Outliner:
    """Learn to outline leaves or grains, and their damage, from a few marked photos.

    Parameters
    ----------
    marked : path
        A folder or zip in which x.jpg has x.mask.png or x.strokes.png. In those, background is 0,
        sound is 128 and damaged is 255. Strokes are transparent where nothing is marked.
    kinds : dict, optional
        Further kinds of damage, each with its grey, such as ``{"halo": 200}``.

    Returns
    -------
    Outliner

    Examples
    --------
    >>> outliner = handlens.teach("marked")
    >>> outliner.score.damage_iou > 0.8
    True
    """
    named, reading = kinds_of(kinds), Reading(jobs, progress=progress)
    pairs = find_pairs(Path(marked))
    read = list(in_order(lambda pair: read_marked(pair, named), pairs, reading))
    report_unreadable(skipped := [item for item in read if isinstance(item, Skipped)], len(read))
    photos = [item for item in read if isinstance(item, Marked)]
    for grey, name in [*named.items()][1:]:
        if not any((photo.marks == grey).any() for photo in photos):
            raise HandlensError(f"no marks in {marked} have the grey {grey} of '{name}'")
    outliner = taught_outliner(photos, named, reading)
    return Outliner(outliner.head, outliner.score, skipped)


def patches_for(pictures: Sequence[Pixels]) -> int:
    """Return how many patches suit pictures of these sizes."""
    usual = np.median([picture[..., 0].size for picture in pictures])
    return int(np.clip(usual / _PIXELS_A_PATCH, _FEWEST_PATCHES, MOST_PATCHES))


def taught_outliner(
    photos: Sequence[Marked], kinds: Kinds, reading: Reading, patches: int | None = None
) -> Outliner:
    """Fit a head to all the photos, and score one that is fitted without each."""
    count = patches or patches_for([photo.picture for photo in photos])
    appearances: list[Appearance] = list(
        in_order(lambda photo: appearance_of(photo.picture, count), photos, reading)
    )
    lessons = [
        lesson_of(*pair)
        for pair in zip(appearances, (photo.marks for photo in photos), strict=True)
    ]
    head, folds = fit_head(lessons, kinds, count), min(len(photos), _MOST_FOLDS)

    def left_out(fold: int) -> dict[int, Array]:
        others = [lesson for place, lesson in enumerate(lessons) if place % folds != fold]
        if not others or taught_by(others, kinds)[: DAMAGE + 1] != head.taught[: DAMAGE + 1]:
            return {}
        without = fit_head(others, kinds, count)
        return {
            place: overlap_shares(outline_of(without, appearances[place]), photos[place].marks)
            for place in range(fold, len(photos), folds)
        }

    parts = list(in_order(left_out, range(folds), reading, "Scoring"))
    if not all(parts):  # what only one photo shows cannot be tested on another
        return Outliner(head)
    shares = {place: share for part in parts for place, share in part.items()}
    paths, marks = zip(
        *((photos[place].path, photos[place].marks) for place in shares), strict=True
    )
    return Outliner(head, pooled_score([*shares.values()], paths, marks, [*kinds.values()]))
