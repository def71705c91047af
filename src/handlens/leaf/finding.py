"""The leaves in a picture, by the shipped outliner or a taught one, and which of them to doubt."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.leaf.outline import in_page_order, pieces
from handlens.leaf.shipped import shipped_outline
from handlens.outlines.appearance import appearance_of
from handlens.outlines.greys import BACKGROUND, DAMAGE, SUBJECT, Kinds
from handlens.outlines.head import Outline, PixelHead, outline_of
from handlens.outlines.network import chances
from handlens.regions.resizing import stretched, within
from handlens.support.typed import Array, Floats, Mask, Pixels

#: As shares of the frame and of the largest leaf, anything smaller is a scrap.
_SMALLEST, _SMALLEST_OF_LARGEST = 0.001, 0.04
#: The most that may be expected to be wrong of a leaf's outline, as a share of its area.
_MOST_DOUBT = 0.13
#: A piece that is less like a leaf, or greyer, is something else, such as a ruler or a hand.
_LEAST_LIKENESS, _LEAST_COLOUR = 0.5, 0.25
#: A rougher background is a field, where only a leaf with this share of all leaves is the subject.
_MOST_ROUGHNESS, _CLEAR_SUBJECT = 25, 0.7
#: Where more of the tissue that seems sound has the colour of straw, that tissue is dead.
_MOST_STRAW = 0.15
_TEACH = "teach the outlines, or lay the leaf on plain paper"
_UNSURE = f"its outline is unsure: look at it, and {_TEACH}"
_CROWDED = f"no one leaf is clearly the subject: come closer, {_TEACH}"
NO_LEAF = f"no leaf can be told from the background: {_TEACH}"


@dataclass(frozen=True, eq=False)
class Outlined:
    """`greys` is the picture's mask, and `labels` numbers its leaves from 1.

    `doubts` has, for each leaf, why its outline cannot be trusted, or None.
    """

    greys: Pixels
    labels: Array
    doubts: list[str | None]
    kinds: Kinds


def outline_leaves(picture: Pixels, taught: PixelHead | None = None) -> Outlined:
    """The shipped outliner answers whichever of leaf and damage was not `taught`."""
    outline = outline_of(taught, appearance_of(picture, taught.patches)) if taught else None
    return leaves_in(picture, outline)


def leaves_in(picture: Pixels, taught: Outline | None, shipped: Outline | None = None) -> Outlined:
    of_leaf, of_damage = (
        taught
        if taught and taught.head.taught[question]
        else shipped or shipped_outline(picture)[1]
        for question in (SUBJECT, DAMAGE)
    )
    log_odds = of_leaf.log_odds[SUBJECT]
    labels, stats = pieces(_filled(_tidied(log_odds > 0), log_odds))
    areas = stats[:, cv2.CC_STAT_AREA]
    is_leaf = _likeness(labels, len(areas), of_leaf.scores[..., SUBJECT]) > _LEAST_LIKENESS
    if of_leaf is not taught:
        is_leaf &= _colourfulness(picture, labels, len(areas)) > _LEAST_COLOUR
    kept = _large(areas * is_leaf, labels.size)
    crowded = len(kept) > 1 and _roughness(picture, labels > 0) > _MOST_ROUGHNESS
    if crowded and areas[kept].max() > _CLEAR_SUBJECT * areas[kept].sum():
        kept, crowded = kept[[areas[kept].argmax()]], False
    labels = in_page_order(labels, stats, kept)
    doubts = [
        _CROWDED if crowded and of_leaf is not taught else _UNSURE if share > _MOST_DOUBT else None
        for share in _doubtful_shares(labels, log_odds, len(kept))
    ]
    leaves = labels > 0
    damage = leaves & (of_damage.log_odds[DAMAGE] > 0)
    damage = _without_specks(
        damage if of_damage is taught else _with_straw(picture, labels, damage)
    )
    return Outlined(of_damage.greys(leaves, damage), labels, doubts, of_damage.head.kinds)


def as_given(greys: Pixels, kinds: Kinds) -> Outlined:
    """Return the leaves of a mask that a person has checked."""
    labels, stats = pieces(greys != BACKGROUND)
    kept = _large(stats[:, cv2.CC_STAT_AREA], greys.size)
    labels = in_page_order(labels, stats, kept)
    return Outlined(greys * (labels > 0), labels, [None] * len(kept), kinds)


def _large(areas: Array, frame: int) -> Array:
    """Return the pieces that are no scraps. The first area is the background's."""
    least = max(_SMALLEST * frame, _SMALLEST_OF_LARGEST * areas[1:].max(initial=0), 16)
    return 1 + np.flatnonzero(areas[1:] >= least)


