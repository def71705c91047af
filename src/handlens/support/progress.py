"""The progress bar."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def tracked(items: Iterable[Item], label: str, total: int, *, show: bool) -> Iterator[Item]:
    """Yield `items`, with a bar on stderr once the work has lasted long enough to wait for."""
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
