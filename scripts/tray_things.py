"""Seeds and foreign things, drawn one at a time for the scenes that the seed finder learns from.

An outline is an array of complex numbers, in pixels about the thing's middle.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from scripts.leaf_scenes import blobs

_TURN = np.exp(2j * np.pi * np.arange(48) / 48)
_PALE = [
    (235, 232, 222),
    (215, 212, 200),
    (200, 200, 200),
    (228, 215, 185),
    (180, 178, 170),
    (125, 122, 125),
    (105, 103, 95),
]
_TINTED = [
    (205, 165, 85), (220, 190, 70), (175, 125, 75), (200, 160, 120), (150, 70, 45), (105, 65, 40),
    (150, 160, 90), (225, 190, 150),
]  # fmt: skip
_DARK = [(25, 22, 22), (55, 50, 50), (60, 35, 25), (85, 45, 30), (70, 25, 35)]
_STONES = [(200, 170, 135), (150, 145, 140), (215, 205, 190), (140, 100, 70), (70, 68, 66)]
#: Each crop's frequency, range of length to width, and range of bluntness: 2 is an ellipse.
_CROPS = {
    "rice": (0.6, (1.7, 6.4), (2, 3.2)),
    "paddy": (0.2, (2.4, 5.2), (1.45, 2)),
    "bean": (0.12, (1.25, 2.1), (2, 2.8)),
    "pea": (0.08, (1, 1.35), (1.8, 2.2)),
}


@dataclass(frozen=True)
class Lot:
    """What the seeds of one scene share. `relief` is how much the light models them."""

    crop: str
    width: float
    ratio: float
    bluntness: float
    colours: np.ndarray
    colour_shares: np.ndarray
    variation: float
    broken: float
    relief: float
    rim: float
    gloss: float
    crease: float
    blotched: float
    mottle: float
    opacity: float
    awned: float
    stretch: float
    light: complex


@dataclass(frozen=True)
class Sprite:
    """`shape` is the share of each pixel that is the thing, and `cover` the share that it hides."""

    colours: np.ndarray
    shape: np.ndarray
    cover: np.ndarray
    is_seed: bool


def sometimes(random, chance, low, high):
    return random.uniform(low, high) if random.random() < chance else 0.0


def _colour(random, palette):
    return np.clip(palette[random.integers(len(palette))] + random.normal(0, 5, 3), 4, 255)


def random_lot(random, width):
    crop = random.choice([*_CROPS], p=[share for share, *_ in _CROPS.values()])
    _, ratios, bluntness = _CROPS[crop]
    palettes = (_PALE, _TINTED, _DARK)
    usual = palettes[random.choice(3, p=(0.78, 0.16, 0.06) if crop == "rice" else (0.2, 0.3, 0.5))]
    others = [_colour(random, palettes[random.choice(3, p=(0.15, 0.7, 0.15))]) for _ in range(2)]
    mixed = sometimes(random, 0.5 if crop == "rice" else 0.15, 0.03, 0.45)
    is_flat, is_round = random.random() < (0.5 if usual is _DARK else 0.22), crop in ("bean", "pea")
    return Lot(
        crop=crop,
        width=width,
        ratio=np.exp(random.uniform(*np.log(ratios))),
        bluntness=random.uniform(*bluntness),
        colours=np.array([_colour(random, usual), *others]),
        colour_shares=np.array([1 - mixed, 0.7 * mixed, 0.3 * mixed]),
        variation=random.uniform(0.03, 0.19 if crop == "paddy" else 0.15),
        broken=sometimes(random, 0.8, 0.02, 0.95) ** 1.5 if crop == "rice" else 0.01,
        relief=0 if is_flat else random.uniform(0.03, 0.6 if is_round else 0.3),
        rim=random.uniform(0, 0.06) if is_flat else random.uniform(-0.12, 0.6 if is_round else 0.4),
        gloss=0 if is_flat else sometimes(random, 0.6 if is_round else 0.3, 10, 110),
        crease=sometimes(random, 0.4 if crop != "rice" else 0.2, 0.1, 0.8 if is_round else 0.3),
        blotched=sometimes(random, 0.4, 0.05, 0.9),
        mottle=sometimes(random, 0.7, 0.01, 0.16 if is_round else 0.07),
        opacity=1 - sometimes(random, 0.6 * (crop == "rice"), 0, 0.4),
        awned=sometimes(random, 0.5 * (crop == "paddy"), 0.1, 0.9),
        stretch=sometimes(random, 0.25, -0.22, 0.22),
        light=np.exp(2j * np.pi * random.random()) * random.uniform(0.1, 1),
    )


def _wobble(random, strength, waves):
    """Return a smooth change of radius round a circle."""
    orders = np.arange(2, waves + 2)[:, None]
    weights = (random.normal(size=(waves, 2)) @ [1, 1j])[:, None] / orders
    return 1 + strength * (weights * _TURN**orders).real.sum(axis=0)


def _filled(outline, half):
    """Return the share of each pixel inside an outline, in a square of side 2 `half` + 1."""
    side = 2 * half + 1
    points = (outline + (half + 0.5) * (1 + 1j)) * 3 - (0.5 + 0.5j)
    corners = np.int32(16 * np.column_stack([points.real, points.imag]))
    large = cv2.fillPoly(np.zeros((3 * side, 3 * side), np.uint8), [corners], 255, shift=4)
    return cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA) / np.float32(255)


def _places(half, turn):
    """Return each pixel's place along and across a thing that is turned by `turn`."""
    steps = np.arange(-half, half + 1, dtype=np.float32)
    places = (steps + 1j * steps[:, None]) * np.complex64(np.conj(turn))
    return places.real, places.imag


