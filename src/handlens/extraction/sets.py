"""The feature sets that `handlens features` knows by name."""

from collections.abc import Sequence
from dataclasses import replace

from handlens.descriptors import GLCM_STATISTICS
from handlens.descriptors.colour import MOMENTS
from handlens.descriptors.inputs import CHANNELS
from handlens.descriptors.wavelet import BANDS
from handlens.extraction.steps import Step
from handlens.photos.view import View
from handlens.support.errors import UsageError

_SPACES = ("rgb", "hsv", "lab", "ycbcr")
#: For descriptors whose number of values follows the picture's size.
_FIXED = View("square", 128)

_LEAF_26 = (
    Step(
        "colour_moments", keep=tuple(f"rgb_{c}_{m}" for m in MOMENTS[:2] for c in CHANNELS["rgb"])
    ),
    Step("colour_moments", {"space": "hsv"}, keep=("hsv_hue_mean", "hsv_saturation_mean")),
    Step("colour_moments", {"space": "grey"}, keep=tuple(f"grey_level_{m}" for m in MOMENTS[1:])),
    Step(
        "colour_histogram",
        {
            "space": "hsv",
            "bins": 8,
            "channels": ["hue", "saturation"],
            "ranges": [[0, 22], [72, 255]],
            "joint": True,
        },
    ),
    Step("contour_shape", keep=("contour_mean_perimeter", "contour_mean_area")),
    Step("hu_moments"),
    Step(
        "glcm_statistics",
        {
            "offsets": [[0, 3], [2, 2], [3, 0], [2, -2]],
            "statistics": ["contrast", "correlation", "energy", "homogeneity"],
        },
        blank=True,
    ),
    Step("lbp_histogram", {"method": "basic"}, blank=True),
)

_GRAIN_56 = (
    Step("region_shape", keep=("region_width", "region_height", "region_aspect_ratio")),
    Step(
        "glcm_statistics",
        {"statistics": ["contrast", "dissimilarity", "homogeneity", "energy", "correlation"]},
    ),
    *(
        step
        for space in ("rgb", "hsv")
        for step in (
            Step("colour_moments", {"space": space}),
            Step(
                "haar_statistics",
                {"space": space},
                keep=tuple(
                    f"haar_{space}_{c}_{b}_magnitude" for c in CHANNELS[space] for b in BANDS
                ),
            ),
        )
    ),
)

FEATURE_SETS: dict[str, tuple[Step, ...]] = {
    "colour": tuple(
        Step(descriptor, {"space": space})
        for descriptor in ("colour_moments", "colour_histogram")
        for space in _SPACES
    ),
    "glcm": (Step("glcm_statistics", {"statistics": GLCM_STATISTICS}),),
    "lbp": tuple(
        Step("lbp_histogram", {"points": 8 * radius, "radius": radius}, prefix=f"radius{radius}_")
        for radius in (1, 2, 3)
    ),
    "hog": (Step("hog_blocks", {"cell": [16, 16]}, view=_FIXED),),
    "gabor": (Step("gabor_statistics", view=_FIXED),),
    "wavelet": tuple(Step("haar_statistics", {"space": space}) for space in ("grey", "rgb")),
    "shape": (
        Step("region_shape", region="foreground"),
        Step("contour_shape", region="foreground"),
        Step("hu_moments", {"binary": True}, "foreground"),
    ),
    "embedding": (Step("dinov2_embedding", view=View("square", 224)),),
    "leaf-26": tuple(replace(step, region="azim-lesion", prefix="lesion_") for step in _LEAF_26),
    "grain-56": tuple(replace(step, region="foreground", prefix="grain_") for step in _GRAIN_56),
}


def steps_of_sets(names: Sequence[str]) -> list[Step]:
    for name in names or [""]:
        if name not in FEATURE_SETS:
            raise UsageError(f"no feature set '{name}': choose from {', '.join(FEATURE_SETS)}")
    return [step for name in dict.fromkeys(names) for step in FEATURE_SETS[name]]
