"""The grain preset, and the features and methods of Shadaksharappa et al. (2025)."""

from dataclasses import replace
from typing import Any

from handlens.descriptors.inputs import CHANNELS
from handlens.descriptors.wavelet import BANDS
from handlens.extraction.steps import Step
from handlens.model.general import (
    INT8,
    moment_steps,
    texture_steps,
)
from handlens.model.recipe import Recipe
from handlens.photos.view import FULL_VIEW


def _kernel(descriptor: str, region: str, **options: Any) -> Step:
    return Step(descriptor, options, region, FULL_VIEW, prefix=f"{region}_", subject="kernel")


_LENGTHS = ("region_major_axis", "region_minor_axis", "region_equivalent_diameter")
GRAIN = Recipe(
    "grain",
    (
        replace(
            _kernel("region_shape", "outline"),
            family="size",
            keep=(*_LENGTHS, "region_eccentricity"),
        ),
        *moment_steps("kernel", subject="kernel", view=FULL_VIEW),
        *(_kernel("colour_moments", end, space="lab") for end in ("base", "tip")),
        _kernel("colour_histogram", "kernel", space="hsv", bins=64, channels=["hue", "saturation"]),
        *texture_steps("kernel", subject="kernel", view=FULL_VIEW),
        _kernel("gabor_statistics", "kernel", scales=4, orientations=4, step=4),
        _kernel("dinov2_embedding", "frame", **INT8),
        _kernel("dinov2_zones", "frame", **INT8),
        _kernel("dinov2_embedding", "halves", **INT8),
    ),
    {"size": 0.5, "colour": 2, "texture": 1.5, "embedding": 6},
    reach=(0.985, 1.1),  # each kernel that is wrongly unfamiliar counts against a lot's purity
)


def _grain(descriptor: str, family: str, keep: tuple[str, ...] = (), **options: Any) -> Step:
    return Step(descriptor, options, "foreground", FULL_VIEW, family, "grain_", keep)


def _colour_set(space: str) -> tuple[Step, Step]:
    bands = (
        f"haar_{space}_{channel}_{band}_magnitude" for channel in CHANNELS[space] for band in BANDS
    )
    moments = _grain("colour_moments", space, space=space)
    return moments, _grain("haar_statistics", space, tuple(bands), space=space)


#: The paper's "GLCM" set holds the kernel's size too.
GRAIN_56 = (
    _grain("region_shape", "glcm", ("region_width", "region_height", "region_aspect_ratio")),
    _grain(
        "glcm_statistics",
        "glcm",
        statistics=["contrast", "dissimilarity", "homogeneity", "energy", "correlation"],
    ),
    *_colour_set("rgb"),
    *_colour_set("hsv"),
)
_COSTS = [10, 1, 100]
_HEADS: dict[str, tuple[str, dict[str, list[Any]]]] = {
    "svm-linear": ("svm", {"cost": _COSTS, "gamma": [1], "degree": [1]}),
    "svm-poly": ("svm", {"cost": _COSTS, "gamma": [0.1], "degree": [3, 2]}),
    "svm-rbf": ("svm", {"cost": _COSTS, "gamma": [0.8]}),
    "knn": ("knn", {"neighbours": [5, 1, 15]}),
    "tree": ("tree", {"criterion": ["gini", "entropy"], "leaf": [1, 5]}),
    "vote": (
        "vote",
        {"cost": _COSTS, "gamma": [0.8], "neighbours": [5], "criterion": ["gini"], "leaf": [5]},
    ),
}
CNN_SIZES = {"32-32-32": [32, 32, 32], "32-32-64": [32, 32, 64], "32-64-64": [32, 64, 64]}
CNN_EPOCHS = 30
#: The network sees only the pixels; the colours serve to tell what is unfamiliar.
CNN_STEPS = (
    Step("packed_pixels"),
    *(Step("colour_moments", {"space": space}, prefix="frame_") for space in ("rgb", "lab")),
)
_METHODS = [
    *(Recipe(f"shadaksharappa-{name}", GRAIN_56, {}, *head) for name, head in _HEADS.items()),
    *(
        Recipe(
            f"shadaksharappa-cnn-{name}",
            CNN_STEPS,
            {"colour": 0},
            "cnn",
            {"filters": [filters], "epochs": [CNN_EPOCHS]},
        )
        for name, filters in CNN_SIZES.items()
    ),
]
SHADAKSHARAPPA = {recipe.name: recipe for recipe in _METHODS}
