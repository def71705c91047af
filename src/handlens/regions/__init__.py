"""Masks that say which pixels to measure."""

from collections.abc import Callable

from handlens.regions.foreground import foreground
from handlens.support.typed import Mask, Pixels

#: The regions of any picture. A released name keeps giving the same mask.
REGIONS: dict[str, Callable[[Pixels], Mask | None]] = {
    "frame": lambda picture: None,
    "foreground": foreground,
}
