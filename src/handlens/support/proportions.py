"""The interval of a proportion."""

import math

#: A normal variable lies this near its mean 95% of the time.
Z95 = 1.959963984540054


def wilson(share: float, count: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share of `count` independent trials."""
    spread = Z95 * Z95 / count
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(max(spread * share * (1 - share), 0) + spread**2 / 4) / (1 + spread)
    return min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))
