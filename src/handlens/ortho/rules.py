"""The rule tree of Riri et al. (2020), which names 16 orthodontic views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from handlens.learning.classical import ClassicalHead
from handlens.learning.head import TrainingSet
from handlens.learning.stored import Stored, Tree
from handlens.ortho.cues import CUES
from handlens.support.errors import HandlensError
from handlens.support.typed import Floats, Integers, Mask
from handlens.support.words import quoted

VIEWS = (
    "face-front", "face-front-smile", "face-three-quarter", "face-three-quarter-smile",
    "face-profile-right", "face-profile-left", "intraoral-front", "intraoral-left",
    "intraoral-lower", "intraoral-upper", "intraoral-right", "cast-front", "cast-left",
    "cast-lower", "cast-upper", "cast-right",
)  # fmt: skip
_WORDS = {
    "skin": "skin pixels",
    "top_skin": "skin pixels at the top",
    "left_to_right": "left half's grey over the right's",
    "top_to_bottom": "upper half's grey over the lower's",
    "quarter_step": "right quarter's grey less the left's",
    "darkest_corner": "darkest corner's grey",
    "top_corners": "lighter upper corner's grey",
    "bottom_corners": "lighter lower corner's grey",
    "arch_trend": "rise of the teeth's edge",
    "left_cb": "skin's Cb at the left",
    "right_cb": "skin's Cb at the right",
    "skin_balance": "upper left skin over upper right",
    "eye_balance": "skin outside the left eye over the right",
    "teeth": "share of teeth in the mouth",
}
#: A view, or a family of views, and its conditions: a cue, a side and the paper's threshold. The
#: first rule that holds is followed. Where none does, one view of the family remains.
_RULES: tuple[tuple[str, list[tuple[str, str, float]]], ...] = (
    ("cast", [("skin", "<", 100)]),
    ("cast-left", [("left_to_right", "<", 1),
                   ("darkest_corner", ">", 60), ("quarter_step", ">", 50)]),
    ("cast-right", [("left_to_right", ">", 1),
                    ("darkest_corner", ">", 60), ("quarter_step", "<", -50)]),
    ("cast-upper", [("top_to_bottom", "<", 0.95), ("top_corners", "<", 60)]),
    ("cast-lower", [("top_to_bottom", ">", 1.05), ("bottom_corners", "<", 60)]),
    ("intraoral", [("top_skin", ">", 600)]),
    ("intraoral-lower", [("arch_trend", ">", 0.9)]),
    ("intraoral-upper", [("arch_trend", "<", -0.9)]),
    ("intraoral-right", [("left_cb", "<", 35), ("right_cb", ">", 35)]),
    ("intraoral-left", [("left_cb", ">", 35), ("right_cb", "<", 35)]),
    ("face-profile-right", [("skin_balance", "<", 0.75)]),
    ("face-profile-left", [("skin_balance", ">", 1.25)]),
    ("face-front", [("eye_balance", ">", 0.75), ("eye_balance", "<", 1.25)]),
    ("face-front-smile", [("teeth", ">", 0.05)]),
    ("face-three-quarter-smile", [("teeth", ">", 0.05)]),
)  # fmt: skip
_CONDITIONS = [condition for _, conditions in _RULES for condition in conditions]
_STARTS = np.cumsum([0, *(len(conditions) for _, conditions in _RULES)])
_COLUMNS = [CUES.index(cue) for cue, _, _ in _CONDITIONS]
_ABOVE = np.array([side == ">" for _, side, _ in _CONDITIONS])
#: Where each rule leads, as (rules, views).
_LEADS = np.array(
    [
        [
            view.startswith(name) if name in ("cast", "intraoral", "face-front") else view == name
            for view in VIEWS
        ]
        for name, _ in _RULES
    ]
)
PUBLISHED_THRESHOLDS = np.array([threshold for _, _, threshold in _CONDITIONS], float)


@dataclass(frozen=True, eq=False)
class RulesHead(ClassicalHead):
    """`views` has each class's index into `VIEWS`; rules for other views are passed over.

    `trust` is how often each class's answer was right in training.
    """

    thresholds: Floats
    views: Integers
    trust: Floats

    description = "The rule tree of Riri et al. (2020) decided, with its thresholds refitted."
    needs_every_step = follows_rules = True

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple[ClassicalHead, Floats]:
        return super().fit(replace(training, choices={"views": [view_numbers(training.classes)]}))

    @classmethod
    def fit_once(cls, values: Floats, labels: Integers, **settings: Any) -> Self:
        return _refitted(cls(PUBLISHED_THRESHOLDS, settings["views"], np.empty(0)), values, labels)

    @classmethod
    def from_parameters(cls, stored: Stored, width: int, classes: int) -> Self:
        return cls(
            stored.array("thresholds", "f8", len(PUBLISHED_THRESHOLDS)),
            stored.array("views", "i8", classes),
            stored.array("trust", "f8", classes),
        )

    def parameters(self) -> Tree:
        return {"thresholds": self.thresholds, "views": self.views, "trust": self.trust}

    @classmethod
    def published(cls) -> Self:
        return cls(PUBLISHED_THRESHOLDS, np.arange(len(VIEWS)), np.full(len(VIEWS), 0.5))

    def answers(self, values: Floats) -> Integers:
        return self._walk(values)[0]

    def raw_scores(self, values: Floats) -> Floats:
        odds = self.trust / (1 - self.trust) * (len(self.views) - 1)
        return np.asarray(np.diag(np.log(np.maximum(odds, 1.1)))[self.answers(values)])

    def rules(self, row: Floats) -> list[str]:
        """Return in words each rule that was tried on one photo, with its values."""
        met, lines = self._met(row[None])[0], []
        for rule in np.flatnonzero(self._walk(row[None])[1][0]):
            conditions = range(_STARTS[rule], _STARTS[rule + 1])
            reasons = [
                f"{_WORDS[_CONDITIONS[at][0]]} {row[_COLUMNS[at]]:.5g} "
                f"is{'' if met[at] else ' not'} {'over' if _ABOVE[at] else 'under'} "
                f"{self.thresholds[at]:.5g}"
                for at in conditions
            ]
            verdict = f"{'' if met[conditions].all() else 'not '}{_RULES[rule][0]}"
            lines.append(f"{verdict}: {'; '.join(reasons)}")
        return lines

    def _met(self, values: Floats) -> Mask:
        asked = values[:, _COLUMNS]
        return np.asarray(np.where(_ABOVE, asked > self.thresholds, asked < self.thresholds))

    def _walk(self, values: Floats) -> tuple[Integers, Mask]:
        """Narrow down each row's classes, rule by rule. Also tell which rules had a say."""
        met, possible = self._met(values), np.ones((len(values), len(self.views)), bool)
        tried = np.zeros((len(values), len(_RULES)), bool)
        for rule, leads in enumerate(_LEADS[:, self.views]):
            holds = met[:, _STARTS[rule] : _STARTS[rule + 1]].all(axis=1, keepdims=True)
            tried[:, rule] = (possible & leads).any(axis=1) & (possible & ~leads).any(axis=1)
            possible &= ~tried[:, rule, None] | (leads == holds)
        return possible.argmax(axis=1), tried


