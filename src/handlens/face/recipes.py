"""The face preset, and the method of El Meslouhi et al. (2017)."""

from typing import Any

from handlens.extraction.steps import Step
from handlens.model.recipe import Recipe
from handlens.photos.view import View

FACE_VIEW = View("within", 1600)
HMM_EPOCHS = 2


def _oval(descriptor: str, family: str, **options: Any) -> Step:
    return Step(descriptor, options, "oval", FACE_VIEW, family, subject="face-oval")


#: The head sees only the pixels; the filters' statistics serve the audit.
FACE = Recipe(
    "face",
    (
        Step("face_pixels", view=FACE_VIEW, subject="face"),
        _oval("gabor_statistics", "texture", scales=2, step=8),
    ),
    {"texture": 0},
    "faces",
)
OVAL_LBP = _oval("lbp_histogram", "lbp", method="uniform-oriented", radius=2, grid=[8, 6])
ELMESLOUHI = Recipe(
    "elmeslouhi-hmm",
    (_oval("gabor_magnitudes", "gabor", step=8, standardised=True), _oval("hog_blocks", "hog")),
    head="hmm",
    choices={"first": [40 * 16 * 12], "epochs": [HMM_EPOCHS]},
)
