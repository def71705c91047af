"""Finding a face in an ordinary photo, and framing it like others."""

import threading
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import cv2
import numpy as np

from handlens.regions.resizing import within, zoomed
from handlens.support.typed import Array, Floats, Pixels

_SEARCH_SIDES, _WINDOW = (200, 520), 24
_TEMPLATE, _SLACK = (40, 32), 10
_DETECTORS = threading.local()


@dataclass(frozen=True)
class Frame:
    """A face's place in its photo. `angle` is in degrees."""

    row: float
    column: float
    height: float
    width: float
    angle: float = 0

    def fills(self, shape: tuple[int, ...]) -> bool:
        """Tell whether a picture is a crop of this face already."""
        return self.width > 0.65 * shape[1] and self.height > 0.65 * shape[0]

    def cut(self, grey: Pixels, shape: tuple[int, int] | None = None, margin: int = 0) -> Pixels:
        """Return the face upright: at this `shape`, or else at the photo's own resolution."""
        rows, columns = shape or (max(1, round(self.height)), max(1, round(self.width)))
        warp = np.asarray(cv2.getRotationMatrix2D((self.column, self.row), self.angle, 1), float)
        warp[:, 2] -= self.column, self.row
        warp *= [[columns / self.width], [rows / self.height]]
        warp[:, 2] += (columns - 1) / 2 + margin, (rows - 1) / 2 + margin
        size = columns + 2 * margin, rows + 2 * margin
        return np.asarray(
            cv2.warpAffine(grey, warp, size, borderMode=cv2.BORDER_REPLICATE), np.uint8
        )


def is_plainly_a_crop(shape: tuple[int, ...]) -> bool:
    """Small upright or square pictures are crops, and in tiny ones no face could be found."""
    rows, columns = shape[:2]
    if 0.95 * columns < rows <= 128:
        return True
    return min(rows, columns) < 2 * _WINDOW or (
        1.08 * columns < rows < 1.5 * columns and rows <= 256
    )


def find_faces(grey: Pixels) -> list[Frame]:
    """Return the frontal faces, the largest first. Small ones are sought only if need be."""
    return next(filter(None, (_found(grey, side) for side in _SEARCH_SIDES)), [])


def _found(grey: Pixels, side: int) -> list[Frame]:
    # A margin lets the detector see a face that fills its picture.
    zoom = min(2, side / max(grey.shape))
    margin = round(0.1 * zoom * min(grey.shape))
    search = np.pad(zoomed(grey, zoom), margin, "edge")
    if min(search.shape) <= _WINDOW:
        return []
    boxes = _detector().detect_multi_scale(
        search, 1.12, 1, (_WINDOW,) * 2, (min(search.shape),) * 2, min_neighbor_number=6
    )
    frames = [
        Frame(
            (box["r"] + box["height"] / 2 - margin) / zoom,
            (box["c"] + box["width"] / 2 - margin) / zoom,
            1.15 * box["height"] / zoom,
            0.92 * box["width"] / zoom,
        )
        for box in boxes
    ]
    found: list[Frame] = []
    for frame in sorted(frames, key=lambda frame: -frame.width):
        if all(
            np.hypot(frame.row - other.row, frame.column - other.column) > 0.7 * other.width
            for other in found
        ) and _is_confirmed(grey, frame):
            found.append(frame)
    return found


def _is_confirmed(grey: Pixels, frame: Frame) -> bool:
    """A face is found again in its mirror image; a chance pattern seldom is."""
    around = replace(frame, height=1.9 * frame.width, width=1.9 * frame.width).cut(grey)
    mirrored = zoomed(around, 64 / len(around))[:, ::-1]
    return bool(
        _detector().detect_multi_scale(
            mirrored, 1.08, 1, (28, 28), (50, 50), min_neighbor_number=12
        )
    )


def framed_like(grey: Pixels, frame: Frame, mean_face: Floats) -> Frame:
    """Move, size and turn a frame until its content is most like `mean_face`."""
    template = _features(cv2.resize(mean_face, _TEMPLATE[::-1], interpolation=cv2.INTER_AREA))
    small = within(grey, max(1, round(max(grey.shape) * 1.2 * _TEMPLATE[1] / frame.width)))
    zoom = len(small) / len(grey)

    def tried(candidate: Frame) -> tuple[float, Frame]:
        place = Frame(
            (candidate.row + 0.5) * zoom - 0.5,
            (candidate.column + 0.5) * zoom - 0.5,
            candidate.height * zoom,
            candidate.width * zoom,
            candidate.angle,
        )
        fits = cv2.matchTemplate(
            _features(place.cut(small, _TEMPLATE, _SLACK)),
            template[2:-2, 2:-2],
            cv2.TM_CCOEFF_NORMED,
        )
        _, best, _, (across, down) = cv2.minMaxLoc(fits)
        step = complex(
            (across - _SLACK - 2) * candidate.width / _TEMPLATE[1],
            (down - _SLACK - 2) * candidate.height / _TEMPLATE[0],
        )
        step *= np.exp(1j * np.radians(candidate.angle))
        return best, replace(
            candidate, row=candidate.row + step.imag, column=candidate.column + step.real
        )

    coarse = np.geomspace(0.7, 1.5, 9), [1], range(-18, 19, 6)
    for sizes, stretches, turns in (coarse, ([0.96, 1, 1.04], [0.92, 0.96, 1, 1.04], [-3, 0, 3])):
        trials = (
            replace(
                frame,
                height=frame.height * size * stretch,
                width=frame.width * size,
                angle=frame.angle + turn,
            )
            for size, stretch, turn in product(sizes, stretches, turns)
        )
        frame = max(map(tried, trials), key=lambda pair: pair[0])[1]
    return frame


def _features(grey: Array) -> Array:
    """Keep eyes, nose and mouth, and lose the light; no one strong edge may decide."""
    logged = np.log(grey.astype(np.float32) + 15)
    band = cv2.GaussianBlur(logged, (0, 0), 0.8) - cv2.GaussianBlur(logged, (0, 0), 2.5)
    return np.asarray(np.tanh(band / (2 * np.abs(band).mean() + 1e-6)))


def _detector() -> Any:
    if not hasattr(_DETECTORS, "own"):
        from skimage.data import lbp_frontal_face_cascade_filename
        from skimage.feature import Cascade

        _DETECTORS.own = Cascade(lbp_frontal_face_cascade_filename())
    return _DETECTORS.own
