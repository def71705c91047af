"""Affine warps of a picture, and the search for the one that lays it on another."""

import cv2
import numpy as np

from handlens.support.typed import Floats

_ON_INVERSE = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def lucas_kanade(fixed: Floats, moving: Floats, warp: Floats, steps: int) -> tuple[Floats, float]:
    """Return the affine warp that lays `moving` best on `fixed`, and their correlation."""
    rows, columns = fixed.shape
    moved = warped(moving, warp, fixed.shape, np.nan)
    across, down = (cv2.Sobel(fixed, -1, *way, ksize=1, scale=0.5) for way in ((1, 0), (0, 1)))
    # Steep places tell most, so the others are passed over. NaN is not steep.
    used = np.flatnonzero(across * across + down * down + 0 * moved > 0.1)
    if len(used) < 20:
        return warp, 0.0
    y, x = np.divmod(used, columns)
    places = np.array([x, y, np.ones(len(used))], np.float32)
    slopes = np.concatenate([across.ravel()[used] * places, down.ravel()[used] * places])
    damping = np.diag(0.02 * np.tile([rows * columns / 4, rows * columns / 4, 1], 2))
    solver = np.linalg.inv(slopes @ slopes.T + damping)
    wanted, update = fixed.ravel()[used], np.eye(3)
    corners = np.array([[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]])
    for _ in range(steps):
        errors = moved.ravel()[used] - wanted
        errors[np.isnan(errors)] = 0
        change = (solver @ (slopes @ errors)).reshape(2, 3)
        update[:2] = np.eye(2, 3) + change
        warp = warp @ np.linalg.inv(update)
        moved = warped(moving, warp, fixed.shape, np.nan)
        if np.abs(change @ corners).max() < 0.08:
            break
    shared = ~np.isnan(fixed + moved)
    ours, theirs = fixed[shared], moved[shared]
    return warp, float(ours @ theirs / np.sqrt((ours @ ours) * (theirs @ theirs) + 1e-9))


def warped(plane: Floats, warp: Floats, shape: tuple[int, ...], outside: float) -> Floats:
    """Return a picture of this `shape` whose pixels are taken from where `warp` puts them."""
    return np.asarray(
        cv2.warpAffine(plane, warp[:2], shape[::-1], flags=_ON_INVERSE, borderValue=(outside,))
    )
