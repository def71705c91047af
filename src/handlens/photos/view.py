"""How a file becomes pixels, and the size at which they are measured."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from handlens.support.errors import UnknownNameError, UsageError

LATEST_DECODING = 2
_FITS = ("full", "square", "within")
_LONGEST_SIDE = 2**14
#: The bit depths of the data that 16-bit files hold.
DEPTHS = (8, 10, 12, 14, 16)


@dataclass(frozen=True)
class View:
    """The size at which a photo is measured, and how its file becomes pixels.

    Parameters
    ----------
    fit : {"full", "square", "within"}
        "full" keeps the photo's pixels. "square" stretches the whole frame to `side` x `side`.
        "within" shrinks it, in proportion, until it fits that square.
    side : int
        In pixels.
    decoding : int
        The version of the rules for reading files. A saved model keeps the one it was trained with.
    least_bits : int
        A 16-bit picture that does not show its depth is taken to use at least this many bits.
        Training sets it.

    Examples
    --------
    >>> handlens.View("within", 100).shape(300, 400)
    (75, 100)
    """

    fit: Literal["full", "square", "within"] = "full"
    side: int = 0
    decoding: int = LATEST_DECODING
    least_bits: int = DEPTHS[0]

    def __post_init__(self) -> None:
        if self.fit not in _FITS:
            raise UnknownNameError("view", self.fit, _FITS)
        if self.decoding not in (decodings := range(1, LATEST_DECODING + 1)):
            raise UnknownNameError("decoding", self.decoding, decodings)
        if self.fit != "full" and self.side not in range(1, _LONGEST_SIDE + 1):
            raise UsageError(f"a view's side must be from 1 to {_LONGEST_SIDE}, not {self.side}")
        if self.least_bits not in DEPTHS:
            raise UsageError(f"least_bits must be one of {DEPTHS}")

    def decoded_like(self, other: View) -> Self:
        """Return a view of this size that turns files into pixels as `other` does."""
        return replace(self, decoding=other.decoding, least_bits=other.least_bits)

    def shape(self, rows: int, columns: int) -> tuple[int, int]:
        """Return the (rows, columns) that a picture of this size is resized to."""
        if self.fit == "square":
            return self.side, self.side
        scale = min(1, self.side / max(rows, columns)) if self.fit == "within" else 1
        return max(1, round(rows * scale)), max(1, round(columns * scale))


FULL_VIEW = View()
#: The size at which the pretrained network sees a picture.
SQUARE_VIEW = View("square", 224)
