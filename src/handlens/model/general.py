"""The general preset, and the groups of steps that other recipes share with it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from handlens.extraction.steps import Step
from handlens.model.recipe import Recipe

HUE_SATURATION: dict[str, Any] = {
    "space": "hsv",
    "bins": 8,
    "channels": ["hue", "saturation"],
    "joint": True,
}
INT8 = {"precision": "int8"}


def pixel_pairs(gap: int) -> dict[str, Any]:
    """Return the options of `glcm_statistics` for pixels this far apart, in four directions."""
    return {"levels": 64, "offsets": [[0, gap], [gap, gap], [gap, 0], [gap, -gap]]}


def moment_steps(region: str, **place: Any) -> Iterator[Step]:
    """Yield colour moments in three spaces. `place` has the steps' `subject` and `view`."""
    for space in ("rgb", "hsv", "lab"):
        yield Step("colour_moments", {"space": space}, region, prefix=f"{region}_", **place)


def texture_steps(region: str, **place: Any) -> Iterator[Step]:
    """Yield co-occurrence and local patterns at three sizes each, and wavelet bands."""
    for gap in (1, 3, 8):
        yield Step(
            "glcm_statistics", pixel_pairs(gap), region, prefix=f"{region}_distance{gap}_", **place
        )
    for points, radius in ((8, 1), (16, 2), (16, 4)):
        circle = {"points": points, "radius": radius}
        yield Step("lbp_histogram", circle, region, prefix=f"{region}_radius{radius}_", **place)
    yield Step("haar_statistics", {"space": "lab"}, region, prefix=f"{region}_", **place)


def _colour_steps(region: str) -> Iterator[Step]:
    yield from moment_steps(region)
    yield Step("colour_histogram", HUE_SATURATION, region, prefix=f"{region}_")


GENERAL = Recipe(
    "general",
    (
        *_colour_steps("frame"),
        *_colour_steps("foreground"),
        *texture_steps("frame"),
        *texture_steps("foreground"),
        Step("gabor_statistics", {"scales": 4, "orientations": 4, "step": 8}, prefix="frame_"),
        Step("region_shape", {}, "foreground", prefix="foreground_"),
        Step("contour_shape", {}, "foreground", prefix="foreground_"),
        Step("hu_moments", {"binary": True}, "foreground", prefix="foreground_"),
        Step("hog_blocks", {"cell": [32, 32], "block": [1, 1]}, prefix="frame_"),
        Step("dinov2_embedding", INT8),
    ),
    {"colour": 1, "texture": 1, "shape": 0.25, "layout": 0.5, "embedding": 5},
)
HALVES = {
    "descriptors": replace(GENERAL.without("embedding"), name="descriptors"),
    "embedding": replace(GENERAL.without("colour", "texture", "shape", "layout"), name="embedding"),
}
