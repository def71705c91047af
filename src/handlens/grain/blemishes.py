"""Chalk and stains: against each grain's neighbours, and against a known colour if there is one.

Neighbours share their light, so they show the grain that stands out. Only the marker sheet or a
reference lot shows a lot that is chalky or yellow all over.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.grain.light import (
    Light,
    as_photographed,
    background_of,
    light_as_in,
    light_levels,
    light_on_sheet,
    relit,
    shading_of,
)
from handlens.grain.strangeness import neighbours_of
from handlens.grain.tray import Tray
from handlens.support.typed import Array, Floats, Integers, Pixels

SHEET, REFERENCE = "marker sheet", "reference lot"
#: Chalk covers at least this much of a chalky grain, and a stain this much of a discoloured one.
CHALKY, STAINED = 0.5, 0.2
#: Chalk is this much lighter than sound rice in CIELAB, and than its neighbours by this many times
#: their own spread.
_CHALK, _CHALK_SPREADS = 7, 2.2
#: A stain has this share of the lightness, or is this far off in tint.
_DARK, _TINT = 0.7, 14
#: White milled rice on the marker sheet, in CIELAB. Husk and bran are beyond the chroma after it.
_MILLED_RICE, _HUSK = (74, 0, 8), 25
_BURNT_OUT = 89
_FEWEST_FOR_SHADING = 25
#: A stricter, the usual and a more lenient reading. Where they differ, there is doubt.
_READINGS = np.array([[1], [0], [-1]], np.float32)


@dataclass(frozen=True, eq=False)
class Reference:
    """A sound lot's CIELAB `colour` and linear `background`, and its colour on the marker sheet."""

    colour: Floats
    background: Floats
    on_sheet: Floats | None


@dataclass(frozen=True, eq=False)
class Blemishes:
    """The share of each piece that is `chalk` or `stain`, in a row for each of three readings.

    `chalk` is None unless the grains are pale, unhusked, well exposed and on a darker background.
    `basis` names the known colour, if any. `whiteness` needs the marker sheet. `colours` has each
    piece's CIELAB colour less that of the sound grains near it, as it would be in good light.
    """

    chalk: Floats | None
    stain: Floats
    basis: str | None
    whiteness: Floats | None
    colours: Floats


class _Insides:
    """A sample of the pixels inside each piece."""

    def __init__(self, tray: Tray) -> None:
        labels = tray.pieces.labels
        inner = cv2.erode((labels > 0).view(np.uint8), np.ones((5, 5), np.uint8))[::2, ::2] > 0
        inner = inner if inner.any() else labels[::2, ::2] > 0
        self.tray, self.owners = tray, labels[::2, ::2][inner].astype(int) - 1
        self.pixels: Pixels = tray.scatter.picture[::2, ::2][inner]
        self._sizes = np.maximum(np.bincount(self.owners, minlength=len(tray.pieces.kinds)), 1)

    def means(self, rows: Array) -> Floats:
        """Return, for each row of a value a pixel, each piece's mean."""
        sums = [np.bincount(self.owners, row, len(self._sizes)) for row in rows]
        return np.asarray(np.array(sums) / self._sizes)

    def lab(self, light: Light | None = None) -> Floats:
        """Return rows of L, a and b: as photographed, or in standard and even light."""
        pixels = self.pixels
        if light is not None:
            levels = light_levels(self.tray)
            even = 1 if levels is None else light.level / levels[self.owners, None]
            pixels = relit(pixels, light.gains * even)
        lab = cv2.cvtColor(pixels[None], cv2.COLOR_RGB2LAB)[0].T.astype(np.float32)
        return np.asarray(
            (lab - np.array([[0], [128], [128]], "f4")) / np.array([[2.55], [1], [1]], "f4")
        )

    def evened(self) -> Floats:
        """Return `lab` without shading: the background's, if the grains share it, or their own."""
        graded, choices = self.tray.pieces.graded, [self.lab()]
        if light_levels(self.tray) is not None:
            choices.append(self.lab(as_photographed(self.tray)))
        elif graded.sum() >= _FEWEST_FOR_SHADING:
            shading = shading_of(self.tray, self.means(choices[0][:1])[0])
            choices.append(np.asarray(choices[0] / shading[self.owners], np.float32))

        def unevenness(lab: Floats) -> float:
            lightness = self.means(lab[:1])[0, graded]
            return float(np.median(np.abs(lightness - np.median(lightness))))

        return min(choices, key=unevenness)

    def usual(self, light: Light) -> Floats:
        return np.asarray(
            np.median(self.means(self.lab(light))[:, self.tray.pieces.graded], axis=1)
        )


