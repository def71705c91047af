"""What seeds are photographed on: sheets, cloth, desks and dishes, with their dust and stickers."""

import string

import cv2
import numpy as np

from scripts.leaf_scenes import blobs
from scripts.tray_things import sometimes

_COLOURS = [
    (4, 4, 5), (14, 14, 16), (28, 28, 30), (45, 45, 48), (75, 75, 76), (110, 110, 108),
    (30, 60, 150), (25, 35, 90), (70, 45, 35), (120, 85, 55), (245, 245, 245), (225, 228, 232),
    (215, 195, 170), (170, 190, 195), (220, 110, 100), (40, 100, 70), (160, 160, 160),
    (50, 75, 140), (60, 60, 62),
]  # fmt: skip


def _slope(random, shape):
    """Return each pixel's distance along a random direction, from a random place."""
    rows, columns = np.indices(shape, np.float32)
    angle = random.choice([0, np.pi / 2, random.uniform(0, np.pi)]) + random.normal(0, 0.05)
    row, column = random.random(2) * shape
    return np.float32((rows - row) * np.sin(angle) + (columns - column) * np.cos(angle))


def _texture(random, shape, width, photos):
    """Return the logarithm of a surface's brightness."""
    kind = random.choice(
        ["plain", "grainy", "woven", "wood", "ribbed", "ruled", "photo"],
        p=(0.28, 0.19, 0.14, 0.09, 0.15, 0.05, 0.1),
    )
    levels = blobs(random, shape, random.uniform(1, 3)) * random.uniform(0, 0.04)
    if kind == "grainy":
        for size in (0.1, 0.25, 1):
            levels += blobs(random, shape, max(1, size * width)) * random.uniform(0, 0.14)
    elif kind == "woven":
        pitch, wander = max(2.2, width * random.uniform(0.15, 0.7)), blobs(random, shape, 30)
        threads = [np.sin(2 * np.pi * (_slope(random, shape) + wander) / pitch) for _ in range(2)]
        weave = threads[0] * threads[1] + random.random() * threads[0] + blobs(random, shape, 2) / 2
        levels += random.uniform(0.05, 0.4) * weave
    elif kind == "wood":
        for size in (2, 7, 25):
            levels += blobs(random, shape, 150, size) * random.uniform(0.02, 0.16)
    elif kind == "ribbed":
        ribs = np.abs(np.sin(_slope(random, shape) / (width * random.uniform(0.5, 1.8))))
        levels += np.log(ribs + random.uniform(0.1, 0.8)) * random.uniform(0.3, 1)
        levels += blobs(random, shape, width, width / 3) * random.uniform(0, 0.12)
    elif kind == "ruled":
        pitch, depth = width * random.uniform(1, 5), random.uniform(-0.7, 0.5)
        for _ in range(random.integers(1, 3)):
            levels += depth * np.clip(1.3 - np.abs(_slope(random, shape) % pitch - 1.5), 0, 1)
    elif kind == "photo":
        grey = cv2.resize(photos[random.integers(len(photos))], shape) + np.float32(20)
        grey = np.log(cv2.GaussianBlur(grey, (0, 0), random.uniform(0.5, 3)))
        levels += (grey - grey.mean()) * random.uniform(0.1, 0.5)
    return levels


def _points(values):
    return tuple(int(value) for value in values)


def _sticker(random, picture, width):
    """Print a label with a frame, lettering and a logo."""
    side = len(picture)
    size = np.int32(np.clip(width * random.uniform(5, 14, 2), 30, side))
    ink = random.normal(random.choice([235, 170, 30]), 12, 3)
    paper = random.uniform(0, 90, 3) if ink.mean() > 100 else random.uniform(150, 250, 3)
    paper = picture.mean(axis=(0, 1)) if random.random() < 0.5 else paper
    label, row = np.full((size[1], size[0], 3), np.clip(paper, 0, 255), np.uint8), 0
    bright = random.uniform(40, 255, 3).tolist()
    cv2.rectangle(label, (3, 3), _points(size - 4), bright, int(1 + width * random.uniform(0, 0.3)))
    while (row := row + int(height := width * random.uniform(0.5, 2.6) + 3) + 3) < size[1]:
        left, thickness = int(random.uniform(4, 12)), int(1 + height * random.uniform(0.02, 0.22))
        if random.random() < 0.75:
            text = "".join(random.choice([*string.ascii_letters, *string.digits, *"  IIl"], 14))
            text = text.upper() if random.random() < 0.5 else text
            cv2.putText(
                label, text, (left, row), 0, height / 24, ink.tolist(), thickness, cv2.LINE_AA
            )
        else:
            middle = _points((random.uniform(0.3, 0.7) * size[0], row - height / 2))
            for radius in random.uniform(0.2, 0.9, 3) * height:
                start, axes = random.uniform(0, 360), _points((radius * 1.3, radius))
                cv2.ellipse(label, middle, axes, 0, start, start + 290, ink.tolist(), thickness, 16)
    move = cv2.getRotationMatrix2D(_points(size / 2), random.normal(90 * random.integers(4), 12), 1)
    move[:, 2] += random.random(2) * side - size / 2
    cv2.warpAffine(
        np.float32(label), move, (side, side), picture, borderMode=cv2.BORDER_TRANSPARENT
    )


