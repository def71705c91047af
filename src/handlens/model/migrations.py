"""Bringing the manifest of an earlier format version up to date, one version at a time."""

from collections.abc import Mapping
from typing import Any

Manifest = Mapping[str, Any]


def up_to_date(manifest: Manifest) -> Manifest:
    for version, migrate in enumerate(_MIGRATIONS, start=1):
        if manifest["format_version"] <= version:
            manifest = migrate(manifest)
    return manifest


def _from_version_1(manifest: Manifest) -> Manifest:
    """Version 1 had one decoding and one augmenter. handlens 0.1 wrote neither mm nor copies."""
    recipe, score = {"in_mm": False, "copies": 0, **manifest["recipe"]}, manifest["score"]
    recipe["steps"] = [*map(_step_from_version_1, recipe["steps"])]
    recipe["augmenter"] = "ortho" if recipe["copies"] else None
    return {**manifest, "recipe": recipe, "score": score and {"steadiness": None, **score}}


def _step_from_version_1(stored: Manifest) -> Manifest:
    """Three flags have since become regions of the subjects that they served."""
    step = {
        **stored,
        "view": {"decoding": 1, "least_bits": 8, **stored["view"]},
    }
    blank, tiled, _ = (step.pop(flag, False) for flag in ("blank", "tiled", "lengths"))
    if step["region"] == "azim-lesion":
        step |= {"subject": "azim-lesions", "region": "on-black" if blank else "lesion"}
    return step | {"region": "tiles"} if tiled else step


def _from_version_2(manifest: Manifest) -> Manifest:
    """Version 2 could not be asked for a recall."""
    recipe, score = {"catch": [], "recall": 0.99, **manifest["recipe"]}, manifest["score"]
    return {**manifest, "recipe": recipe, "score": score and {"catch": None, **score}}


_MIGRATIONS = [_from_version_1, _from_version_2]
