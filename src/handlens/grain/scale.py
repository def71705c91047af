"""A tray's scale, and whether to believe it."""

from dataclasses import dataclass

import numpy as np

from handlens.grain.scatter import Scatter
from handlens.photos.resolution import MM_AN_INCH, Resolution
from handlens.regions.marker_sheet import Field
from handlens.support.errors import UsageError

#: What cameras, screens and photo editors write, whatever the picture shows.
_NOMINAL_DPI = (180, 240, 300, 350)
_LEAST_SCAN_DPI = 150
#: Widths in mm: of rice, of anything from rice to beans, and of any seed that a lab would count.
_RICE, _RICE_OR_BEANS, _ANY_SEED = (1.2, 4.2), (1.2, 14), (0.5, 25)
#: A scanner lights its glass evenly: its background varies by fewer 8-bit levels than this.
_EVEN = 4


@dataclass(frozen=True)
class Scale:
    """`px_per_mm` is in the pixels of a tray's photo, and `source` says where it came from.

    `doubt` says why a given scale was not used, and `hint` why the file's own was not.
    """

    px_per_mm: float | None = None
    source: str | None = None
    is_scan: bool = False
    doubt: str | None = None
    hint: str | None = None


def given_scale(px_per_mm: float | None, dpi: float | None) -> float | None:
    """Return the pixels per mm that were given in either way."""
    if dpi is not None and px_per_mm is not None:
        raise UsageError("give the scale once: --px-per-mm or --dpi")
    return px_per_mm if dpi is None else dpi / MM_AN_INCH


def squaring(stated: Resolution) -> tuple[float, float]:
    """Return how much to enlarge a scan across and down, so that its pixels are square."""
    return stated.stretch if (stated.dpi or 0) >= _LEAST_SCAN_DPI else (1, 1)


def scale_of(
    scatter: Scatter, field: Field | None, given: float | None, stated: Resolution
) -> Scale:
    """Return the marker sheet's scale, or else the `given` one, or else a scanner's."""
    if field:
        return Scale(field.px_per_mm, "marker sheet")
    width, dpi = scatter.width / scatter.zoom, stated.dpi or 0
    may_be_scan = dpi >= _LEAST_SCAN_DPI and stated.maker != "camera"
    is_scan = may_be_scan and _is_scan(stated.maker, dpi, width * MM_AN_INCH / dpi, scatter)
    if given and _ANY_SEED[0] <= width / given <= _ANY_SEED[1]:
        return Scale(given, "given", is_scan)
    if given:
        as_dpi = _RICE_OR_BEANS[0] < width * MM_AN_INCH / given < _RICE_OR_BEANS[1]
        advice = (
            f"if that is a scanner's setting, give it as --dpi {given:g}" if as_dpi else "check it"
        )
        return Scale(
            doubt=f"at {given:.4g} pixels per mm the grains would be {width / given:.2g} mm wide, "
            f"so that scale was not used: {advice}"
        )
    if is_scan:
        return Scale(dpi / MM_AN_INCH, "scanner", is_scan)
    if not may_be_scan:
        return Scale()
    return Scale(
        hint=f"The file's {dpi:g} dpi may not be a scanner's, so sizes are in pixels. If it is a "
        f"scan, give --dpi {dpi:g}."
    )


def _is_scan(maker: str, dpi: float, width_mm: float, scatter: Scatter) -> bool:
    """A scan that was shrunk, or a photo that lost its camera's name, must not give millimetres."""
    if maker == "scanner":
        return _RICE_OR_BEANS[0] < width_mm < _RICE_OR_BEANS[1]
    low, high = np.quantile(scatter.backdrop.background.mean(axis=2), [0.05, 0.95])
    credible = not maker and (dpi not in _NOMINAL_DPI or high - low < _EVEN)
    return bool(credible and _RICE[0] < width_mm < _RICE[1])
