"""The printable sheet that gives a photo its scale: a blue field inside four markers."""

import cv2
import numpy as np

from handlens.grain.scatter import NoGrainsError
from handlens.regions.resizing import within
from handlens.support.typed import Floats, Pixels

#: All in mm. The page fits both A4 and US Letter paper at its true size.
PAGE = (210, 279)
#: Left, top, right and bottom.
FIELD = (15, 45, 195, 225)
_MARKER = 20
#: The top left corner of each marker, by its number in ArUco's 4x4 dictionary.
_MARKERS = {31: (15, 19), 32: (175, 19), 33: (175, 231), 34: (15, 231)}
_BLUE = (30, 60, 150)
#: The field is cut this far inside its edge, which is never quite where the markers say.
_MARGIN = 2


def drawn_sheet(px_per_mm: int) -> Pixels:
    """Return the page without its lettering."""
    page = np.full((PAGE[1] * px_per_mm, PAGE[0] * px_per_mm, 3), 255, np.uint8)
    left, top, right, bottom = np.multiply(FIELD, px_per_mm)
    page[top:bottom, left:right] = _BLUE
    side = _MARKER * px_per_mm
    for number, corner in _MARKERS.items():
        left, top = np.multiply(corner, px_per_mm)
        marker = cv2.aruco.generateImageMarker(_dictionary(), number, side)
        page[top : top + side, left : left + side] = marker[..., None]
    return page


def field_of(photo: Pixels) -> tuple[Pixels, float] | None:
    """Return the sheet's field as seen from straight above, and its pixels per mm.

    Returns None for a photo without the sheet.
    """
    grey = within(photo[..., 1], 1200)
    middles = _marker_middles(grey)
    if len(middles) < 2:
        return None
    if len(middles) < len(_MARKERS):
        raise NoGrainsError("a marker of the sheet is hidden or cut off: show all four")
    seen = (
        (np.array([middles[number] for number in _MARKERS]) + 0.5) * photo.shape[1] / grey.shape[1]
    )
    printed = np.array([*_MARKERS.values()]) + _MARKER / 2
    px_per_mm = np.sqrt(cv2.contourArea(seen.astype("f4")) / cv2.contourArea(printed.astype("f4")))
    wanted = (printed - FIELD[:2] - _MARGIN) * px_per_mm
    warp = cv2.getPerspectiveTransform((seen - 0.5).astype("f4"), (wanted - 0.5).astype("f4"))
    size = [round((FIELD[2 + axis] - FIELD[axis] - 2 * _MARGIN) * px_per_mm) for axis in (0, 1)]
    return np.asarray(cv2.warpPerspective(photo, warp, size), np.uint8), float(px_per_mm)


def shows_markers(photo: Pixels) -> bool:
    return len(_marker_middles(np.ascontiguousarray(photo[..., 1]))) >= 2


def _marker_middles(grey: Pixels) -> dict[int, Floats]:
    corners, numbers, _ = cv2.aruco.ArucoDetector(_dictionary()).detectMarkers(grey)
    found = [] if numbers is None else numbers.ravel().tolist()
    # A marker's middle, unlike its corners, does not move when ink or light spreads.
    return {
        int(number): _middle(marker[0])
        for number, marker in zip(found, corners, strict=True)
        if number in _MARKERS
    }


def _middle(corners: Floats) -> Floats:
    """Return where the diagonals cross."""
    points = np.column_stack([corners, np.ones(4)])
    crossing = np.cross(np.cross(points[0], points[2]), np.cross(points[1], points[3]))
    return np.asarray(crossing[:2] / crossing[2])


def _dictionary() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
