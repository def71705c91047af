"""The recipes that `--preset` and `--method` name."""

from collections.abc import Iterator
from dataclasses import replace

from handlens.extraction.steps import Step
from handlens.model.recipe import PRETRAINED_FAMILY, Recipe
from handlens.photos.view import View
from handlens.support.errors import UsageError

_VIEW = View("square", 224)


def _colour(region: str) -> Iterator[Step]:
    for space in ("rgb", "hsv", "lab"):
        yield Step("colour_moments", {"space": space}, region, _VIEW, "colour", f"{region}_")
    joint = {"space": "hsv", "bins": 8, "channels": ["hue", "saturation"], "joint": True}
    yield Step("colour_histogram", joint, region, _VIEW, "colour", f"{region}_")


def _texture(region: str) -> Iterator[Step]:
    for gap in (1, 3, 8):
        pairs = {"levels": 64, "offsets": [[0, gap], [gap, gap], [gap, 0], [gap, -gap]]}
        yield Step("glcm_statistics", pairs, region, _VIEW, "texture", f"{region}_distance{gap}_")
    for points, radius in ((8, 1), (16, 2), (16, 4)):
        circle = {"points": points, "radius": radius}
        yield Step("lbp_histogram", circle, region, _VIEW, "texture", f"{region}_radius{radius}_")
    yield Step("haar_statistics", {"space": "lab"}, region, _VIEW, "texture", f"{region}_")


_GENERAL = Recipe(
    "general",
    (
        *_colour("frame"),
        *_colour("foreground"),
        *_texture("frame"),
        *_texture("foreground"),
        Step(
            "gabor_statistics",
            {"scales": 4, "orientations": 4, "step": 8},
            "frame",
            _VIEW,
            "texture",
            "frame_",
        ),
        Step("region_shape", {}, "foreground", _VIEW, "shape", "foreground_"),
        Step("contour_shape", {}, "foreground", _VIEW, "shape", "foreground_"),
        Step("hu_moments", {"binary": True}, "foreground", _VIEW, "shape", "foreground_"),
        Step("hog_blocks", {"cell": [32, 32], "block": [1, 1]}, "frame", _VIEW, "layout", "frame_"),
        Step("dinov2_embedding", {"precision": "int8"}, "frame", _VIEW, PRETRAINED_FAMILY),
    ),
    {"colour": 1, "texture": 1, "shape": 0.25, "layout": 0.5, PRETRAINED_FAMILY: 5},
)

PRESETS = {recipe.name: recipe for recipe in (_GENERAL,)}


#: What `--method` names: each preset, and the general one's two halves.
METHODS = {
    **PRESETS,
    "descriptors": replace(_GENERAL.without(PRETRAINED_FAMILY), name="descriptors"),
    "embedding": replace(
        _GENERAL.without("colour", "texture", "shape", "layout"), name="embedding"
    ),
}


def preset_recipe(name: str, *, pretrained: bool = True, method: str | None = None) -> Recipe:
    """Return the preset's recipe, or the `method`'s if one is named."""
    if name not in PRESETS:
        raise UsageError(f"no preset '{name}': choose from {', '.join(PRESETS)}")
    if method is not None and method not in METHODS:
        raise UsageError(f"no method '{method}': choose from {', '.join(METHODS)}")
    recipe = METHODS[method or name]
    recipe = recipe if pretrained else recipe.without(PRETRAINED_FAMILY)
    if not recipe.steps:
        raise UsageError(f"the method '{method}' is nothing without the pretrained network")
    return recipe
