"""Telling a plaster cast from a mouth, a radiograph or a document."""

import cv2
import numpy as np

from handlens.ortho.skin import chroma
from handlens.support.typed import Pixels


def has_gums(picture: Pixels) -> bool:
    """Tell whether some of a picture is redder than plaster of any usual colour, in any light."""
    blue, red = (channel.astype(np.int16) - 128 for channel in chroma(picture))
    return bool(np.mean((red > 8) & (red > -0.9 * blue)) > 0.1)


def is_grey(picture: Pixels) -> bool:
    blue, red = chroma(picture)
    return bool(np.hypot(blue.std(), red.std()) < 2)


def is_cast(picture: Pixels) -> bool:
    """Tell whether a picture shows one pale, solid thing on a plain, darker ground."""
    if min(picture.shape[:2]) < 16 or has_gums(picture):
        return False
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    pale = grey > cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0]
    if not 0.03 < pale.mean() < 0.85:
        return False
    solid = cv2.morphologyEx(pale.view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    areas = np.sort(cv2.connectedComponentsWithStats(solid)[2][1:, cv2.CC_STAT_AREA])
    ground, step = grey[solid == 0], np.median(grey[pale]) - np.median(grey[~pale])
    # A radiograph's dark parts are full of shades; a page is flat where plaster is modelled.
    plain = len(ground) > 0 and np.subtract(*np.quantile(ground, [0.75, 0.25])) < 0.15 * step
    modelled = np.subtract(*np.quantile(grey[pale], [0.8, 0.2])) > 0.08 * step
    return bool(plain and modelled and areas[-2:].sum() > 0.9 * areas.sum())
