"""The progress bar."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_WATCHER: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Callable[[str, int, int], None]) -> Iterator[None]:
    """Send this thread's progress to `watcher`, as a label, a count and a total, not to a bar."""
    before = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(before)


def tracked[Item](items: Iterable[Item], label: str, total: int, *, show: bool) -> Iterator[Item]:
    """Yield `items`, with a bar on stderr once the work has lasted long enough to wait for."""
    if (watcher := _WATCHER.get()) is not None:
        watcher(label, 0, total)
        for done, item in enumerate(items, 1):
            yield item
            watcher(label, done, total)
        return
    if not show or total < 2 or sys.stderr is None:
        yield from items
        return
    from tqdm import tqdm

    terminal = sys.stderr.isatty()
    yield from tqdm(
        items,
        desc=label,
        total=total,
        leave=not terminal,
        delay=0.5 if terminal else 3,
        mininterval=0.1 if terminal else 5,
        bar_format="{desc} {bar} {n_fmt}/{total_fmt}, {remaining} left",
    )
