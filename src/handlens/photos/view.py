"""The size at which a picture is measured."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class View:
    """`full` keeps the photo's pixels; `square` stretches the whole frame to `side` x `side`."""

    fit: Literal["full", "square"] = "full"
    side: int = 0

    def shape(self, rows: int, columns: int) -> tuple[int, int]:
        """Return the (rows, columns) that a picture of this size is resized to."""
        return (rows, columns) if self.fit == "full" else (self.side, self.side)
