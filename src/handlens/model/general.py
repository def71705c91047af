"""The general preset, and the groups of steps that other recipes share with it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from handlens.descriptors.embedding import BLOCKS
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


def is_general(recipe: Recipe) -> bool:
    """Tell whether this is the general preset, which training may adapt to the photos."""
    kinds = GENERAL, GENERAL.without("embedding")
    return replace(recipe, catch=(), recall=GENERAL.recall) in kinds


def depth_of(recipe: Recipe) -> int | None:
    """Return how many of the network's blocks see the whole frame, if any do."""
    steps = (step for step in recipe.steps if step.descriptor == "dinov2_embedding")
    return next((step.options.get("depth", BLOCKS[-1]) for step in steps), None)


def at_depth(recipe: Recipe, depth: int) -> Recipe:
    """Return the recipe with an embedding from only this many of the network's blocks."""
    steps = [
        replace(step, options={**step.options, "depth": depth})
        if step.descriptor == "dinov2_embedding"
        else step
        for step in recipe.steps
    ]
    return replace(recipe, steps=steps)


def portable_recipe(recipe: Recipe) -> Recipe:
    """Return the recipe that an ONNX file can hold in this one's place: the embedding alone."""
    (step,) = HALVES["embedding"].steps
    steps = [replace(step, view=step.view.decoded_like(recipe.view))]
    return replace(HALVES["embedding"], steps=steps, catch=recipe.catch, recall=recipe.recall)


def as_exported(recipe: Recipe) -> Recipe:
    """Return a `portable_recipe` that computes as its ONNX file does, and so answers alike."""
    return replace(recipe, steps=[replace(recipe.steps[0], options={"precision": "int8-weights"})])


def is_portable(recipe: Recipe) -> bool:
    return recipe.head == "linear" and recipe.steps == as_exported(portable_recipe(recipe)).steps
