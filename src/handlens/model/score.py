"""How well a model did on photos that it had not seen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClassScore:
    """One class's figures, each from 0 to 1. `n` counts its photos."""

    n: int
    precision: float
    recall: float
    specificity: float
    f1: float
    roc_auc: float | None


@dataclass(frozen=True)
class CurvePoint:
    """The accuracy after training on this many photos."""

    photos: int
    accuracy: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Score:
    """Figures from 0 to 1 over `n` photos, which form `groups` independent groups.

    `interval` is the accuracy's 95% interval. `confusion` has true classes in rows and predicted
    ones in columns; over several repeats it is their mean. `method` says how it was measured.
    `ok_accuracy` is the accuracy among the `ok_share` of answers that the model stood by.
    """

    accuracy: float
    interval: tuple[float, float]
    n: int
    groups: int
    classes: list[str]
    balanced_accuracy: float
    kappa: float
    macro_precision: float
    macro_f1: float
    roc_auc: float | None
    calibration_error: float
    ok_share: float
    ok_accuracy: float | None
    unfamiliar_share: float
    per_class: dict[str, ClassScore]
    confusion: list[list[float]]
    method: str
