"""The leaf preset, and the features and methods of Azim et al. (2021)."""

from typing import Any

from handlens.descriptors.colour import MOMENTS
from handlens.descriptors.inputs import CHANNELS
from handlens.extraction.steps import Step
from handlens.model.general import HUE_SATURATION, moment_steps, pixel_pairs
from handlens.model.recipe import Recipe
from handlens.outlines.shot import OUTLINE_VIEW
from handlens.photos.view import FULL_VIEW


def _lesion(descriptor: str, prefix: str = "", **options: Any) -> Step:
    return Step(
        descriptor, options, "lesion", OUTLINE_VIEW, prefix=f"lesion_{prefix}", subject="leaf"
    )


# Only lesions are measured: healthy tissue tells the variety and the light, not the disease.
LEAF = Recipe(
    "leaf",
    (
        *moment_steps("lesion", subject="leaf", view=OUTLINE_VIEW),
        _lesion("colour_histogram", **HUE_SATURATION, ranges=[[0, 60], [0, 255]]),
        _lesion("glcm_statistics", "distance1_", **pixel_pairs(1)),
        _lesion("lbp_histogram", "radius1_", points=8, radius=1),
        _lesion("haar_statistics", space="lab"),
        _lesion("gabor_statistics", scales=4, orientations=4, step=4),
        _lesion("spot_sizes"),
        Step("dinov2_lesions", view=OUTLINE_VIEW),
    ),
    {"colour": 1, "texture": 1, "spots": 1, "embedding": 14},
)
#: The built-in model's recipe. The measurements of the preset tell one source from another.
ANY_SOURCE = Recipe(
    "leaf-symptoms",
    (
        Step("dinov2_lesions", {"scene": False}, view=OUTLINE_VIEW),
        Step("dinov2_lesion_form", view=OUTLINE_VIEW, family="spots"),
    ),
    {"embedding": 10, "spots": 1},
)


def _azim(
    descriptor: str, region: str = "lesion", keep: tuple[str, ...] = (), **options: Any
) -> Step:
    return Step(descriptor, options, region, FULL_VIEW, "leaf-26", "lesion_", keep, "azim-lesions")


_RGB_MOMENTS = tuple(
    f"rgb_{channel}_{moment}" for moment in MOMENTS[:2] for channel in CHANNELS["rgb"]
)
LEAF_26 = (
    _azim("colour_moments", keep=_RGB_MOMENTS),
    _azim("colour_moments", keep=("hsv_hue_mean", "hsv_saturation_mean"), space="hsv"),
    _azim("colour_moments", keep=tuple(f"grey_level_{name}" for name in MOMENTS[1:]), space="grey"),
    _azim("colour_histogram", **HUE_SATURATION, ranges=[[0, 22], [72, 255]]),
    _azim("contour_shape", keep=("contour_mean_perimeter", "contour_mean_area")),
    _azim("hu_moments"),
    _azim(
        "glcm_statistics",
        "on-black",
        offsets=[[0, 3], [2, 2], [3, 0], [2, -2]],
        statistics=["contrast", "correlation", "energy", "homogeneity"],
    ),
    _azim("lbp_histogram", "on-black", method="basic"),
)
_HEADS: dict[str, dict[str, list[Any]]] = {
    "xgboost": {"rounds": [100], "eta": [0.1], "max_depth": [3], "min_child_weight": [5]},
    "svm": {"cost": [10, 1, 100], "gamma": [1, 0.25], "scaling": ["standard"]},
}
AZIM = {
    f"azim-{head}": Recipe(f"azim-{head}", LEAF_26, head=head, choices=choices)
    for head, choices in _HEADS.items()
}
