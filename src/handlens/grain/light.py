"""The light in a photo of grains, by which their colours can be compared with known ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.grain.tray import Tray
from handlens.regions.marker_sheet import GREY
from handlens.support.typed import Array, Floats, Pixels

#: The share of the light that white paper gives back.
_PAPER = 0.88
#: In 8-bit levels: a darker background says too little of the light, and a paler white is clipped.
_DARKEST, _CLIPPED = 25, 252
#: The same sheet may be this many times brighter in one photo, or in one channel, than in another.
_MOST_EXPOSURE, _MOST_CAST = 3, 1.6


@dataclass(frozen=True, eq=False)
class Light:
    """Colours are made standard by `gains` on the linear channels, where the background's strongest
    channel has this `level`. Their lightness is then known within `margin`, in CIELAB units."""

    gains: Floats
    level: float
    margin: float


def linear(colours: Array) -> Floats:
    shares = colours / np.float32(255)
    return np.where(shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def relit(colours: Pixels, gains: Floats) -> Pixels:
    """Return 8-bit colours whose linear channels are multiplied by `gains`."""
    lit = np.minimum(linear(np.arange(256, dtype=np.float32))[colours] * gains, 1)
    encoded = np.where(lit < 0.0031308, 12.92 * lit, 1.055 * lit ** (1 / 2.4) - 0.055)
    return np.asarray(255 * encoded + 0.5, np.uint8)


def background_of(tray: Tray) -> Floats:
    """Return the background's usual colour, in linear light."""
    return linear(np.median(tray.scatter.backdrop.background, axis=(0, 1)))


def light_levels(tray: Tray) -> Floats | None:
    """Return the background's strongest channel under each piece, or None if it is too dark."""
    background = tray.scatter.backdrop.background
    levels = cv2.split(background)[int(background_of(tray).argmax())]
    if np.median(levels) < _DARKEST:
        return None
    rows, columns = (tray.pieces.centres * levels.shape / tray.pieces.labels.shape).astype(int).T
    return linear(np.maximum(levels[rows, columns], _DARKEST / 2))


def shading_of(tray: Tray, lightness: Floats) -> Floats:
    """Return, relative to its median, a smooth surface through the sound grains' lightness."""
    down, across = (tray.pieces.centres / tray.pieces.labels.shape).T
    terms = np.column_stack([down**0, down, across, down**2, across**2, down * across])
    levels, sound = np.log(lightness + 1), tray.pieces.graded
    for _ in range(4):
        surface = terms @ np.linalg.lstsq(terms[sound], levels[sound])[0]
        low, high = np.quantile((levels - surface)[tray.pieces.graded], [0.05, 0.65])
        sound = tray.pieces.graded & (levels - surface >= low) & (levels - surface <= high)
    return np.asarray(np.exp(np.clip(surface - np.median(surface), -0.5, 0.5)))


def as_photographed(tray: Tray) -> Light:
    """Return the light that changes nothing but the shading."""
    return Light(np.ones(3, np.float32), float(background_of(tray).max()), 0)


def light_on_sheet(tray: Tray) -> Light | None:
    """Return the light by the sheet's patches. Printers differ, so grey is the last resort."""
    if tray.field is None or not len(tray.field.greys):
        return None
    white, grey = (np.median(seen, axis=0) for seen in (tray.field.whites, tray.field.greys))
    beside = np.asarray(np.median(tray.scatter.backdrop.background[[0, -1], :, 2]))
    if white.max() < _CLIPPED:
        return Light(_PAPER / linear(white), float(linear(beside)), 4)
    return Light(_PAPER * linear(np.array(GREY)) / linear(grey), float(linear(beside)), 8)


def light_as_in(tray: Tray, wanted: Floats) -> Light | None:
    """Return the light that gives the tray's background a `wanted` colour, if it is that sheet."""
    seen, faint = background_of(tray), linear(np.array(_DARKEST))
    if max(seen.max(), wanted.max()) < faint:  # only a scanner's light is surely the same
        return Light(np.ones(3, np.float32), 0, 2) if tray.scale.is_scan else None
    exposure = wanted.max() / np.maximum(seen.max(), faint / _MOST_EXPOSURE)
    gains = (wanted + faint / 5 * exposure) / (seen + faint / 5)
    if max(exposure, 1 / exposure) > _MOST_EXPOSURE or gains.max() > _MOST_CAST * gains.min():
        return None
    return Light(gains, float(seen.max()), 2 + 3 * float(np.log(gains.max() / gains.min())))
