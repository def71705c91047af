"""The grain paper's CNN experiment: three sizes on one small sample, scored as they train."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from handlens.evaluation.metrics import score_of
from handlens.evaluation.readiness import read_for_training
from handlens.evaluation.validation import Answers
from handlens.extraction.extract import extract
from handlens.extraction.workers import Reading
from handlens.grain.cnn import CnnHead
from handlens.grain.cnn_fit import epochs_of
from handlens.grain.recipes import CNN_EPOCHS, CNN_SIZES, CNN_STEPS
from handlens.learning.calibration import softmax
from handlens.learning.head import UNSURE
from handlens.model.score import Score
from handlens.report.figures import epochs_figure
from handlens.splits.folds import assign_folds
from handlens.support.progress import tracked
from handlens.support.typed import PathLike

PICTURES = 280


@dataclass(frozen=True)
class Run:
    """One size's figures after each epoch, and its `score` on the validation fifth at the end."""

    filters: str
    training_accuracy: list[float]
    validation_accuracy: list[float]
    training_loss: list[float]
    validation_loss: list[float]
    score: Score

    def figures(self) -> dict[str, Markup]:
        return {
            f"cnn-{self.filters}-{what}": epochs_figure(
                what.capitalize(),
                {part: getattr(self, f"{part}_{what}") for part in ("training", "validation")},
            )
            for what in ("accuracy", "loss")
        }


def checkpoints(epochs: int) -> Sequence[int]:
    """The paper scores after each fifth of its 500 epochs."""
    return sorted({max(1, round(epochs * fifth / 5)) for fifth in range(1, 6)})


def study_cnns(
    source: PathLike, pattern: str | None, asked_epochs: int | None, seed: int, reading: Reading
) -> list[Run]:
    (epochs,) = CnnHead.prepared({"epochs": [CNN_EPOCHS]}, asked_epochs)["epochs"]
    data, random = read_for_training(source, [], pattern, reading), np.random.default_rng(seed)
    classes = range(len(data.classes))
    each = max(2, PICTURES // len(classes))
    rows = np.concatenate(
        [random.permutation(np.flatnonzero(data.labels == k))[:each] for k in classes]
    )
    table = extract([data.samples[row].photo for row in rows], CNN_STEPS, reading)
    labels, groups = data.labels[rows[table.kept]], data.grouping.groups[rows[table.kept]]
    held_out = assign_folds(labels, groups, 5, seed) == 0
    truth, runs = labels[held_out], []
    for name, filters in CNN_SIZES.items():
        history = []
        trained = epochs_of(table.values, labels, held_out, filters, epochs, seed)
        for epoch in tracked(trained, f"CNN {name}", epochs, show=reading.progress):
            shares = softmax(epoch.held_out)
            loss = -np.log(shares[np.arange(len(truth)), truth] + 1e-12).mean()
            history.append(
                [epoch.accuracy, (shares.argmax(axis=1) == truth).mean(), epoch.loss, loss]
            )
        method = f"a fifth of {len(labels)} pictures, after {epochs} epochs, seed {seed}"
        answers = Answers(shares[None], np.full((1, len(truth)), UNSURE))
        score = score_of(data.classes, truth, answers, groups[held_out], method)
        training, validation, training_loss, validation_loss = np.transpose(history).tolist()
        runs.append(Run(name, training, validation, training_loss, validation_loss, score))
    return runs
