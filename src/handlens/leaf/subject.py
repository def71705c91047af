"""The leaf as a subject: laid level, with its lesions. Saved models depend on these steps."""

from itertools import pairwise

import cv2
import numpy as np

from handlens.extraction.subject import Subject
from handlens.leaf.outline import find_leaves, find_lesions
from handlens.regions.cutout import Cutout, Region
from handlens.support.typed import Pixels

_LEAF_WIDTH = 128
_LONGEST_LEAF = 4096


def largest_leaf(picture: Pixels) -> Cutout:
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
    regions = {
        name: Region(on_white, laid(mask * np.uint8(255)) > 127) for name, mask in masks.items()
    }
    return {"frame": Region(on_white), "tiles": _tiles(on_white), **regions}


def _tiles(level: Pixels) -> list[Region]:
    """Cut a level leaf into three to eight pieces, each about five times as long as wide."""
    rows, columns = level.shape[:2]
    count = min(max(3, round(columns / rows / 5)), 8, columns)
    edges = np.linspace(0, columns, 1 + count).astype(int)
    return [Region(level[:, start:stop]) for start, stop in pairwise(edges)]


LEAF = Subject(
    largest_leaf,
    {"leaf": "leaf", "lesion": "lesions", "tiles": "leaf"},
    "Each leaf, with its lesions, was segmented, levelled, scaled to a common width",
)
