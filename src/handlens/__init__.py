"""From a few dozen photos per class to a classifier for look-alike things.

Start with `train`, or with an application: `survey_leaves`, `survey_grains`, `sort_records` or
`enroll`. The names here load on first use, so that importing handlens costs nothing.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

# ONNX Runtime and the hub client read these when they are first imported, by anyone.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.3.0"

if TYPE_CHECKING:
    from handlens.evaluation.audit import Audit as Audit
    from handlens.evaluation.audit import audit as audit
    from handlens.evaluation.audit.finding import Finding as Finding
    from handlens.evaluation.comparison import Comparison as Comparison
    from handlens.evaluation.comparison import Entry as Entry
    from handlens.evaluation.comparison import compare as compare
    from handlens.evaluation.estimator import ImageClassifier as ImageClassifier
    from handlens.evaluation.held_out import HeldOutAnswer as HeldOutAnswer
    from handlens.evaluation.held_out import HeldOutAnswers as HeldOutAnswers
    from handlens.evaluation.outcome import Outcome as Outcome
    from handlens.evaluation.testing import evaluate as evaluate
    from handlens.evaluation.training import TrainedModel as TrainedModel
    from handlens.evaluation.training import train as train
    from handlens.extraction.export import LabelledFeatures as LabelledFeatures
    from handlens.extraction.export import features as features
    from handlens.extraction.steps import Step as Step
    from handlens.face.enrolment import enroll as enroll
    from handlens.face.enrolment import rename_person as rename_person
    from handlens.face.enrolment import unenroll as unenroll
    from handlens.face.gallery import Candidate as Candidate
    from handlens.face.gallery import EnrolledPhoto as EnrolledPhoto
    from handlens.face.gallery import Gallery as Gallery
    from handlens.face.gallery import Match as Match
    from handlens.face.gallery import Matches as Matches
    from handlens.face.gallery_file import load_gallery as load_gallery
    from handlens.face.page import write_gallery_page as write_gallery_page
    from handlens.face.paper import reproduce_face as reproduce_face
    from handlens.grain.files import write_lot as write_lot
    from handlens.grain.files import write_lots as write_lots
    from handlens.grain.limits import Check as Check
    from handlens.grain.lot import Grading as Grading
    from handlens.grain.lot import Lot as Lot
    from handlens.grain.lot import summarise_lot as summarise_lot
    from handlens.grain.paper import reproduce_grain as reproduce_grain
    from handlens.grain.pooling import LengthBand as LengthBand
    from handlens.grain.rows import Grain as Grain
    from handlens.grain.rows import Grains as Grains
    from handlens.grain.rows import TrayRow as TrayRow
    from handlens.grain.rows import TrayRows as TrayRows
    from handlens.grain.shares import Composition as Composition
    from handlens.grain.shares import Share as Share
    from handlens.grain.survey import survey_grains as survey_grains
    from handlens.labelling.rounds import Progress as Progress
    from handlens.labelling.suggestions import Suggestion as Suggestion
    from handlens.labelling.suggestions import Suggestions as Suggestions
    from handlens.labelling.suggestions import suggest as suggest
    from handlens.leaf.files import write_trial as write_trial
    from handlens.leaf.paper import reproduce_leaf as reproduce_leaf
    from handlens.leaf.plots import Plot as Plot
    from handlens.leaf.plots import Plots as Plots
    from handlens.leaf.plots import summarise_plots as summarise_plots
    from handlens.leaf.rows import Diagnosis as Diagnosis
    from handlens.leaf.rows import LeafRow as LeafRow
    from handlens.leaf.rows import LeafRows as LeafRows
    from handlens.leaf.rows import LeftOut as LeftOut
    from handlens.leaf.rows import LeftOutRows as LeftOutRows
    from handlens.leaf.survey import survey_leaves as survey_leaves
    from handlens.model.explanation import Explanation as Explanation
    from handlens.model.explanation import Measurement as Measurement
    from handlens.model.explanation import explain as explain
    from handlens.model.file import load as load
    from handlens.model.model import Model as Model
    from handlens.model.prediction import Prediction as Prediction
    from handlens.model.prediction import Predictions as Predictions
    from handlens.model.presets import get_recipe as get_recipe
    from handlens.model.recipe import Recipe as Recipe
    from handlens.model.score import Catch as Catch
    from handlens.model.score import ClassScore as ClassScore
    from handlens.model.score import CurvePoint as CurvePoint
    from handlens.model.score import Score as Score
    from handlens.model.score import Steadiness as Steadiness
    from handlens.ortho.paper import reproduce_ortho as reproduce_ortho
    from handlens.ortho.records import RecordRow as RecordRow
    from handlens.ortho.records import Records as Records
    from handlens.ortho.records import sort_records as sort_records
    from handlens.ortho.visits import Visit as Visit
    from handlens.outlines.outliner import Outliner as Outliner
    from handlens.outlines.outliner import load_outliner as load_outliner
    from handlens.outlines.score import OutlineScore as OutlineScore
    from handlens.outlines.teaching import teach as teach
    from handlens.photos.source import Skipped as Skipped
    from handlens.photos.view import View as View
    from handlens.report.explanation_page import write_explanation as write_explanation
    from handlens.report.figures import write_figures as write_figures
    from handlens.report.marker_sheet import write_marker_sheet as write_marker_sheet
    from handlens.report.reproduction import Reproduced as Reproduced
    from handlens.report.reproduction import Reproduction as Reproduction
    from handlens.report.score_page import write_report as write_report
    from handlens.support.errors import ComputerError as ComputerError
    from handlens.support.errors import HandlensError as HandlensError
    from handlens.support.errors import UsageError as UsageError
    from handlens.support.errors import WeightsError as WeightsError

_NAMES_BY_MODULE = {
    "evaluation.audit": "audit Audit",
    "evaluation.audit.finding": "Finding",
    "evaluation.comparison": "compare Comparison Entry",
    "evaluation.estimator": "ImageClassifier",
    "evaluation.held_out": "HeldOutAnswer HeldOutAnswers",
    "evaluation.outcome": "Outcome",
    "evaluation.testing": "evaluate",
    "evaluation.training": "train TrainedModel",
    "extraction.export": "features LabelledFeatures",
    "extraction.steps": "Step",
    "face.enrolment": "enroll rename_person unenroll",
    "face.page": "write_gallery_page",
    "face.gallery": "Candidate EnrolledPhoto Gallery Match Matches",
    "face.gallery_file": "load_gallery",
    "face.paper": "reproduce_face",
    "grain.files": "write_lot write_lots",
    "grain.limits": "Check",
    "grain.lot": "summarise_lot Grading Lot",
    "grain.pooling": "LengthBand",
    "grain.paper": "reproduce_grain",
    "grain.rows": "Grain Grains TrayRow TrayRows",
    "grain.shares": "Composition Share",
    "report.marker_sheet": "write_marker_sheet",
    "grain.survey": "survey_grains",
    "labelling.rounds": "Progress",
    "labelling.suggestions": "suggest Suggestion Suggestions",
    "leaf.paper": "reproduce_leaf",
    "leaf.plots": "summarise_plots Plot Plots",
    "leaf.rows": "Diagnosis LeafRow LeafRows LeftOut LeftOutRows",
    "leaf.survey": "survey_leaves",
    "leaf.files": "write_trial",
    "model.explanation": "explain Explanation Measurement",
    "model.file": "load",
    "model.model": "Model",
    "model.prediction": "Prediction Predictions",
    "model.presets": "get_recipe",
    "model.recipe": "Recipe",
    "model.score": "Catch ClassScore CurvePoint Score Steadiness",
    "ortho.paper": "reproduce_ortho",
    "ortho.records": "sort_records RecordRow Records",
    "ortho.visits": "Visit",
    "outlines.outliner": "load_outliner Outliner",
    "outlines.score": "OutlineScore",
    "outlines.teaching": "teach",
    "photos.source": "Skipped",
    "photos.view": "View",
    "report.explanation_page": "write_explanation",
    "report.figures": "write_figures",
    "report.reproduction": "Reproduced Reproduction",
    "report.score_page": "write_report",
    "support.errors": "ComputerError HandlensError UsageError WeightsError",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}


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
