"""Varying a clinic's training photos into what another clinic's camera might have given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from handlens.ortho.rules import VIEWS, view_spelling
from handlens.support.typed import Array, Floats, Pixels

#: After an arch's name: a class of its own for those that lie the unusual way up.
TURNED = "-turned"
_OTHER_SIDE = {"left": "right", "right": "left"}


@dataclass(frozen=True)
class Variation:
    """`number` seeds it. `kind` is "face", "mouth", or empty for changes that suit anything."""

    number: int
    kind: str = ""
    mirrored: bool = False
    upside_down: bool = False

    def applied(self, picture: Pixels) -> Pixels:
        """The same picture always gives the same result. Number 0 is only mirrored."""
        if self.number or not self.mirrored:
            picture = _changed(picture, self)
        down, across = (-1 if flipped else 1 for flipped in (self.upside_down, self.mirrored))
        return np.ascontiguousarray(picture[::down, ::across])


def plan_variations(classes: Sequence[str], label: int, count: int) -> list[tuple[Variation, int]]:
    """Return this many variations for one class's photos, each with the class of its result."""
    names = [view_spelling(name) for name in classes]
    names = names if len(set(names)) == len(names) else list(classes)
    return [_variation(names[label], names, number) for number in range(count)]


def _variation(name: str, names: Sequence[str], number: int) -> tuple[Variation, int]:
    """Return a class's variation of this number, and the class of the result."""
    kind = {"face": "face", "intraoral": "mouth"}.get(name.partition("-")[0], "")
    upright = name.removesuffix(TURNED)
    other = re.sub(r"\b(left|right)\b", lambda found: _OTHER_SIDE[found[0]], name)
    # A name in unknown words may hide a side, so is never mirrored.
    mirrored = number % 2 == 0 and other in names and (other != name or upright in VIEWS)
    flipped = number % 4 in (1, 2) and upright in ("intraoral-upper", "intraoral-lower")
    result = other if mirrored else name
    if flipped and {upright, upright + TURNED} <= set(names):
        result = upright + TURNED if name == upright else upright
    return Variation(number, kind, mirrored, flipped), names.index(result)


def _changed(picture: Pixels, variation: Variation) -> Pixels:
    random = np.random.default_rng([variation.number, int(picture[::16, ::16].sum())])
    if variation.kind == "face":
        picture = toned(picture, random) if random.random() < 0.4 else picture
        picture = with_backdrop(picture, random) if random.random() < 0.7 else picture
    if variation.kind == "mouth":
        picture = with_braces(picture, random) if random.random() < 0.3 else picture
    picture = _reframed(picture, variation.kind, random)
    if variation.kind == "mouth" and random.random() < 0.4:
        picture = with_retractors(picture, random)
    picture = relit(picture, random)
    if random.random() < 0.25:
        zoom = random.uniform(0.25, 0.6)
        size = [max(1, round(side * zoom)) for side in picture.shape[1::-1]]
        picture = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
    return picture


def with_backdrop(picture: Pixels, random: np.random.Generator) -> Pixels:
    """Repaint a plain backdrop, found from the top corners, in black, white or any colour."""
    outside = np.zeros(np.add(picture.shape[:2], 2), np.uint8)
    edges = cv2.Canny(cv2.GaussianBlur(picture, (3, 3), 0), 12, 36)
    near = np.abs(picture.astype(np.int16) - picture[0, [0, -1]].mean(axis=0)).max(axis=2) < 45
    free = (near & (cv2.dilate(edges, np.ones((2, 2), np.uint8)) == 0)).view(np.uint8)
    for corner in ((0, 0), (picture.shape[1] - 1, 0)):
        if free[corner[::-1]]:
            cv2.floodFill(free, outside, corner, (1,), flags=4 | cv2.FLOODFILL_MASK_ONLY | 1 << 8)
    share = cv2.GaussianBlur(
        cv2.dilate(outside[1:-1, 1:-1], np.ones((3, 3))).astype("f4"), (3, 3), 0
    )
    colour = (np.full(3, 10), np.full(3, 245), *random.uniform(0, 230, (2, 3)))[random.integers(4)]
    return painted(picture, colour, share)


