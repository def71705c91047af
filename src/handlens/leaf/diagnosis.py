"""What may be said of a leaf's disease, from a model's answer and the leaf's outline."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from handlens.leaf.diseases import HEALTHY, disease_named
from handlens.leaf.rows import NO_LESIONS, Diagnosis, LeafRow
from handlens.leaf.severity import Blade
from handlens.model.file import load
from handlens.model.model import Model
from handlens.model.prediction import Prediction

SHIPPED_HEAD = Path(__file__).with_name("leaf.lens")
_MOST_CANDIDATES = 5
_TRACES = "its marks are too few to tell from dust"
_UNOUTLINED = "the leaf is not clearly outlined"


@cache
def shipped_model() -> Model:
    return load(SHIPPED_HEAD)


def diagnosed(row: LeafRow, answer: Prediction, blade: Blade | None, model: Model) -> LeafRow:
    """Fill in a row's diagnosis. `blade` is None unless the leaf was measured.

    A model with a healthy class is believed. For any other, the outline says which leaves are
    healthy.
    """
    ranked = sorted(answer.probabilities.items(), key=lambda pair: -pair[1])[:_MOST_CANDIDATES]
    status, reason = answer.status, answer.reason
    knows_health = any(disease_named(name) == HEALTHY for name in model.classes)
    if blade and not blade.lesion_count and not knows_health:
        if not blade.has_traces:
            return replace(row, label=NO_LESIONS, status="ok")
        if status != "unfamiliar":
            status, reason = "unsure", _TRACES
    elif blade is None and status == "ok" and model is shipped_model():
        status, reason = "unsure", _UNOUTLINED
    return replace(
        row,
        label=answer.label,
        confidence=answer.confidence,
        status=status,
        reason=reason,
        disease=answer.label if status == "ok" else None,
        candidates=[Diagnosis(name, round(share, 4)) for name, share in ranked],
    )


def confirmed(row: LeafRow, name: str) -> LeafRow:
    """Put a person's own diagnosis in place of the model's."""
    return replace(row, label=name, confidence=None, status="ok", reason=None, disease=name)
