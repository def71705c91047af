"""Trays with a known content, from drawn kernels or from photos of single ones."""

import cv2
import numpy as np

from handlens.grain.kernel import kernel_mask
from handlens.regions.marker_sheet import FIELD, drawn_sheet

WHITE, PADDY = (215, 212, 200), (190, 150, 70)
SHEETS = {"blue": (60, 65, 190), "black": (14, 14, 16), "brown": (110, 85, 70)}


def kernel(random, length=66, width=22, colour=WHITE):
    """Return RGBA floats: a shaded kernel, a little blunter than an ellipse."""
    length, width = np.array([length, width]) * random.normal(1, 0.03, 2)
    half = int(length / 2) + 3
    rows, columns = np.mgrid[-half : half + 1, -half : half + 1]
    radius = (abs(2 * columns / length) ** 2.2 + abs(2 * rows / width) ** 2.2) ** (1 / 2.2)
    slope = np.hypot(*np.gradient(radius)) + 1e-9
    inside = np.clip((1 - radius) / slope + 0.5, 0, 1)
    shade = random.normal(1, 0.015) - 0.1 * np.minimum(radius, 1) ** 4
    return np.dstack([shade[..., None] * colour, inside]).astype("f4")


def cut_out(picture):
    """Return a photo's kernel as RGBA floats, lying level."""
    mask = kernel_mask(picture)
    side = max(mask.shape) + 8
    moments = cv2.moments(mask.view(np.uint8))
    middle = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    angle = np.degrees(np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"])) / 2
    turn = cv2.getRotationMatrix2D(middle, angle, 1)
    turn[:, 2] += side / 2 - np.array(middle)
    colour = cv2.warpAffine(picture, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return np.dstack([colour, cv2.warpAffine(mask.astype("f4"), turn, (side, side))])


def broken(random, sprite, kept=(0.3, 0.65)):
    """Snap a level kernel across, a little aslant."""
    first, last = np.flatnonzero(sprite[..., 3].max(axis=0) > 0.5)[[0, -1]]
    rows, columns = np.indices(sprite.shape[:2])
    edge = first + random.uniform(*kept) * (last - first)
    edge = edge + random.uniform(-0.3, 0.3) * (rows - len(sprite) / 2)
    return np.dstack([sprite[..., :3], sprite[..., 3] * np.clip(edge - columns, 0, 1)]).astype("f4")


def tray(sprites, seed=0, sheet=SHEETS["blue"], cover=0.1, touching=True, uneven=True, size=None):
    """Scatter the sprites in one layer over `cover` of a sheet, and return the photo."""
    random = np.random.default_rng(seed)
    area = sum(sprite[..., 3].sum() for sprite in sprites) / cover
    rows, columns = size or (int(np.sqrt(area * 0.75)), int(np.sqrt(area / 0.75)))
    photo, taken = np.full((rows, columns, 3), sheet, "f4"), np.zeros((rows, columns), "f4")
    for sprite in sprites:
        side = len(sprite)
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), random.uniform(0, 360), 1)
        sprite = cv2.warpAffine(sprite, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
        alpha = sprite[..., 3]
        room = alpha if touching else cv2.dilate(alpha, np.ones((7, 7)))
        for _ in range(10_000):
            top, left = random.integers(4, [rows - side - 4, columns - side - 4])
            box = np.s_[top : top + side, left : left + side]
            if (taken[box] * room).sum() <= 0.02 * touching * alpha.sum():
                break
        photo[box] += (sprite[..., :3] - photo[box]) * alpha[..., None]
        taken[box] = np.maximum(taken[box], alpha)
    if uneven:
        shadow = cv2.GaussianBlur(np.roll(taken, (3, 2), (0, 1)), (0, 0), 2) * (1 - taken)
        light = cv2.resize(
            random.uniform(0.65, 1.05, (2, 3)).astype("f4"), (columns, rows), None, 0, 0, 2
        )
        photo *= (light * (1 - 0.3 * shadow))[..., None]
        photo = cv2.GaussianBlur(photo, (0, 0), 0.7) + 2 * random.standard_normal(photo.shape, "f4")
    return np.clip(photo + 0.5, 0, 255).astype(np.uint8)


def drawn_tray(whole=80, pieces=0, seed=0, others=(), sheet=SHEETS["blue"], cover=0.1, **shape):
    random = np.random.default_rng(seed)
    sprites = [kernel(random, **shape) for _ in range(whole)]
    sprites += [broken(random, kernel(random, **shape)) for _ in range(pieces)]
    return tray([*others, *sprites], seed, sheet, cover)


def on_sheet(sprites, tilt=40, seed=0):
    """Lay the sprites on the marker sheet, at 10 pixels per mm, and photograph it askew."""
    page = drawn_sheet(10)
    left, top, right, bottom = np.multiply(FIELD, 10) + np.array([40, 40, -40, -40])
    size, blue = (bottom - top, right - left), page[top, left]
    page[top:bottom, left:right] = tray(sprites, seed, blue, uneven=False, size=size)
    corners = np.float32([[0, 0], [2100, 0], [2100, 2790], [0, 2790]])
    seen = np.float32([[2500, 100 + tilt], [2450, 1900 - tilt], [100, 1950], [140, 80]])
    warp = cv2.getPerspectiveTransform(corners, seen)
    return cv2.warpPerspective(page, warp, (2600, 2000), borderValue=(120, 90, 60))
