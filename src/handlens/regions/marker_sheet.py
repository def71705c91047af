"""The printable sheet that gives a photo its scale and its light: a blue field inside four markers,
with white and grey patches above and below it."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.regions.resizing import within
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array, Floats, Pixels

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
#: The top left corner of each grey patch. A white one of the same size lies to its right.
_PATCHES = [(left, top) for top in (38, 226) for left in range(45, 165, 24)]
_PATCH = (12, 6)
GREY = 150


class HiddenMarkerError(UnreadablePhotoError):
    """A photo shows some of the sheet's markers, but not all."""


@dataclass(frozen=True, eq=False)
class Field:
    """The sheet's field as seen from straight above. `warp` leads there from the photo.

    `greys` and `whites` have the colour of each patch, and are empty for a sheet without patches.
    """

    picture: Pixels
    px_per_mm: float
    warp: Array
    greys: Floats
    whites: Floats


def mask_in_photo(mask: Pixels, shape: tuple[int, ...], field: Field | None) -> Pixels:
    """Bring the mask of a shrunken photo, or of its `field`, to the photo's own `shape`."""
    size = (shape if field is None else field.picture.shape)[1::-1]
    mask = np.asarray(cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    if field is None:
        return mask
    backwards = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(mask, field.warp, shape[1::-1], flags=backwards), "u1")


def drawn_sheet(px_per_mm: int) -> Pixels:
    """Return the page without its lettering."""
    page = np.full((PAGE[1] * px_per_mm, PAGE[0] * px_per_mm, 3), 255, np.uint8)
    left, top, right, bottom = np.multiply(FIELD, px_per_mm)
    page[top:bottom, left:right] = _BLUE
    columns, rows = np.multiply(_PATCH, px_per_mm)
    for left, top in np.multiply(_PATCHES, px_per_mm):
        page[top : top + rows, left : left + columns] = GREY
    side = _MARKER * px_per_mm
    for number, corner in _MARKERS.items():
        left, top = np.multiply(corner, px_per_mm)
        marker = cv2.aruco.generateImageMarker(_dictionary(), number, side)
        page[top : top + side, left : left + side] = marker[..., None]
    return page


def field_of(photo: Pixels) -> Field | None:
    """Return None for a photo without the sheet."""
    grey = within(photo[..., 1], 1200)
    middles = _marker_middles(grey)
    if len(middles) < 2:
        return None
    if len(middles) < len(_MARKERS):
        raise HiddenMarkerError("a marker of the sheet is hidden or cut off: show all four")
    seen = (
        (np.array([middles[number] for number in _MARKERS]) + 0.5) * photo.shape[1] / grey.shape[1]
    )
    printed = np.array([*_MARKERS.values()]) + _MARKER / 2
    px_per_mm = np.sqrt(cv2.contourArea(seen.astype("f4")) / cv2.contourArea(printed.astype("f4")))
    wanted = (printed - FIELD[:2] - _MARGIN) * px_per_mm
    warp = cv2.getPerspectiveTransform((seen - 0.5).astype("f4"), (wanted - 0.5).astype("f4"))
    size = [round((FIELD[2 + axis] - FIELD[axis] - 2 * _MARGIN) * px_per_mm) for axis in (0, 1)]
    picture = np.asarray(cv2.warpPerspective(photo, warp, size), "u1")
    return Field(picture, float(px_per_mm), warp, *_patches(photo, warp, px_per_mm))


def _patches(photo: Pixels, warp: Array, px_per_mm: float) -> tuple[Floats, Floats]:
    """Return the colours of the grey patches that show, and of the white one beside each."""
    inside = np.stack(np.meshgrid(*[np.linspace(0.3, 0.7, 7)] * 2), axis=-1).reshape(-1, 2)
    corners = np.add(_PATCHES, [[[0, 0]], [[_PATCH[0], 0]]]).reshape(-1, 1, 2)
    places = (corners + inside * _PATCH - FIELD[:2] - _MARGIN) * px_per_mm
    seen = cv2.perspectiveTransform(places, np.linalg.inv(warp)).round().astype(int)
    columns, rows = np.clip(seen, 0, np.array(photo.shape[1::-1]) - 1).transpose(2, 0, 1)
    greys, whites = np.split(np.median(photo[rows, columns], axis=1), 2)
    ratios = (greys[:, 1] + 1) / (whites[:, 1] + 1)
    shown = (ratios > 0.3) & (ratios < 0.88)
    shown &= shown.mean() > 0.5
    return greys[shown], whites[shown]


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
