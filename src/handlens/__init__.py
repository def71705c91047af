"""From a few dozen photos per class to a classifier for look-alike things.

The names here load on first use, so that importing handlens costs nothing.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

# ONNX Runtime and the hub client read these when they are first imported, by anyone.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.3.0"

if TYPE_CHECKING:
    from handlens.evaluation.audit import audit as audit
    from handlens.evaluation.comparison import compare as compare
    from handlens.evaluation.testing import evaluate as evaluate
    from handlens.evaluation.training import train as train
    from handlens.extraction.export import features as features
    from handlens.face.enrolment import enroll as enroll
    from handlens.face.enrolment import unenroll as unenroll
    from handlens.face.gallery import Gallery as Gallery
    from handlens.face.gallery_file import load_gallery as load_gallery
    from handlens.grain.lot import summarise_lot as summarise_lot
    from handlens.grain.survey import survey_grains as survey_grains
    from handlens.leaf.survey import survey_leaves as survey_leaves
    from handlens.model.estimator import ImageClassifier as ImageClassifier
    from handlens.model.explanation import explain as explain
    from handlens.model.file import load as load
    from handlens.model.model import Model as Model
    from handlens.model.model import Prediction as Prediction
    from handlens.model.score import Score as Score
    from handlens.ortho.records import sort_records as sort_records
    from handlens.support.errors import HandlensError as HandlensError

_HOMES = {
    "Gallery": "face.gallery",
    "HandlensError": "support.errors",
    "ImageClassifier": "model.estimator",
    "Model": "model.model",
    "Prediction": "model.model",
    "Score": "model.score",
    "audit": "evaluation.audit",
    "compare": "evaluation.comparison",
    "enroll": "face.enrolment",
    "evaluate": "evaluation.testing",
    "explain": "model.explanation",
    "features": "extraction.export",
    "load": "model.file",
    "load_gallery": "face.gallery_file",
    "sort_records": "ortho.records",
    "summarise_lot": "grain.lot",
    "survey_grains": "grain.survey",
    "survey_leaves": "leaf.survey",
    "train": "evaluation.training",
    "unenroll": "face.enrolment",
}


def _transformers() -> list[str]:
    from handlens import catalog

    return [descriptor.transformer for descriptor in catalog.DESCRIPTORS.values()]


def __getattr__(name: str) -> Any:
    if name == "descriptors":
        return importlib.import_module("handlens.descriptors")
    if name in _HOMES or (name[:1].isupper() and name in _transformers()):
        home = _HOMES.get(name, "extraction.transformers")
        return getattr(importlib.import_module(f"handlens.{home}"), name)
    raise AttributeError(f"module 'handlens' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_transformers(), "descriptors", "__version__"])
