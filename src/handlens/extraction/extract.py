"""Photos to feature rows, through the cache."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import IO

import cv2
import numpy as np
import PIL.Image

import handlens
from handlens.extraction.cache import FeatureCache
from handlens.extraction.cluster import computing, portable
from handlens.extraction.sketch import SKETCH, SKETCH_VIEW, sketch_of
from handlens.extraction.steps import Columns, Step, columns_of, measure
from handlens.extraction.workers import Reading, in_order
from handlens.photos.decode import decoded
from handlens.photos.facts import facts_of
from handlens.photos.source import Photo, Skipped
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array, Floats, Integers


@dataclass(frozen=True)
class Measured:
    """One photo's values, the SHA-256 of its content, and its `SKETCH` if that was asked for."""

    values: Floats
    digest: bytes
    sketch: Array | None


@dataclass(frozen=True)
class FeatureTable:
    """One row for each readable photo; `kept` says which of the given photos those are."""

    values: Floats
    columns: Columns
    kept: Integers
    digests: list[bytes]
    sketches: Array
    skipped: list[Skipped]


def measure_photos(
    photos: Sequence[Photo],
    steps: Sequence[Step],
    reading: Reading,
    *,
    sketches: bool = False,
    dtype: str = "float32",
) -> Iterator[Measured | Skipped]:
    """Yield each photo's measurements, or why it has none, in order."""
    values_key = cache_key([dtype, [asdict(step) for step in steps]])
    sketch_key = cache_key(str(SKETCH))

    def one(photo: Photo) -> Measured | Skipped:
        try:
            with photo.opened() as (content, digest):
                key = digest + values_key + (cache_key(photo.px_per_mm) if photo.px_per_mm else b"")
                stored = cache.get(key)
                values = None if stored is None else np.frombuffer(stored, dtype)
                stored = cache.get(digest + sketch_key) if sketches else None
                sketch = None if stored is None else np.frombuffer(stored, SKETCH)
                wanted = steps if values is None else [], sketches and sketch is None
                parts, new_sketch = list[Floats](), None
                if any(wanted):
                    parts, new_sketch = call(
                        _compute, portable(content, reading), *wanted, photo.px_per_mm
                    )
        except UnreadablePhotoError as error:
            return Skipped(photo.path, str(error))
        if values is None:
            values = np.concatenate([np.empty(0), *parts], dtype=dtype)
            cache.put(key, values.tobytes())
        if new_sketch is not None:
            sketch = new_sketch
            cache.put(digest + sketch_key, sketch.tobytes())
        return Measured(values, digest, sketch)

    biometric = any(step.subject in ("face", "face-oval") for step in steps)
    with (
        closing(FeatureCache(enabled=reading.cache and not biometric)) as cache,
        computing(reading) as (call, busy),
    ):
        yield from in_order(one, photos, busy)


def extract(
    photos: Sequence[Photo],
    steps: Sequence[Step],
    reading: Reading,
    *,
    sketches: bool = False,
    dtype: str = "float32",
) -> FeatureTable:
    """Collect `measure_photos` into one table."""
    columns = columns_of(steps)
    values = np.empty((len(photos), len(columns.names)), dtype)
    records = np.zeros(len(photos) if sketches else 0, SKETCH)
    kept: list[int] = []
    digests, skipped = [], []
    rows = measure_photos(photos, steps, reading, sketches=sketches, dtype=dtype)
    for index, row in enumerate(rows):
        if isinstance(row, Skipped):
            skipped.append(row)
            continue
        values[len(kept)] = row.values
        if row.sketch is not None:
            records[len(kept)] = row.sketch[0]
        kept.append(index)
        digests.append(row.digest)
    count = len(kept)
    return FeatureTable(
        values[:count], columns, np.array(kept, int), digests, records[:count], skipped
    )


def _compute(
    content: IO[bytes] | PIL.Image.Image,
    steps: Sequence[Step],
    with_sketch: bool,
    px_per_mm: float | None,
) -> tuple[list[Floats], Array | None]:
    """Decode once for each view, so that no step's values depend on which others there are."""
    parts: dict[int, Floats] = {}
    sketch = None
    for view in dict.fromkeys([step.view for step in steps] + [SKETCH_VIEW] * with_sketch):
        own = {index: step for index, step in enumerate(steps) if step.view == view}
        with decoded(content, view) as picture:
            parts.update(zip(own, measure(picture, list(own.values()), px_per_mm), strict=True))
            if with_sketch and view == SKETCH_VIEW:
                sketch = sketch_of(picture, facts_of(content))
    return [parts[index] for index in range(len(steps))], sketch


def cache_key(description: object) -> bytes:
    makers = [handlens.__version__, PIL.__version__, cv2.__version__]
    text = json.dumps(
        [makers, description], sort_keys=True, default=lambda value: np.asarray(value).tolist()
    )
    return hashlib.sha256(text.encode()).digest()[:16]
