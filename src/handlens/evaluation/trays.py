"""Learning from tray photos: each whole grain is a sample, and each photo a group."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handlens.extraction.workers import Reading, in_order
from handlens.photos.source import Photo, Skipped, picture_of
from handlens.photos.view import View
from handlens.regions.kernel import SIDE, ManyGrainsError, kernel_window
from handlens.regions.tray import read_tray
from handlens.regions.whole import find_broken
from handlens.support.errors import UnreadablePhotoError


def kernels_in(photos: Sequence[Photo], reading: Reading) -> list[list[Photo] | Skipped]:
    """Return for each photo itself if it shows one kernel, or else its whole grains, cut out."""
    return list(in_order(_kernels, photos, replace(reading, progress=False)))


def _kernels(photo: Photo) -> list[Photo] | Skipped:
    try:
        glance = picture_of(photo, View("within", SIDE))
        kernel_window(glance, glance.shape)
    except ManyGrainsError:
        pass
    except UnreadablePhotoError as error:
        return Skipped(photo.path, str(error))
    else:
        return [photo]
    try:
        tray = read_tray(photo)
    except UnreadablePhotoError as error:
        return Skipped(photo.path, str(error))
    whole = np.flatnonzero(tray.pieces.graded & ~find_broken(tray.pieces, None).broken)
    kernels: list[Photo] = [tray.kernel(piece) for piece in whole.tolist()]
    return kernels or Skipped(photo.path, "it shows no whole grain")
