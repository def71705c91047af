"""Scenes with known outlines, composed of real leaves, other backgrounds and things beside them.

A leaf is a pair of a picture and its marks, in the greys of `handlens.outlines.greys`.
"""

import cv2
import numpy as np

from handlens.outlines.greys import BACKGROUND, DAMAGED, SOUND
from handlens.regions.resizing import stretched, zoomed

_PAPERS = [
    (255, 255, 255), (242, 242, 240), (215, 215, 220), (235, 225, 195), (0, 0, 255), (30, 60, 150),
    (110, 160, 225), (20, 110, 200), (12, 12, 14), (0, 0, 0), (70, 70, 72), (140, 140, 140),
    (190, 150, 100), (120, 80, 50), (190, 40, 45),
]  # fmt: skip
_LESIONS = [
    (115, 70, 35), (80, 45, 25), (40, 32, 28), (215, 190, 135), (225, 215, 185), (200, 110, 30),
    (205, 185, 50), (160, 120, 70), (150, 140, 125), (95, 50, 55),
]  # fmt: skip
_RULERS = [(205, 165, 100), (225, 195, 130), (150, 152, 156), (240, 240, 240), (235, 205, 40)]
_PIXELS = 560**2


def blobs(random, shape, across, down=None):
    """Return smooth noise of deviation 1, whose blobs are about this many pixels across."""
    size = [
        max(2, round(side / size))
        for side, size in zip(shape, (down or across, across), strict=False)
    ]
    noise = random.standard_normal(size, np.float32)
    return cv2.resize(noise, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def frame_shape(random):
    ratio = random.choice([1, 4 / 3, 3 / 2, 16 / 9, 3]) ** random.choice([-1, 1, 1])
    return round((_PIXELS / ratio) ** 0.5), round((_PIXELS * ratio) ** 0.5)


def reframed(random, leaf):
    """Return a photo turned, mirrored and cropped."""
    picture, marks = leaf
    kept = [round(side * random.uniform(0.6, 1.3)) for side in marks.shape]
    starts = [
        random.integers(1 + max(0, side - keep))
        for side, keep in zip(marks.shape, kept, strict=True)
    ]
    box = np.s_[starts[0] : starts[0] + kept[0], starts[1] : starts[1] + kept[1]]
    turns, step = random.integers(4), random.choice([-1, 1])
    return tuple(np.rot90(layer[box][::step], turns).copy() for layer in (picture, marks))


def with_lesions(random, leaf):
    """Paint spots, streaks or blotches on a leaf, in colours that other diseases have."""
    picture, marks = leaf[0].astype(np.float32), leaf[1].copy()
    size = np.sqrt(np.count_nonzero(marks) + 400) * np.exp(random.uniform(-4.2, -1.5)) + 2
    field = blobs(random, marks.shape, size * random.choice([1, 1, 1.5, 10]), size)
    field += 0.15 * blobs(random, marks.shape, 2 + size / 4)
    cut = np.quantile(field, 1 - np.exp(random.uniform(-4.5, -0.1)))
    cover = np.clip(0.5 + (field - cut) * size * random.uniform(0.4, 1.5), 0, 1) * (marks > 0)
    rim, core = random.normal(random.choice(_LESIONS, 2), 7)
    inner = np.clip((field - cut - 0.25) * 4, 0, 1)[..., None] * random.integers(2)
    grey = picture.mean(axis=2, keepdims=True)
    shading = np.clip(grey / (np.median(grey[marks > 0]) + 1), 0.6, 1.3) ** 0.6
    picture += cover[..., None] * ((rim + inner * (core - rim)) * shading - picture)
    marks[cover > 0.5] = DAMAGED
    return np.clip(picture, 0, 255).astype(np.uint8), marks


def in_another_green(random, leaf):
    """Make the sound tissue greyer, bluer, yellower, paler or darker, as other crops' is."""
    lab = cv2.cvtColor(leaf[0] / np.float32(255), cv2.COLOR_RGB2Lab)
    sound = cv2.blur(np.float32(leaf[1] == SOUND), (3, 3))[..., None]
    turn = random.uniform(0.45, 1.15) * np.exp(1j * np.radians(random.uniform(-6, 22)))
    colour = (lab[..., 1] + 1j * lab[..., 2]) * turn
    lightness = 100 * (lab[..., 0] / 100) ** np.exp(random.normal(-0.1, 0.25))
    lab += sound * (np.dstack([lightness, colour.real, colour.imag]) - lab)
    return np.uint8(np.clip(255 * cv2.cvtColor(lab, cv2.COLOR_Lab2RGB), 0, 255)), leaf[1]


def slender(random, leaf):
    """Return a leaf that is longer for its width."""
    (rows, columns), longer = leaf[1].shape, random.uniform(1.5, 3.5)
    _, _, width, height = cv2.boundingRect(leaf[1])
    size = (round(columns * longer), rows) if width > height else (columns, round(rows * longer))
    return cv2.resize(leaf[0], size), cv2.resize(leaf[1], size, interpolation=cv2.INTER_NEAREST)


def drawn_leaf(random):
    """Return a healthy leaf of one colour, as diagrams and manuals draw it."""
    marks = np.zeros((300, 900), np.uint8)
    cv2.ellipse(marks, (450, 150), (440, int(random.uniform(30, 140))), 0, 0, 360, SOUND, -1)
    veins = 1 + random.uniform(0, 0.07) * np.sin(np.arange(300) * random.uniform(0.3, 1.2))
    picture = np.ones((300, 900, 1)) * veins[:, None, None] * random.normal((78, 135, 48), 9)
    return np.clip(picture, 0, 255).astype(np.uint8), marks


def paper(random, shape):
    """Return plain paper, card, cloth or wood."""
    colour = _PAPERS[
        random.integers(len(_PAPERS)) if random.random() < 0.75 else random.integers(3)
    ]
    picture = np.full((*shape, 3), colour, np.float32)
    if random.random() < 0.25:  # as a scanner or a photo editor leaves it
        return picture
    picture += random.normal(0, 8, 3)
    grain = blobs(random, shape, random.choice([2, 3, 80]), random.choice([2, 3]))
    shade = random.uniform(0, 0.1) * blobs(random, shape, 300) + random.choice([0, 0, 0.08]) * grain
    return picture * (1 + shade)[..., None]


def rough_surface(random, shape):
    """Return soil, stone, sacking or a board."""
    colour = random.normal([(120, 85, 55), (190, 155, 105), (130, 130, 130)][random.integers(3)], 5)
    longer, levels = random.choice([1, 1, 20]), np.ones(shape, np.float32)
    for size in (2, 5, 14, 50):
        levels += random.uniform(0, 0.13) * blobs(random, shape, size * longer, size)
    return np.float32(np.rot90(levels, 2 * random.integers(2))[..., None] * colour)


def on_a_table(random, sheet):
    """Return a sheet beyond whose edges a table shows."""
    rows, columns = shape = sheet.shape[:2]
    table = rough_surface(random, shape) if random.random() < 0.6 else paper(random, shape)
    size = np.array([columns, rows]) * random.uniform(0.75, 1.1, 2)
    middle = np.array([columns, rows]) * random.normal(0.5, 0.05, 2)
    corners = np.int32(cv2.boxPoints((tuple(middle), tuple(size), random.normal(0, 4))))
    inside = cv2.fillConvexPoly(np.zeros(shape, np.uint8), corners, 1)
    return np.where(inside[..., None], sheet, table)


def field(random, shape, photos):
    """Return a canopy or soil, more or less out of focus."""
    photo = photos[random.integers(len(photos))]
    picture = stretched(reframed(random, (photo, photo[..., 0]))[0], shape).astype(np.float32)
    return cv2.GaussianBlur(picture, (0, 0), np.exp(random.uniform(-1, 1.7))) * random.uniform(
        0.55, 1
    )


def thing(random, skins):
    """Return a ruler, colour card, label, coin, plain card or hand, and the mask of its shape."""
    kind = random.choice(
        ["ruler", "ruler", "chart", "label", "coin", "card", "card", "hand", "hand"]
    )
    rows = int({"ruler": random.uniform(40, 110), "coin": 600}.get(kind, random.uniform(200, 500)))
    mask, colour = np.ones((rows, 600), np.uint8), random.uniform(20, 240, 3)
    if kind == "card" and random.random() < 0.7:
        colour, mask = random.normal((75, 140, 55), 18), mask[: random.integers(60, rows)]
    elif kind in ("ruler", "coin", "label") and random.random() < 0.85:
        colour = random.normal(_RULERS[random.integers(len(_RULERS))], 8)
    picture = np.full((*mask.shape, 3), (25, 25, 25) if kind == "chart" else colour, np.float32)
    if kind == "ruler":
        picture *= 1 + random.choice([0, 0.06]) * blobs(random, mask.shape, 120, 3)[..., None]
    picture = np.clip(picture, 0, 255).astype(np.uint8)
    ink, step = (20, 20, 20), int(random.integers(4, 14))
    if kind == "ruler":
        for number, left in enumerate(range(10, 590, step)):
            cv2.line(picture, (left, 0), (left, rows // (6 if number % 10 else 3)), ink, 1)
            if not number % 10 and step % 3:
                cv2.putText(picture, str(number // 10), (left - 5, rows * 2 // 3), 0, 0.6, ink, 1)
    elif kind == "chart":
        for top, left in np.ndindex(rows // 98, 6):
            box = np.s_[10 + 98 * top : 94 + 98 * top, 12 + 98 * left : 96 + 98 * left]
            picture[box] = random.uniform(30, 240, 3)
    elif kind in ("label", "coin"):
        cv2.putText(picture, f"P{random.integers(999)}", (70, rows * 2 // 3), 0, 4.5, ink, 10)
    if kind == "coin":
        mask = cv2.circle(0 * mask, (300, 300), 295, 1, -1)
    if kind == "hand":
        mask, count = 0 * mask, random.choice([1, 2, 4])
        for row in ((np.arange(count) + 0.5) * rows / count).astype(int):
            tip = int(random.uniform(400, 520)), int(row + random.normal(0, 6))
            cv2.line(mask, (0, int(row)), tip, 1, min(130, int(0.93 * rows / count)))
        mask[:, : 200 * (count == 4)] = 1
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)[..., None]
        skin = stretched(skins[random.integers(len(skins))], mask.shape)
        picture = skin * (0.55 + 0.5 * np.tanh(depth / 14))
    return np.clip(picture, 0, 255).astype(np.uint8), mask


def lay(random, scene, item, length, middle, angle, *, is_leaf):
    """Lay a picture's marked part on the scene's picture and marks, with a shadow."""
    left, top, columns, rows = cv2.boundingRect(item[1])
    picture, marks = (layer[top : top + rows, left : left + columns] for layer in item)
    zoom = length / max(rows, columns)
    if is_leaf:  # its rim has the colour of its old background
        core = cv2.erode((marks > 0).view(np.uint8), np.ones((3, 3), np.uint8)).astype(np.float32)
        near = cv2.blur(picture * core[..., None], (7, 7)) + picture * np.float32(1e-3)
        near /= cv2.blur(core, (7, 7))[..., None] + np.float32(1e-3)
        picture = np.where(core[..., None] > 0, picture, near)
    layers = [picture.astype(np.float32), np.float32(marks > 0), np.float32(marks == DAMAGED)]
    layers = [zoomed(layer, min(zoom, 1)) for layer in layers]
    centre = np.array(layers[0].shape[1::-1]) / 2
    turn = cv2.getRotationMatrix2D(centre, angle + 90 * (rows > columns), max(zoom, 1))
    turn[:, 2] += middle - centre
    size = scene[1].shape[::-1]
    picture = cv2.warpAffine(layers[0], turn, size, borderMode=cv2.BORDER_REPLICATE)
    cover, damage = (cv2.warpAffine(layer, turn, size) for layer in layers[1:])
    if random.random() < 0.7:
        shadow = np.roll(cover, random.integers(-14, 15, 2), (0, 1))
        shadow = cv2.GaussianBlur(shadow, (0, 0), random.choice([0.7, 2, 7]))[..., None]
        scene[0][:] *= 1 - shadow * random.uniform(0.15, 0.55) * random.normal(1, 0.06, 3)
    scene[0][:] += cover[..., None] * (picture - scene[0])
    greys = np.where(damage > cover / 2, DAMAGED, SOUND) if is_leaf else BACKGROUND
    scene[1][:] = np.where(cover > 0.5, greys, scene[1])


def composed(random, background, leaves, things):
    """Return leaves and things side by side on a background. A leaf may lie on a thing."""
    scene = np.ascontiguousarray(background), np.zeros(background.shape[:2], np.uint8)
    items = [*((item, False) for item in things), *((leaf, True) for leaf in leaves)]
    size, across = np.array(scene[1].shape[::-1]), int(random.random() < 0.8)
    across = across if size[0] >= size[1] else 1 - across
    slots = len(leaves) if leaves and random.random() < 0.25 else len(items)
    order = random.permutation(slots)
    for number, (item, is_leaf) in enumerate(items):
        slot = order[number % slots] + (slots < len(items) and not is_leaf) * random.normal(0, 0.2)
        narrow, long = sorted(cv2.boundingRect(item[1])[2:])
        length = min(1.2 * size[1 - across], size[across] / slots * long / narrow)
        middle = size * random.normal(0.5, 0.05, 2)
        middle[across] = size[across] * (slot + 0.5) / slots
        angle = 90 * (1 - across) + 180 * random.integers(2) + random.normal(0, 45 / slots**2.5)
        lay(random, scene, item, length * random.uniform(0.55, 1), middle, angle, is_leaf=is_leaf)
    return scene


def photographed(random, picture):
    """Return a picture in other light, with blur, noise and perhaps JPEG's faults."""
    levels = np.clip(picture / np.float32(255), 0, 1) ** np.float32(np.exp(random.normal(0, 0.13)))
    grey = levels.mean(axis=2, keepdims=True)
    levels = grey + (levels - grey) * np.float32(np.exp(random.normal(0, 0.15)))
    levels *= 255 * np.exp(random.normal(0, 0.04, 3) + random.normal(0, 0.1))
    levels = cv2.GaussianBlur(levels, (0, 0), random.uniform(0.2, 0.8))
    levels += random.choice([0, 1, 3]) * random.standard_normal(levels.shape, np.float32)
    pixels = np.clip(levels, 0, 255).astype(np.uint8)
    if random.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(65, 96))]
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
    return pixels
