"""One measurement of a picture, as data; and carrying it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from handlens.catalog import DESCRIPTORS, SUBJECTS
from handlens.descriptors import Features
from handlens.photos.view import SQUARE_VIEW, View
from handlens.regions import REGIONS
from handlens.regions.cutout import Cutout, Region
from handlens.support.errors import UnknownNameError
from handlens.support.typed import Floats, Pixels


@dataclass(frozen=True)
class Step:
    """One descriptor, applied to one region of a photo. A `Recipe` has several.

    Parameters
    ----------
    descriptor : str
        The name of a function in `handlens.descriptors`.
    options : dict, optional
        That function's keyword arguments.
    region : str
        "frame", "foreground", or a region of the `subject`.
    view : View
        The size at which the photo is seen; 224 x 224 pixels by default.
    family : str, optional
        The steps of one family are weighed together. By default it is the descriptor's.
    prefix : str, optional
        Put before the names of the values, to tell two steps of one descriptor apart.
    keep : sequence of str, optional
        The values to use, by their names without the prefix. By default, all.
    subject : str
        What is cut out of the photo first, such as "leaf" or "kernel". "frame" is the whole photo.
    version : int
        The descriptor's version. A version's values never change.

    Examples
    --------
    >>> step = handlens.Step("colour_moments", {"space": "lab"}, region="foreground")
    >>> step.view.side
    224
    """

    descriptor: str
    options: Mapping[str, Any] = field(default_factory=dict)
    region: str = "frame"
    view: View = SQUARE_VIEW
    family: str = ""
    prefix: str = ""
    keep: tuple[str, ...] = ()
    subject: str = "frame"
    version: int = 1

    def __post_init__(self) -> None:
        versions = range(1, 1 + len(DESCRIPTORS.named(self.descriptor).versions))
        if self.version not in versions:
            raise UnknownNameError(f"{self.descriptor} version", self.version, versions)
        if self.region not in (regions := [*REGIONS, *SUBJECTS.named(self.subject).regions]):
            raise UnknownNameError("region", self.region, regions)


@dataclass(frozen=True)
class Columns:
    """The name of each value that some steps give, and the index of the step that gives it."""

    names: list[str]
    steps: list[int]

    def of_steps(self, wanted: Sequence[int]) -> tuple[list[int], Columns]:
        """Return the positions of these steps' columns, and those columns numbered afresh."""
        places = [
            place for step in wanted for place, owner in enumerate(self.steps) if owner == step
        ]
        owners = [wanted.index(self.steps[place]) for place in places]
        return places, Columns([self.names[place] for place in places], owners)


def are_private(steps: Sequence[Step]) -> bool:
    """Tell whether nothing of these steps' subjects may be cached."""
    return any(SUBJECTS[step.subject].private for step in steps)


def measure(picture: Pixels, steps: Sequence[Step], px_per_mm: float | None = None) -> list[Floats]:
    """Return each step's values for an RGB picture that already has the size of their view."""
    return [
        np.array([features[name] for name in step.keep]) if step.keep else features.values
        for step, features in zip(steps, _describe(picture, steps, px_per_mm), strict=True)
    ]


def columns_of(steps: Sequence[Step]) -> Columns:
    """Name the steps' values, by measuring a blank picture. This also loads all that they need."""
    names: list[str] = []
    owners: list[int] = []
    for index, step in enumerate(steps):
        blank = np.zeros((*step.view.shape(64, 64), 3), np.uint8)
        unprefixed = step.keep or _describe(blank, [step])[0].names
        names += [step.prefix + name for name in unprefixed]
        owners += [index] * len(unprefixed)
    return Columns(names, owners)


def _describe(
    picture: Pixels, steps: Sequence[Step], px_per_mm: float | None = None
) -> list[Features]:
    """Cut out each subject once, and find each region once, however many steps use them."""
    cutouts = {name: SUBJECTS[name].cut_out(picture) for name in {step.subject for step in steps}}
    pieces = {
        (subject, region): _pieces(cutouts[subject], region)
        for subject, region in {(step.subject, step.region) for step in steps}
    }
    return [
        _mean([_apply(step, piece, px_per_mm) for piece in pieces[step.subject, step.region]])
        for step in steps
    ]


def _pieces(cutout: Cutout, name: str) -> list[Region]:
    if name not in cutout:
        frames = (piece.picture for piece in _pieces(cutout, "frame"))
        return [Region(frame, REGIONS[name](frame)) for frame in frames]
    region = cutout[name]
    return region if isinstance(region, list) else [region]


def _apply(step: Step, region: Region, px_per_mm: float | None) -> Features:
    descriptor = DESCRIPTORS[step.descriptor]
    features = descriptor.versions[step.version - 1](region.picture, region.mask, **step.options)
    if region.zoom is None or not descriptor.dimensions:
        return features
    powers = np.array([descriptor.dimensions.get(name, 0) for name in features.names])
    values = features.values * region.zoom**powers / float(px_per_mm or 1) ** powers
    return Features(values, features.axes)


def _mean(pieces: list[Features]) -> Features:
    if len(pieces) == 1:
        return pieces[0]
    return Features(np.mean([piece.values for piece in pieces], axis=0), pieces[0].axes)
