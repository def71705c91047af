"""Cutting the subject out of a photo, so that its pose and background cannot count."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from handlens.regions.face import find_faces, is_plainly_a_crop
from handlens.regions.kernel import find_kernel
from handlens.regions.leaf import find_leaves, find_lesions
from handlens.support.typed import Mask, Pixels

_LEAF_WIDTH = 128
_LONGEST_LEAF = 4096


@dataclass(frozen=True, eq=False)
class Subject:
    """A picture, and the regions that were found while cutting it out.

    A region in `pictures` lies in a picture of its own. Lengths times `zoom` are the photo's.
    """

    picture: Pixels
    masks: dict[str, Mask] = field(default_factory=dict)
    pictures: dict[str, Pixels] = field(default_factory=dict)
    zoom: float = 1.0


def largest_leaf(picture: Pixels) -> Subject:
    """Lay the largest leaf level on white, 128 pixels wide. A close-up is all leaf."""
    leaves = find_leaves(picture, overlapping=True)
    leaf = np.ones(picture.shape[:2], bool)
    if leaves is not None:
        leaf = leaves.labels == 1 + np.bincount(leaves.labels.ravel())[1:].argmax()
    outline = cv2.findContours(leaf.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    middle, (length, breadth), angle = cv2.minAreaRect(np.concatenate(outline))
    if length < breadth:
        length, breadth, angle = breadth, length, angle + 90
    length, breadth = length + 1, breadth + 1
    turn = np.array(cv2.getRotationMatrix2D(middle, angle, 1), float)
    turn[:, 2] += (length - 1) / 2 - middle[0], (breadth - 1) / 2 - middle[1]
    scale = min(
        _LEAF_WIDTH * length / np.count_nonzero(leaf), _LONGEST_LEAF / length, 1024 / breadth
    )
    size = max(1, round(length * scale)), max(1, round(breadth * scale))

    def laid(layer: Pixels) -> Pixels:
        level = cv2.warpAffine(
            layer, turn, (round(length), round(breadth)), borderMode=cv2.BORDER_CONSTANT
        )
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        return np.asarray(cv2.resize(level, size, interpolation=method), np.uint8)

    masks = {"leaf": leaf, "lesion": find_lesions(picture, leaf)}
    # Inverted, the black that masking and turning leave becomes white.
    on_white = 255 - laid(np.asarray(cv2.copyTo(255 - picture, leaf.view(np.uint8)), np.uint8))
    return Subject(
        on_white, {name: laid(mask * np.uint8(255)) > 127 for name, mask in masks.items()}
    )


def single_kernel(picture: Pixels) -> Subject:
    """Lay a kernel level on grey, stretched to 224 x 224 pixels.

    Its other regions: the `kernel` at 224 x 80, with its `base` and `tip`; its two `halves` above
    each other, twice as large; and its `outline` as photographed.
    """
    kernel = find_kernel(picture)
    flat, inside = kernel.laid(224, 80)
    double, columns = kernel.laid(448, 112)[0], np.arange(224)
    core = inside > 0.9
    masks = {"kernel": core, "base": core & (columns < 40), "tip": core & (columns >= 184)}
    pictures = dict.fromkeys(masks, flat)
    pictures |= {
        "halves": np.vstack([double[:, :224], double[:, :223:-1]]),
        "outline": kernel.picture,
    }
    return Subject(
        kernel.laid(224, 224)[0], masks | {"outline": kernel.mask}, pictures, kernel.zoom
    )


def record_photo(picture: Pixels) -> Subject:
    """The frame, and a square `centre` in which a portrait's mouth is twice as large."""
    rows, columns = picture.shape[:2]
    side = max(1, min(round(0.55 * max(rows, columns)), round(0.75 * min(rows, columns))))
    top, left = min(rows - side, round(0.55 * rows - side / 2)), (columns - side) // 2
    return Subject(picture, pictures={"centre": picture[top : top + side, left : left + side]})


def largest_face(picture: Pixels) -> Subject:
    """Cut the face out of an ordinary photo, in grey. A crop stays whole."""
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    found = [] if is_plainly_a_crop(grey.shape) else find_faces(grey)
    return Subject(found[0].cut(grey) if found and not found[0].fills(grey.shape) else grey)


def face_oval(picture: Pixels) -> Subject:
    """Bring a face crop to 96 x 128 grey pixels, enlarging by cubic interpolation."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    method = cv2.INTER_AREA if grey.size > 96 * 128 else cv2.INTER_CUBIC
    rows, columns = np.ogrid[-1:1:128j, -1:1:96j]
    oval = np.hypot(rows, columns) < 1.1
    return Subject(
        np.asarray(cv2.resize(grey, (96, 128), interpolation=method), np.uint8), {"oval": oval}
    )


#: The subjects that recipes may name. A released name keeps giving the same picture and masks.
SUBJECTS: dict[str, Callable[[Pixels], Subject]] = {
    "frame": Subject,
    "leaf": largest_leaf,
    "kernel": single_kernel,
    "record": record_photo,
    "face": largest_face,
    "face-oval": face_oval,
}
#: The regions that each subject brings with it.
SUBJECT_REGIONS = {
    "frame": (),
    "leaf": ("leaf", "lesion"),
    "kernel": ("kernel", "base", "tip", "halves", "outline"),
    "record": ("centre",),
    "face": (),
    "face-oval": ("oval",),
}
