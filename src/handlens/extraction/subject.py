"""A subject: what a recipe looks at in a photo, and what follows from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from handlens.descriptors.wording import glcm_distance
from handlens.extraction.steps import Step
from handlens.photos.source import Photo, Skipped
from handlens.photos.view import View
from handlens.regions.cutout import Cutout, Region
from handlens.support.typed import Pixels

#: Tells from a step and the name of one of its values whether that value is wanted.
type Selector = Callable[[Step, str], bool]


def is_embedding_summary(step: Step, name: str) -> bool:
    """Select the pretrained network's last word on the whole subject."""
    last_mean = f"dinov2_block{step.options.get('depth', 12)}_mean"
    return step.region != "foreground" and name.startswith(("dinov2_class", last_mean))


def is_coarse_look(step: Step, name: str) -> bool:
    """Select the frame's coarse texture and colour: fine texture changes with each saving."""
    if step.descriptor == "colour_moments":
        coarse = name.startswith(("rgb_", "lab_")) and name.endswith(("_mean", "_std"))
    elif step.descriptor == "glcm_statistics":
        coarse = glcm_distance(step.options) > 1
    else:
        coarse = step.descriptor == "gabor_statistics"
    return coarse and step.region == "frame"


@dataclass(frozen=True)
class Division:
    """How a photo of many things becomes a sample for each.

    `parts_of` returns the things cut out, or the photo itself if it shows only one. A thing is
    called a `noun`. `one_photo` says why the classes "{}", with one photo each, cannot be scored.
    """

    parts_of: Callable[[Photo, View], list[Photo] | Skipped]
    noun: str
    one_photo: str


@dataclass(frozen=True, eq=False)
class Subject:
    """Something that is cut out of a photo, so that its pose and background cannot count.

    Attributes
    ----------
    cut_out
        Returns the regions of an RGB picture. A released subject keeps giving the same ones.
    regions
        The names of those beside the "frame", each with the words for it.
    preparation
        Starts a report's sentence on the method: "Each leaf was levelled".
    likeness
        The values by which photos count as familiar: those of the first selector that picks any,
        or else all.
    private
        Nothing of it may be cached, and its models are saved for their owner alone.
    to_scale
        Its lengths are in mm where the photo's scale is known.
    division
        Set if one photo can show many of it.
    """

    cut_out: Callable[[Pixels], Cutout]
    regions: Mapping[str, str] = field(default_factory=dict)
    preparation: str = ""
    likeness: Sequence[Selector] = (is_embedding_summary, is_coarse_look)
    private: bool = False
    to_scale: bool = False
    division: Division | None = None


FRAME = Subject(lambda picture: {"frame": Region(picture)})
