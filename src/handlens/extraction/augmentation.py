"""Augmentation: measuring varied versions of photos, through the cache."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from typing import IO, Any, ClassVar, Protocol

import cv2
import numpy as np
from PIL import Image

from handlens.extraction.cache import FeatureCache
from handlens.extraction.cluster import computing, portable
from handlens.extraction.extract import cache_key
from handlens.extraction.steps import Step, measure
from handlens.extraction.workers import Reading, in_order
from handlens.photos.decode import decoded
from handlens.photos.source import Photo
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Floats, Pixels


class Variation(Protocol):
    """A dataclass whose fields decide, once and for all, what it does to a picture."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def applied(self, picture: Pixels) -> Pixels: ...


#: From the classes' names, one class and a count to that many variations of the class's photos,
#: each with the class of its result: a mirrored left side is a right one.
type Augmenter = Callable[[Sequence[str], int, int], Sequence[tuple[Variation, int]]]


def measure_variations(
    photos: Sequence[Photo],
    variations: Sequence[Sequence[Variation]],
    steps: Sequence[Step],
    reading: Reading,
) -> list[Floats]:
    """Return for each photo a row for each of its variations; none if it can no longer be read.

    The steps share one view.
    """
    described = cache_key([asdict(step) for step in steps])

    def one(pair: tuple[Photo, Sequence[Variation]]) -> Floats:
        photo, wanted = pair
        keys = [
            described + cache_key([type(variation).__name__, asdict(variation)])
            for variation in wanted
        ]
        try:
            with photo.opened() as (content, digest):
                rows = [cache.get(digest, key) or b"" for key in keys]
                if missing := [at for at, row in enumerate(rows) if not row]:
                    found = call(
                        _measured, portable(content, reading), [wanted[at] for at in missing], steps
                    )
                    for at, row in zip(missing, found, strict=True):
                        rows[at] = row
                        cache.put(digest, keys[at], row)
        except UnreadablePhotoError:
            return np.empty(0, np.float32)
        return np.frombuffer(b"".join(rows), np.float32).reshape(len(rows), -1)

    with closing(FeatureCache(enabled=reading.cache)) as cache, computing(reading) as (call, busy):
        pairs = list(zip(photos, variations, strict=True))
        return list(in_order(one, pairs, busy, "Varying photos"))


def _measured(
    content: IO[bytes] | Image.Image, wanted: Sequence[Variation], steps: Sequence[Step]
) -> list[bytes]:
    (view,) = {step.view for step in steps}
    rows = []
    with decoded(content, view) as picture:
        for variation in wanted:
            varied = variation.applied(picture)
            resized = np.asarray(cv2.resize(varied, view.shape(*varied.shape[:2])[::-1]), np.uint8)
            rows.append(np.concatenate(measure(resized, steps), dtype="f4").tobytes())
    return rows