def view_numbers(classes: Sequence[str]) -> Integers:
    names = [view_spelling(name) for name in classes]
    if strange := [given for given, name in zip(classes, names, strict=True) if name not in VIEWS]:
        raise HandlensError(f"the rules know no view {quoted(strange)}: use {', '.join(VIEWS)}")
    return np.array([VIEWS.index(name) for name in names])


def view_spelling(name: str) -> str:
    """Return "intraoral-left" for "Intra-oral left", and so on."""
    words = name.casefold().replace("_", " ").replace("-", " ").split()
    return "-".join(words).replace("intra-oral", "intraoral")


def _refitted[Rules: RulesHead](head: Rules, values: Floats, labels: Integers) -> Rules:
    """Move one threshold at a time from the paper's, as long as more photos come out right."""
    sample = np.random.default_rng(0).permutation(len(labels))[:2000]
    weights = 1 / np.bincount(labels)[labels[sample]]
    values, labels = values[sample], labels[sample]
    for _ in range(3):
        for at, column in enumerate(_COLUMNS):
            # What each photo would be called if this one condition held, and if it did not.
            yes, no = (
                _with(head, at, (-1 if _ABOVE[at] else 1) * extreme).answers(values) == labels
                for extreme in (np.inf, -np.inf)
            )
            levels = np.unique(values[yes != no, column]).astype(float)
            cuts = np.concatenate([head.thresholds[[at]], (levels[1:] + levels[:-1]) / 2])
            above = values[:, column] > cuts[:, None]
            gains = (above == _ABOVE[at]) @ (weights * (yes.astype(int) - no))
            head = _with(head, at, cuts[np.round(gains, 9).argmax()])
    said = head.answers(values)
    right = np.bincount(said[said == labels], minlength=len(head.views))
    return replace(head, trust=(right + 1) / (np.bincount(said, minlength=len(head.views)) + 2))


def _with[Rules: RulesHead](head: Rules, at: int, threshold: float) -> Rules:
    thresholds = head.thresholds.copy()
    thresholds[at] = threshold
    return replace(head, thresholds=thresholds)
