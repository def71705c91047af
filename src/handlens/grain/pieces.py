"""Each thing on a tray, measured and sorted: grain, clump, cut by the frame, or foreign."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.grain.scatter import Scatter, labels_of, touches_frame
from handlens.grain.strangeness import neighbours_of, strangeness_of
from handlens.grain.touching import notch_depth
from handlens.regions.resizing import stretched
from handlens.support.typed import Array, Floats, Integers, Mask, Pixels

KINDS = ("grain", "clump", "cut", "foreign")
GRAIN, CLUMP, CUT, FOREIGN = range(4)
#: An outline runs through pixel centres, which lie this far inside the true edges, both together.
_RIM = 0.6
#: A piece that shares more of its outline than this with others was outlined by guesswork.
_CROWDED = 0.45
#: In squared grain widths: with less of it in the frame, a grain lies outside and is not counted.
_SCRAP = 0.85
_STEPS_A_WIDTH = 20


@dataclass(frozen=True, eq=False)
class Pieces:
    """One value for each of a scatter's outlines, in the pixels of its picture.

    `labels` is 1 + each pixel's piece. `counts` is how many grains a piece stands for. `bulges` is
    how round its flatter end is: under 0.04 where it was snapped, and about 0.08 where it grew.
    `covered` is how much of its more hidden end borders on another piece, in its own widths.
    `strangeness` is 1 where its colour is further from its neighbours' than a stain would take it.
    """

    labels: Integers
    kinds: Integers
    counts: Integers
    centres: Floats
    lengths: Floats
    widths: Floats
    areas: Floats
    bulges: Floats
    covered: Floats
    strangeness: Floats

    @property
    def graded(self) -> Mask:
        return np.asarray(self.kinds == GRAIN)


def measure_pieces(scatter: Scatter) -> Pieces:
    outlines, usual = scatter.outlines, scatter.width
    labels = labels_of(outlines, scatter.picture.shape)
    shapes = np.array([_shape(outline, labels, label) for label, outline in enumerate(outlines, 1)])
    centres, (lengths, widths, areas, bulges, notches, shared, covered) = (
        shapes[:, :2],
        shapes[:, 2:].T,
    )
    convex = notches < np.maximum(0.25 * np.maximum(widths, usual), 0.08 * lengths)
    is_cut = [touches_frame(outline, labels.shape) for outline in outlines]
    strangeness = strangeness_of(scatter.picture, labels, neighbours_of(centres, areas > 0))
    if scatter.sightings:  # the seed finder outlines one thing at a time, and says what it is
        is_foreign = scatter.sightings.foreign > 0.5
        kinds = np.select([is_foreign, is_cut, ~convex], [FOREIGN, CUT, CLUMP], GRAIN)
        counts = (~is_foreign).astype(int)
    else:
        apart = convex & (shared == 0)
        area = np.median(areas[apart if apart.any() else slice(None)])
        # Too wide for one grain, unless such grains also lie about on their own.
        roomy = np.quantile(widths[apart], 0.98) if apart.any() else usual
        double = (widths > max(1.45 * usual, 1.1 * roomy)) & (areas > 1.5 * area)
        bulky = (widths > 2.6 * usual) & (notches < 0.1 * widths)
        thin = (widths < 0.45 * usual) & (lengths > 2 * usual)
        misshapen = (widths > 1.4 * usual) | (lengths < 1.4 * widths)
        is_foreign = (shared == 0) & (bulky | thin) | (strangeness > np.where(misshapen, 0.5, 1))
        is_clump = ~convex | double | (shared > _CROWDED)
        kinds = np.select([is_foreign, is_cut, is_clump], [FOREIGN, CUT, CLUMP], GRAIN)
        # Among pieces, a clump's grains are more likely the whole ones.
        each = np.quantile(areas[apart], 0.6) if apart.any() else area
        by_area = np.maximum(np.rint(areas / each - 0.05), shared == 0)
        counts = np.where(~convex | double | (kinds == CLUMP), by_area, 1).astype(int) * ~is_foreign
    counts[(kinds == CUT) & (areas < _SCRAP * usual**2)] = 0
    return Pieces(
        labels, kinds, counts, centres, lengths, widths, areas, bulges, covered, strangeness
    )


def cut_out(scatter: Scatter, pieces: Pieces, photo: Pixels, piece: int) -> Pixels:
    """Return one piece from the full-size `photo`, as if it had been photographed alone."""
    left, top, columns, rows = cv2.boundingRect(scatter.outlines[piece])
    margin, limits = round(scatter.width / 2), pieces.labels.shape
    starts = np.maximum([top - margin, left - margin], 0)
    stops = np.minimum([top + rows + margin, left + columns + margin], limits)
    labels = pieces.labels[starts[0] : stops[0], starts[1] : stops[1]]
    of_piece = (labels == piece + 1).view(np.uint8)
    disc = np.ones((5, 5), np.uint8)
    others = (
        cv2.dilate(((labels > 0) & (of_piece == 0)).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    )
    kept = of_piece | ((cv2.dilate(of_piece, disc) > 0) & ~others)
    scale = np.divide(photo.shape[:2], limits)
    (top, left), (bottom, right) = np.rint([starts * scale, stops * scale]).astype(int)
    crop = photo[top:bottom, left:right]
    maps = scatter.backdrop.background
    background = maps[tuple((starts * maps.shape[:2]) // limits)].round().astype(np.uint8)
    inside = stretched(kept * np.uint8(255), crop.shape) > 127
    return np.asarray(np.where(inside[..., None], crop, background), np.uint8)


def _shape(outline: Array, labels: Integers, label: int) -> list[float]:
    moments = cv2.moments(outline)
    angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    points = outline[:, 0] @ np.array([1, 1j])
    level = points * np.exp(-1j * angle)
    length, width = np.ptp(level.real) + _RIM, np.ptp(level.imag) + _RIM
    middle, area = points.mean(), moments["m00"] + len(outline) / 2
    bulge, notch, shared = (
        _bulge(level, width),
        notch_depth(outline),
        _shared(outline, labels, label),
    )
    covered = 0.0
    for along in (level.real, -level.real) if shared.any() else ():
        if len(across := level.imag[shared & (along > along.max() - 0.6 * width)]):
            covered = max(covered, len(np.unique(across.round())) / width)
    return [middle.imag, middle.real, length, width, area, bulge, notch, shared.mean(), covered]


def _bulge(level: Array, width: float) -> float:
    """Return the least height, in widths, of any arc 0.6 widths long that runs across the grain."""
    smooth = np.convolve(np.concatenate([level[-1:], level, level[:2]]), np.ones(3) / 3, "valid")
    along = np.concatenate([[0], np.abs(np.diff(smooth)).cumsum()])
    arc = np.arange(13) * width / _STEPS_A_WIDTH
    places = np.add.outer(np.arange(0, along[-1], width / _STEPS_A_WIDTH), arc) % (along[-1] + 1e-9)
    arcs = np.interp(places, along, smooth)
    chords = arcs[:, -1] - arcs[:, 0]
    across = np.abs(chords.imag) > 0.8 * np.maximum(np.abs(chords), 0.5 * width)
    heights = (
        (arcs[across] - arcs[across, :1]) * np.exp(-1j * np.angle(chords[across, None]))
    ).imag
    return float(np.abs(heights).max(axis=1).min(initial=width) / width)


def _shared(outline: Array, labels: Integers, label: int) -> Mask:
    """Return which points of an outline border on another piece."""
    steps = np.array([[[1, 0]], [[-1, 0]], [[0, 1]], [[0, -1]]])
    columns, rows = np.clip(outline[:, 0] + steps, 0, np.array(labels.shape[::-1]) - 1).T
    beside = labels[rows, columns]
    return np.asarray(((beside > 0) & (beside != label)).any(axis=1))
