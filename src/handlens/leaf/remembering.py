"""Outlines in the cache, so that a second run over the same photos need not find them again."""

import hashlib
import json
import zlib
from dataclasses import asdict, replace

import numpy as np

from handlens.extraction.cache import FeatureCache
from handlens.extraction.extract import cache_key
from handlens.leaf.finding import Outlined, as_given, outline_leaves
from handlens.leaf.shipped import shipped_head
from handlens.outlines.greys import DAMAGE
from handlens.outlines.head import PixelHead
from handlens.outlines.shot import Shot
from handlens.photos.view import View


def remembered_leaves(
    shot: Shot, view: View, taught: PixelHead | None, cache: FeatureCache
) -> Outlined:
    """Return `outline_leaves` of the shot's picture, from the cache if it is there."""
    heads = [*filter(None, (taught, shipped_head()))]
    weights = b"".join(head.ridge.tobytes() + head.network.first.tobytes() for head in heads)
    key = cache_key(["leaves", asdict(view), hashlib.sha256(weights).hexdigest()])
    if (stored := cache.get(shot.digest, key)) is None:
        found = outline_leaves(shot.picture, taught)
        packed = json.dumps(found.doubts).encode() + b"\n" + found.greys.tobytes()
        cache.put(shot.digest, key, zlib.compress(packed, 1))
        return found
    doubts, _, greys = zlib.decompress(stored).partition(b"\n")
    kinds = next(head.kinds for head in heads if head.taught[DAMAGE])
    found = as_given(np.frombuffer(greys, np.uint8).reshape(shot.picture.shape[:2]), kinds)
    return replace(found, doubts=json.loads(doubts))