def _marks(random, side, width):
    """Return the cover of dust, glitter, scratches and the rims of dishes."""
    marks = np.zeros((2 * side, 2 * side), np.uint8)
    for _ in range(int(sometimes(random, 0.6, 1, 5) ** 4)):
        radius = width * np.exp(random.uniform(-3.2, -1.3)) * random.choice([0.5, 0.5, 1])
        axes = _points((radius * random.uniform(1, 2.5), radius))
        place, level = _points(random.random(2) * 2 * side), random.uniform(30, 255)
        cv2.ellipse(marks, place, axes, random.uniform(0, 180), 0, 360, level, -1)
    for _ in range(int(sometimes(random, 0.25, 1, 5) ** 2)):
        start = random.random(2) * 2 * side
        stop = start + random.normal(0, width * random.choice([2, 15]), 2)
        cv2.line(
            marks, _points(start), _points(stop), random.uniform(30, 200), random.integers(1, 4)
        )
    middle = random.normal(side, side, 2)
    for _ in range(int(sometimes(random, 0.15, 1, 5))):
        radius, thickness = (
            int(side * random.uniform(0.8, 2)),
            int(1 + width * random.random() ** 2 * 3),
        )
        cv2.circle(marks, _points(middle), radius, random.uniform(60, 255), thickness)
    for _ in range(int(sometimes(random, 0.12, 1, 4))):  # a slit, or the edge of a tray
        start, along = random.random(2) * 2 * side, random.permutation([random.normal(0, 0.1), 1])
        reach, thickness = width * random.uniform(8, 30), int(2 + width * random.random() ** 2 * 2)
        cv2.line(
            marks, _points(start - reach * along), _points(start + reach * along), 255, thickness
        )
    return cv2.resize(marks, (side, side), interpolation=cv2.INTER_AREA) / np.float32(255)


def ground(random, side, width, seed_colour, photos):
    """Return a background from which seeds of this colour can be told."""
    shape, least = (side, side), random.uniform(25, 130)
    for _ in range(30):
        colour = _COLOURS[random.integers(len(_COLOURS))] * random.normal(1, 0.06, 3) + 2
        if np.linalg.norm(colour - seed_colour) > least:
            break
    if random.random() < 0.2:  # pale seeds on a darker shade of themselves, or dark ones on white
        is_pale = seed_colour.mean() > 120
        colour = seed_colour * random.uniform(0.35, 0.7) if is_pale else random.uniform(200, 255)
        colour = colour * random.normal(1, 0.04, 3)
    contrast = np.linalg.norm(colour - seed_colour)
    levels = _texture(random, shape, width, photos)
    levels *= min(1.3, 0.25 * contrast / (np.linalg.norm(colour) * levels.std() + 1))
    picture = np.float32(np.exp(levels)[..., None] * colour)
    if random.random() < 0.3:  # glare, or what a steel dish mirrors
        glare = np.tanh(
            blobs(random, shape, random.uniform(60, 200)) * random.choice([0.6, 0.6, 8])
        )
        sparkle = 1 + sometimes(random, 0.5, 0.05, 0.3) * blobs(random, shape, max(1, width / 8))
        picture += ((1 + glare) * sparkle * contrast * random.uniform(0.02, 0.16))[..., None]
    if random.random() < 0.25:
        _sticker(random, picture, width)
    dust = random.choice([seed_colour, (230, 230, 230), (30, 30, 30)], p=(0.4, 0.45, 0.15))
    picture += _marks(random, side, width)[..., None] * (dust - picture)
    return picture


def beyond_the_sheet(random, side):
    """Return the cover and the colour of a table or a border along one side."""
    slope = _slope(random, (side, side))
    cover = np.clip(slope - np.quantile(slope[::8, ::8], random.uniform(0.7, 0.98)), 0, 1)
    return cover, np.array(_COLOURS[random.integers(len(_COLOURS))], np.float32)
