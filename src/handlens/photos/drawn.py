"""A drawn set of look-alike seeds, for trying handlens without photos."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from handlens.support.files import atomic_write
from handlens.support.typed import Pixels

#: Each kind's length over width, strength of ridges, and number of specks.
KINDS = {"plain": (2.2, 0.02, 2), "ridged": (2.3, 0.07, 2), "speckled": (2.1, 0.02, 14)}
_SIDE = 160


def draw_seed(kind: str, random: np.random.Generator) -> Pixels:
    """Draw one seed. Size, pose, colour and light vary more than the kinds differ."""
    slenderness, ridges, specks = KINDS[kind]
    angle, length = random.uniform(0, np.pi), random.uniform(48, 66)
    width = length / (slenderness + random.normal(0, 0.15))
    rows, columns = np.mgrid[:_SIDE, :_SIDE] - random.normal(_SIDE / 2, 4, (2, 1, 1))
    along = (columns * np.cos(angle) + rows * np.sin(angle)) / length
    across = (rows * np.cos(angle) - columns * np.sin(angle)) / width
    outward = along**2 + across**2
    shade = (1 - 0.25 * outward) * (1 + ridges * np.sin(across * 14 + random.uniform(0, 6)))
    for speck_along, speck_across in random.uniform(-0.7, 0.7, (random.poisson(specks), 2)):
        away = ((along - speck_along) * length) ** 2 + ((across - speck_across) * width) ** 2
        shade *= 1 - 0.35 * np.exp(-away / 4)
    cover = cv2.GaussianBlur((outward < 1).astype(np.float32), (3, 3), 0)[:, :, None]
    seed = shade[:, :, None] * random.normal((205, 165, 95), 6)
    picture = cover * seed + (1 - cover) * random.normal((70, 80, 95), 6)
    picture = picture * random.uniform(0.85, 1.1) + random.normal(0, 3, picture.shape)
    return np.asarray(np.clip(picture, 0, 255), np.uint8)


def draw_set(folder: Path, each: int, seed: int) -> None:
    """Write `each` JPEGs of every kind into class folders. No file is overwritten."""
    random = np.random.default_rng(seed)
    for kind in KINDS:
        for number in range(1, each + 1):
            with atomic_write(folder / kind / f"{kind}-{number:02}.jpg", replace=False) as stream:
                Image.fromarray(draw_seed(kind, random)).save(stream, "JPEG", quality=92)
