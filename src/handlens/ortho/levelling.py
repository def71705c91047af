"""Finding the tilt and the standard frame of a face or mouth.

A linear map says of each of the network's patches where it would lie in a level photo of standard
size, and whether it shows teeth or the head. One turn, zoom and shift is fitted to all patches.
The pixels of the teeth then settle a mouth's tilt.
"""

import cmath
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from handlens.descriptors.embedding import dinov2_grid
from handlens.ortho.casts import has_gums
from handlens.ortho.framing import (
    Box,
    Framing,
    box_round,
    corners_of,
    corners_of_box,
    lie_in,
    places_in,
    turned,
    window,
)
from handlens.ortho.poses import family_of, shipped_arrays
from handlens.support.typed import Array, Floats, Pixels

_PATCHES = 256
#: How far round its middle a patch is kept, in patches.
_REACH = 0.8
#: Each family's standard frame, in units of its standard size.
FRAMES: dict[str, Box] = {
    "face-front": (-0.33, -0.43, 0.33, 0.45),
    "face-three-quarter": (-0.36, -0.46, 0.36, 0.5),
    "face-profile": (-0.36, -0.46, 0.36, 0.5),
    "intraoral-front": (-0.57, -0.36, 0.57, 0.36),
    "intraoral-side": (-0.57, -0.36, 0.57, 0.36),
    "intraoral-upper": (-0.6, -0.42, 0.6, 0.48),
    "intraoral-lower": (-0.6, -0.48, 0.6, 0.42),
}
#: A patch is fitted from this score, and is kept in the frame from the lower one.
_SUBJECT, _PERHAPS = 0.4, 0.25
#: No frame is smaller than this share of the standard one.
_LEAST_FRAME = 0.82
_FEWEST_PATCHES, _STEEPEST = 8, 55
#: If the fit misses the patches by more than this share of the standard size, nothing is cropped.
_LOOSEST_FIT = 0.1


@dataclass(frozen=True)
class Placing:
    """The standard photo's place `p` lies at `middle + side * p`, give or take `misfit`."""

    middle: complex
    side: complex
    misfit: float = 0.0


@dataclass(frozen=True, eq=False)
class _Look:
    """`scores` say how much of each patch is the subject, and `kept` has those patches' corners."""

    placing: Placing
    scores: Array
    kept: Array


def patches_of(picture: Pixels) -> tuple[Floats, Array]:
    """Return each patch's tokens, with a one at their end, and its place, as grids."""
    tokens = dinov2_grid(picture, _PATCHES)[0]
    ones = np.ones((*tokens.shape[:2], 1), np.float32)
    return np.concatenate([tokens, ones], axis=2), places_in(picture.shape, tokens.shape)


def locate(picture: Pixels, family: str, weights: Floats) -> tuple[Placing | None, Array]:
    """Return how an upright picture lies, and the corners of the patches to keep.

    A first look at the whole picture says where to take a closer one.
    """
    if (first := _look(picture, picture, Placing(0, 1), weights)) is None:
        return None, np.array([])
    seen, view = _closer(picture, first.placing, family)
    if (second := _look(picture, seen, view, weights)) is None:
        return None, np.array([])
    placing = second.placing
    if family.startswith("intraoral"):
        teeth = _teeth_in(seen, second.scores)
        inside = lie_in(view.middle + view.side * places_in(teeth.shape, teeth.shape), picture)
        degrees = _tilt_of(teeth * inside, inside.astype(np.float32), family == "intraoral-side")
        side = cmath.rect(abs(placing.side), cmath.phase(view.side) + math.radians(degrees))
        placing = replace(placing, side=side)
    unseen = ~lie_in((first.kept - view.middle) / view.side, seen)
    return placing, np.concatenate([first.kept[unseen], second.kept])


def _look(picture: Pixels, seen: Pixels, view: Placing, weights: Floats) -> _Look | None:
    """Fit the patches of `seen`, which is this `view` of the picture."""
    tokens, places = patches_of(seen)
    across, down, scores = np.moveaxis(tokens @ weights, 2, 0)
    corners = view.side * _REACH / max(places.shape) * corners_of_box((-1, -1, 1, 1))
    places = view.middle + view.side * places
    scores = scores * lie_in(places, picture)
    if (subject := scores > _SUBJECT).sum() < _FEWEST_PATCHES:
        return None
    placing = _fitted((across + 1j * down)[subject], places[subject], scores[subject])
    return _Look(placing, scores, (places[_with_its_neighbours(scores), None] + corners).ravel())


def _closer(picture: Pixels, placing: Placing, family: str) -> tuple[Pixels, Placing]:
    """Return a level picture of a little more than the frame, and where it lies."""
    left, top, right, bottom = FRAMES[family]
    sides = np.array([bottom - top, right - left]) + 0.12
    view = Placing(placing.middle, placing.side * sides.max())
    shape = np.rint(300 * sides / sides.max()).astype(int)
    return window(picture, view.middle, view.side, shape), view


