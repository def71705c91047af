"""Drawn leaves whose affected area is known exactly."""

import cv2
import numpy as np

from tests.helpers import encoded, write

PAPERS = {
    "white": (245, 245, 245),
    "pink": (232, 215, 208),
    "cream": (240, 230, 195),
    "blue": (120, 160, 220),
    "black": (12, 12, 14),
}
LESIONS = {"spots": (115, 70, 35), "streak": (215, 190, 135), "smut": (45, 35, 30)}


def draw_leaf(share, kind="spots", seed=0, middle=(600, 200), half_length=520):
    """Return the leaf's mask and its lesions' mask, on 400 x 1200 pixels."""
    random = np.random.default_rng(seed)
    leaf = (
        cv2.ellipse(
            np.zeros((400, 1200), np.uint8),
            middle,
            (half_length, 55),
            random.uniform(-3, 3),
            0,
            360,
            1,
            -1,
        )
        > 0
    )
    spread = {"spots": (12, 8), "streak": (150, 9), "smut": (5, 4)}[kind]
    field = cv2.GaussianBlur(
        random.normal(size=leaf.shape).astype("f4"), (0, 0), spread[0], sigmaY=spread[1]
    )
    return leaf, leaf & (field <= np.quantile(field[leaf], share)) & (share > 0)


def photograph(leaves, kind="spots", paper="white", seed=0):
    """Lay (leaf, lesions) masks on paper, with shadows, veins, uneven light, blur and noise."""
    random = np.random.default_rng(seed)
    picture = np.full((400, 1200, 3), PAPERS[paper], np.float32)
    for leaf, lesions in leaves:
        picture[np.roll(leaf, (16, 9), (0, 1))] *= (0.52, 0.55, 0.6)
        picture[leaf], picture[lesions] = random.normal((85, 135, 45), 6), LESIONS[kind]
        picture *= 1 + 0.05 * (leaf * np.sin(np.arange(400))[:, None])[:, :, None]
    picture = cv2.GaussianBlur(picture * np.linspace(0.8, 1, 1200)[:, None], (0, 0), 0.7)
    return np.clip(picture + random.normal(0, 2, picture.shape), 0, 255).astype(np.uint8)


def mask_of(leaves):
    return sum(128 * leaf + 127 * lesions for leaf, lesions in leaves).astype(np.uint8)


def write_marked(folder, seed, share=0.15):
    """Write a spotted leaf at half size, with its mask."""
    leaves = [draw_leaf(share, "spots", seed)]
    write(folder / f"{seed}.png", encoded(photograph(leaves, seed=seed)[::2, ::2]))
    write(folder / f"{seed}.mask.png", encoded(mask_of(leaves)[::2, ::2]))
