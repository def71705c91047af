"""The feature sets of `handlens features` that suit any subject."""

from handlens.descriptors import GLCM_STATISTICS
from handlens.extraction.steps import Step
from handlens.photos.view import FULL_VIEW, View

_SPACES = ("rgb", "hsv", "lab", "ycbcr")
#: For descriptors whose number of values follows the picture's size.
_FIXED = View("square", 128)

GENERAL = {
    "colour": tuple(
        Step(descriptor, {"space": space}, view=FULL_VIEW)
        for descriptor in ("colour_moments", "colour_histogram")
        for space in _SPACES
    ),
    "glcm": (Step("glcm_statistics", {"statistics": GLCM_STATISTICS}, view=FULL_VIEW),),
    "lbp": tuple(
        Step(
            "lbp_histogram",
            {"points": 8 * radius, "radius": radius},
            view=FULL_VIEW,
            prefix=f"radius{radius}_",
        )
        for radius in (1, 2, 3)
    ),
    "hog": (Step("hog_blocks", {"cell": [16, 16]}, view=_FIXED),),
    "gabor": (Step("gabor_statistics", view=_FIXED),),
    "wavelet": tuple(
        Step("haar_statistics", {"space": space}, view=FULL_VIEW) for space in ("grey", "rgb")
    ),
    "shape": (
        Step("region_shape", {}, "foreground", FULL_VIEW),
        Step("contour_shape", {}, "foreground", FULL_VIEW),
        Step("hu_moments", {"binary": True}, "foreground", FULL_VIEW),
    ),
    "embedding": (Step("dinov2_embedding"),),
}
