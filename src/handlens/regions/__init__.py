"""Masks that say which pixels to measure."""

from collections.abc import Callable

from handlens.regions.foreground import foreground
from handlens.regions.lesion import azim_lesion
from handlens.support.typed import Mask, Pixels

#: The regions that recipes may name. A released name keeps giving the same mask.
REGIONS: dict[str, Callable[[Pixels], Mask | None]] = {
    "frame": lambda picture: None,
    "foreground": foreground,
    "azim-lesion": azim_lesion,
}
