"""The ortho preset, and the methods of Riri et al. (2020)."""

from dataclasses import replace
from typing import Any

from handlens.extraction.steps import Step
from handlens.model.general import (
    GENERAL,
    INT8,
)
from handlens.model.recipe import Recipe
from handlens.photos.view import View

#: Small enough for a 24-megapixel JPEG to be decoded at an eighth of its size.
RECORD_VIEW = View("within", 368)
_THIRDS: dict[str, Any] = {"rows": [5, 6, 5], "columns": [5, 6, 5], "blocks": [8]}
ORTHO = Recipe(
    "ortho",
    tuple(
        Step(descriptor, INT8 | options, region, RECORD_VIEW, prefix=prefix, subject="record")
        for region, prefix in (("frame", ""), ("centre", "centre_"))
        for descriptor, options in (("dinov2_class", {}), ("dinov2_zones", _THIRDS))
    ),
    reach=(0.99, 1.5),  # other things lie four times as far as other mouths
    augmenter="ortho",
    augmented_per_class=400,
)
MEASURED = replace(
    GENERAL.without("embedding"), name="ortho", augmenter="ortho", augmented_per_class=128
)

_LBP = (Step("lbp_histogram", {"method": "uniform-oriented", "grid": [4, 4]}, family="lbp"),)
_SVM: dict[str, list[Any]] = {"cost": [10, 1, 100], "gamma": [1, 0.25], "scaling": ["standard"]}
_HEADS: dict[str, tuple[str, dict[str, list[Any]]]] = {
    "lda": ("pca-lda", {}),
    "svm-quadratic": ("pca-svm", {**_SVM, "degree": [2]}),
    "svm-cubic": ("pca-svm", {**_SVM, "degree": [3]}),
    "svm-rbf": ("pca-svm", _SVM),
    "knn-cosine": ("pca-knn", {"neighbours": [10, 5, 1], "cosine": [True], "scaled": [False]}),
    "knn": ("pca-knn", {"neighbours": [1], "scaled": [False]}),
}
_METHODS = [
    Recipe("riri-rules", (Step("view_cues", view=RECORD_VIEW),), head="rules"),
    *(
        Recipe(f"riri-{name}", _LBP, {}, head, {"variance": [0.95], **choices})
        for name, (head, choices) in _HEADS.items()
    ),
]
RIRI = {recipe.name: recipe for recipe in _METHODS}
