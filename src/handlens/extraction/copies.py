"""Features of varied copies of photos, through the cache."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict

import cv2
import numpy as np

from handlens.extraction.cache import FeatureCache
from handlens.extraction.extract import cache_key
from handlens.extraction.steps import Step, measure
from handlens.extraction.variation import Variation, varied
from handlens.extraction.workers import Reading, in_order
from handlens.photos.decode import decoded
from handlens.photos.source import Photo
from handlens.photos.view import View
from handlens.support.typed import Floats, Pixels


def measure_copies(
    photos: Sequence[Photo],
    variations: Sequence[Sequence[Variation]],
    steps: Sequence[Step],
    reading: Reading,
) -> Floats:
    """Return a row for each variation of each photo, in order. The steps share one view."""
    described = cache_key([asdict(step) for step in steps])

    def one(pair: tuple[Photo, Sequence[Variation]]) -> list[bytes]:
        photo, wanted = pair
        with photo.opened() as (content, digest):
            keys = [digest + described + cache_key(asdict(own)) for own in wanted]
            rows = [cache.get(key) or b"" for key in keys]
            if not all(rows):
                with decoded(content, steps[0].view) as picture:
                    for at in (at for at, row in enumerate(rows) if not row):
                        rows[at] = np.concatenate(
                            measure(_at_view(varied(picture, wanted[at]), steps[0].view), steps),
                            dtype="f4",
                        ).tobytes()
                        cache.put(keys[at], rows[at])
        return rows

    with closing(FeatureCache(enabled=reading.cache)) as cache:
        content = b"".join(
            row
            for rows in in_order(one, list(zip(photos, variations, strict=True)), reading)
            for row in rows
        )
    return np.frombuffer(content, np.float32).reshape(sum(map(len, variations)), -1)


def _at_view(picture: Pixels, view: View) -> Pixels:
    return np.asarray(cv2.resize(picture, view.shape(*picture.shape[:2])[::-1]), np.uint8)
