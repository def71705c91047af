"""Fitting a recipe to the bit depth of its training photos."""

from collections.abc import Sequence
from dataclasses import replace

from handlens.extraction.steps import Step
from handlens.model.recipe import Recipe
from handlens.photos.set_depth import least_bits_of
from handlens.photos.source import Photo


def scaled_alike(photos: Sequence[Photo], *recipes: Recipe) -> list[Recipe]:
    """Return the recipes with views that scale these 16-bit photos, and later ones, alike."""
    bits = least_bits_of(photos)

    def scaled(step: Step) -> Step:
        return replace(step, view=replace(step.view, least_bits=bits))

    return [replace(recipe, steps=[*map(scaled, recipe.steps)]) for recipe in recipes]
