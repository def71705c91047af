"""Strokes as a hurried person would paint them, simulated from a true mask."""

import cv2
import numpy as np

from handlens.outlines.greys import UNMARKED

_STROKES_A_GREY = 5


def strokes_on(mask, random):
    """Return marks with five strokes of each of the mask's greys.

    The brush is a hundredth of the picture wide. A stroke starts at a random place, wanders for up
    to a quarter of the picture, and stops near the edge of its region. Its rim may spill over.
    """
    side, marks = np.sqrt(mask.size), np.full(mask.shape, UNMARKED, np.uint8)
    brush = max(2, round(side / 100))
    for grey in np.unique(mask):
        depth = cv2.distanceTransform((mask == grey).view(np.uint8), cv2.DIST_L2, 3)
        inside = depth >= min(brush / 2, depth.max())
        starts = np.argwhere(inside)
        for place in starts[random.integers(len(starts), size=_STROKES_A_GREY)].astype(float):
            heading, path = random.uniform(0, 2 * np.pi), [place]
            for _ in range(round(side / 4)):
                heading += random.normal(0, 0.05)
                place = path[-1] + (np.sin(heading), np.cos(heading))
                if not ((place >= 0).all() and (place < mask.shape).all()):
                    break
                if not inside[tuple(place.astype(int))]:
                    break
                path.append(place)
            points = np.array([path[0], *path], np.int32)[:, ::-1]
            cv2.polylines(marks, [points], False, int(grey), brush)
    return marks
