"""Measured trays in the cache, so that a second run over the same photos need not count again."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace

from handlens.extraction.cache import FeatureCache
from handlens.extraction.extract import cache_key
from handlens.extraction.workers import Reading
from handlens.grain.corrections import Correction
from handlens.grain.measuring import Asked, Measured, measure_photo
from handlens.grain.rows import Grain, TrayRow
from handlens.learning.stored import flattened
from handlens.photos.source import Photo
from handlens.support.errors import UnreadablePhotoError


def key_of(asked: Asked) -> bytes:
    """Return a key that changes with all that is asked, its model's and outliner's weights too."""
    weights, model, outlines = hashlib.sha256(), asked.model, asked.outlines
    for array in flattened(model.judge.saved()).values() if model else ():
        weights.update(array.tobytes())
    if outlines:
        weights.update(outlines.ridge.tobytes() + outlines.network.first.tobytes())
    plain = asdict(replace(asked, model=None, outlines=None))
    about = model and [model.classes, asdict(model.recipe)], outlines and outlines.taught
    return cache_key(["tray", plain, about, weights.hexdigest()])


def remembered(
    photo: Photo,
    corrections: Sequence[Correction],
    asked: Asked,
    reading: Reading,
    cache: FeatureCache,
    key: bytes,
) -> Measured:
    """Return `measure_photo`, from the cache if it is there. `key` is `key_of(asked)`."""
    key += cache_key([photo.px_per_mm, [*map(asdict, corrections)]])
    try:
        with photo.opened() as (_, digest):
            stored = cache.get(digest, key)
    except UnreadablePhotoError as error:
        return Measured(TrayRow(photo.path, "unreadable", str(error)))
    if stored is not None:
        return _unpacked(stored, photo.path)
    measured = measure_photo(photo, corrections, asked, reading)
    if measured.row.status != "unreadable":  # the cause may pass, as a lack of memory does
        cache.put(digest, key, _packed(measured))
    return measured


def _packed(measured: Measured) -> bytes:
    """Join the row, without its path, and the files. Two lengths stand before them."""
    row = vars(measured.row) | {"grains": [vars(one) | {"path": ""} for one in measured.row.grains]}
    text = zlib.compress(json.dumps(row | {"path": ""}).encode(), 1)
    overlay, mask = measured.overlay or b"", measured.mask or b""
    return b"%d %d " % (len(text), len(overlay)) + text + overlay + mask


def _unpacked(stored: bytes, path: str) -> Measured:
    *lengths, content = stored.split(b" ", 2)
    start, size = map(int, lengths)
    row = json.loads(zlib.decompress(content[:start])) | {"path": path}
    row["grains"] = [Grain(**grain | {"path": path}) for grain in row["grains"]]
    overlay, mask = content[start : start + size], content[start + size :]
    return Measured(TrayRow(**row), overlay or None, mask or None)
