"""Learning from tray photos: each whole grain is a sample, and each photo a group."""

import numpy as np

from handlens.grain.breakage import find_broken
from handlens.grain.kernel import SIDE, ManyGrainsError, kernel_window
from handlens.grain.tray import read_tray
from handlens.photos.source import Photo, Skipped, picture_of
from handlens.photos.view import View
from handlens.regions.marker_sheet import shows_markers
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Floats, Pixels

_SMALLEST_TRAY = 300


def kernels_in(photo: Photo, view: View) -> list[Photo] | Skipped:
    """Return the photo itself if it shows one kernel, or else its whole grains, cut out."""
    try:
        glance = picture_of(photo, View("within", SIDE).decoded_like(view))
        surely = _shows_many(glance)
    except UnreadablePhotoError as error:
        return Skipped(photo.path, str(error))
    if not surely and min(glance.shape[:2]) < _SMALLEST_TRAY:
        return [photo]
    try:
        tray = read_tray(photo, view, by_colour_alone=not surely)
    except UnreadablePhotoError as error:
        return Skipped(photo.path, str(error)) if surely or shows_markers(glance) else [photo]
    breakage = find_broken(tray.pieces, None)
    whole = np.flatnonzero(tray.pieces.graded & ~breakage.broken & ~breakage.hidden)
    if not surely and tray.field is None and not _are_alike(tray.pieces.lengths[whole]):
        return [photo]
    kernels: list[Photo] = [tray.kernel(piece) for piece in whole.tolist()]
    return kernels or Skipped(photo.path, "it shows no whole grain")


def _shows_many(glance: Pixels) -> bool:
    """A tray with the table showing round it is missed here: it passes for one large thing."""
    try:
        kernel_window(glance, glance.shape)
    except ManyGrainsError:
        return True
    return False


def _are_alike(lengths: Floats) -> bool:
    """Tell grains of one variety from the specks on a single kernel."""
    if len(lengths) < 10:
        return False
    low, middle, high = np.quantile(lengths, [0.25, 0.5, 0.75])
    return bool(high - low < 0.35 * middle)
