"""A photo's fingerprint: what is needed to know it when it is turned, cropped or shot again."""

import threading

import cv2
import numpy as np

from handlens.photos.facts import Facts
from handlens.support.typed import Array, Floats, Pixels

MOST_KEYPOINTS = 64
_AREA = 112 * 112
_SHORTEST_SIDE = 16
_PATCH_SIDE = 24
#: `grey` is a picture of this `shape`, with 0 where the photo is padding. The matrix `to_frame`
#: takes its pixels to shares of the photo's width and height. It has `enlargement` pixels for each
#: of the photo's. `pose` takes a unit circle to the ellipse of its edges, and `patch` shows that.
#: Each of the first `count` `keypoints` is x, y, size and angle, and has a row of `descriptors`.
FINGERPRINT = np.dtype(
    [
        ("grey", np.uint8, _AREA),
        ("shape", np.int32, 2),
        ("to_frame", np.float32, (3, 3)),
        ("enlargement", np.float32),
        ("pose", np.float32, (3, 3)),
        ("patch", np.int8, (_PATCH_SIDE, _PATCH_SIDE)),
        ("count", np.int32),
        ("keypoints", np.float32, (MOST_KEYPOINTS, 4)),
        ("descriptors", np.uint8, (MOST_KEYPOINTS, 128)),
    ]
)
_BLACK, _WHITE = 12, 253
#: A larger area than this share is the photo's own background. Paper is often burnt out to white.
_MOST_BLACK, _MOST_WHITE = 0.3, 0.06
_MARGIN = np.ones((5, 5), np.uint8)
#: Where each value of a SIFT descriptor goes when the picture is mirrored.
_MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()
_PER_THREAD = threading.local()


def fingerprint_of(picture: Pixels, facts: Facts) -> Array:
    """Return one `FINGERPRINT`, as an array of length 1, for a photo stretched to a square."""
    width, height = sorted((facts.long_side, facts.short_side), reverse=not facts.portrait)
    record = np.zeros(1, FINGERPRINT)
    grey, record["to_frame"] = _detail_of(picture, width / height)
    record["shape"], record["grey"][0, : grey.size] = grey.shape, grey.ravel()
    steps = record["to_frame"][0].diagonal()[:2] * (width, height)
    record["enlargement"] = 1 / np.sqrt(steps.prod())
    plane = without_padding(grey)
    inside = cv2.erode((grey > 0).view(np.uint8), _MARGIN)
    record["pose"] = pose = _pose(_edge_strength(plane) * inside)
    record["patch"] = _patch(plane, pose)
    keypoints, descriptors = _keypoints(plane.astype(np.uint8), inside)
    record["count"] = count = len(keypoints)
    record["keypoints"][0, :count], record["descriptors"][0, :count] = keypoints, descriptors
    return record


def grey_of(fingerprint: Array) -> Array:
    """Return a fingerprint's picture, in which 0 is padding."""
    rows, columns = fingerprint["shape"]
    return np.asarray(fingerprint["grey"][: rows * columns].reshape(rows, columns))


def without_padding(grey: Array) -> Floats:
    """Paint over the zeros with the greys around them, so that padding leaves no edge."""
    plane = grey.astype(np.float32)
    if grey.all():
        return plane
    shown = grey > 0
    mean = plane.sum() / max(int(np.count_nonzero(shown)), 1)
    sums, weights = (cv2.blur(layer, (15, 15)) for layer in (plane, shown.astype(np.float32)))
    return np.where(shown, plane, (sums + 1e-3 * mean) / (weights + 1e-3)).astype(np.float32)


def local_contrast(plane: Floats) -> Floats:
    """Return the picture's detail, with faint and strong areas brought to one strength."""
    detail = cv2.GaussianBlur(plane, (5, 5), 0.8) - cv2.blur(plane, (7, 7))
    return np.asarray(detail / cv2.sqrt(cv2.blur(detail * detail, (9, 9)) + 0.5), np.float32)


