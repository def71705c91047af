"""Leaves on a plain background, and the lesions on them, by colour alone and with no network.

Colours are judged against the photo's own background and the leaf's own healthy green, so that
tinted paper, shadows and pale streaks do not mislead as they do fixed thresholds.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.support.typed import Array, Mask, Pixels

#: Added before ratios of channels are taken, so that noise in the dark has no colour.
_FLOOR = 10
#: How far a background pixel's log colour ratios may stray: most towards a shadow's blue.
_YELLOWER, _BLUER, _REDDER, _GREENER = 0.10, 0.30, 0.10, 0.16
_LEAST_EDGE_SHARE = 0.25
_MOST_ROUGHNESS = 0.03
_WHITE = 190
_MOST_RAGGEDNESS = 1.2
_SMALLEST_LEAF, _MOST_LEAF = 0.002, 0.92


@dataclass(frozen=True, eq=False)
class Leaves:
    """`labels` numbers the leaves from 1, and is 0 elsewhere. `background` is an RGB colour."""

    labels: Array
    count: int
    background: Array


def find_leaves(picture: Pixels, *, overlapping: bool = False) -> Leaves | None:
    """Return the leaves in an RGB picture, or None if they cannot be told from the background.

    With `overlapping`, torn or crossing leaves on white pass as one: enough to cut them out.
    """
    smooth = cv2.GaussianBlur(picture, (3, 3), 0)
    edge = np.concatenate([smooth[0], smooth[-1], smooth[:, 0], smooth[:, -1]])
    paper = _paper_colour(edge)
    if paper is None:
        return None
    plain, lit = _like_paper(smooth, paper)
    inside = cv2.morphologyEx((~plain).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    inside = cv2.morphologyEx(inside, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    _fill_pale_patches(inside, lit)
    labels, stats = pieces(inside)
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
    kept = np.flatnonzero(areas >= max(_SMALLEST_LEAF * inside.size, areas.max() / 20, 16))
    if not len(kept) or areas[kept].sum() < 0.8 * areas.sum() or inside.mean() > _MOST_LEAF:
        return None
    if _roughness(smooth, inside) > 1 + _MOST_ROUGHNESS * paper.max():
        return None
    if not (overlapping and paper.min() > _WHITE) and _raggedness(inside) > _MOST_RAGGEDNESS:
        return None
    kept = kept[[_is_leaf_coloured(smooth[labels == label]) for label in kept]]
    if not len(kept):
        return None
    return Leaves(in_page_order(labels, stats, kept), len(kept), paper.astype(np.uint8))


def in_page_order(labels: Array, stats: Array, kept: Array) -> Array:
    """Number the `kept` pieces from 1: down the page, or across it if they stand upright."""
    upright = stats[kept, cv2.CC_STAT_HEIGHT].sum() > stats[kept, cv2.CC_STAT_WIDTH].sum()
    middles = 2 * stats[kept, :2] + stats[kept, 2:4]
    numbers = np.zeros(len(stats), np.int32)
    numbers[kept[np.argsort(middles[:, 0 if upright else 1], kind="stable")]] = np.arange(
        1, len(kept) + 1
    )
    return numbers[labels]


def find_lesions(picture: Pixels, leaf: Mask) -> Mask:
    """Return the pixels of one leaf that are browner, paler or darker than its healthy green."""
    # At the rim, leaf and background mix. It takes the verdict of the tissue next to it.
    rim = int(np.clip(0.04 * np.count_nonzero(leaf) / max(leaf.shape), 2, 6))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * rim + 1, 2 * rim + 1))
    core = cv2.erode(leaf.view(np.uint8), disc) > 0
    if not core.any():
        return core
    lightness, hue, vividness = _appearance(cv2.GaussianBlur(picture, (3, 3), 0)[core])
    green = (hue > 99) & (hue < 200) & (vividness > 0.2)
    sick = np.ones(len(hue), bool)
    if green.mean() > 0.01:
        healthy = green & (hue >= np.quantile(hue[green], 0.9) - 15)
        usual_hue, usual_vividness, usual_lightness = (
            np.median(channel[healthy]) for channel in (hue, vividness, lightness)
        )
        # Shade darkens without dulling; a dark spot does both.
        dull = vividness < 0.9 * usual_vividness
        sick = (
            (hue < min(usual_hue - 14, 108))
            | ((hue < usual_hue - 14) & (lightness > 1.25 * usual_lightness))
            | (hue > 300)
            | (vividness < 0.3 * usual_vividness)
            | (dull & (lightness < 0.7 * usual_lightness))
        )
    lesions = np.zeros(leaf.shape, bool)
    lesions[core] = sick
    # Beyond this margin nothing reaches the leaf through the blur, so the rest is left out.
    left, top, width, height = cv2.boundingRect(leaf.view(np.uint8))
    box = np.s_[
        max(0, top - 4 * rim) : top + height + 4 * rim,
        max(0, left - 4 * rim) : left + width + 4 * rim,
    ]
    near, core = lesions[box], core[box]
    owners = cv2.connectedComponents(near.view(np.uint8))[1][near].astype(int)
    near[near.copy()] = (np.bincount(owners) >= 4)[owners]
    sick_near, tissue_near = (
        cv2.GaussianBlur(mask.astype("f4"), (0, 0), rim / 1.5) for mask in (near, core)
    )
    near |= leaf[box] & ~core & (2 * sick_near > tissue_near)
    return lesions


def pieces(mask: Array, connectivity: int = 8) -> tuple[Array, Array]:
    """Return each pixel's piece, and each piece's left, top, width, height and area."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    return labels, stats


