"""Colour moments and histograms."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handlens.descriptors.features import Features, numbered
from handlens.descriptors.inputs import (
    CHANNELS,
    NO_MASK,
    checked,
    in_space,
    one_of,
    positions,
    whole,
    whole_pair,
)
from handlens.support.compiling import compiled
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, Pixels

MOMENTS = ("mean", "std", "skewness", "kurtosis")


def colour_moments(
    image: ArrayLike, mask: ArrayLike | None = None, *, space: str = "rgb"
) -> Features:
    """Mean, standard deviation, skewness and excess kurtosis of each channel.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        Only pixels where it is true count.
    space : {"rgb", "hsv", "lab", "ycbcr", "grey"}

    Returns
    -------
    Features
        Four values a channel, named like ``rgb_red_mean``.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> handlens.descriptors.colour_moments(picture)["rgb_red_mean"]
    200.0
    """
    pixels = _samples(image, mask, space)
    channels = CHANNELS[space]
    counts = np.zeros((len(channels), 256), np.uint32)
    _count_levels(pixels.reshape(-1), counts)
    moments = np.zeros((len(channels), len(MOMENTS)))
    _moments(counts, moments)
    return Features(moments.ravel(), ([space], channels, MOMENTS))


def colour_histogram(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    space: str = "rgb",
    bins: int = 16,
    channels: Sequence[str] | None = None,
    ranges: Sequence[Sequence[int]] | None = None,
    joint: bool = False,
) -> Features:
    """The share of pixels in each of `bins` equal ranges of each channel.

    Parameters
    ----------
    image : array of shape (rows, columns) or (rows, columns, 3)
    mask : array of shape (rows, columns), optional
        Only pixels where it is true count.
    space : {"rgb", "hsv", "lab", "ycbcr", "grey"}
    bins : int
    channels : list of str, optional
        Such as ``["hue", "saturation"]``. All the space's channels by default.
    ranges : list of (lowest, highest), optional
        The levels that each channel's bins span; pixels beyond do not count. By default 0 to
        255, and 0 to 179 for hue.
    joint : bool
        One histogram over all combinations of the channels' ranges, not one a channel.

    Returns
    -------
    Features
        Named like ``rgb_red_bin0``, or ``hsv_hue0_saturation3`` if joint.

    Examples
    --------
    >>> picture = np.full((32, 32, 3), (200, 100, 0), np.uint8)
    >>> handlens.descriptors.colour_histogram(picture, space="rgb", bins=2)["rgb_red_bin1"]
    1.0
    """
    pixels = _samples(image, mask, space)
    bins = whole("bins", bins, 1, 256)
    channels = CHANNELS[space] if channels is None else channels
    chosen = positions("channels", channels, CHANNELS[space])
    if len(set(chosen)) < len(chosen):
        raise HandlensError("channels must name each channel once")

    if ranges is None:
        ranges = [(0, 179 if name == "hue" else 255) for name in channels]
    spans = [whole_pair("each range", span, 0, 255, "lowest, highest") for span in ranges]
    if len(spans) != len(chosen) or any(lowest > highest for lowest, highest in spans):
        raise HandlensError("ranges must give (lowest, highest) for each channel")
    span_of = dict(zip(chosen, spans, strict=True))

    def shares(indices: list[int]) -> Array:
        if not pixels.size:
            return np.zeros(bins ** len(indices))
        # Half a step keeps a level that lies on a bin's edge from being rounded below it.
        edges = (
            (np.array([span_of[index] for index in indices]) + np.array([0, 1]) - 0.5 / bins)
            .ravel()
            .tolist()
        )
        counts = cv2.calcHist([pixels], indices, None, [bins] * len(indices), edges).astype(
            np.float64
        )
        return np.asarray(counts.ravel() / max(counts.sum(), 1))

    if joint:
        return Features(shares(chosen), ([space], *(numbered(name, bins) for name in channels)))
    values = np.concatenate([shares([index]) for index in chosen])
    return Features(values, ([space], channels, numbered("bin", bins)))


def _samples(image: ArrayLike, mask: ArrayLike | None, space: str) -> Pixels:
    """Return the pixels that count, in `space`. Only those are converted."""
    one_of("space", space, CHANNELS)
    pixels, inside = checked(image, mask)
    if inside.size:
        chosen = np.empty((1, np.count_nonzero(inside), *pixels.shape[2:]), np.uint8)
        if not chosen.size:
            return NO_MASK
        flat = inside.reshape(-1)
        _gather(
            pixels.reshape(-1), flat, flat[: flat.size // 8 * 8].view(np.uint64), chosen.reshape(-1)
        )
        pixels = chosen
    return in_space(pixels, space)


@compiled
def _gather(samples: Pixels, mask: Pixels, eights: Array, chosen: Pixels) -> None:
    """Copy the pixels inside `mask`. `eights` is the mask read eight pixels at a time."""
    colour, filled = samples.size > mask.size, 0
    for eight in range(len(eights) + 1):
        if eight < len(eights) and not eights[eight]:
            continue
        for pixel in range(8 * eight, min(8 * eight + 8, mask.size)):
            if mask[np.uint64(pixel)]:
                if colour:
                    for channel in range(3):
                        chosen[np.uint64(3 * filled + channel)] = samples[
                            np.uint64(3 * pixel + channel)
                        ]
                else:
                    chosen[filled] = samples[pixel]
                filled += 1


@compiled
def _count_levels(samples: Pixels, counts: Array) -> None:
    if len(counts) == 3:
        for pixel in range(samples.size // 3):
            counts[0, samples[3 * pixel]] += 1
            counts[1, samples[3 * pixel + 1]] += 1
            counts[2, samples[3 * pixel + 2]] += 1
    else:
        for pixel in range(samples.size):
            counts[0, samples[pixel]] += 1


@compiled
def _moments(counts: Array, moments: Array) -> None:
    for channel in range(len(counts)):
        total = first = second = third = fourth = 0.0
        for level in range(256):
            total += counts[channel, level]
            first += counts[channel, level] * level
        if total == 0:
            return
        mean = first / total
        for level in range(256):
            away = level - mean
            square = counts[channel, level] * away * away / total
            second += square
            third += square * away
            fourth += square * away * away
        moments[channel, 0] = mean
        if second > 0:
            moments[channel, 1] = np.sqrt(second)
            moments[channel, 2] = third / (second * np.sqrt(second))
            moments[channel, 3] = fourth / (second * second) - 3
