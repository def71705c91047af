"""The recipes that `--preset` and `--method` name."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from handlens.extraction.sets import FEATURE_SETS
from handlens.extraction.steps import Step
from handlens.learning.cnn_fit import require_torch
from handlens.model.recipe import PRETRAINED_FAMILY, Recipe
from handlens.photos.view import View
from handlens.support.errors import UsageError

_VIEW = View("square", 224)
#: Fine enough for leaf smut's spots when the leaf spans the frame.
LEAF_VIEW = View("within", 1536)
_HUE_SATURATION: dict[str, Any] = {
    "space": "hsv",
    "bins": 8,
    "channels": ["hue", "saturation"],
    "joint": True,
}


def _pairs(gap: int) -> dict[str, Any]:
    return {"levels": 64, "offsets": [[0, gap], [gap, gap], [gap, 0], [gap, -gap]]}


def _colour(region: str) -> Iterator[Step]:
    for space in ("rgb", "hsv", "lab"):
        yield Step("colour_moments", {"space": space}, region, _VIEW, "colour", f"{region}_")
    yield Step("colour_histogram", _HUE_SATURATION, region, _VIEW, "colour", f"{region}_")


def _texture(region: str) -> Iterator[Step]:
    for gap in (1, 3, 8):
        yield Step(
            "glcm_statistics", _pairs(gap), region, _VIEW, "texture", f"{region}_distance{gap}_"
        )
    for points, radius in ((8, 1), (16, 2), (16, 4)):
        circle = {"points": points, "radius": radius}
        yield Step("lbp_histogram", circle, region, _VIEW, "texture", f"{region}_radius{radius}_")
    yield Step("haar_statistics", {"space": "lab"}, region, _VIEW, "texture", f"{region}_")


_GENERAL = Recipe(
    "general",
    (
        *_colour("frame"),
        *_colour("foreground"),
        *_texture("frame"),
        *_texture("foreground"),
        Step(
            "gabor_statistics",
            {"scales": 4, "orientations": 4, "step": 8},
            "frame",
            _VIEW,
            "texture",
            "frame_",
        ),
        Step("region_shape", {}, "foreground", _VIEW, "shape", "foreground_"),
        Step("contour_shape", {}, "foreground", _VIEW, "shape", "foreground_"),
        Step("hu_moments", {"binary": True}, "foreground", _VIEW, "shape", "foreground_"),
        Step("hog_blocks", {"cell": [32, 32], "block": [1, 1]}, "frame", _VIEW, "layout", "frame_"),
        Step("dinov2_embedding", {"precision": "int8"}, "frame", _VIEW, PRETRAINED_FAMILY),
    ),
    {"colour": 1, "texture": 1, "shape": 0.25, "layout": 0.5, PRETRAINED_FAMILY: 5},
)


def _lesion(descriptor: str, family: str, prefix: str = "", **options: Any) -> Step:
    return Step(
        descriptor, options, "lesion", LEAF_VIEW, family, f"lesion_{prefix}", subject="leaf"
    )


# Only lesions are measured: healthy tissue tells the variety and the light, not the disease.
_LEAF = Recipe(
    "leaf",
    (
        *(_lesion("colour_moments", "colour", space=space) for space in ("rgb", "hsv", "lab")),
        _lesion("colour_histogram", "colour", **_HUE_SATURATION, ranges=[[0, 60], [0, 255]]),
        _lesion("glcm_statistics", "texture", "distance1_", **_pairs(1)),
        _lesion("lbp_histogram", "texture", "radius1_", points=8, radius=1),
        _lesion("haar_statistics", "texture", space="lab"),
        _lesion("gabor_statistics", "texture", scales=4, orientations=4, step=4),
        _lesion("spot_sizes", "spots"),
        Step(
            "dinov2_embedding",
            {"precision": "int8"},
            view=LEAF_VIEW,
            family=PRETRAINED_FAMILY,
            subject="leaf",
            tiled=True,
        ),
    ),
    {"colour": 1, "texture": 1, "spots": 1, PRETRAINED_FAMILY: 4},
)


def _kernel(descriptor: str, region: str, family: str, prefix: str = "", **options: Any) -> Step:
    return Step(descriptor, options, region, View(), family, f"{region}_{prefix}", subject="kernel")


_LENGTHS = ("region_major_axis", "region_minor_axis", "region_equivalent_diameter")
_GRAIN = Recipe(
    "grain",
    (
        replace(_kernel("region_shape", "outline", "size"), keep=_LENGTHS, lengths=True),
        replace(_kernel("region_shape", "outline", "size"), keep=("region_eccentricity",)),
        *(
            _kernel("colour_moments", "kernel", "colour", space=space)
            for space in ("rgb", "hsv", "lab")
        ),
        *(_kernel("colour_moments", end, "colour", space="lab") for end in ("base", "tip")),
        _kernel(
            "colour_histogram",
            "kernel",
            "colour",
            space="hsv",
            bins=64,
            channels=["hue", "saturation"],
        ),
        *(
            _kernel("glcm_statistics", "kernel", "texture", f"distance{gap}_", **_pairs(gap))
            for gap in (1, 3, 8)
        ),
        *(
            _kernel(
                "lbp_histogram",
                "kernel",
                "texture",
                f"radius{radius}_",
                points=points,
                radius=radius,
            )
            for points, radius in ((8, 1), (16, 2), (16, 4))
        ),
        _kernel("haar_statistics", "kernel", "texture", space="lab"),
        _kernel("gabor_statistics", "kernel", "texture", scales=4, orientations=4, step=4),
        *(
            _kernel(descriptor, region, PRETRAINED_FAMILY, precision="int8")
            for descriptor, region in (
                ("dinov2_embedding", "frame"),
                ("dinov2_zones", "frame"),
                ("dinov2_embedding", "halves"),
            )
        ),
    ),
    {"size": 0.5, "colour": 2, "texture": 1.5, PRETRAINED_FAMILY: 6},
    reach=(0.985, 1.1),  # each kernel that is wrongly unfamiliar counts against a lot's purity
)
_LEAF_26 = tuple(replace(step, family="leaf-26") for step in FEATURE_SETS["leaf-26"])
_AZIM_TREES: dict[str, list[float]] = {
    "rounds": [100],
    "eta": [0.1],
    "max_depth": [3],
    "min_child_weight": [5],
}
_AZIM_SVM: dict[str, list[Any]] = {
    "cost": [10, 1, 100],
    "gamma": [1, 0.25],
    "scaling": ["standard"],
}

#: The grain paper's "GLCM" set holds the kernel's size too.
_GRAIN_56 = tuple(
    replace(step, family=step.options.get("space", "glcm")) for step in FEATURE_SETS["grain-56"]
)
GRAIN_GAMMAS = (0.05, 0.2, 0.5, 0.8, 1)
_COSTS = [10, 1, 100]
_GRAIN_HEADS: dict[str, tuple[str, dict[str, list[Any]]]] = {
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

#: Small enough for a 24-megapixel JPEG to be decoded at an eighth of its size.
RECORD_VIEW = View("within", 368)
_THIRDS = {"rows": [5, 6, 5], "columns": [5, 6, 5], "blocks": [8]}
_ORTHO = Recipe(
    "ortho",
    tuple(
        Step(
            descriptor,
            {"precision": "int8", **options},
            region,
            RECORD_VIEW,
            PRETRAINED_FAMILY,
            prefix,
            subject="record",
        )
        for region, prefix in (("frame", ""), ("centre", "centre_"))
        for descriptor, options in (("dinov2_class", {}), ("dinov2_zones", _THIRDS))
    ),
    {PRETRAINED_FAMILY: 1},
    reach=(0.99, 1.5),  # other things lie four times as far as other mouths
    copies=400,
)
_ORTHO_MEASURED = replace(_GENERAL.without(PRETRAINED_FAMILY), name="ortho", copies=128)
_RIRI_LBP = (
    Step("lbp_histogram", {"method": "uniform-oriented", "grid": [4, 4]}, view=_VIEW, family="lbp"),
)
_RIRI_SVM: dict[str, list[Any]] = {"cost": _COSTS, "gamma": [1, 0.25], "scaling": ["standard"]}
_RIRI_HEADS: dict[str, tuple[str, dict[str, list[Any]]]] = {
    "lda": ("pca-lda", {}),
    "svm-quadratic": ("pca-svm", {**_RIRI_SVM, "degree": [2]}),
    "svm-cubic": ("pca-svm", {**_RIRI_SVM, "degree": [3]}),
    "svm-rbf": ("pca-svm", _RIRI_SVM),
    "knn-cosine": ("pca-knn", {"neighbours": [10, 5, 1], "cosine": [True], "scaled": [False]}),
    "knn": ("pca-knn", {"neighbours": [1], "scaled": [False]}),
}

FACE_VIEW = View("within", 1600)
#: The head sees only the pixels; the filters' statistics serve the audit.
_FACE = Recipe(
    "face",
    (
        Step("face_pixels", view=FACE_VIEW, family="pixels", subject="face"),
        Step(
            "gabor_statistics",
            {"scales": 2, "step": 8},
            "oval",
            FACE_VIEW,
            "texture",
            subject="face-oval",
        ),
    ),
    {"pixels": 1, "texture": 0},
    "faces",
)
HMM_EPOCHS = 2
_OVAL = Step("", {}, "oval", FACE_VIEW, subject="face-oval")
OVAL_LBP = replace(
    _OVAL,
    descriptor="lbp_histogram",
    options={"method": "uniform-oriented", "radius": 2, "grid": [8, 6]},
    family="lbp",
)
_ELMESLOUHI = Recipe(
    "elmeslouhi-hmm",
    (
        replace(
            _OVAL,
            descriptor="gabor_magnitudes",
            options={"step": 8, "standardised": True},
            family="gabor",
        ),
        replace(_OVAL, descriptor="hog_blocks", family="hog"),
    ),
    {"gabor": 1, "hog": 1},
    "hmm",
    {"first": [40 * 16 * 12], "epochs": [HMM_EPOCHS]},
)

CNN_SIZES = {"32-32-32": [32, 32, 32], "32-32-64": [32, 32, 64], "32-64-64": [32, 64, 64]}
_EPOCHS = 30
#: The network sees only the pixels; the colours serve to tell what is unfamiliar.
_CNN_STEPS = (
    Step("packed_pixels", view=_VIEW, family="pixels"),
    *(
        Step("colour_moments", {"space": space}, "frame", _VIEW, "colour", "frame_")
        for space in ("rgb", "lab")
    ),
)

PRESETS = {recipe.name: recipe for recipe in (_GENERAL, _LEAF, _GRAIN, _ORTHO, _FACE)}


#: What `--method` names: each preset, the general one's two halves, and the papers' methods.
METHODS = {
    **PRESETS,
    "descriptors": replace(_GENERAL.without(PRETRAINED_FAMILY), name="descriptors"),
    "embedding": replace(
        _GENERAL.without("colour", "texture", "shape", "layout"), name="embedding"
    ),
    "azim-xgboost": Recipe("azim-xgboost", _LEAF_26, {"leaf-26": 1}, "xgboost", _AZIM_TREES),
    "azim-svm": Recipe("azim-svm", _LEAF_26, {"leaf-26": 1}, "svm", _AZIM_SVM),
    **{
        f"shadaksharappa-{name}": Recipe(
            f"shadaksharappa-{name}", _GRAIN_56, {"glcm": 1, "rgb": 1, "hsv": 1}, *head
        )
        for name, head in _GRAIN_HEADS.items()
    },
    **{
        f"shadaksharappa-cnn-{name}": Recipe(
            f"shadaksharappa-cnn-{name}",
            _CNN_STEPS,
            {"pixels": 1, "colour": 0},
            "cnn",
            {"filters": [filters], "epochs": [_EPOCHS]},
        )
        for name, filters in CNN_SIZES.items()
    },
    _ELMESLOUHI.name: _ELMESLOUHI,
    "riri-rules": Recipe(
        "riri-rules", (Step("view_cues", view=RECORD_VIEW, family="cues"),), {"cues": 1}, "rules"
    ),
    **{
        f"riri-{name}": Recipe(
            f"riri-{name}", _RIRI_LBP, {"lbp": 1}, head, {"variance": [0.95], **choices}
        )
        for name, (head, choices) in _RIRI_HEADS.items()
    },
}


def checked_epochs(epochs: int | None) -> int:
    if epochs is not None and epochs < 1:
        raise UsageError(f"epochs must be at least 1, not {epochs}")
    return epochs or _EPOCHS


def preset_recipe(
    name: str, *, pretrained: bool = True, method: str | None = None, epochs: int | None = None
) -> Recipe:
    """Return the preset's recipe, or the `method`'s if one is named."""
    if name not in PRESETS:
        raise UsageError(f"no preset '{name}': choose from {', '.join(PRESETS)}")
    if method is not None and method not in METHODS:
        raise UsageError(f"no method '{method}': choose from {', '.join(METHODS)}")
    recipe = METHODS[method or name]
    if recipe is _ORTHO and not pretrained:
        return _ORTHO_MEASURED
    recipe = recipe if pretrained else recipe.without(PRETRAINED_FAMILY)
    if not recipe.steps:
        raise UsageError(f"the method '{method}' is nothing without the pretrained network")
    if recipe.head == "cnn":
        require_torch()
        return replace(recipe, choices={**recipe.choices, "epochs": [checked_epochs(epochs)]})
    if epochs is not None:
        raise UsageError("only the CNN methods have epochs: leave out --epochs")
    return recipe