def _appearance(colours: Array) -> tuple[Array, Array, Array]:
    """Return Lab lightness, hue in degrees, and chroma scaled so that shade does not change it."""
    lightness, a, b = cv2.cvtColor(colours[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0].T
    return lightness, np.degrees(np.arctan2(b, a)) % 360, np.hypot(a, b) / (lightness + 16)


def _is_leaf_coloured(colours: Array) -> bool:
    """Tell a leaf, green or dead, from a label, ruler or pen beside it."""
    _, hue, vividness = _appearance(colours[:: 1 + len(colours) // 5000])
    return bool(((hue > 45) & (hue < 180) & (vividness > 0.12)).mean() > 0.4)


def _paper_colour(edge: Array) -> Array | None:
    """Return the colour, other than leaf green, that explains most of the frame's edge."""
    hue, saturation, value = cv2.cvtColor(edge[None], cv2.COLOR_RGB2HSV)[0].T
    leafy = (hue > 20) & (hue < 98) & (saturation > np.where(value > 190, 120, 30)) & (value > 25)
    candidates = edge[~leafy]
    if not len(candidates):
        return None
    ordered = candidates[np.argsort(candidates.sum(axis=1), kind="stable")]
    tried = ordered[np.linspace(0, len(ordered) - 1, 16).astype(int)]
    matches = [_like_paper(edge[None], colour)[1][0] for colour in tried]
    best = max(matches, key=np.count_nonzero)
    paper = np.median(edge[best], axis=0)
    return paper if _like_paper(edge[None], paper)[0].mean() >= _LEAST_EDGE_SHARE else None


def _like_paper(picture: Array, paper: Array) -> tuple[Mask, Mask]:
    """Return the pixels that could be the background in any light, and those in its usual light."""
    logs = np.log((np.arange(256)[:, None] + _FLOOR) / (paper + float(_FLOOR))).astype(np.float32)
    red, green, blue = cv2.split(cv2.LUT(picture, logs[None]))
    if paper.max() < 50:  # black has no colour to go by
        plain = picture.max(axis=2) < paper.max() + 30.0
        return plain, plain
    yellower, greener = green - blue, green - red
    # A shadow is blue from the sky, and next to the leaf yellow-green from light that passed it.
    shade = np.maximum(-green, 0)
    plain = (yellower < _YELLOWER + 0.45 * shade) & (yellower > -_BLUER)
    plain &= (greener < _GREENER + 0.1 * shade) & (greener > -_REDDER)
    plain &= (green > np.log(0.25)) & (green < np.log(1.8))
    # Too light for a shadow and too thick for the leaf's blurred rim: straw on cream paper.
    straw = (yellower > _YELLOWER) & (shade < 0.4)
    if len(picture) > 1:
        thick = cv2.morphologyEx(straw.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        plain &= (cv2.dilate(thick, np.ones((5, 5), np.uint8)) == 0) | (yellower < _YELLOWER)
    return plain, plain & (np.abs(green) < 0.15)


def _fill_pale_patches(inside: Array, lit: Mask) -> None:
    """Fill enclosed patches, as bleached or grey tissue, unless large and just like paper."""
    labels, stats = pieces(1 - inside, connectivity=4)
    areas = stats[:, cv2.CC_STAT_AREA]
    papery = np.bincount(labels[lit], minlength=len(stats)) > 0.6 * areas
    enclosed = ~(papery & (areas > 0.01 * areas[0]))
    enclosed[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    inside[enclosed[labels]] = 1


def _roughness(picture: Array, inside: Array) -> float:
    """Return how uneven the background is from spot to spot, in grey levels."""
    side = (200, 200)
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), side, interpolation=cv2.INTER_AREA)
    near_leaf = cv2.dilate(
        cv2.resize(inside * 255, side, interpolation=cv2.INTER_AREA), np.ones((5, 5), np.uint8)
    )
    detail = cv2.absdiff(grey, cv2.medianBlur(grey, 7))[near_leaf == 0]
    return float(detail.mean()) if detail.size > 400 else np.inf


def _raggedness(inside: Array) -> float:
    """Return the outlines' length over their hulls': near 1 for blades, more for a tangle."""
    outlines = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    smoothed = [cv2.approxPolyDP(outline, 2, closed=True) for outline in outlines]
    length, hull = (
        sum(cv2.arcLength(shape, closed=True) for shape in shapes)
        for shapes in (smoothed, map(cv2.convexHull, smoothed))
    )
    return length / max(hull, 1)
