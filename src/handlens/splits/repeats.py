"""Which photos of one call are the same photo, so that a lot or a plot counts it once."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from handlens.extraction.workers import Reading, in_order
from handlens.photos.source import Photo
from handlens.support.errors import UnreadablePhotoError

#: The status of a photo that is left out because the same one was counted.
DUPLICATE = "duplicate"


def same_photos(photos: Sequence[Photo], reading: Reading) -> list[int]:
    """Return for each photo the index of the first that is the same photo, perhaps its own."""
    digests = in_order(_digest, photos, replace(reading, progress=False))
    firsts: dict[bytes | int, int] = {}
    return [firsts.setdefault(digest or at, at) for at, digest in enumerate(digests)]


def originals_first(photos: Sequence[Photo], same: Sequence[int]) -> list[int]:
    """Order the indices so that "a.jpg" is met before "a - Copy.jpg", and is the one to count."""
    return sorted(
        range(len(photos)), key=lambda at: (same[at], len(PurePath(photos[at].path).name))
    )


def duplicate_of(original: Photo) -> str:
    """Return the reason that a duplicate's row gives."""
    return f"it is the same photo as {original.path}, and copies count once"


def _digest(photo: Photo) -> bytes | None:
    try:
        with photo.opened() as (_, digest):
            return digest
    except UnreadablePhotoError:
        return None
