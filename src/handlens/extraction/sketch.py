"""A small record of each photo, from which copies are recognised and the audit is made."""

from dataclasses import asdict

import cv2
import numpy as np

from handlens.photos.facts import Facts
from handlens.photos.view import View
from handlens.support.typed import Array, Pixels

SKETCH_VIEW = View("square", 224)
SKETCH = np.dtype(
    [
        ("grey", np.uint8, (56, 56)),
        ("colour", np.uint8, (16, 16, 3)),
        ("sharpness", np.float32),
        ("long_side", np.int32),
        ("short_side", np.int32),
        ("format", "U5"),
        ("camera", "U40"),
        ("taken", np.float64),
        ("portrait", np.bool_),
    ]
)


def sketch_of(picture: Pixels, facts: Facts) -> Array:
    """Return one `SKETCH` record, as an array of length 1, for a picture in `SKETCH_VIEW`."""
    sketch = np.zeros(1, SKETCH)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    for name, source in (("grey", grey), ("colour", picture)):
        sketch[name] = cv2.resize(source, SKETCH[name].shape[:2], interpolation=cv2.INTER_AREA)
    sketch["sharpness"] = sharpness_of(grey)
    for name, value in asdict(facts).items():
        sketch[name] = value
    return sketch


def sharpness_of(grey: Array) -> float:
    """Return the share of edge strength that a slight blur removes: 0 if blurred already."""
    plane = grey.astype(np.float32)
    sharp, soft = (
        sum(
            cv2.norm(cv2.Sobel(version, -1, across, 1 - across), cv2.NORM_L2SQR)
            for across in (0, 1)
        )
        for version in (plane, cv2.GaussianBlur(plane, (0, 0), 1.5))
    )
    return float(1 - np.sqrt(soft / sharp)) if sharp else 0.0
