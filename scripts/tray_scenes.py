"""Drawn photos of seeds among foreign things, with the answers that the seed finder should give."""

import cv2
import numpy as np

from scripts.leaf_scenes import blobs
from scripts.tray_grounds import beyond_the_sheet, ground
from scripts.tray_things import foreign_thing, random_lot, seed, sometimes

SIDE, _MARGIN = 224, 16
_FOREIGN = ["stone", "stone", "stone", "pulse", "shard", "shard", "stick", "stick", "coin"]


def _trimmed(layers, cover):
    left, top, columns, rows = cv2.boundingRect(np.uint8(cover > 0.02))
    return [np.float32(layer[top : top + rows, left : left + columns]) for layer in layers]


def _place(taken, shape, target, overlap):
    """Return the top left corner nearest to `target` where a shape has room, or None."""
    size, reach = np.array(shape.shape), max(shape.shape)
    start = np.clip(np.int32(target - size / 2 - reach), 0, None)
    window = taken[
        start[0] : start[0] + size[0] + 2 * reach, start[1] : start[1] + size[1] + 2 * reach
    ]
    if (np.array(window.shape) < size).any():
        return None
    free = np.argwhere(
        cv2.matchTemplate(window, shape, cv2.TM_CCORR) <= overlap * shape.sum() + 0.3
    )
    if not len(free):
        return None
    return start + free[np.square(start + free + size / 2 - target).sum(axis=1).argmin()]


def _photographed(random, picture, width):
    """Add uneven light, a colour cast, blur, sharpening, noise and JPEG's blocks."""
    shape = picture.shape[:2]
    light = blobs(random, shape, 200) * random.uniform(0, 0.15)
    light += np.tanh(blobs(random, shape, 150) * random.uniform(2, 12)) * sometimes(
        random, 0.2, 0, 0.3
    )
    gains = np.exp(
        random.normal(0, random.choice([0.03, 0.03, 0.13]), 3) + random.uniform(-0.8, 0.3)
    )
    picture = picture * np.exp(light)[..., None] * np.float32(gains)
    picture = cv2.GaussianBlur(picture, (0, 0), 0.3 + width * random.random() ** 2 * 0.085)
    picture += sometimes(random, 0.4, 0.2, 1.3) * (picture - cv2.GaussianBlur(picture, (0, 0), 1.5))
    picture += random.standard_normal((*shape, 1), np.float32) * random.uniform(0, 2) ** 2
    picture = 255 * np.clip(picture / 255, 0, 1) ** np.exp(random.normal(0.05, 0.2))
    saved = cv2.imencode(".jpg", np.uint8(picture), [1, int(random.uniform(55, 100))])[1]
    return cv2.imdecode(saved, cv2.IMREAD_COLOR)


def scene(number, width, kernels, photos):
    """Return a picture, and for each pixel its kind, its depth and the way to its thing's middle.

    Kinds are 0 for background, 1 for a seed and 2 for a foreign thing. Depth runs from 0 at an edge
    to 100 along the middle, and the way is in half pixels down and across.
    """
    random, side = np.random.default_rng(number), SIDE + 2 * _MARGIN
    width *= np.exp(random.normal(0, 0.22) if random.random() < 0.85 else random.uniform(-1, 0.9))
    lot = random_lot(random, width)
    picture = ground(random, side, width, lot.colours[0], photos)
    taken, answers = np.zeros((side, side), np.float32), np.zeros((side, side, 4), np.int8)
    if random.random() < 0.15:
        cover, colour = beyond_the_sheet(random, side)
        picture += cover[..., None] * (colour - picture)
        taken = np.maximum(taken, cover)
    is_packed = random.random() < (0.12 if lot.crop == "rice" else 0.4)
    share = random.uniform(0.35, 0.8) if is_packed else np.exp(random.uniform(-3.5, -1))
    count = min(170, 1 + int(share * side**2 / (0.8 * width**2 * lot.ratio * (1 - lot.broken / 2))))
    strange, clinging = (
        sometimes(random, 0.65, 0.05, 0.32) / (1 + 3 * is_packed),
        random.random() * 0.7,
    )
    kinds, overlap = random.choice(_FOREIGN, 3), random.uniform(0, 0.09 if is_packed else 0.06)
    shadow, softness = sometimes(random, 0.6, 0.05, 0.6), 0.5 + width * random.uniform(0.03, 0.2)
    placed, things = [], []
    for _ in range(count):
        target, turn = random.random(2) * side, np.exp(2j * np.pi * random.random())
        if placed and random.random() < clinging:
            target, beside = placed[random.integers(len(placed))]
            if random.random() < 0.65:  # side by side, or end to end
                turn = beside * np.exp(1j * random.normal(0, 0.15)) * random.choice([-1, 1])
            step = (
                beside
                * random.choice([-1, 1])
                * width
                * lot.ratio
                * random.choice([0.2, 0.2, 0.5, 0.8])
            )
            target = target + np.array([step.imag, step.real]) + random.normal(0, width / 8, 2)
        if random.random() < strange:
            sprite = foreign_thing(random, lot, random.choice(kinds), turn)
        else:
            sprite = seed(random, lot, turn, kernels)
        if np.count_nonzero(sprite.shape > 0.5) < 6:
            continue
        colours, shape, cover = _trimmed((sprite.colours, sprite.shape, sprite.cover), sprite.cover)
        corner = _place(taken, shape, target, overlap * random.choice([0.3, 1, 1, 1, 3]))
        if corner is not None and shape.max() > 0.5:
            box = np.s_[corner[0] : corner[0] + len(shape), corner[1] : corner[1] + shape.shape[1]]
            taken[box] = np.maximum(taken[box], shape)
            placed.append((corner + np.array(shape.shape) / 2, turn))
            things.append((box, colours, cover))
            _answer(answers[box], shape > 0.5, sprite.is_seed)
    solid = np.zeros_like(taken)
    for box, _, cover in things:
        solid[box] = np.maximum(solid[box], cover)
    shift = np.round(0.25 * width * np.array([lot.light.imag, lot.light.real])).astype(int)
    picture *= (
        1 - shadow * cv2.GaussianBlur(np.roll(solid, shift, (0, 1)), (0, 0), softness)[..., None]
    )
    for box, colours, cover in things:
        picture[box] += cover[..., None] * (colours - picture[box])
    inner = np.s_[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    return _photographed(random, picture[inner], width), answers[inner].copy()


def _answer(answers, inside, is_seed):
    depth = cv2.distanceTransform(np.pad(np.uint8(inside), 1), cv2.DIST_L2, 5)[1:-1, 1:-1][inside]
    places = np.argwhere(inside)
    ways = np.clip(np.round(2 * (places.mean(axis=0) - places)), -127, 127)
    depth = 100 * (depth - 0.5) / (depth.max() - 0.5)
    answers[inside] = np.column_stack([np.full(len(depth), 2 - is_seed), depth, ways])
