"""The size at which a picture is measured."""

from dataclasses import dataclass
from typing import Literal

LATEST_DECODING = 2


@dataclass(frozen=True)
class View:
    """`full` keeps the photo's pixels; `square` stretches the whole frame to `side` x `side`.

    `within` shrinks it, in proportion, until it fits that square. `decoding` is the version of the
    rules by which a file becomes pixels: a saved model keeps the one that it was trained with.
    """

    fit: Literal["full", "square", "within"] = "full"
    side: int = 0
    decoding: int = LATEST_DECODING

    def shape(self, rows: int, columns: int) -> tuple[int, int]:
        """Return the (rows, columns) that a picture of this size is resized to."""
        if self.fit == "square":
            return self.side, self.side
        scale = min(1, self.side / max(rows, columns)) if self.fit == "within" else 1
        return max(1, round(rows * scale)), max(1, round(columns * scale))
