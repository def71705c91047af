"""Joining the photos that can be laid over each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from handlens.extraction.cache import FeatureCache
from handlens.extraction.extract import cache_key
from handlens.extraction.workers import Reading, in_order
from handlens.splits.alignment import Match, Print, match
from handlens.splits.candidates import Pair, candidate_pairs
from handlens.splits.components import Components
from handlens.support.typed import Array, Integers

#: A photo's best candidates may all be of its own burst, so sets that have grown look again.
_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Matcher:
    """Compares the photos that have these `digests` and `fingerprints`, through the cache."""

    digests: Sequence[bytes]
    fingerprints: Array
    cache: FeatureCache
    reading: Reading

    def matches(self, pairs: Sequence[Pair], *, unmoved_first: bool = False) -> list[Match]:
        kind = cache_key(["match", unmoved_first])

        def one(pair: Pair) -> Match:
            # In the order of their content, so that renaming photos changes no answer.
            first, second = sorted(pair, key=self.digests.__getitem__)
            place = self.digests[first], kind + self.digests[second]
            if (stored := self.cache.get(*place)) is not None:
                return Match(*np.frombuffer(stored).tolist())
            prints = (Print(self.fingerprints[row]) for row in (first, second))
            found = match(*prints, unmoved_first=unmoved_first)
            self.cache.put(*place, np.array(found).tobytes())
            return found

        return list(in_order(one, pairs, self.reading, "Comparing photos"))

    def grown(self, rows: Integers, sets: Integers, accepts: Callable[[Match], bool]) -> Integers:
        """Return new numbers for the `sets` of these rising `rows`, with accepted pairs joined."""
        components, tried = Components(len(rows)), set[Pair]()
        components.join_equal(sets.tolist())
        whole = len(rows) == len(self.fingerprints)
        fingerprints = self.fingerprints if whole else self.fingerprints[rows]
        for _ in range(_ROUNDS):
            proposed = candidate_pairs(fingerprints, components.numbers())
            pairs = [pair for pair in proposed if pair not in tried]
            tried.update(pairs)
            found = self.matches([(int(rows[one]), int(rows[other])) for one, other in pairs])
            accepted = [pair for pair, how in zip(pairs, found, strict=True) if accepts(how)]
            if not accepted:
                break
            for pair in accepted:
                components.join(*pair)
        return components.numbers()
