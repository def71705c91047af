"""Work on many photos at once, with a bounded number in hand."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np

from handlens.extraction.cores import CORES
from handlens.support.errors import UsageError
from handlens.support.progress import tracked

#: Threads only hinder each other at work of under this many seconds an item, such as reading small
#: photos' cached values. Among so many items, finding that out costs little.
_QUICK, _MANY = 0.001, 250
#: The first items may take this many seconds more, since they fill caches.
_WARMING = 0.05


@dataclass(frozen=True)
class Reading:
    """How photos are read. None of it changes a result. `jobs` None or -1 means every core."""

    jobs: int | None = None
    cache: bool = True
    progress: bool = True
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1) and not 1 <= (self.jobs or 0) <= 1024:
            raise UsageError(f"jobs must be from 1 to 1024, not {self.jobs}")

    @property
    def threads(self) -> int:
        return self.jobs if self.jobs is not None and self.jobs > 0 else CORES


def in_order[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    reading: Reading,
    label: str = "Reading photos",
) -> Iterator[Result]:
    """Yield `work(item)` for each item in turn. Slow work is done on threads, a little ahead."""

    def results() -> Iterator[Result]:
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise each
        # photo's buffers are paged in afresh, which takes a tenth of the time at full size.
        np.empty(31 * 2**20, np.uint8)
        if len(items) == 1:
            yield work(items[0])
            return
        done, spare = 0, _WARMING if len(items) >= _MANY else 0
        while spare > 0 and done < len(items):
            start, result = time.perf_counter(), work(items[done])
            done, spare = done + 1, spare + _QUICK - (time.perf_counter() - start)
            yield result
        pool = ThreadPoolExecutor(reading.threads)
        pending: deque[Future[Result]] = deque()
        try:
            for item in islice(items, done, None):
                pending.append(pool.submit(work, item))
                if len(pending) > 8 * reading.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    return tracked(results(), label, len(items), show=reading.progress)
