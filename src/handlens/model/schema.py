"""The form of a model's manifest, in the latest format version. docs/model-file.md describes it.

A change here is a new format version, with a step in `migrations.py`.
"""

from handlens.extraction.steps import Step
from handlens.model.recipe import Recipe
from handlens.model.score import Catch, ClassScore, CurvePoint, Score, Steadiness
from handlens.photos.view import View
from handlens.support.schema import (
    ANYTHING,
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    Form,
    dict_of,
    list_of,
    optional,
    record,
)


def _two_numbers(stored: object) -> tuple[float, float]:
    first, second = list_of(NUMBER).read(stored)
    return first, second


_PAIR = Form(_two_numbers, list_of(NUMBER).write)
_STEP = record(
    Step,
    descriptor=TEXT,
    version=WHOLE,
    options=dict_of(ANYTHING),
    view=record(View, fit=TEXT, side=WHOLE, decoding=WHOLE, least_bits=WHOLE),
    subject=TEXT,
    region=TEXT,
    family=TEXT,
    prefix=TEXT,
    keep=list_of(TEXT, tuple),
)
RECIPE = record(
    Recipe,
    {"copies": "augmented_per_class"},
    name=TEXT,
    steps=list_of(_STEP),
    weights=dict_of(NUMBER),
    head=TEXT,
    choices=dict_of(list_of(ANYTHING)),
    reach=_PAIR,
    in_mm=FLAG,
    augmenter=optional(TEXT),
    copies=WHOLE,
    catch=list_of(TEXT),
    recall=NUMBER,
)
_CLASS_SCORE = record(
    ClassScore,
    n=WHOLE,
    precision=NUMBER,
    recall=NUMBER,
    specificity=NUMBER,
    f1=NUMBER,
    roc_auc=optional(NUMBER),
)
_STEADINESS = record(
    Steadiness,
    n=WHOLE,
    accuracy=NUMBER,
    unchanged_accuracy=NUMBER,
    ok_share=NUMBER,
    ok_wrong_share=NUMBER,
)
_CATCH = record(
    Catch,
    classes=list_of(TEXT),
    asked=NUMBER,
    n=WHOLE,
    missed=NUMBER,
    recall=NUMBER,
    interval=_PAIR,
    held_share=NUMBER,
    needed=WHOLE,
    supported=FLAG,
)
SCORE = optional(
    record(
        Score,
        accuracy=NUMBER,
        interval=_PAIR,
        n=WHOLE,
        groups=WHOLE,
        classes=list_of(TEXT),
        balanced_accuracy=NUMBER,
        kappa=NUMBER,
        macro_precision=NUMBER,
        macro_f1=NUMBER,
        roc_auc=optional(NUMBER),
        calibration_error=NUMBER,
        ok_share=NUMBER,
        ok_accuracy=optional(NUMBER),
        unfamiliar_share=NUMBER,
        per_class=dict_of(_CLASS_SCORE),
        confusion=list_of(list_of(NUMBER)),
        method=TEXT,
        steadiness=optional(_STEADINESS),
        catch=optional(_CATCH),
    )
)
CURVE = list_of(record(CurvePoint, photos=WHOLE, accuracy=NUMBER, interval=_PAIR))