def reference_of(tray: Tray) -> Reference:
    """Return the colours of a tray of sound grains."""
    insides, background, sheet = _Insides(tray), background_of(tray), light_on_sheet(tray)
    return Reference(
        insides.usual(as_photographed(tray)), background, insides.usual(sheet) if sheet else None
    )


def find_blemishes(tray: Tray, reference: Reference | None = None) -> Blemishes:
    insides, graded = _Insides(tray), tray.pieces.graded
    lab = insides.evened()
    colours = insides.means(lab).T
    spread = np.ptp(np.quantile(colours[graded, 0], [0.1, 0.35])) / 0.9  # of the duller grains
    rise = max(_CHALK, _CHALK_SPREADS * float(spread))
    sound = _sound_colours(colours, neighbours_of(tray.pieces.centres, graded), rise)
    lighter, tint = _against(lab, sound[insides.owners].T)
    chalk = lab[0] > sound[insides.owners, 0] + rise * (1 + 0.2 * _READINGS)
    stain = (lighter < _DARK - 0.03 * _READINGS) | (tint > _TINT + 2 * _READINGS)
    basis, whiteness, sheet = None, None, light_on_sheet(tray)
    level, *usual_tint = np.median(sound[graded], axis=0)
    if sheet:
        standard = insides.means(insides.lab(sheet))
        whiteness = 100 - np.linalg.norm(standard - [[100], [0], [0]], axis=0)
    if known := _known_colour(tray, sheet, reference):
        basis, light, colour = known
        lighter, tint = _against(lab := insides.lab(light), colour[:, None])
        margin = light.margin * _READINGS
        chalk |= lab[0] > colour[0] + _CHALK + margin
        stain |= (lighter < _DARK - margin / colour[0]) | (tint > _TINT + margin / 2)
        usual_tint = list(insides.usual(light)[1:])
    backdrop = tray.scatter.backdrop
    darker = np.median(backdrop.background.mean(axis=2) / (backdrop.things.mean(axis=2) + 1)) < 0.75
    shows_chalk = darker and (basis or level < _BURNT_OUT) and np.hypot(*usual_tint) < _HUSK
    chalk_shares = insides.means(chalk & ~stain[1]) if shows_chalk else None
    differences = (colours - sound) * _brightening(sound[:, :1])
    return Blemishes(chalk_shares, insides.means(stain), basis, whiteness, differences)


def _known_colour(
    tray: Tray, sheet: Light | None, reference: Reference | None
) -> tuple[str, Light, Floats] | None:
    """Return what sound grains are known by, the light in which to look, and their colour there."""
    if reference is None:
        return (SHEET, sheet, np.array(_MILLED_RICE, np.float32)) if sheet else None
    if sheet and reference.on_sheet is not None:
        return REFERENCE, Light(sheet.gains, sheet.level, 2), reference.on_sheet
    light = light_as_in(tray, reference.background)
    return (REFERENCE, light, reference.colour) if light else None


def _against(lab: Floats, sound: Floats) -> tuple[Floats, Floats]:
    """Return how many times lighter than `sound` each pixel is, and how far off in tint."""
    return (lab[0] + 0.5) / (sound[0] + 0.5), np.hypot(*(lab - sound)[1:]) * _brightening(sound[0])


def _brightening(lightness: Floats) -> Floats:
    """Differences of colour fade in a dark photo. This scales them to milled rice's lightness."""
    return np.asarray((_MILLED_RICE[0] + 16) / (np.clip(lightness, 30, _MILLED_RICE[0]) + 16))


def _sound_colours(colours: Floats, near: Integers, rise: float) -> Floats:
    """Return the median colour of each piece's sound neighbours, who may be as few as a quarter.

    Chalky ones are lighter than those by `rise`.
    """
    around, chroma = colours[near], np.hypot(colours[:, 1], colours[:, 2])[near]
    around[chroma > np.quantile(chroma, 0.25, axis=1, method="lower")[:, None] + _TINT] = np.nan
    ranked, untinted = np.sort(around[..., 0]), np.isfinite(around[..., 0]).sum(axis=1)[:, None]
    dull, middle = (np.take_along_axis(ranked, untinted // part, axis=1) for part in (5, 2))
    around[(dull > 0.75 * middle) & (around[..., 0] > dull + 1.3 * rise)] = np.nan
    return np.asarray(np.nanmedian(around, axis=1))
