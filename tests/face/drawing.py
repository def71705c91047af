"""Drawn people: each has a face of their own, seen under changing light and a little astray."""

import cv2
import numpy as np

from tests.helpers import encoded, write


def portrait(person, take):
    """Return 112 x 92 grey pixels."""
    looks, random = np.random.default_rng(person), np.random.default_rng([person, take])
    face = 130 + sum(
        cv2.resize(looks.normal(0, strength, shape), (92, 112), interpolation=cv2.INTER_CUBIC)
        for shape, strength in (((5, 4), 16), ((10, 8), 14), ((24, 20), 10))
    )
    for middle, axes in (((28, 44), (10, 5)), ((64, 44), (10, 5)), ((46, 86), (16, 4))):
        cv2.ellipse(face, (middle + looks.integers(-3, 4, 2)).tolist(), axes, 0, 0, 360, 50, -1)
    warp = cv2.getRotationMatrix2D((46, 56), random.normal(0, 2), 1)
    warp[:, 2] += random.normal(0, 1, 2)
    face = cv2.warpAffine(face, warp, (92, 112), borderMode=cv2.BORDER_REPLICATE)
    light = cv2.resize(random.uniform(0.6, 1.2, (2, 2)), (92, 112))
    return np.clip(face * light + random.normal(0, 3, face.shape), 0, 255).astype(np.uint8)


def write_people(folder, people, takes):
    for person in people:
        for take in range(takes):
            write(folder / f"p{person:02}/{take}.png", encoded(portrait(person, take)))
    return folder
