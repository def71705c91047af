"""Riri, Ed-Dhahraouy, Elmoutaouakkil, Beni-Hssane and Bourzgui (2020), IJECE 10(4):3558-3567."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from handlens.evaluation.comparison import Comparison, compare
from handlens.evaluation.metrics import score_of
from handlens.evaluation.validation import Answers
from handlens.learning.head import UNSURE
from handlens.model.score import Score
from handlens.ortho.cues import CUES
from handlens.ortho.rules import VIEWS, RulesHead, view_numbers
from handlens.photos.dataset import read_dataset
from handlens.report.figures import confusion_figure
from handlens.report.reproduction import Reproduced, Reproduction
from handlens.support.public import public
from handlens.support.typed import PathLike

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
    names = data.table.columns.names
    cues = data.table.values[rows][:, [names.index(f"view_{cue}") for cue in CUES]]
    said = np.eye(len(VIEWS))[RulesHead.published().answers(cues)]
    answers = Answers(said[None], np.full((1, len(rows)), UNSURE))
    labels = view_numbers(data.classes)[data.labels[rows]]
    return score_of(VIEWS, labels, answers, data.grouping.groups[rows], "no fitting")


@dataclass(frozen=True)
class OrthoMethod(Reproduced):
    """Also has the mean specificity over the views that have photos, as the paper gives it."""

    macro_specificity: float


@public
def reproduce_ortho(
    data: PathLike,
    *,
    pretrained: bool = True,
    groups: str | None = None,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Reproduction[OrthoMethod]:
    """Score the methods of Riri et al. (2020) and the ortho preset on the same folds.

    The classes must be views, such as "intraoral-left".

    Returns
    -------
    Reproduction

    Examples
    --------
    >>> method = handlens.reproduce_ortho("views", pretrained=False).methods[1]
    >>> method.name, method.published_accuracy
    ('riri-rules', 0.9428)
    """
    view_numbers(read_dataset(data).classes)  # refuses other names before the long work
    comparison = compare(
        data,
        [*PUBLISHED, "ortho"],
        pretrained=pretrained,
        groups=groups,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
        cache=cache,
        progress=progress,
    )
    scores = {AS_PUBLISHED: published_rules_score(comparison)}
    scores |= {entry.method: entry.score for entry in comparison.entries}
    published, methods, figures = PUBLISHED | {AS_PUBLISHED: PUBLISHED["riri-rules"]}, [], {}
    for name, score in scores.items():
        specificity = fmean(view.specificity for view in score.per_class.values() if view.n)
        methods.append(OrthoMethod(name, score, published.get(name), specificity))
        file_name = "riri-rules-as-published" if name == AS_PUBLISHED else name
        figures[f"confusion-{file_name}"] = confusion_figure(score)
    return Reproduction(methods, comparison.skipped, figures)
