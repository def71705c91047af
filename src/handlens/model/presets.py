"""From the names and options that users give to a recipe."""

from collections.abc import Sequence
from dataclasses import replace

from handlens.catalog import HEADS, METHODS, PRESETS, UNPRETRAINED
from handlens.model.recipe import Recipe, check_recipe, is_pretrained
from handlens.photos.find import normalised
from handlens.support.errors import UnknownNameError, UsageError
from handlens.support.public import public


@public
def get_recipe(name: str, *, pretrained: bool = True) -> Recipe:
    """Return a built-in recipe, to look at or to change.

    Parameters
    ----------
    name : str
        A preset, such as "general", or a method, such as "azim-svm".

    Returns
    -------
    Recipe

    Examples
    --------
    >>> handlens.get_recipe("leaf").families
    ['colour', 'texture', 'spots', 'embedding']
    """
    return _recipe_of(name, pretrained)


def preset_recipe(
    name: str,
    *,
    pretrained: bool = True,
    method: str | Recipe | None = None,
    epochs: int | None = None,
) -> Recipe:
    """Return the preset's recipe, or the `method`'s if one is given."""
    if name not in PRESETS:
        raise UnknownNameError("preset", name, PRESETS)
    recipe = _recipe_of(name if method is None else method, pretrained)
    return replace(recipe, choices=HEADS[recipe.head].prepared(recipe.choices, epochs))


def catching(recipe: Recipe, catch: str | Sequence[str], recall: float | None) -> Recipe:
    """Return the recipe that catches this share of these classes."""
    if not catch:
        if recall is not None:
            raise UsageError("a recall needs the class that must not be missed: give --catch")
        return recipe
    names = [catch] if isinstance(catch, str) else catch
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise UsageError("catch must be the name of a class, or a list of names")
    wanted = recipe.recall if recall is None else recall
    return replace(recipe, catch=[*dict.fromkeys(map(normalised, names))], recall=wanted)


def _recipe_of(method: str | Recipe, pretrained: bool) -> Recipe:
    if isinstance(method, Recipe):
        check_recipe(method)
        recipe = method
    elif not isinstance(method, str):
        raise UsageError(f"a method must be a name or a Recipe, not {type(method).__name__}")
    elif method in UNPRETRAINED and not pretrained:
        recipe = UNPRETRAINED[method]
    elif method in PRESETS or method in METHODS:
        recipe = PRESETS[method] if method in PRESETS else METHODS[method]
    else:
        raise UnknownNameError("method", method, [*PRESETS, *METHODS])
    if pretrained:
        return recipe
    if not (steps := tuple(step for step in recipe.steps if not is_pretrained(step))):
        raise UsageError(f"the method '{recipe.name}' is nothing without the pretrained network")
    return recipe.with_steps(steps)
