"""What is left of a photo once its subject has been cut out."""

from collections.abc import Mapping
from dataclasses import dataclass

from handlens.support.typed import Mask, Pixels


@dataclass(frozen=True, eq=False)
class Region:
    """The pixels of a picture that lie in `mask`, or all of them.

    Where there is a `zoom`, lengths in this picture times that are lengths in the photo.
    """

    picture: Pixels
    mask: Mask | None = None
    zoom: float | None = None


#: Regions by name, always with a "frame". Each value of a region in several pieces is their mean.
type Cutout = Mapping[str, Region | list[Region]]
