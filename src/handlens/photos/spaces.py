"""ICC profiles for the colour spaces that files give by a code instead of a profile."""

import struct
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from handlens.support.typed import Array

Chromaticities = tuple[tuple[float, float], ...]

_D65, _D50_XYZ = (0.3127, 0.329), np.array([0.9642, 1, 0.8249])
_P3 = (0.68, 0.32), (0.265, 0.69), (0.15, 0.06)
#: The x and y of red, green, blue and white.
_SRGB = (0.64, 0.33), (0.3, 0.6), (0.15, 0.06), _D65
_ADOBE_RGB = (0.64, 0.33), (0.21, 0.71), (0.15, 0.06), _D65
#: By their ITU-T H.273 codes: BT.2020, cinema P3 and Display P3.
_PRIMARIES: dict[int, Chromaticities] = {
    9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046), _D65),
    11: (*_P3, (0.314, 0.351)),
    12: (*_P3, _D65),
}
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def _from_srgb(signal: Array) -> Array:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _from_pq(signal: Array) -> Array:
    """White paper is at 203 of the 10,000 cd/m2 that the signal spans."""
    root = signal ** (1 / 78.84375)
    share = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    return np.asarray(share * 10_000 / 203)


def _from_hlg(signal: Array) -> Array:
    """White paper is at three quarters of the signal, and the display's gamma is 1.2."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray((np.where(signal <= 0.5, signal**2 / 3, bright) / 0.26496) ** 1.2)


#: From signal to light, by H.273 code. Viewers show the video curves as sRGB's, and so does this.
_TRANSFERS: dict[int, Callable[[Array], Array]] = {
    4: lambda signal: signal**2.2,
    5: lambda signal: signal**2.8,
    8: lambda signal: signal,
    16: _from_pq,
    18: _from_hlg,
}


@cache
def coded_profile(primaries: int, transfer: int) -> bytes | None:
    """Return the profile for an nclx box's or cICP chunk's codes, or None if they mean sRGB."""
    if primaries not in _PRIMARIES and transfer not in _TRANSFERS:
        return None
    return _profile(_PRIMARIES.get(primaries, _SRGB), _TRANSFERS.get(transfer, _from_srgb))


@cache
def adobe_rgb_profile() -> bytes:
    return _profile(_ADOBE_RGB, lambda signal: signal ** (563 / 256))


def _profile(chromaticities: Chromaticities, to_light: Callable[[Array], Array]) -> bytes:
    """Write a version 2 display profile: a matrix, and one tone curve that is cut at white."""
    *corners, white = (np.array([x, y, 1 - x - y]) / y for x, y in chromaticities)
    to_xyz = np.column_stack(corners)
    to_xyz *= np.linalg.solve(to_xyz, white)
    gains = np.diag(_BRADFORD @ _D50_XYZ / (_BRADFORD @ white))
    adapted = np.linalg.solve(_BRADFORD, gains @ _BRADFORD @ to_xyz)
    light = np.rint(np.minimum(to_light(np.arange(256) / 255), 1) * 65535).astype(">u2")
    tags = [(b"wtpt", struct.pack(">4s4x12s", b"XYZ ", _fixed_point(_D50_XYZ)))]
    for letter, corner in zip(b"rgb", adapted.T, strict=True):
        tags += [
            (b"%cXYZ" % letter, struct.pack(">4s4x12s", b"XYZ ", _fixed_point(corner))),
            (b"%cTRC" % letter, struct.pack(">4s4xI", b"curv", len(light)) + light.tobytes()),
        ]
    content = bytearray(132 + 12 * len(tags))
    for number, (name, body) in enumerate(tags):
        struct.pack_into(">4sII", content, 132 + 12 * number, name, len(content), len(body))
        content += body
    struct.pack_into(">I4xB3x12s12x4s", content, 0, len(content), 2, b"mntrRGB XYZ ", b"acsp")
    struct.pack_into(">12s48xI", content, 68, _fixed_point(_D50_XYZ), len(tags))
    return bytes(content)


def _fixed_point(values: ArrayLike) -> bytes:
    return bytes(np.rint(np.multiply(values, 65536)).astype(">i4").tobytes())