def _likeness(labels: Array, count: int, scores: Floats) -> Floats:
    """Return each piece's patch scores as a share of those that a leaf of its shape would get."""
    labels = _thinned(labels)
    cover = cv2.resize((labels > 0).astype("f4"), scores.shape[::-1], interpolation=cv2.INTER_AREA)
    given, due = (
        np.bincount(labels.ravel(), stretched(plane, labels.shape).ravel(), count)
        for plane in (scores, cover)
    )
    return np.asarray(given / (due + 1e-6))


def _colourfulness(picture: Pixels, labels: Array, count: int) -> Floats:
    """Return the share of each piece that is not grey."""
    labels, colours = _thinned(labels).ravel(), _thinned(picture).reshape(-1, 3)
    coloured = np.ptp(colours, axis=1) > 6 + colours[:, 1] // 16
    return np.asarray(np.bincount(labels, coloured, count) / (np.bincount(labels, None, count) + 1))


def _thinned(plane: Array) -> Array:
    step = 1 + round(np.sqrt(plane.shape[0] * plane.shape[1])) // 400
    return plane[::step, ::step]


def _tidied(leaves: Mask) -> Mask:
    size = 3 + 2 * (leaves.size > 700**2)
    return np.asarray(cv2.medianBlur(leaves.view(np.uint8), size), np.uint8).view(bool)


def _filled(leaves: Mask, log_odds: Floats) -> Mask:
    """Fill enclosed patches, as bleached or black tissue, unless they are surely background."""
    labels, stats = pieces(~leaves, connectivity=4)
    areas = stats[:, cv2.CC_STAT_AREA]
    sure = np.bincount(labels[log_odds < -4], minlength=len(areas)) > areas / 2
    enclosed = ~(sure & (areas > 0.01 * areas[0]))
    enclosed[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    return np.asarray(leaves | enclosed[labels])


def _with_straw(picture: Pixels, labels: Array, damage: Mask) -> Mask:
    """The shipped outliner compares with a leaf's usual colour, which may itself be dead straw."""
    sound = (labels > 0) & ~damage
    if not sound.any():
        return damage
    lab = cv2.cvtColor(picture[sound][None], cv2.COLOR_RGB2LAB)[0]
    red, yellow = lab[:, 1:].T.astype(np.int16) - 128
    is_straw, owners = (red >= 0) & (yellow > np.maximum(15, red)), labels[sound]
    is_dead = np.bincount(owners, is_straw) > _MOST_STRAW * np.bincount(owners)
    damage[sound] = is_straw & is_dead[owners]
    return damage


def _without_specks(damage: Mask) -> Mask:
    labels, stats = pieces(damage)
    return np.asarray(
        damage & (stats[:, cv2.CC_STAT_AREA] >= max(3, damage.size / 300_000))[labels]
    )


def _doubtful_shares(labels: Array, log_odds: Floats, count: int) -> Floats:
    """Return how much of each leaf, and of the background near it, is expected to be wrong."""
    labels, chance = _thinned(labels), chances(_thinned(log_odds))
    near = cv2.dilate(labels.astype(np.uint16), np.ones((15, 15), np.uint8))
    wrong = np.where(labels > 0, 1 - chance, chance)
    owners = np.where(labels > 0, labels, near).ravel()
    areas = np.bincount(labels.ravel(), minlength=count + 1)
    return np.asarray(np.bincount(owners, wrong.ravel(), count + 1) / np.maximum(areas, 1))[1:]


def _roughness(picture: Pixels, leaves: Mask) -> float:
    """Return the median contrast, in grey levels, between nearby spots of the background."""
    grey = cv2.cvtColor(within(picture, 128), cv2.COLOR_RGB2GRAY)
    covered = cv2.resize(
        leaves.view(np.uint8) * np.uint8(255), grey.shape[::-1], interpolation=cv2.INTER_AREA
    )
    bare = cv2.dilate(covered, np.ones((5, 5), np.uint8)) == 0
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))[bare]
    return float(np.median(steps)) if steps.size else 0.0
