"""What an enrolled photo might look like as a probe: shrunk by any filter, and a little astray."""

import cv2
import numpy as np
from PIL import Image

from handlens.face.pixels import FULL, resized
from handlens.support.typed import Array, Floats, Integers

DIRECTIONS = 8
_SMOOTH = (
    Image.Resampling.BOX,
    Image.Resampling.BICUBIC,
    Image.Resampling.LANCZOS,
    Image.Resampling.BILINEAR,
)


def sharp_probe(crop: Floats, shape: tuple[int, int], number: int) -> Floats:
    """Shrink with each smoothing filter in turn."""
    small = Image.fromarray(crop).resize(shape[::-1], _SMOOTH[number % len(_SMOOTH)])
    return np.asarray(small).clip(0)


def rough_probe(crop: Floats, shape: tuple[int, int], random: np.random.Generator) -> Floats:
    """Shift, turn and scale it; shrink it with or without smoothing; add noise or compress it."""
    middle = (FULL[1] - 1) / 2, (FULL[0] - 1) / 2
    warp = cv2.getRotationMatrix2D(middle, random.normal(0, 2.5), random.normal(1, 0.025))
    warp[:, 2] += random.uniform(-0.06, 0.06, 2) * FULL[::-1]
    astray: Array = crop
    chances = random.random(4)
    if chances[0] < 0.75:
        astray = cv2.warpAffine(crop, warp, FULL[::-1], borderMode=cv2.BORDER_REPLICATE)
    small = cv2.resize(astray, shape[::-1]) if chances[0] > 0.6 else resized(astray, shape)
    if chances[2] < 0.4:
        small = small + random.standard_normal(shape, np.float32) * random.uniform(0, 6)
    if chances[3] < 0.3:
        small = compressed(small, random)
    return np.maximum(small, 0, dtype=np.float32)


def compressed(face: Array, random: np.random.Generator) -> Floats:
    """Save it as a JPEG of any usual quality."""
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 90))]
    packed = cv2.imencode(".jpg", np.clip(face + 0.5, 0, 255).astype(np.uint8), quality)[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), np.float32)


def shifted_probe(
    crop: Floats, shape: tuple[int, int], direction: int, random: np.random.Generator
) -> Floats:
    """Move it by about a twentieth of its size in one of the `DIRECTIONS`, and shrink it."""
    way = 0.048 * np.exp(2j * np.pi * direction / DIRECTIONS)
    across, down = (np.array([way.real, way.imag]) + random.normal(0, 0.009, 2)) * FULL[::-1]
    warp = np.array([[1, 0, across], [0, 1, down]])
    moved = cv2.warpAffine(crop, warp, FULL[::-1], borderMode=cv2.BORDER_REPLICATE)
    return sharp_probe(np.asarray(moved, np.float32), shape, int(random.integers(3)))


def relit(faces: Floats, labels: Integers, random: np.random.Generator) -> Floats:
    """Blend each face with another of its person, at times mirrored: lights add up like that."""
    partners = np.empty(len(labels), int)
    partners[np.argsort(labels, kind="stable")] = np.argsort(labels + random.random(len(labels)))
    mirrored, shares = random.random((2, len(labels), 1, 1), np.float32)
    others = np.where(mirrored < 0.3, faces[partners, :, ::-1], faces[partners])
    brightness, theirs = (each.mean(axis=(1, 2), keepdims=True) + 1 for each in (faces, others))
    return np.asarray(shares * faces + (1 - shares) * others * brightness / theirs)
