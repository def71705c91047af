"""A small record of each photo, by which copies are recognised."""

import cv2
import numpy as np

from handlens.photos.view import View
from handlens.support.typed import Array, Pixels

SKETCH_VIEW = View("square", 224)
SKETCH = np.dtype([("grey", np.uint8, (56, 56)), ("colour", np.uint8, (16, 16, 3))])


def sketch_of(picture: Pixels) -> Array:
    """Return one `SKETCH` record, as an array of length 1, for a picture in `SKETCH_VIEW`."""
    sketch = np.zeros(1, SKETCH)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    for name, source in (("grey", grey), ("colour", picture)):
        sketch[name] = cv2.resize(source, SKETCH[name].shape[:2], interpolation=cv2.INTER_AREA)
    return sketch
