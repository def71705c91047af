"""Hashes by which a model knows its training photos again, though it keeps no picture."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from handlens.photos.find import normalised
from handlens.splits.duplicates import turned
from handlens.support.typed import Array, Integers, Mask

_FREQUENCIES = 16
#: A copy's look hash differs in fewer bits than this, of 256.
_MOST_BITS = 12
#: In a larger set, only this many photos are compared with all others; the rest take their radius.
_MOST_COMPARED = 2000


@dataclass(frozen=True, eq=False)
class Seen:
    """For each training photo: 16 bytes of its SHA-256, a 32-byte hash of its look, and a radius.

    A look within fewer bits than the radius is a copy. The radius is half the way to the nearest
    other training photo, so it is small where distinct photos look alike. `relatives` has 16
    bytes of hash for each named training group, and for each test photo that was tied to one.
    """

    digests: Array
    looks: Array
    radii: Array
    relatives: Array | None = None

    @classmethod
    def of(cls, digests: Sequence[bytes], sketches: Array, specimens: Integers) -> Self:
        looks = _looks(sketches)
        nearest = np.full(len(specimens), 255)
        sample = np.random.default_rng(0).permutation(len(specimens))[:_MOST_COMPARED]
        for row in sample:
            nearest[row] = _bits_apart(looks[0], looks[:, row])[specimens != specimens[row]].min(
                initial=255
            )
        # One photo's nearest neighbour may lie far off by chance; the set's closest pairs do not.
        radii = np.minimum(nearest // 2, np.quantile(nearest[sample], 0.01) // 2)
        short = np.frombuffer(b"".join(digest[:16] for digest in digests), np.uint8)
        return cls(short.reshape(-1, 16), looks[0], np.minimum(radii, _MOST_BITS).astype(np.uint8))

    def with_relatives(self, groups: Iterable[str], digests: Iterable[bytes]) -> Self:
        """Also remember these names of groups, and the photos with these digests."""
        keys = {*(_group_key(name) for name in groups if name), *digests}
        hashes = b"".join(sorted(map(self._salted, keys)))
        return (
            replace(self, relatives=np.frombuffer(hashes, np.uint8).reshape(-1, 16))
            if keys
            else self
        )

    def contains(self, digests: Sequence[bytes], sketches: Array, groups: Sequence[str]) -> Mask:
        """Tell for each photo whether it is a training photo, a copy of one, or of their groups."""
        known = {row.tobytes() for row in self.digests}
        relatives = set() if self.relatives is None else {row.tobytes() for row in self.relatives}
        looks = _looks(sketches)
        return np.array(
            [
                digest[:16] in known
                or not relatives.isdisjoint(map(self._salted, (digest, _group_key(group))))
                or (_bits_apart(self.looks, looks[:, row]) < self.radii).any()
                for row, (digest, group) in enumerate(zip(digests, groups, strict=True))
            ],
            bool,
        )

    def _salted(self, key: bytes) -> bytes:
        """Hash with the first photo's digest, so that one name looks different in each model."""
        return hashlib.sha256(self.digests[0].tobytes() + key).digest()[:16]


def _group_key(name: str) -> bytes:
    return normalised(name).casefold().encode(errors="surrogatepass")


def _looks(sketches: Array) -> Array:
    """Return the signs of the lowest cosine frequencies, as (8 turns, photos, 32 bytes)."""
    side = sketches["grey"].shape[1]
    waves = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(side) + 0.5) / side)
    looks = np.empty((8, len(sketches), _FREQUENCIES**2 // 8), np.uint8)
    for start in range(0, len(sketches), 256):
        part = slice(start, start + 256)
        for turn in range(8):
            signs = waves @ turned(sketches["grey"][part], turn).astype(float) @ waves.T > 1e-6
            looks[turn, part] = np.packbits(signs.reshape(len(signs), -1), axis=1)
    return looks


def _bits_apart(looks: Array, turns: Array) -> Array:
    """Return how many bits each of `looks` differs from the nearest of one photo's `turns`."""
    known, asked = (np.ascontiguousarray(bits).view(np.uint64) for bits in (looks, turns))
    apart = np.zeros((len(asked), len(known)), np.uint16)
    for word in range(known.shape[1]):
        apart += np.bitwise_count(known[:, word] ^ asked[:, word, None])
    return np.asarray(apart.min(axis=0))
