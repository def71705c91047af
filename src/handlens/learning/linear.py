"""The linear head. Predicting needs NumPy only."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from handlens.learning.calibration import softmax
from handlens.learning.head import Choices, Head, TrainingSet
from handlens.learning.rows import in_parts
from handlens.learning.scaling import Scaler
from handlens.learning.stored import Stored, Tree
from handlens.support.errors import UsageError
from handlens.support.typed import Floats, Integers


@dataclass(frozen=True, eq=False)
class LinearHead(Head):
    """Calibrated scores = scaled features @ `coefficients` (features, classes) + `intercepts`."""

    scaler: Scaler
    coefficients: Floats
    intercepts: Floats

    description = (
        "Standardised features entered a class-balanced ridge classifier, whose penalty, "
        "feature-family weights and calibration were chosen by leaving out one group of training "
        "images at a time. Differences between training images and relit or recompressed versions"
        " of them entered as rows with a target of zero, unless that cost accuracy."
    )
    learns_from_changes = True

    @classmethod
    def prepared(cls, choices: Choices, epochs: int | None) -> Choices:
        if choices:
            raise UsageError(f"no setting '{min(choices)}': the linear head tunes itself")
        return super().prepared(choices, epochs)

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple[LinearHead, Floats]:
        from handlens.learning.linear_fit import fit_linear

        return fit_linear(
            training.values,
            training.labels,
            training.groups,
            families=training.families,
            weights=training.weights,
            rooted=training.measured,
            changed=training.changed,
            stepped=training.stepped,
        )

    @classmethod
    def load(cls, stored: Stored, width: int, classes: int) -> Self:
        return cls(
            Scaler.load(stored / "scaler", width),
            stored.array("coefficients", "f8", width, classes),
            stored.array("intercepts", "f8", classes),
        )

    def saved(self) -> Tree:
        return {
            "scaler": self.scaler.saved(),
            "coefficients": self.coefficients,
            "intercepts": self.intercepts,
        }

    def scores(self, values: Floats) -> Floats:
        # Row by row: a matrix product's last digits would depend on the batch.
        parts = (self.scaler.apply(values[part]) for part in in_parts(len(values)))
        weighted = np.concatenate(
            [np.einsum("rf,fc->rc", part, self.coefficients) for part in parts]
        )
        return np.asarray(weighted + self.intercepts)

    def parts(self, values: Floats, first: Integers, second: Integers) -> Floats:
        """Return each feature's part of each row's margin of class `first` over `second`."""
        return self.scaler.apply(values) * (
            self.coefficients.T[first] - self.coefficients.T[second]
        )

    def probabilities(self, values: Floats) -> Floats:
        return softmax(self.scores(values))
