"""Check photos: the random sample that keeps a score fair while hard photos are picked.

All photos are put in an order that only looks random, since it follows from each file's name and
size. Suggestions always include the next few in that order. So the photos before the first
unlabelled one are a random sample, and any later run can find them without a record.
"""

import contextlib
import hashlib
import math
import os
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath

from handlens.photos.find import list_photos, normalised
from handlens.photos.source import Photo, PhotoFile

#: One suggestion in this many is a check photo.
CHECK_EVERY = 6
#: A table counts as made from suggestions if chance would give it so many check photos less often.
_LUCK = 1 / 2000
#: The same for photos that have left their pool. Every set is put to this test, so it is stricter.
_LUCK_ALONE = 1 / 10_000


def draw_of(photo: Photo) -> bytes:
    """Return the key by which the photo takes its place in the order."""
    size = 0
    if isinstance(photo, PhotoFile):
        with contextlib.suppress(OSError, ValueError):
            size = photo.member.file_size if photo.member else photo.on_disk.stat().st_size
    name = normalised(PurePath(photo.path).name)
    return hashlib.sha256(f"{size} {name}".encode(errors="replace")).digest()


def check_photos(labelled: Sequence[bytes], unlabelled: Collection[bytes]) -> list[bool]:
    """From the photos' draws, tell for each labelled one whether it is a check photo."""
    first = min(unlabelled, default=b"\xff" * 33)
    return [draw < first for draw in labelled]


def crowded_at_the_start(draws: Sequence[bytes]) -> list[bool] | None:
    """Tell for each photo whether it is a check photo, without the pool; None if none seems to be.

    The first few of a large pool lie far closer to the start of the order than chance would put
    the first few of these photos alone.
    """
    from scipy.special import betainc

    distinct = sorted(set(draws))
    if not (due := len(distinct) // CHECK_EVERY):
        return None
    last = distinct[due - 1]
    chance = betainc(due, len(distinct) - due + 1, int.from_bytes(last) / 256 ** len(last))
    return [draw <= last for draw in draws] if chance < _LUCK_ALONE else None


def unlisted_beside(photos: Sequence[Photo]) -> list[PhotoFile]:
    """Return the other photos in the folders that hold these."""
    listed = {normalised(os.path.abspath(photo.path)) for photo in photos}
    folders = sorted({Path(os.path.abspath(photo.path)).parent for photo in photos})
    return [
        photo
        for folder in folders
        if os.path.isdir(folder) and os.access(folder, os.R_OK)
        for _, photo in list_photos(folder, deepest=0).photos
        if normalised(photo.path) not in listed
    ]


def shows_suggestions(checks: int, labelled: int, unlabelled: int) -> bool:
    """Tell whether so many check photos among the labelled ones can hardly be chance."""
    return math.prod((labelled - at) / (labelled + unlabelled - at) for at in range(checks)) < _LUCK
