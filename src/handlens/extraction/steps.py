"""One measurement of a picture, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from handlens.descriptors import DESCRIPTORS, Features
from handlens.photos.view import View
from handlens.regions import REGIONS
from handlens.regions.subjects import SUBJECT_REGIONS, SUBJECTS
from handlens.support.typed import Floats, Mask, Pixels


@dataclass(frozen=True)
class Step:
    """Apply `descriptor` with `options` to a `region` of the picture, seen at the size of `view`.

    The values' names get `prefix`. `keep`, if not empty, picks values by their unprefixed names.
    With `blank`, the whole frame is measured, painted black outside the region. A head weighs the
    steps of one `family` together. A `subject` is cut out of the picture first; with `tiled`, the
    values are the mean over three to eight tiles along it. With `lengths`, the values are lengths:
    in mm if the photo's scale is known, and else in its pixels.
    """

    descriptor: str
    options: Mapping[str, Any] = field(default_factory=dict)
    region: str = "frame"
    view: View = field(default_factory=View)
    family: str = ""
    prefix: str = ""
    keep: tuple[str, ...] = ()
    blank: bool = False
    subject: str = "frame"
    tiled: bool = False
    version: int = 1
    lengths: bool = False


@dataclass(frozen=True)
class Columns:
    """The name of each value that some steps give, and the index of the step that gives it."""

    names: list[str]
    steps: list[int]

    def of_steps(self, wanted: Sequence[int]) -> tuple[list[int], "Columns"]:
        """Return the positions of these steps' columns, and those columns numbered afresh."""
        places = [
            place for step in wanted for place, owner in enumerate(self.steps) if owner == step
        ]
        owners = [wanted.index(self.steps[place]) for place in places]
        return places, Columns([self.names[place] for place in places], owners)


def are_biometric(steps: Sequence[Step]) -> bool:
    """Tell whether these steps serve to identify faces, so that nothing of them may be cached."""
    return any(step.subject in ("face", "face-oval") for step in steps)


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
        own = step.keep or _describe(blank, [step])[0].names
        names += [step.prefix + name for name in own]
        owners += [index] * len(own)
    return Columns(names, owners)


def _describe(
    picture: Pixels, steps: Sequence[Step], px_per_mm: float | None = None
) -> list[Features]:
    subjects = {name: SUBJECTS[name](picture) for name in {step.subject for step in steps}}
    inputs: dict[tuple[str, str, bool], tuple[Pixels, Mask | None]] = {}
    for name, region, blank in sorted({(step.subject, step.region, step.blank) for step in steps}):
        own = subjects[name]
        if (name, region, False) not in inputs:
            brought = region in SUBJECT_REGIONS[name]
            mask = own.masks.get(region) if brought else REGIONS[region](own.picture)
            inputs[name, region, False] = own.pictures.get(region, own.picture), mask
        if blank and (mask := inputs[name, region, False][1]) is not None:
            inputs[name, region, True] = (
                np.asarray(cv2.copyTo(own.picture, mask.view(np.uint8))),
                None,
            )
    found = [_apply(step, *inputs[step.subject, step.region, step.blank]) for step in steps]
    return [
        replace(own, values=own.values * subjects[step.subject].zoom / (px_per_mm or 1))
        if step.lengths
        else own
        for step, own in zip(steps, found, strict=True)
    ]


def _apply(step: Step, picture: Pixels, mask: Mask | None) -> Features:
    function = partial(DESCRIPTORS[step.descriptor].function, **step.options)
    if not step.tiled:
        return function(picture, mask)
    rows, columns = picture.shape[:2]
    edges = np.linspace(0, columns, 1 + min(max(3, round(columns / rows / 5)), 8, columns)).astype(
        int
    )
    tiles = [
        function(picture[:, start:stop], None if mask is None else mask[:, start:stop])
        for start, stop in pairwise(edges)
    ]
    return replace(tiles[0], values=np.mean([tile.values for tile in tiles], axis=0))
