"""A fifth application, with a part of every kind: it tells coins by their rims."""

from dataclasses import dataclass

import numpy as np

from handlens.descriptors import Features
from handlens.descriptors.descriptor import Descriptor
from handlens.extraction.steps import Step
from handlens.extraction.subject import Subject
from handlens.learning.calibration import softmax
from handlens.learning.head import Head
from handlens.model.recipe import Recipe
from handlens.regions.cutout import Region


def _cut_out(picture):
    rows, columns = np.ogrid[-1 : 1 : picture.shape[0] * 1j, -1 : 1 : picture.shape[1] * 1j]
    return {
        "frame": Region(picture),
        "rim": Region(picture, abs(np.hypot(rows, columns) - 0.8) < 0.1),
    }


def shine(image, mask=None):
    return Features(image[mask].mean(axis=0), (["shine"], ["red", "green", "blue"]))


def shine_reversed(image, mask=None):
    return shine(image[..., ::-1], mask)


@dataclass(frozen=True)
class Turn:
    quarters: int

    def applied(self, picture):
        return np.rot90(picture, self.quarters).copy()


def plan_turns(classes, label, count):
    return [(Turn(1 + number), label) for number in range(count)]


@dataclass(frozen=True, eq=False)
class NearestMean(Head):
    means: np.ndarray
    rows_seen: float
    description = "The nearest class mean won."

    @classmethod
    def fit(cls, training):
        values = training.values[:].astype(float)
        means = [values[training.labels == k].mean(axis=0) for k in range(len(training.classes))]
        head = cls(np.array(means), len(values))
        return head, head.probabilities(values)

    @classmethod
    def load(cls, stored, width, classes):
        return cls(stored.array("means", "f8", classes, width), stored.number("rows_seen"))

    def saved(self):
        return {"means": self.means, "rows_seen": self.rows_seen}

    def probabilities(self, values):
        return softmax(-np.linalg.norm(values[:, None] - self.means, axis=2))


COIN = Subject(_cut_out, {"rim": "rim"}, "Each coin's rim was found")
SHINE = Descriptor((shine,), "Shine", "colour", "its shine")
SHINE_WITH_A_SECOND_VERSION = Descriptor((shine, shine_reversed), "Shine", "colour", "its shine")
STEPS = (Step("shine", region="rim", subject="coin"),)
COINS = Recipe("coins", STEPS, head="nearest-mean", augmenter="turns", augmented_per_class=16)
