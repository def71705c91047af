"""Photos to feature rows, through the cache."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import IO

import cv2
import numpy as np
import PIL.Image

import handlens
from handlens.extraction.cache import FeatureCache
from handlens.extraction.changes import Change
from handlens.extraction.cluster import computing, portable
from handlens.extraction.fingerprint import FINGERPRINT, fingerprint_of
from handlens.extraction.sketch import SKETCH, SKETCH_VIEW, sketch_of
from handlens.extraction.steps import Columns, Step, are_private, columns_of, measure
from handlens.extraction.workers import Reading, in_order
from handlens.photos.decode import decoded
from handlens.photos.facts import facts_of
from handlens.photos.source import Photo, Skipped
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array, Floats, Integers

_LOOKS = np.dtype([("sketch", SKETCH), ("fingerprint", FINGERPRINT)])
_NO_PHOTO = bytes(32)


@dataclass(frozen=True)
class Measured:
    """One photo's values and the SHA-256 of its content.

    `looks` has its `sketch` and `fingerprint`, if sketches were asked for.
    """

    values: Floats
    digest: bytes
    looks: Array | None


@dataclass(frozen=True)
class FeatureTable:
    """One row for each readable photo; `kept` says which of the given photos those are."""

    values: Floats
    columns: Columns
    kept: Integers
    digests: list[bytes]
    sketches: Array
    fingerprints: Array
    skipped: list[Skipped]


def measure_photos(
    photos: Sequence[Photo],
    steps: Sequence[Step],
    reading: Reading,
    *,
    sketches: bool = False,
    dtype: str = "float32",
    changes: Sequence[Change] | None = None,
    known: Mapping[bytes, Floats] | None = None,
) -> Iterator[Measured | Skipped]:
    """Yield each photo's measurements, or why it has none, in order.

    With `changes`, each photo is measured after its change. `known` has the values of photos that
    were measured already, by their digests.
    """
    steps_key, looks_key = values_key(steps, dtype), cache_key(str(_LOOKS))

    def one(index: int) -> Measured | Skipped:
        photo, change = photos[index], changes[index] if changes else None
        key = steps_key + (cache_key(photo.px_per_mm) if photo.px_per_mm else b"")
        key += cache_key(asdict(change)) if change else b""
        try:
            with photo.opened() as (content, digest):
                stored = cache.get(digest, key)
                values = (
                    (known or {}).get(digest) if stored is None else np.frombuffer(stored, dtype)
                )
                stored = cache.get(digest, looks_key) if sketches else None
                looks = None if stored is None else np.frombuffer(stored, _LOOKS)
                wanted = steps if values is None else [], sketches and looks is None
                parts, new_looks = list[Floats](), None
                if any(wanted):
                    parts, new_looks = call(
                        _compute, portable(content, reading), *wanted, photo.px_per_mm, change
                    )
        except UnreadablePhotoError as error:
            return Skipped(photo.path, str(error))
        if values is None:
            values = np.concatenate([np.empty(0), *parts], dtype=dtype)
            cache.put(digest, key, values.tobytes())
        if new_looks is not None:
            looks = new_looks
            cache.put(digest, looks_key, looks.tobytes())
        return Measured(values, digest, looks)

    with (
        closing(FeatureCache(enabled=reading.cache and not are_private(steps))) as cache,
        computing(reading) as (call, busy),
    ):
        label = "Trying other light" if changes else "Reading photos"
        yield from in_order(one, range(len(photos)), busy, label)


def extract(
    photos: Sequence[Photo],
    steps: Sequence[Step],
    reading: Reading,
    *,
    sketches: bool = False,
    dtype: str = "float32",
    known: Mapping[bytes, Floats] | None = None,
) -> FeatureTable:
    """Collect `measure_photos` into one table."""
    columns = remembered_columns(steps, reading)
    values = np.empty((len(photos), len(columns.names)), dtype)
    records, fingerprints = (
        np.zeros(len(photos) if sketches else 0, kind) for kind in (SKETCH, FINGERPRINT)
    )
    kept: list[int] = []
    digests, skipped = [], []
    rows = measure_photos(photos, steps, reading, sketches=sketches, dtype=dtype, known=known)
    for index, row in enumerate(rows):
        if isinstance(row, Skipped):
            skipped.append(row)
            continue
        values[len(kept)] = row.values
        if row.looks is not None:
            records[len(kept)], fingerprints[len(kept)] = row.looks[0]
        kept.append(index)
        digests.append(row.digest)
    count = len(kept)
    return FeatureTable(
        values[:count],
        columns,
        np.array(kept, int),
        digests,
        records[:count],
        fingerprints[:count],
        skipped,
    )


def remembered_columns(steps: Sequence[Step], reading: Reading) -> Columns:
    """Return `columns_of` through the cache, so that a run on cached photos loads no network."""
    key = values_key(steps)
    with closing(FeatureCache(enabled=reading.cache and not are_private(steps))) as cache:
        if (stored := cache.get(_NO_PHOTO, key)) is not None:
            return Columns(*json.loads(stored))
        columns = columns_of(steps)
        cache.put(_NO_PHOTO, key, json.dumps([columns.names, columns.steps]).encode())
        return columns


def _compute(
    content: IO[bytes] | PIL.Image.Image,
    steps: Sequence[Step],
    with_sketch: bool,
    px_per_mm: float | None,
    change: Change | None,
) -> tuple[list[Floats], Array | None]:
    """Decode once for each view, so that no step's values depend on which others there are."""
    if change is not None:
        content = change.applied(content, [step.view for step in steps])
    parts: dict[int, Floats] = {}
    looks = None
    views = [step.view for step in steps]
    for view in dict.fromkeys([*views, SKETCH_VIEW] if with_sketch else views):
        of_view = {index: step for index, step in enumerate(steps) if step.view == view}
        with decoded(content, view) as picture:
            parts.update(
                zip(of_view, measure(picture, list(of_view.values()), px_per_mm), strict=True)
            )
            if with_sketch and view == SKETCH_VIEW:
                facts, looks = facts_of(content), np.zeros(1, _LOOKS)
                looks["sketch"] = sketch_of(picture, facts)
                looks["fingerprint"] = fingerprint_of(picture, facts)
    return [parts[index] for index in range(len(steps))], looks


def values_key(steps: Sequence[Step], dtype: str = "float32") -> bytes:
    return cache_key([dtype, [asdict(step) for step in steps]])


def cache_key(description: object) -> bytes:
    makers = [handlens.__version__, PIL.__version__, cv2.__version__]
    text = json.dumps(
        [makers, description], sort_keys=True, default=lambda value: np.asarray(value).tolist()
    )
    return hashlib.sha256(text.encode()).digest()[:16]