def _lit(colours, shape, lot, roughness=0.0):
    """Shade a thing as a dome."""
    depth = cv2.distanceTransform(np.uint8(shape > 0.5), cv2.DIST_L2, 3)
    radius = depth.max() + 0.5
    edge = 1 - cv2.blur(depth, (3, 3)) / radius
    down, across = np.gradient((1 - edge**2) * radius / 2 + roughness)
    facing = across * lot.light.real + down * lot.light.imag
    shade = np.clip(1 + lot.relief * facing - lot.rim * edge**2, 0.15, 1.6)
    glint = np.exp(-25 * np.abs(across + 1j * down - 0.5 * lot.light) ** 2) * lot.gloss
    return np.float32(colours * shade[..., None] + glint[..., None])


def seed(random, lot, turn, kernels):
    """`kernels` are real ones, each an outline and a grey picture that span -1 to 1."""
    tint = random.choice(3, p=lot.colour_shares)
    width = lot.width * np.exp(random.normal(0, lot.variation)) * random.choice([1, 1, 1, 1, 0.85])
    length = lot.width * lot.ratio * np.exp(random.normal(0, lot.variation * (1 + (tint > 0))))
    squashed = lot.stretch * (turn**2).real
    length, width = length * (1 + squashed), width * (1 - squashed)
    length, (outline, texture) = max(length, width), kernels[random.integers(len(kernels))]
    if lot.crop != "rice" or random.random() < 0.3:
        power = 2 / (lot.bluntness * random.uniform(0.93, 1.07))
        along, across = (np.sign(part) * np.abs(part) ** power for part in (_TURN.real, _TURN.imag))
        across = across * (1 + random.normal(0, 0.09) * along)
        across += random.normal(0, 0.16 if lot.crop == "bean" else 0.08) * (along**2 - 0.4)
        outline = (along + 1j * across) * _wobble(random, 0.025, 6)
    level = outline.real * length / 2 + 1j * outline.imag * width / 2
    awn = sometimes(random, lot.awned, 0.15, 0.8) * length
    half = int(length / 2 * 1.12 + awn) + 3
    shape, (along, across) = _filled(level * turn, half), _places(half, turn)
    if random.random() < lot.broken:
        end = -length / 2 + max(random.uniform(0.2, 0.8) * length, 0.65 * width)
        slant = random.normal(0, random.choice([0.3, 0.8])) * across
        slant += random.normal(0, 0.3) * np.abs(across)
        shape = shape * np.clip(end + slant - along, 0, 1)
        if end + length / 2 > 1.3 * width and random.random() < 0.3:
            shape *= np.clip(
                along + length / 2 - 0.55 * width + random.normal(0, 0.6) * across, 0, 1
            )
    levels = np.exp(random.normal(0, 0.02 + lot.variation / 2)) * np.ones_like(shape)
    if lot.crop == "rice" and lot.relief:
        rows, columns = texture.shape
        maps = (along / length + 0.5) * columns, (across / width + 0.5) * rows
        levels *= cv2.remap(texture, *map(np.float32, maps), 1, borderMode=cv2.BORDER_REPLICATE)
    levels *= 1 + lot.mottle * blobs(
        random, shape.shape, max(1.5, width * random.uniform(0.1, 0.5))
    )
    if lot.crease and random.random() < 0.6:
        line = across - width * random.normal(0, 0.08) - random.normal(0, 0.3) * along**2 / length
        groove = np.exp(-((line / (0.06 * width + 0.3)) ** 2))
        levels *= 1 - lot.crease * groove * random.choice([1, 1, -1])
    colours = levels[..., None] * lot.colours[tint] * random.normal(1, 0.02, 3)
    if random.random() < lot.blotched:  # chalk, a stain, or a bean's eye
        off = (along - random.uniform(-0.5, 0.5) * length) / random.uniform(1, 2.5)
        spread = width * random.uniform(0.2, 0.9)
        blotch = np.exp(
            -(((off**2 + (across - random.normal(0, 0.2) * width) ** 2) / spread**2) ** 2)
        )
        other = (
            1.2 * lot.colours[tint] if random.random() < 0.55 else _colour(random, _DARK + _TINTED)
        )
        colours += blotch[..., None] * (other - colours)
    bristle = np.clip(0.05 * width + 0.5 - np.abs(across), 0, 1) * (along > 0)
    cover = np.maximum(shape, bristle * (along < length / 2 + awn) * (awn > 0))
    opacity = lot.opacity if random.random() < 0.85 else 1
    return Sprite(_lit(colours, shape, lot), shape, cover * opacity, True)


