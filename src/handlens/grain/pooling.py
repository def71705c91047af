"""The shares and sizes of the grains of several photos together."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handlens.grain.classes import length_class, shape_class
from handlens.grain.rows import Grain, TrayRow
from handlens.grain.shares import Share, share_of
from handlens.support.typed import Array, Floats, Mask

#: The size classes of brokens in Codex CXS 198: the share of a whole length that each exceeds.
_BROKEN_CLASSES = {"large": 0.5, "medium": 0.25, "small": 0}
#: A grain's chalk is known within this many points of its area.
_CHALK_MARGIN = 8
MASS_METHOD = (
    "Mass is estimated as each thing's area times its width, as if all were as thick as they are "
    "wide and of one density. A stone weighs about twice that."
)


@dataclass(frozen=True)
class LengthBand:
    """How many `whole` and `broken` grains are at least `start` long, and shorter than `stop`.

    The `unit` is "mm", or "%" of a whole kernel's length.
    """

    start: float
    stop: float
    unit: str
    whole: int
    broken: int

    @property
    def count(self) -> int:
        """The whole and the broken grains together."""
        return self.whole + self.broken


class _Measured:
    """The measured grains of some photos. Sizes are in each photo's usual widths, so that a closer
    photo weighs no more."""

    def __init__(self, photos: Sequence[TrayRow]) -> None:
        trays = [[grain for grain in row.grains if grain.ratio is not None] for row in photos]
        self.grains = [grain for tray in trays for grain in tray]
        self.photos = np.repeat(np.arange(len(trays)), [*map(len, trays)])
        self.units = np.array(
            [statistics.median([grain.width_px or 1 for grain in tray] or [1]) for tray in trays]
        )
        self.areas = self.values("area_px") / self.units[self.photos] ** 2
        self.masses = self.areas * self.values("width_px") / self.units[self.photos]
        self.broken = np.array([grain.kind == "broken" for grain in self.grains], bool)

    def values(self, name: str) -> Floats:
        """Return one field of each grain, with NaN for None."""
        return np.array([getattr(grain, name) for grain in self.grains], float)

    def doubted(self, trait: str) -> Mask:
        return np.array([trait in grain.doubts for grain in self.grains], bool)

    def share(self, has: Array, weights: Floats, doubtful: Mask) -> Share | None:
        """Return the share among the grains for which `has` is not NaN."""
        known = ~np.isnan(has)
        return share_of(self.photos[known], has[known] > 0, weights[known], doubtful[known])


def pooled_shares(photos: Sequence[TrayRow], chalky_from: float | None = None) -> dict[str, Share]:
    """Return the shares that could be measured in these counted photos.

    By mass, a grain is chalky from `chalky_from` % of its area, if that is not the usual half.
    """
    if not photos:
        return {}
    measured = _Measured(photos)
    ones, masses, broken = np.ones(len(measured.grains)), measured.masses, measured.broken
    doubtful, lengths = measured.doubted("broken"), measured.values("relative_length")
    shares = {
        "head rice by mass": measured.share(~broken, masses, doubtful),
        "broken": measured.share(broken, ones, doubtful),
        "broken by area": measured.share(broken, measured.areas, doubtful),
        "broken by mass": measured.share(broken, masses, doubtful),
    }
    longest = np.inf
    for name, shortest in _BROKEN_CLASSES.items():
        fits = (lengths > shortest) & (lengths <= longest)
        shares[f"{name} broken by mass"] = measured.share(broken & fits, masses, doubtful & fits)
        longest = shortest
    # With nothing to compare them with, any grain may be as chalky or as yellow as its neighbours.
    unfounded = np.array([row.colour_basis is None for row in photos])[measured.photos]
    for trait in ("chalky", "discoloured"):
        has = measured.values(trait)
        doubtful = measured.doubted(trait) | (unfounded & (has == 0))
        shares[trait] = measured.share(has, ones, doubtful)
        if trait == "chalky" and chalky_from is not None:
            chalk = measured.values("chalk_percent")
            doubtful |= np.abs(chalk - chalky_from) < _CHALK_MARGIN
            has = has * (chalk >= chalky_from)
        shares[f"{trait} by mass"] = measured.share(has, masses, doubtful)
        if np.isnan(has).any() and shares[trait]:  # one photo cannot speak for the others
            for name in (trait, f"{trait} by mass"):
                shares[name] = _or_more(shares[name])
    shares["foreign"], shares["foreign by mass"] = _foreign(photos, measured)
    return {name: share for name, share in shares.items() if share is not None}


def _or_more(share: Share | None) -> Share | None:
    return share and Share(share.share, (share.interval[0], 1), share.n)


def _foreign(photos: Sequence[TrayRow], measured: _Measured) -> tuple[Share | None, Share | None]:
    """Return the foreign share of all things, by count and by mass."""
    usual = float(measured.masses.mean()) if len(measured.masses) else 1.0
    things = []
    for number, (row, unit) in enumerate(zip(photos, measured.units, strict=True)):
        for thing in row.grains:
            area, is_doubtful = thing.area_px / unit**2, "foreign" in thing.doubts
            if thing.kind == "foreign":  # a straw or a leaf is long, but not thick
                things.append((number, True, area * min(area**0.5, 2), is_doubtful))
            else:
                mass = area * thing.width_px / unit if thing.width_px else usual
                things += [(number, False, mass, is_doubtful)] * thing.count
    if not things:
        return None, None
    numbers, has, masses, doubtful = map(np.array, zip(*things, strict=True))
    return (
        share_of(numbers, has, np.ones(len(things)), doubtful),
        share_of(numbers, has, masses, doubtful),
    )


def _sized(photos: Sequence[TrayRow]) -> list[Grain]:
    """Return the measured grains that have millimetres or, if none has, all of them."""
    grains = [grain for row in photos for grain in row.grains if grain.ratio is not None]
    return [grain for grain in grains if grain.length_mm] or grains


def pooled_sizes(photos: Sequence[TrayRow]) -> dict[str, float | str]:
    """Return the means of the whole grains, and their classes. All are of the same grains."""
    whole = [grain for grain in _sized(photos) if grain.kind == "whole"]
    sizes: dict[str, float | str] = {}
    for name in ("length_mm", "width_mm", "ratio"):
        if values := [value for grain in whole if (value := getattr(grain, name))]:
            sizes[name] = round(statistics.fmean(values), 2)
    for name, of, class_of in (
        ("length_class", "length_mm", length_class),
        ("shape_class", "ratio", shape_class),
    ):
        if of in sizes:
            sizes[name] = class_of(float(sizes[of]))
    return sizes


def pooled_whiteness(photos: Sequence[TrayRow]) -> float | None:
    known = [grain.whiteness for row in photos for grain in row.grains if grain.whiteness]
    return round(statistics.fmean(known), 1) if known else None


def length_bands(photos: Sequence[TrayRow]) -> list[LengthBand]:
    """Return a histogram of the measured grains' lengths, from zero."""
    if not (grains := _sized(photos)):
        return []
    lengths = np.array([grain.length_mm or 100 * (grain.relative_length or 0) for grain in grains])
    step = next((step for step in (0.25, 0.5, 1, 2, 5, 10) if lengths.max() < 44 * step), 50)
    bands = (lengths / step).astype(int)
    is_broken = np.array([grain.kind == "broken" for grain in grains])
    counts = [
        np.bincount(bands[kept], minlength=bands.max() + 1) for kept in (~is_broken, is_broken)
    ]
    unit = "mm" if grains[0].length_mm else "%"
    return [
        LengthBand(band * step, (band + 1) * step, unit, whole, broken)
        for band, (whole, broken) in enumerate(np.transpose(counts).tolist())
    ]
