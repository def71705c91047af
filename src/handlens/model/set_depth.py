"""Fitting a recipe to the bit depth of its training photos."""

from collections.abc import Sequence
from dataclasses import replace

from handlens.model.recipe import Recipe
from handlens.photos.set_depth import least_bits_of
from handlens.photos.source import Photo


def scaled_alike(recipe: Recipe, photos: Sequence[Photo]) -> Recipe:
    """Return the recipe with views that scale these 16-bit photos, and later ones, alike."""
    bits = least_bits_of(photos)
    steps = (replace(step, view=replace(step.view, least_bits=bits)) for step in recipe.steps)
    return replace(recipe, steps=tuple(steps))