def with_braces(picture: Pixels, random: np.random.Generator) -> Pixels:
    """Put a bracket along the middle of the teeth, which are pale and not red, and wire them up."""
    red, green, _ = cv2.split(cv2.GaussianBlur(picture, (5, 5), 0))
    teeth = ((green > 0.76 * red) & (green > np.median(green))).view(np.uint8)
    depth, unit = cv2.distanceTransform(teeth, cv2.DIST_L2, 3), max(picture.shape) / 60
    painted = picture.copy()
    places: list[Array] = []
    metal, band = [random.uniform(70, 170)] * 3, random.uniform(0, 255, 3).tolist()
    while depth.max() > unit and len(places) < 22:
        place = cv2.minMaxLoc(depth)[3]
        places.append(np.array(place))
        cv2.circle(depth, place, round(4.5 * unit), (0,), -1)
    for here in places:
        beside = [
            other
            for other in places
            if 0 < other[0] - here[0] < 9 * unit and abs(other[1] - here[1]) < 2.5 * unit
        ]
        for there in beside[:1]:
            cv2.line(painted, here.tolist(), there.tolist(), metal, 2, cv2.LINE_AA)
    for here in places:
        for reach, colour in ((1.3, band), (0.9, metal), (0.3, [235] * 3)):
            corners = np.rint([here - reach * unit, here + reach * unit]).astype(int).tolist()
            cv2.rectangle(painted, corners[0], corners[1], colour, -1)
    return painted


def with_retractors(picture: Pixels, random: np.random.Generator) -> Pixels:
    """Frame the mouth with a clear, white, black or coloured rim, and skin or dark beyond it."""
    rows, columns = np.ogrid[-1 : 1 : len(picture) * 1j, -1 : 1 : picture.shape[1] * 1j]
    radius = np.hypot(rows / random.uniform(0.95, 1.5), columns / random.uniform(0.9, 1.1))
    skin = np.array([225, 170, 140]) * random.choice([0.05, *random.uniform(0.3, 1.05, 2)])
    picture = painted(picture, skin, np.clip((radius - 1.05) * 20, 0, 1))
    rim = (np.full(3, 235), np.full(3, 15), random.uniform(60, 255, 3))[random.integers(3)]
    return painted(
        picture, rim, np.clip((0.09 - abs(radius - 1.02)) * 30, 0, 1) * random.uniform(0.3, 1)
    )


def toned(picture: Pixels, random: np.random.Generator) -> Pixels:
    """Darken or lighten whatever has skin's warm hue."""
    warmth = cv2.GaussianBlur(cv2.subtract(picture[..., 0], picture[..., 2]), (5, 5), 0)
    toned = 255 * (picture / np.float32(255)) ** random.uniform(0.7, 2.2) * random.uniform(0.6, 1)
    return painted(picture, toned, np.clip(warmth / 20, 0, 1))


def _reframed(picture: Pixels, kind: str, random: np.random.Generator) -> Pixels:
    """Tilt and crop. A portrait may be cropped to the head, upright or wide."""
    rows, columns = picture.shape[:2]
    if kind == "face":
        height = rows * random.uniform(0.55, 1.05)
        width = max(
            height * random.choice([2 / 3, 3 / 4, 3 / 4, 1, 4 / 3, 3 / 2]), 0.5 * min(rows, columns)
        )
    else:
        height, width = (rows, columns) * random.uniform(0.72 if kind else 0.9, 1.12, 2)
    middle = np.array([columns, rows]) * (0.5 + random.uniform(-0.05, 0.05, 2))
    zoom = max(rows, columns) / max(height, width)
    warp = cv2.getRotationMatrix2D(
        middle.tolist(), random.normal(0, 9 if kind == "mouth" else 4), zoom
    )
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    warp[:, 2] += np.divide(size, 2) - middle
    return np.asarray(
        cv2.warpAffine(picture, warp, size, borderMode=cv2.BORDER_REPLICATE), np.uint8
    )


def relit(picture: Pixels, random: np.random.Generator) -> Pixels:
    levels = (np.arange(256)[:, None] / 255) ** np.exp(random.normal(0, 0.25))
    table = 255 * levels * np.exp(random.normal(0, 0.08, 3) + random.normal(0, 0.1))
    relit = cv2.LUT(picture, np.clip(table, 0, 255).astype(np.uint8)[None])
    vivid = random.uniform(0.55, 1.25)
    return np.asarray(cv2.transform(relit, vivid * np.eye(3) + (1 - vivid) / 3), np.uint8)


def painted(picture: Pixels, colour: Array, share: Floats | Array) -> Pixels:
    weights = share.astype(np.float32)
    paint = np.broadcast_to(np.clip(colour, 0, 255).astype(np.uint8), picture.shape).copy()
    return np.asarray(cv2.blendLinear(paint, picture, weights, 1 - weights), np.uint8)
