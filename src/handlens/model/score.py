"""How well a model did on photos that it had not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields

from handlens.photos.tabular import Tabular
from handlens.support.words import counted, percent, quoted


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
class Steadiness:
    """How `n` photos fared after a change of light or, half of them, being saved again as JPEG.

    Each was answered by a fit that had seen neither it nor its group. `accuracy` is after the
    change and `unchanged_accuracy` before it. `ok_share` of the changed ones had the status "ok",
    and `ok_wrong_share` had it and were wrong.
    """

    n: int
    accuracy: float
    unchanged_accuracy: float
    ok_share: float
    ok_wrong_share: float

    @property
    def in_words(self) -> str:
        return (
            f"In other light or saved again as JPEG, {percent(self.accuracy)} of {self.n} trial "
            f"photos were right, against {percent(self.unchanged_accuracy)} unchanged."
        )


@dataclass(frozen=True)
class Catch:
    """How well the `classes` that must not be missed were caught, in `n` photos of them.

    A photo is `missed` if it had the status "ok" as another class. `recall` is the share that was
    not, with its 95% `interval`. The price is the `held_share` of other photos that did not pass.
    The `asked` recall is `supported` if it was reached, in at least the `needed` number of groups.
    """

    classes: list[str]
    asked: float
    n: int
    missed: float
    recall: float
    interval: tuple[float, float]
    held_share: float
    needed: int
    supported: bool

    @property
    def in_words(self) -> list[str]:
        (low, high), asked = map(percent, self.interval), f"{100 * self.asked:g}%"
        if self.supported:
            verdict = f"These photos support a recall of {asked}."
        elif self.recall < self.asked:
            verdict = f"That falls short of the {asked} that you asked for."
        else:
            verdict = f"These photos are too few to vouch for {asked}."
        if not self.supported:
            verdict += f" It takes {self.needed:,} independent examples, with none missed."
        return [
            f"Of {counted(self.n, 'photo')} of {quoted(self.classes)}, {round(self.missed, 1):g} "
            f"passed as ok in another class: a recall of {percent(self.recall)} ({low} to {high}).",
            f"The price: {percent(self.held_share)} of the other photos did not pass, and need a "
            "look.",
            verdict,
        ]


@dataclass(frozen=True)
class Score(Tabular):
    """Figures from 0 to 1 over `n` photos, which form `groups` independent groups.

    `interval` is the accuracy's 95% interval. `confusion` has true classes in rows and predicted
    ones in columns; over several repeats it is their mean. `method` says how it was measured.
    `ok_accuracy` is the accuracy among the `ok_share` of answers that the model stood by.
    Only training measures `steadiness`. `catch` is there if a recall was asked for.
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
    steadiness: Steadiness | None = None
    catch: Catch | None = None

    @property
    def in_words(self) -> list[str]:
        """The main figures, as a few lines."""
        low, high = map(percent, self.interval)
        grouped = f" in {self.groups:,} independent groups" if self.groups < self.n else ""
        area = "" if self.roc_auc is None else f", ROC-AUC {self.roc_auc:.3f}"
        among_ok = (
            "" if self.ok_accuracy is None else f"; {percent(self.ok_accuracy)} of those were right"
        )
        return [
            f"Accuracy {percent(self.accuracy)}  (95% interval {low} to {high})",
            f"Measured on {counted(self.n, 'photo')}{grouped}: {self.method}.",
            f"Balanced accuracy {percent(self.balanced_accuracy)}, kappa {self.kappa:.3f}{area}",
            f"It stood by {percent(self.ok_share)} of its answers (status ok){among_ok}.",
            *([self.steadiness.in_words] if self.steadiness else []),
            *(self.catch.in_words if self.catch else []),
        ]

    def _summary(self) -> list[str]:
        return self.in_words

    def _table(self) -> Iterator[Sequence[object]]:
        yield ["class", *(field.name for field in fields(ClassScore))]
        for name, figures in self.per_class.items():
            yield [name, *astuple(figures)]
