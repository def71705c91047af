"""Models and galleries that stay in memory between requests."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path


class Loaded[Content]:
    """The `most` files that were last asked for. A file that has changed is loaded again."""

    def __init__(self, load: Callable[[Path], Content], most: int) -> None:
        @lru_cache(most)
        def as_of(path: Path, changed: int) -> Content:
            return load(path)

        self._as_of, self.clear = as_of, as_of.cache_clear

    def get(self, path: Path) -> Content:
        return self._as_of(path, path.stat().st_mtime_ns)