def _polygon(random, corners):
    angles = (np.arange(corners) + random.uniform(-0.35, 0.35, corners)) / corners
    return np.exp(2j * np.pi * angles) * random.uniform(0.8, 1.2, corners)


def foreign_thing(random, lot, kind, turn):
    """Return a "stone", "pulse", "shard", "stick" or "coin"."""
    is_round, opacity = lot.ratio < 2.1 and lot.crop != "rice", 1.0
    size = lot.width * np.exp(random.uniform(0.15, 1.05)) / 2
    colour, mottle, rough = _colour(random, _STONES + _TINTED[2:4]), random.uniform(0.03, 0.14), 0.0
    if kind == "stone":
        outline = _TURN * _wobble(random, random.uniform(0.12, 0.25), 10)
        outline = _polygon(random, random.integers(4, 9)) if random.random() < 0.35 else outline
        rough = random.uniform(0.1, 0.6)
        if np.ptp(colour / lot.colours[0]) < 0.2:  # a small one would be just like a chip
            size = max(size, 0.85 * lot.width)
    elif kind == "shard":
        outline, size = _polygon(random, random.integers(3, 6)), min(size, lot.width)
        colour = (
            random.normal((215, 220, 230), 6) if random.random() < 0.8 else random.random(3) * 255
        )
        opacity, mottle = random.uniform(0.1, 0.45), random.uniform(0.25, 0.6)
    elif kind == "stick":
        is_arc, steps = random.random() < 0.35, np.linspace(-1, 1, 16)
        reach = lot.width * (random.uniform(0.9, 1.8) if is_arc else random.uniform(3, 7.5))
        bend = random.uniform(0.7, 1.7) if is_arc else random.uniform(0.02, 0.3)
        spine = (
            reach / bend * (np.sin(bend * steps) + 1j * (np.cos(bend * steps) - 0.8 ** (bend**2)))
        )
        thick = lot.width * random.uniform(0.13, 0.22 if is_arc else 0.55) + 0.3
        sides = 1j * np.exp(-1j * bend * steps) * thick * random.normal(1, 0.13, 16)
        sides *= 1 + random.uniform(0, 0.5) * steps
        outline, size = np.concatenate([spine + sides, (spine - sides)[::-1]]), 1
        opacity = random.uniform(0.3, 0.8) if is_arc else 1
        colour = _colour(random, _PALE if is_arc else _TINTED[:6])
    elif kind == "pulse":
        outline, mottle = _TURN * _wobble(random, 0.04, 4), 0.02
        size = lot.width * random.uniform(*((1.1, 1.5) if is_round else (0.7, 1.5)))
        colour = _colour(random, [*_TINTED, (225, 120, 60), *_DARK[:2]])
    else:
        outline, colour = _TURN, _colour(random, [*_PALE, (200, 170, 90), (170, 100, 60)])
        size = lot.width * (random.uniform(0.9, 1.6) if is_round else random.uniform(2, 4))
    if kind in ("stone", "shard", "pulse"):
        outline = (
            outline.real * random.uniform(1, 1.25 if kind == "pulse" else 1.6) + 1j * outline.imag
        )
    half = int(np.abs(outline).max() * size) + 3
    shape = _filled(outline * size * turn, half)
    noise = blobs(random, shape.shape, max(1.5, lot.width * random.uniform(0.12, 0.5)))
    colours, cover = (1 + mottle * noise)[..., None] * colour, shape * opacity
    if kind == "coin":
        rings = np.cos(np.hypot(*_places(half, 1)) / size * random.uniform(8, 25))
        return Sprite(np.float32(colours * (1 + mottle * rings[..., None])), shape, cover, False)
    if kind == "shard":
        edges = shape * (1 - cv2.blur(shape, (3, 3))) * 2.5
        glints = np.clip(blobs(random, shape.shape, lot.width / 1.5) + 0.6, 0, 1.5)
        cover = np.clip(
            cover * (1 + mottle * noise) + random.uniform(0.3, 0.9) * edges * glints, 0, 1
        )
    return Sprite(_lit(colours, shape, lot, rough * noise * lot.width / 6), shape, cover, False)