def _teeth_in(picture: Pixels, scores: Array) -> Array:
    """Return, at half the picture's size, how much each pixel is enamel in a patch of teeth."""
    small = cv2.pyrDown(picture).astype(np.float32)
    likely = cv2.resize(scores.astype(np.float32), small.shape[1::-1], None, 0, 0, cv2.INTER_CUBIC)
    likely, paleness = np.clip((likely - 0.15) / 0.4, 0, 1), small[..., 1] / (small[..., 0] + 20)
    gums, enamel = (np.average(paleness, weights=own + 1e-9) for own in (likely == 0, likely**2))
    return np.asarray(np.clip((paleness - gums) / max(enamel - gums, 0.01), 0, 1.1) * likely, "f4")


def _tilt_of(teeth: Array, inside: Array, is_side: bool) -> float:
    """Return the small tilt at which teeth are most symmetric or, from the side, most in rows.

    A tooth whose mirror image is not `inside` the photo does not count against symmetry.
    """
    size = teeth.shape[::-1]

    def mirrored_overlap(one: Array, other: Array) -> Array:
        """Return it about each column, which is the convolution of the rows."""
        spectra = [np.fft.rfft(rows, 2 * size[0]) for rows in (one, other)]
        return np.fft.irfft((spectra[0] * spectra[1]).sum(axis=0))

    def order_at(degrees: float) -> float:
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
        level = cv2.warpAffine(teeth, turn, size)
        if is_side:
            return float((level.sum(axis=1) ** 2).sum())
        most = mirrored_overlap(level**2, cv2.warpAffine(inside, turn, size))
        return float((mirrored_overlap(level, level) / (most + 0.1 * most.max() + 1e-9)).max())

    roughly = max(range(-9, 10), key=order_at)
    return max((roughly + quarters / 4 for quarters in range(-3, 4)), key=order_at)


def framing_of(picture: Pixels, pose: str, turns: int, weights: Floats | None = None) -> Framing:
    """Return the framing of a picture that shows this pose after so many turns."""
    family, upright, is_left = family_of(pose), turned(picture, turns), pose.endswith("left")
    upright = np.ascontiguousarray(upright[:, ::-1]) if is_left else upright
    if family.startswith("intraoral") and not has_gums(picture):
        return Framing(turns)
    weights = shipped_arrays()[family] if weights is None else weights
    placing, kept = locate(upright, family, weights)
    if placing is None or placing.misfit > _LOOSEST_FIT:
        return Framing(turns)
    if abs(tilt := math.degrees(cmath.phase(placing.side))) > _STEEPEST:
        return Framing(turns)
    spin = Framing(tilt=tilt).spin
    standard = (placing.middle + placing.side * corners_of_box(FRAMES[family])) * spin
    # A dark or filled tooth may be missed, so the usual place of the teeth is kept as well.
    usual = placing.middle + _LEAST_FRAME * (standard / spin - placing.middle)
    kept = np.concatenate([kept, usual])
    left, top, right, bottom = _frame(standard, kept * spin, upright, spin)
    box = (-right, top, -left, bottom) if is_left else (left, top, right, bottom)
    left, top, right, bottom = (round(edge, 4) for edge in box)
    return Framing(turns, round(-tilt if is_left else tilt, 1), (left, top, right, bottom))


def _fitted(standard: Array, places: Array, scores: Array) -> Placing:
    """Fit by least squares, and then again with less weight on the patches that disagree."""
    weights = scores
    for _ in range(3):
        own, theirs = (
            points - np.average(points, weights=weights) for points in (places, standard)
        )
        inverse = (weights * own.conj() * theirs).sum() / (weights * abs(own) ** 2).sum()
        misses = abs(inverse * own - theirs)
        weights = scores / (1 + (misses / 0.08) ** 2)
    middle = np.mean(places - own) - np.mean(standard - theirs) / inverse
    return Placing(complex(middle), complex(1 / inverse), float(np.median(misses)))


def _with_its_neighbours(score: Array) -> Array:
    """Return the patches that may be the subject and touch some that surely are."""
    parts = cv2.connectedComponents((score > _PERHAPS).view(np.uint8))[1]
    return np.isin(parts, parts[score > min(0.6, 0.9 * score.max())]) & (parts > 0)


def _frame(standard: Array, kept: Array, picture: Pixels, spin: complex) -> Box:
    """Return the standard box, grown round all that is `kept` in its own proportions.

    It then shrinks towards what is kept, if that spares it blank corners, and it never has a
    side that is wholly blank.
    """
    usual, needed = np.array(box_round(standard)), np.array(box_round(kept))
    proportions = usual[2:] - usual[:2]

    def shaped(box: Array) -> Array:
        half = proportions * ((box[2:] - box[:2]) / proportions).max() / 2
        middle = (box[2:] + box[:2]) / 2
        return np.concatenate([middle - half, middle + half])

    widest = shaped(np.array(box_round(np.concatenate([standard, kept]))))
    for box in np.linspace(widest, shaped(needed), 9):
        if lie_in(corners_of_box(box) / spin, picture).all():
            break
    photo = np.array(box_round(corners_of(picture) * spin))
    return box_round(corners_of_box(np.clip(box, np.tile(photo[:2], 2), np.tile(photo[2:], 2))))
