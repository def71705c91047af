"""Riri, Ed-Dhahraouy, Elmoutaouakkil, Beni-Hssane and Bourzgui (2020), IJECE 10(4):3558-3567."""

import numpy as np

from handlens.evaluation.comparison import Comparison
from handlens.evaluation.metrics import score_of
from handlens.evaluation.validation import Answers
from handlens.learning.head import UNSURE
from handlens.model.score import Score
from handlens.ortho.rules import VIEWS, RulesHead, view_numbers

AS_PUBLISHED = "riri-rules, the paper's thresholds"
#: Each method's accuracy on the paper's private photos.
PUBLISHED = {
    "riri-rules": 0.9428,
    "riri-lda": 0.845,
    "riri-svm-quadratic": 0.819,
    "riri-knn-cosine": 0.819,
    "riri-svm-cubic": 0.803,
    "riri-svm-rbf": 0.575,
    "riri-knn": 0.202,
}


def published_rules_score(comparison: Comparison) -> Score:
    """Score the whole tree, unfitted, on the photos of a comparison that had `riri-rules` in it."""
    data, rows = comparison.data, comparison.design.scored
    cues = data.table.values[rows][
        :, [name.startswith("view_") for name in data.table.columns.names]
    ]
    said = np.eye(len(VIEWS))[RulesHead.published().answers(cues)]
    answers = Answers(said[None], np.full((1, len(rows)), UNSURE))
    labels = view_numbers(data.classes)[data.labels[rows]]
    return score_of(VIEWS, labels, answers, data.grouping.groups[rows], "no fitting")
