"""The values that the orthodontic rule tree of Riri et al. (2020) asks about."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.descriptor import Descriptor
from handlens.descriptors.features import Features
from handlens.descriptors.inputs import prepared
from handlens.ortho.skin import chroma, skin
from handlens.support.typed import Array, Mask, Pixels

CUES = (
    "skin", "top_skin", "left_to_right", "top_to_bottom", "quarter_step", "darkest_corner",
    "top_corners", "bottom_corners", "arch_trend", "left_cb", "right_cb", "skin_balance",
    "eye_balance", "teeth",
)  # fmt: skip
#: Pixel counts are given as if the picture had the paper's smallest size.
_PIXELS = 1024 * 768
_TOP, _SIDE, _CORNER, _BANDS = 0.05, 0.1, 0.1, 6


def view_cues(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """Skin counts, grey means, the teeth's edge, and the balance of a face; none depends on size.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        Pixels outside are black.

    Returns
    -------
    Features
        14 values, named like ``view_skin``.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> handlens.descriptors.view_cues(picture).names[0]
    'view_skin'
    """
    pixels, inside = prepared(image, mask, "rgb")
    pixels = pixels * (inside > 0)[..., None] if inside.size else pixels
    if min(pixels.shape[:2]) < 4 or not pixels.any():
        return Features(np.zeros(len(CUES)), (["view"], CUES))
    grey, is_skin = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), skin(pixels)
    (blue, red), (rows, columns) = chroma(pixels), grey.shape
    side, upper = _span(columns, _SIDE), is_skin[: rows // 2]
    skin_blue = blue * is_skin
    values = [
        is_skin.mean() * _PIXELS,
        is_skin[: _span(rows, _TOP)].sum() / is_skin.size * _PIXELS,
        *_cast(grey),
        _arch_trend(grey, red),
        skin_blue[:, :side].mean(),
        skin_blue[:, -side:].mean(),
        (upper[:, : columns // 2].sum() + 1) / (upper[:, -(columns // 2) :].sum() + 1),
        *_face(grey, red, is_skin),
    ]
    return Features(np.array(values, float), (["view"], CUES))


def _span(side: int, share: float) -> int:
    return max(1, round(side * share))


def _cast(grey: Array) -> list[float]:
    (rows, columns), reach = grey.shape, _span(min(grey.shape), _CORNER)
    across, down, quarter = grey.mean(axis=0) + 1, grey.mean(axis=1) + 1, columns // 4
    ends = slice(reach), slice(-reach, None)
    corners = [grey[first, second].mean() for first in ends for second in ends]
    return [
        across[: columns // 2].mean() / across[-(columns // 2) :].mean(),
        down[: rows // 2].mean() / down[-(rows // 2) :].mean(),
        across[-quarter:].mean() - across[:quarter].mean(),
        min(corners),
        max(corners[:2]),
        max(corners[2:]),
    ]


def _arch_trend(grey: Array, red: Pixels) -> float:
    """Return 1 if the teeth's left edge moves inwards all the way down, and -1 if outwards."""
    whiteness = cv2.subtract(
        grey, cv2.multiply(cv2.absdiff(red, np.full_like(red, 128)), np.full_like(red, 4))
    )
    teeth = cv2.threshold(whiteness, 0, 1, cv2.THRESH_OTSU)[1]
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_span(max(grey.shape), 0.025) | 1,) * 2)
    teeth = cv2.morphologyEx(cv2.morphologyEx(teeth, cv2.MORPH_OPEN, disc), cv2.MORPH_CLOSE, disc)
    left = _largest(teeth)[:, : grey.shape[1] // 2]
    edge = left.argmax(axis=1)[left.any(axis=1)]
    if len(edge) < _BANDS:
        return 0.0
    steps = np.diff([np.median(band) for band in np.array_split(edge, _BANDS)])
    # An edge that hardly moves is neither rising nor falling.
    return float(steps.sum() / max(np.abs(steps).sum(), 0.1 * grey.shape[1]))


def _face(grey: Array, red: Pixels, is_skin: Mask) -> list[float]:
    """Return the skin outside the left eye over that outside the right, and the mouth's teeth."""
    face = _largest(is_skin.view(np.uint8))
    _, top, width, height = cv2.boundingRect(face.view(np.uint8))
    if min(width, height) < 12:
        return [1, 0]
    # The neck and chest are skin too: a face ends one and a third of its width below its top.
    width = int(face[top : top + height // 2].sum(axis=1).max())
    box = np.s_[top : top + round(1.35 * width)]
    face, grey, red, is_skin = face[box], grey[box], red[box], is_skin[box]
    filled = (
        np.maximum.accumulate(face, axis=1) & np.maximum.accumulate(face[:, ::-1], axis=1)[:, ::-1]
    )
    unit, height = max(1, width // 16), len(face)
    inner = cv2.erode(filled.view(np.uint8), np.ones((1, 2 * unit + 1), np.uint8), borderValue=(0,))
    eye = np.ones((unit, 2 * unit), np.uint8)
    contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, eye) * ~is_skin * inner
    eyes: Array = cv2.blur(contrast.astype(np.float32), (3 * unit, unit))
    eyes[: round(0.25 * height)] = eyes[round(0.6 * height) :] = 0
    row, first = np.unravel_index(eyes.argmax(), eyes.shape)
    eyes[:, max(0, first - 4 * unit) : first + 4 * unit] = 0
    level = eyes[max(0, row - unit) : row + unit + 1].max(axis=0)
    one, other = sorted((int(first), int(level.argmax())))
    balance = (filled[row, :one].sum() + 1) / (filled[row, other:].sum() + 1) if level.any() else 1
    lips: Array = cv2.blur((red * inner).astype(np.float32), (4 * unit, unit))
    lips[: round(0.62 * height)] = 0
    row, column = np.unravel_index(lips.argmax(), lips.shape)
    mouth = np.s_[
        max(0, row - 2 * unit) : row + 2 * unit, max(0, column - 2 * unit) : column + 2 * unit
    ]
    pale = (red[mouth] < np.median(red[face]) - 4) & (grey[mouth] > 0.8 * np.median(grey[face]))
    return [balance, pale.mean()]


def _largest(mask: Array) -> Mask:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    return np.asarray(labels == (1 + stats[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else -1))


VIEW_CUES = Descriptor(
    (view_cues,), "ViewCues", "cues", "skin counts, grey means and the outline of the teeth"
)
