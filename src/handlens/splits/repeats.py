"""Which photos of one call are the same photo, so that a lot or a plot counts it once."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import cv2
import numpy as np

from handlens.extraction.sketch import SKETCH, SKETCH_VIEW
from handlens.extraction.workers import Reading, in_order
from handlens.photos.decode import decoded
from handlens.photos.facts import facts_of
from handlens.photos.source import Photo
from handlens.splits.duplicates import duplicate_groups
from handlens.support.errors import UnreadablePhotoError

#: The status of a photo that is left out because the same one was counted.
DUPLICATE = "duplicate"
#: Finer than a sketch, because two trays on one sheet differ only in their small grains.
_THUMBNAILS = np.dtype(
    [("grey", np.uint8, (SKETCH_VIEW.side,) * 2), ("colour", SKETCH["colour"]), ("pixels", int)]
)


class Repeats(NamedTuple):
    """`same` has a number for each photo, which its copies share.

    `order` lists the photos' indices so that the copy to count is met first: the largest, and of
    equals "a.jpg" before "a - Copy.jpg".
    """

    same: list[int]
    order: list[int]


def find_repeats(photos: Sequence[Photo], reading: Reading) -> Repeats:
    """Find identical files, and copies that were resized, saved again, flipped or turned."""
    if len(photos) < 2:
        return Repeats([0] * len(photos), [0] * len(photos))
    thumbnails = np.zeros(len(photos), _THUMBNAILS)

    def read(index: int) -> bytes:
        try:
            with photos[index].opened() as (content, digest), decoded(content, SKETCH_VIEW) as rgb:
                facts = facts_of(content)
                thumbnails[index] = (
                    cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY),
                    cv2.resize(rgb, SKETCH["colour"].shape[:2], interpolation=cv2.INTER_AREA),
                    facts.long_side * facts.short_side,
                )
                return digest
        except UnreadablePhotoError:
            return b"%d" % index  # with a blank thumbnail, which resembles no other

    digests = list(in_order(read, range(len(photos)), reading, "Looking for copies"))
    same = duplicate_groups(digests, thumbnails).tolist()

    def rank(index: int) -> tuple[int, int, int]:
        return same[index], -thumbnails["pixels"][index], len(PurePath(photos[index].path).name)

    return Repeats(same, sorted(range(len(photos)), key=rank))


def duplicate_of(original: Photo) -> str:
    """Return the reason that a duplicate's row gives."""
    return f"it is the same photo as {original.path}, and copies count once"
