"""One kernel in a photo of its own. Saved grain models depend on these steps."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.grain.backdrop import find_backdrop
from handlens.regions.resizing import within
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array, Floats, Mask, Pixels

#: A kernel is outlined in a picture no larger than this, and a large photo is searched at it.
SIDE = 800
_BLANK = 128


class ManyGrainsError(UnreadablePhotoError):
    def __init__(self) -> None:
        super().__init__("it shows many grains, not one: measure it with `handlens grain`")


@dataclass(frozen=True, eq=False)
class Kernel:
    """`turn` takes (column, row) in `picture` to the level kernel's box, which is `size` large.

    The blunter end comes first and the fuller side is down. A pixel of `picture` is `zoom` pixels
    of the photo.
    """

    picture: Pixels
    mask: Mask
    turn: Floats
    size: Floats
    zoom: float

    def laid(self, columns: int, rows: int) -> tuple[Pixels, Floats]:
        """Stretch the kernel to fill a grey frame. Also return how much of each pixel is kernel."""
        scale = np.array([[columns], [rows]]) / self.size[:, None]
        warp = self.turn * scale - [0, 0, 0.5]
        soft = cv2.GaussianBlur(self.mask.astype(np.float32), (5, 5), 0.7)
        # Only what lies well inside the edge shows, so that the background cannot count.
        inside: Array = np.clip(2 * cv2.warpAffine(soft, warp, (columns, rows)) - 1, 0, 1)
        source = self.picture
        if scale.min() < 0.7:
            source = np.asarray(cv2.GaussianBlur(source, (0, 0), 0.4 / scale.min()), np.uint8)
        level = cv2.warpAffine(
            source, warp, (columns, rows), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
        )
        return np.asarray(
            cv2.blendLinear(level, np.full_like(level, _BLANK), inside, 1 - inside), np.uint8
        ), inside


def find_kernel(photo: Pixels) -> Kernel:
    """Outline the kernel and find its long axis. Where nothing stands out, all is kernel."""
    crop = photo[kernel_window(within(photo, SIDE), photo.shape)]
    picture = within(crop, SIDE)
    mask = kernel_mask(picture)
    mask = mask if mask.any() else ~mask
    points = np.argwhere(mask)[:, ::-1]
    away = points - points.mean(axis=0)
    (across, both), (_, down) = np.einsum("pi,pj->ij", away, away)
    angle = np.arctan2(2 * both, across - down) / 2
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    along, aside = np.einsum("ij,pj->ip", axes, away)
    axes *= np.where([[(along**3).sum() < 0], [(along**2 * aside).sum() < 0]], -1, 1)
    level = np.einsum("ij,pj->ip", axes, points)
    turn = np.column_stack([axes, 0.5 - level.min(axis=1)])
    return Kernel(
        picture, mask, turn, np.ptp(level, axis=1) + 1, max(crop.shape[:2]) / max(mask.shape)
    )


def kernel_window(glance: Pixels, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """Return the part of a photo that holds its kernel, from a small copy. Refuse a tray."""
    whole = slice(None), slice(None)
    mask, share = _largest(glance)
    if share > 0.7 and mask.mean() > 0.04 and not mask[[0, 0, -1, -1], [0, -1, 0, -1]].any():
        return whole
    backdrop = find_backdrop(glance) if min(glance.shape[:2]) >= 200 else None
    if backdrop is None:
        return whole
    things = (backdrop.strength(glance) > 0.5).view(np.uint8)
    stats = cv2.connectedComponentsWithStats(things)[2][1:]
    areas = stats[:, cv2.CC_STAT_AREA]
    if not len(areas):
        return whole
    if (
        np.count_nonzero(areas > 0.3 * areas.max()) > 2
        or np.count_nonzero(areas > 20 + 0.02 * areas.max()) > 9
    ):
        raise ManyGrainsError
    left, top, columns, rows = stats[areas.argmax(), :4] * shape[1] / glance.shape[1]
    margin = 2 + min(columns, rows) / 3
    return (
        slice(max(0, round(top - margin)), round(top + rows + margin)),
        slice(max(0, round(left - margin)), round(left + columns + margin)),
    )


def kernel_mask(picture: Pixels) -> Mask:
    """Return the largest thing that differs from the corners, which show even in a tight crop."""
    return _largest(picture)[0]


def _largest(picture: Pixels) -> tuple[Mask, float]:
    """Also return its share of all that differs."""
    reach = max(1, min(picture.shape[:2]) // 12)
    ends = (slice(reach), slice(-reach, None))
    corners = np.concatenate([picture[a, b].reshape(-1, 3) for a in ends for b in ends])
    step = cv2.GaussianBlur(picture, (5, 5), 0.8) - np.median(corners, axis=0).astype(np.float32)
    away = cv2.convertScaleAbs(np.sqrt(np.einsum("rcb,rcb->rc", step, step)))
    apart = away > max(cv2.threshold(away, 0, 1, cv2.THRESH_OTSU)[0], 8)
    mask: Array = np.zeros(picture.shape[:2], np.uint8)
    if not apart.any():
        return mask.view(bool), 0.0
    usual = np.median(step[apart], axis=0)
    halfway = (np.einsum("rcb,b->rc", step, usual) > usual @ usual / 2).view(np.uint8)
    outlines = cv2.findContours(halfway, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(mask, sorted(outlines, key=cv2.contourArea)[-1:], -1, (1,), cv2.FILLED)
    return mask.view(bool), cv2.countNonZero(mask) / max(1, cv2.countNonZero(halfway))
