"""Laying one photo over another, and measuring whether their chance details agree.

Look-alike specimens can be laid so that their outlines coincide. Only one specimen agrees with
itself *along* its edges too, and in its faint texture. So agreement is measured in each small
window in the direction in which the picture changes least.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from handlens.extraction.fingerprint import grey_of, local_contrast, without_padding
from handlens.splits.sliding import Lines, slid
from handlens.splits.warping import lucas_kanade, warped
from handlens.support.typed import Array, Floats, Mask

#: The four ways in which two poses can lie on each other: a step down the rows, and one across.
FLIPS = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_FEWEST_KEYPOINTS = 3
_LEAST_LIKENESS = 0.8
#: For each halving of the pictures: the steps allowed, and the correlation needed to go on.
_LEVELS = {2: (12, 0.5), 1: (8, 0.45), 0: (4, 0.0)}
_MOST_ZOOM = 4
_MOST_STRETCH = 2.5
#: A slope under this, in grey levels a pixel, may be no more than rounding.
_FAINT_SLOPE = 0.15
#: As if this many more windows had been seen, and had not agreed.
_DOUBT = 6
#: With more agreement, or a smaller worst spot, no other way to lay the photos is tried.
_CERTAIN, _NO_SPOT = 0.5, 0.03


class Match(NamedTuple):
    """How two photos lie on each other. The defaults are those of photos that do not.

    `agreement` is near 0 for two specimens and near 1 for one picture. `overlap` is the share of
    the smaller picture that the other shows too. `worst_spot` is their largest local difference, as
    a share of the range of greys. `turn` is how far the frame was turned, zoomed or mirrored, and
    `shift` how far its middle moved, both as shares of its side.
    """

    agreement: float = 0.0
    overlap: float = 0.0
    worst_spot: float = 1.0
    turn: float = 1.0
    shift: float = 1.0


class Print:
    """A fingerprint, with the pictures that are worked out from it as they are needed."""

    def __init__(self, fingerprint: Array) -> None:
        self.record = fingerprint
        self.grey = grey_of(fingerprint)

    @cached_property
    def plane(self) -> Floats:
        return without_padding(self.grey)

    @cached_property
    def pyramid(self) -> list[Floats]:
        """The local contrast at full, half and quarter size, with NaN for padding."""
        levels, plane = [], self.plane
        for level in range(len(_LEVELS)):
            contrast = local_contrast(plane)
            contrast[self.grey[:: 2**level, :: 2**level] == 0] = np.nan
            levels.append(contrast)
            plane = np.asarray(cv2.pyrDown(plane))
        return levels

    @cached_property
    def lines(self) -> Lines | None:
        return Lines.of(self.plane, self.grey > 0, self.pyramid, self.record["pose"][:2, 2])


def match(first: Print, second: Print, *, unmoved_first: bool = False) -> Match:
    """Return the best way found to lay the two photos on each other.

    With `unmoved_first`, the search also starts from a camera that has not moved.
    """
    found = []
    for start, coarsest in _starts(first, second, unmoved_first):
        if (warp := _refined(first, second, start, coarsest)) is None:
            continue
        found.append(_compared(first, second, warp))
        if found[-1].agreement <= _CERTAIN and first.lines and second.lines:
            warp = slid(first.lines, second.lines, warp)
            found += [_compared(first, second, warp)] if _is_plausible(warp) else []
        if max(found).agreement > _CERTAIN or found[-1].worst_spot < _NO_SPOT:
            break
    return max(found, default=Match())


def unit_rows(rows: Array) -> Floats:
    """Return each row, flattened, at length 1."""
    flat = rows.reshape(len(rows), -1).astype(np.float32)
    return np.asarray(flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1))


def _starts(first: Print, second: Print, unmoved: bool) -> Iterator[tuple[Floats, int]]:
    """Yield guesses at the warp from one picture to the other, each with its first level."""
    one, other = first.record, second.record
    if unmoved:
        yield np.linalg.inv(other["to_frame"]) @ one["to_frame"], 2
    if (by_keypoints := _by_keypoints(one, other)) is not None:
        yield by_keypoints, 1
    flipped = np.array([other["patch"][::down, ::across] for down, across in FLIPS])
    down, across = FLIPS[int((unit_rows(flipped) @ one["patch"].ravel()).argmax())]
    yield other["pose"] @ np.diag([across, down, 1]) @ np.linalg.inv(one["pose"]), 2


def _by_keypoints(first: Array, second: Array) -> Floats | None:
    """Return the warp on which most matching keypoints agree in place, size and direction."""
    if min(first["count"], second["count"]) < _FEWEST_KEYPOINTS:
        return None
    ours, theirs = (unit_rows(one["descriptors"][: one["count"]]) for one in (first, second))
    likeness = ours @ theirs.T
    nearest = likeness.argmax(axis=1)
    mutual = likeness.argmax(axis=0)[nearest] == np.arange(len(nearest))
    kept = np.flatnonzero(mutual & (likeness.max(axis=1) > _LEAST_LIKENESS))
    if len(kept) < _FEWEST_KEYPOINTS:
        return None
    # As complex numbers, a turn with a zoom is one factor, and mirroring is conjugation.
    (places, arrows), (targets, target_arrows) = (
        (points[:, 0] + 1j * points[:, 1], points[:, 2] * np.exp(1j * points[:, 3]))
        for points in (first["keypoints"][kept], second["keypoints"][nearest[kept]])
    )
    sources = np.stack([places, places.conj()])
    factors = (target_arrows / np.stack([arrows, arrows.conj()]))[:, :, None]
    apart = targets - targets[:, None]
    misses = np.abs(factors * (sources[:, None] - sources[:, :, None]) - apart)
    alike = np.abs(factors - factors.swapaxes(1, 2)) < 0.4 * np.abs(factors)
    support = alike & (misses < 2 + 0.22 * np.abs(apart))
    mirrored, leader = np.unravel_index(support.sum(axis=2).argmax(), factors.shape[:2])
    agreeing = support[mirrored, leader]
    if np.count_nonzero(agreeing) < _FEWEST_KEYPOINTS:
        return None
    factor, sign = factors[mirrored, agreeing].mean(), -1 if mirrored else 1
    turn = np.array([[factor.real, -sign * factor.imag], [factor.imag, sign * factor.real]])
    start, end = (np.column_stack([at.real, at.imag])[agreeing] for at in (places, targets))
    return _fitted_warp(start, end, turn)


def _fitted_warp(start: Floats, end: Floats, turn: Floats) -> Floats:
    """Fit an affine warp to points, leaning on `turn` where they lie close or in one line."""
    warp, lean = np.eye(3), 30 * np.eye(2)
    warp[:2, :2], warp[:2, 2] = turn, np.median(end - start @ turn.T, axis=0)
    for _ in range(2):
        misses = np.linalg.norm(start @ warp[:2, :2].T + warp[:2, 2] - end, axis=1)
        weights = 1 / (1 + np.square(misses / (misses.mean() + 1)))
        middle, end_middle = weights @ start / weights.sum(), weights @ end / weights.sum()
        weighted = (start - middle).T * weights
        linear = np.linalg.solve(
            weighted @ (start - middle) + lean, weighted @ (end - end_middle) + lean @ turn.T
        ).T
        warp[:2, :2], warp[:2, 2] = linear, end_middle - linear @ middle
    return warp


def _refined(first: Print, second: Print, warp: Floats, coarsest: int) -> Floats | None:
    """Improve a warp from coarse to fine. Returns None once the pictures are plainly different."""
    for level in range(coarsest, -1, -1):
        if not _is_plausible(warp):
            return None
        steps, needed = _LEVELS[level]
        scale = np.diag([2.0**level, 2.0**level, 1])
        small: Floats = np.linalg.solve(scale, warp @ scale)
        small, correlation = lucas_kanade(first.pyramid[level], second.pyramid[level], small, steps)
        if not correlation > needed:
            return None
        warp = scale @ small @ np.linalg.inv(scale)
    return warp if _is_plausible(warp) else None


def _is_plausible(warp: Floats) -> bool:
    most, least = np.linalg.svd(warp[:2, :2], compute_uv=False)
    return bool(1 / _MOST_ZOOM < least <= most < min(_MOST_ZOOM, _MOST_STRETCH * least))


def _compared(first: Print, second: Print, warp: Floats) -> Match:
    zoom = np.sqrt(abs(np.linalg.det(warp)))
    shape, shown = first.grey.shape, (second.grey > 0).astype(np.float32)
    shared = ((warped(shown, warp, shape, 0) > 0.5) & (first.grey > 0)).view(np.uint8)
    overlap = shared.sum() / min(np.count_nonzero(first.grey), shown.sum() / zoom**2)
    moved = cv2.warpAffine(
        second.plane,
        warp[:2],
        shape[::-1],
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    # Detail that is finer than either photo's own pixels is not there to compare.
    ours, theirs = (max(1, float(one.record["enlargement"])) for one in (first, second))
    shrink = max(ours, theirs / zoom)
    layers = [first.plane, moved, shared]
    if shrink > 1.1:
        size = [max(8, round(side / shrink)) for side in shape[::-1]]
        layers = [cv2.resize(layer, size, interpolation=cv2.INTER_AREA) for layer in layers]
    inside = cv2.erode(layers[2], np.ones((5, 5), np.uint8), borderValue=(0,))
    if not inside.any():
        return Match()
    motion = second.record["to_frame"] @ warp @ np.linalg.inv(first.record["to_frame"]) - np.eye(3)
    return Match(
        _agreement(layers[0], layers[1], inside),
        float(overlap),
        _worst_spot(layers[0], layers[1], inside > 0),
        float(np.abs(motion[:2, :2]).max()),
        float(np.linalg.norm(motion @ (0.5, 0.5, 1))),
    )


def _worst_spot(first: Array, second: Array, inside: Mask) -> float:
    """Return the largest difference that brightness and contrast do not explain."""
    ours, theirs = (cv2.GaussianBlur(plane, (7, 7), 1.2)[inside] for plane in (first, second))
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    gain = np.sqrt((ours @ ours + 1) / (theirs @ theirs + 1))
    return float(np.abs(ours - gain * theirs).max() / max(np.ptp(ours), 24))


def _agreement(first: Array, second: Array, inside: Array) -> float:
    """Return the mean correlation of the slopes along each window's direction of least change."""
    ours, theirs = (_slopes(plane) * inside for plane in (first, second))
    gain = np.sqrt(np.clip((np.abs(ours).sum() + 1) / (np.abs(theirs).sum() + 1), 0.5, 2))
    ours, theirs = ours / gain, theirs * gain
    common, differing = _structure(ours + theirs), _structure(ours - theirs)
    total = common + differing
    steepest = total[1:] / (np.hypot(*total[1:]) + 1e-9)
    common, differing = (
        tensor[0] - (tensor[1:] * steepest).sum(axis=0) for tensor in (common, differing)
    )
    energy = common + differing + _FAINT_SLOPE**2
    evidence = ((common + differing) / energy).sum()
    return float(((common - differing) / energy).sum() / (evidence + _DOUBT))


def _slopes(plane: Array) -> Floats:
    """Return half the slope of the fine detail, across and down."""
    detail = cv2.GaussianBlur(plane, (5, 5), 0.8) - cv2.GaussianBlur(plane, (13, 13), 3)
    return np.array([cv2.Sobel(detail, -1, *way, scale=1 / 16) for way in ((1, 0), (0, 1))])


def _structure(slopes: Floats) -> Floats:
    """Return each window's mean squared slope over all directions, and its two harmonics."""
    across, down = slopes
    squares = (across * across, down * down, across * down)
    xx, yy, xy = (cv2.blur(square, (7, 7))[2::4, 2::4] for square in squares)
    return np.array([(xx + yy) / 2, (xx - yy) / 2, xy])
