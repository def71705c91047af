"""Every part that a recipe or a saved file can name, as "module:attribute".

This is the engine's only way to an application's parts. A module is imported when one of its names
is first looked up. Released names never change their meaning, and are never removed.
"""

import importlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, cast

from handlens.support.errors import UnknownNameError

if TYPE_CHECKING:
    from handlens.descriptors.descriptor import Descriptor
    from handlens.extraction.augmentation import Augmenter
    from handlens.extraction.steps import Step
    from handlens.extraction.subject import Subject
    from handlens.learning.head import Head
    from handlens.model.recipe import Recipe


class Catalog[Part](Mapping[str, Part]):
    """The parts of one `kind`. Where a line's attribute is a dict, the name picks from it."""

    def __init__(self, kind: str, lines: dict[str, str]) -> None:
        self.kind, self.lines = kind, lines

    def __getitem__(self, name: str) -> Part:
        module, _, attribute = self.lines[name].partition(":")
        found = getattr(importlib.import_module(module), attribute)
        return cast(Part, found[name] if isinstance(found, dict) else found)

    def __contains__(self, name: object) -> bool:
        return name in self.lines

    def __iter__(self) -> Iterator[str]:
        return iter(self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def named(self, name: str) -> Part:
        """Return the part that a user or a file names, or raise an error that lists the choices."""
        if name not in self:
            raise UnknownNameError(self.kind, name, self)
        return self[name]


def _all_in(place: str, names: str, prefix: str = "") -> dict[str, str]:
    return {prefix + name: place for name in names.split()}


DESCRIPTORS: Catalog[Descriptor] = Catalog(
    "descriptor",
    {
        **_all_in(
            "handlens.descriptors.listed:GENERAL",
            "colour_moments colour_histogram glcm_statistics lbp_histogram hog_blocks "
            "gabor_magnitudes gabor_statistics haar_statistics hu_moments contour_shape "
            "region_shape small_marks dinov2_embedding dinov2_class dinov2_zones dinov2_close_ups",
        ),
        "spot_sizes": "handlens.leaf.spots:SPOT_SIZES",
        **_all_in("handlens.leaf.symptoms:SYMPTOMS", "lesions lesion_form", "dinov2_"),
        "packed_pixels": "handlens.grain.pixels:PACKED_PIXELS",
        "view_cues": "handlens.ortho.cues:VIEW_CUES",
        "face_pixels": "handlens.face.pixels:FACE_PIXELS",
    },
)
SUBJECTS: Catalog[Subject] = Catalog(
    "subject",
    {
        "frame": "handlens.extraction.subject:FRAME",
        "leaf": "handlens.leaf.subject:LEAF",
        "azim-lesions": "handlens.leaf.azim:AZIM_LESIONS",
        "kernel": "handlens.grain.subject:KERNEL",
        "record": "handlens.ortho.subject:RECORD",
        "face": "handlens.face.subject:FACE",
        "face-oval": "handlens.face.subject:FACE_OVAL",
    },
)
HEADS: Catalog[type[Head]] = Catalog(
    "head",
    {
        "linear": "handlens.learning.linear:LinearHead",
        "svm": "handlens.learning.svm:SvmHead",
        "knn": "handlens.learning.knn:KnnHead",
        "tree": "handlens.learning.tree:TreeHead",
        "vote": "handlens.learning.vote:VoteHead",
        "xgboost": "handlens.learning.boosted:BoostedHead",
        "pca-lda": "handlens.learning.projected:PcaLdaHead",
        "pca-svm": "handlens.learning.projected:PcaSvmHead",
        "pca-knn": "handlens.learning.projected:PcaKnnHead",
        "cnn": "handlens.grain.cnn:CnnHead",
        "rules": "handlens.ortho.rules:RulesHead",
        "hmm": "handlens.face.fusion:HmmHead",
        "faces": "handlens.face.head:FaceHead",
    },
)
AUGMENTERS: Catalog[Augmenter] = Catalog(
    "augmenter", {"ortho": "handlens.ortho.augmentation:plan_variations"}
)
PRESETS: Catalog[Recipe] = Catalog(
    "preset",
    {
        "general": "handlens.model.general:GENERAL",
        "leaf": "handlens.leaf.recipes:LEAF",
        "grain": "handlens.grain.recipes:GRAIN",
        "ortho": "handlens.ortho.recipes:ORTHO",
        "face": "handlens.face.recipes:FACE",
    },
)
#: What stands in for a preset that would be nothing without the pretrained network.
UNPRETRAINED: Catalog[Recipe] = Catalog("preset", {"ortho": "handlens.ortho.recipes:MEASURED"})
#: The recipes that are not presets: the general preset's two halves, and the papers' methods.
METHODS: Catalog[Recipe] = Catalog(
    "method",
    {
        **_all_in("handlens.model.general:HALVES", "descriptors embedding"),
        **_all_in("handlens.leaf.recipes:AZIM", "xgboost svm", "azim-"),
        **_all_in(
            "handlens.grain.recipes:SHADAKSHARAPPA",
            "svm-linear svm-poly svm-rbf knn tree vote cnn-32-32-32 cnn-32-32-64 cnn-32-64-64",
            "shadaksharappa-",
        ),
        **_all_in(
            "handlens.ortho.recipes:RIRI",
            "rules lda svm-quadratic svm-cubic svm-rbf knn-cosine knn",
            "riri-",
        ),
        "elmeslouhi-hmm": "handlens.face.recipes:ELMESLOUHI",
    },
)
FEATURE_SETS: Catalog[tuple[Step, ...]] = Catalog(
    "feature set",
    {
        **_all_in(
            "handlens.extraction.sets:GENERAL", "colour glcm lbp hog gabor wavelet shape embedding"
        ),
        "leaf-26": "handlens.leaf.recipes:LEAF_26",
        "grain-56": "handlens.grain.recipes:GRAIN_56",
    },
)
