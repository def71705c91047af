"""A leaf's symptoms, wherever they lie in the frame. Saved models depend on these steps."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.descriptor import EMBEDDING, Descriptor
from handlens.descriptors.embedding import WIDTH
from handlens.descriptors.features import Features, numbered
from handlens.descriptors.inputs import prepared
from handlens.leaf.shipped import shipped_outline
from handlens.outlines.greys import DAMAGE
from handlens.outlines.network import chances
from handlens.support.typed import Array, Floats, Mask, Pixels

_POOLS = (
    "class", "block12_mean", "lesions_block8", "lesions_block12", "worst_block8", "worst_block12",
)  # fmt: skip
_FORM = (
    "length", "width", "elongation", "density", "cover", "depth", "largest",
    *(f"{level}_{channel}_contrast" for level in ("low", "middle", "high") for channel in "lab"),
    "l", "a", "b",
)  # fmt: skip
#: The form of lesions too small to see.
_NO_FORM = (-3, -3, 0, -3, -8, 0.2, 1, *[0] * 9, 50, -10, 30)


def dinov2_lesions(
    image: ArrayLike, mask: ArrayLike | None = None, *, scene: bool = True
) -> Features:
    """The network's tokens, pooled over the leaves and lesions that the built-in outliner finds.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        Pixels outside are blanked to white.
    scene : bool
        False leaves out the class token, which describes the background too.

    Returns
    -------
    Features
        2,304 values: the class token, and the mean tokens of the leaf, of its lesions and of its
        worst patches. They are named like ``dinov2_lesions_block8_0``.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (80, 130, 50), np.uint8)
    >>> len(handlens.descriptors.dinov2_lesions(picture))
    2304
    """
    appearance, outline = shipped_outline(_on_white(image, mask))
    grid, (leaf, damage) = appearance.tokens.shape[1::-1], chances(outline.log_odds)
    leaves, lesions = (
        cv2.resize(plane, grid, interpolation=cv2.INTER_AREA) for plane in (leaf, leaf * damage)
    )
    leaves += 1e-3
    worst = np.maximum(outline.scores[..., DAMAGE], 0) ** 3 * np.sqrt(leaves) + 1e-9

    def pooled(weights: Array, first: int) -> Floats:
        tokens = appearance.tokens[..., first * WIDTH :]
        return np.asarray(np.einsum("rc,rcw->w", weights / weights.sum(), tokens))

    pools = pooled(leaves, 2), pooled(lesions + 1e-5 * leaves, 1), pooled(worst, 1)
    values = np.concatenate([appearance.class_token, *pools], dtype=np.float32)
    first = 0 if scene else 1
    return Features(values[first * WIDTH :], (["dinov2"], _POOLS[first:], numbered("", WIDTH)))


def dinov2_lesion_form(image: ArrayLike, mask: ArrayLike | None = None) -> Features:
    """The shape, place and colour of the lesions that the built-in outliner finds.

    Lengths are logarithms, in leaf widths. Contrasts are against the sound tissue, in CIELAB.

    Parameters
    ----------
    image, mask
        As for `dinov2_lesions`.

    Returns
    -------
    Features
        19 values, named like ``lesion_form_length``.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (80, 130, 50), np.uint8)
    >>> len(handlens.descriptors.dinov2_lesion_form(picture))
    19
    """
    appearance, outline = shipped_outline(_on_white(image, mask))
    leaf = outline.subject if outline.subject.mean() > 0.005 else np.ones_like(outline.subject)
    form = _form(appearance.picture, leaf, leaf & (outline.log_odds[DAMAGE] > 0))
    return Features(np.array(form, float), (["lesion_form"], _FORM))


def _on_white(image: ArrayLike, mask: ArrayLike | None) -> Pixels:
    pixels, inside = prepared(image, mask, "rgb")
    return np.where(inside[:, :, None], pixels, np.uint8(255)) if inside.size else pixels


def _form(picture: Pixels, leaf: Mask, lesions: Mask) -> tuple[float, ...]:
    outlines = cv2.findContours(lesions.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not (sides := [sorted(cv2.minAreaRect(line)[1]) for line in outlines if len(line) > 3]):
        return _NO_FORM
    depth = cv2.distanceTransform(np.pad(leaf, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    leaf_width, area = 2 * np.quantile(depth[leaf][::3], 0.97), np.count_nonzero(leaf)
    widths, lengths = np.transpose(sides) + 1
    boxes, sound = widths * lengths, leaf & ~lesions
    sizes = np.log([lengths / leaf_width, widths / leaf_width, lengths / widths])
    damaged, usual = (_colours(picture, mask) for mask in (lesions, sound if sound.any() else leaf))
    contrasts = np.quantile(damaged, (0.1, 0.5, 0.9), axis=0) - np.median(usual, axis=0)
    return (
        *np.average(sizes, axis=1, weights=boxes),
        np.log(len(sides) * leaf_width**2 / area),
        np.log(np.count_nonzero(lesions) / area),
        depth[lesions].mean() / leaf_width,
        boxes.max() / boxes.sum(),
        *contrasts.ravel(),
        *damaged.mean(axis=0),
    )


def _colours(picture: Pixels, mask: Mask) -> Floats:
    """Return the CIELAB colours of up to 10,000 of the mask's pixels."""
    places = np.flatnonzero(mask)
    pixels = picture.reshape(-1, 3)[places[:: 1 + len(places) // 10_000]]
    return np.asarray(cv2.cvtColor(pixels[None] / np.float32(255), cv2.COLOR_RGB2Lab)[0])


SYMPTOMS = {
    "dinov2_lesions": Descriptor(
        (dinov2_lesions,),
        "LesionEmbedding",
        EMBEDDING,
        "DINOv2-small tokens pooled over the segmented leaf and its lesions",
    ),
    "dinov2_lesion_form": Descriptor(
        (dinov2_lesion_form,),
        "LesionForm",
        EMBEDDING,
        "the shape, position and colour of the segmented lesions",
    ),
}