def _detail_of(picture: Pixels, aspect: float) -> tuple[Array, Floats]:
    """Cut away plain margins, and shrink the rest in its true proportions.

    Returns the grey picture, and the matrix from its pixels to shares of the frame.
    """
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    side, shown = len(grey), _not_padding(grey)
    edges = _edge_strength(grey.astype(np.float32)) * cv2.erode(shown, _MARGIN)
    left, top, across, down = cv2.boundingRect((edges >= min(12, edges.max() / 10)).view(np.uint8))
    box = np.clip([[left - 6, top - 6], [left + across + 6, top + down + 6]], 0, side)
    extent = (box[1] - box[0]) * np.sqrt([aspect, 1 / aspect])
    size = extent * min(np.sqrt(_AREA / extent.prod()), 1.2)
    size = np.clip(size.astype(int), _SHORTEST_SIDE, _AREA // _SHORTEST_SIDE)
    small, shares = (
        cv2.resize(
            layer[box[0, 1] : box[1, 1], box[0, 0] : box[1, 0]],
            size.tolist(),
            interpolation=cv2.INTER_AREA,
        )
        for layer in (grey, shown)
    )
    steps = (box[1] - box[0]) / size
    to_frame = np.diag([*steps / side, 1])
    to_frame[:2, 2] = (box[0] + steps / 2) / side
    return np.maximum(small, 1) * (shares > 0), to_frame


def _not_padding(grey: Array) -> Array:
    """Return 0 on the black or white corners and bars that turning and framing leave, else 1."""
    padding, corners = np.zeros(grey.shape, np.uint8), np.s_[:: len(grey) - 1, :: len(grey) - 1]
    for extreme, most in ((grey <= _BLACK, _MOST_BLACK), (grey >= _WHITE, _MOST_WHITE)):
        if extreme[corners].any():
            _, areas = cv2.connectedComponents(extreme.view(np.uint8), connectivity=4)
            for number in set(areas[corners][extreme[corners]].tolist()):
                if np.count_nonzero(area := areas == number) < most * grey.size:
                    padding[area] = 1
    return np.asarray(1 - cv2.dilate(padding, _MARGIN))


def _edge_strength(plane: Floats) -> Floats:
    soft = cv2.GaussianBlur(plane, (5, 5), 1)
    return np.asarray(cv2.magnitude(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)))


def _pose(edges: Floats) -> Floats:
    moments = cv2.moments(edges * edges + 1e-4)
    spread = [[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]
    variances, axes = np.linalg.eigh(np.divide(spread, moments["m00"]))
    pose = np.eye(3)
    pose[:2, :2] = axes * np.sqrt(variances + 1)
    pose[:2, 2] = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    return pose


def _patch(plane: Floats, pose: Floats) -> Array:
    """Return the local contrast within two standard deviations along each axis of the pose."""
    step = 4 / (2 * _PATCH_SIDE - 1)
    doubled = cv2.warpAffine(
        plane,
        (pose @ [[step, 0, -2], [0, step, -2], [0, 0, 1]])[:2],
        (2 * _PATCH_SIDE, 2 * _PATCH_SIDE),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    patch = cv2.resize(doubled, (_PATCH_SIDE, _PATCH_SIDE), interpolation=cv2.INTER_AREA)
    return np.clip(np.rint(32 * local_contrast(patch.astype(np.float32))), -127, 127)


def _keypoints(grey: Array, inside: Array) -> tuple[Floats, Array]:
    """Return the strongest SIFT keypoints, with descriptors that mirroring does not change."""
    if not hasattr(_PER_THREAD, "sift"):
        _PER_THREAD.sift = cv2.SIFT.create(MOST_KEYPOINTS, 3, 0.005, 30)
    found, histograms = _PER_THREAD.sift.detectAndCompute(grey, inside)
    if not found:
        return np.empty((0, 4)), np.empty((0, 128))
    places = [(*point.pt, point.size, np.radians(point.angle)) for point in found]
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    mirrored = roots[:, _MIRRORED]
    folded = np.where(np.arange(128) < _MIRRORED, roots + mirrored, np.abs(roots - mirrored))
    return np.array(places)[:MOST_KEYPOINTS], np.minimum(np.rint(360 * folded), 255)[
        :MOST_KEYPOINTS
    ]
