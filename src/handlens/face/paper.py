"""El Meslouhi, Elgarrai, Kardouchi and Allali (2017), IJECE 7(4):1915-1922."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from handlens.evaluation.interval import accuracy_interval
from handlens.evaluation.validation import Plan
from handlens.extraction.steps import measure
from handlens.extraction.workers import Reading, in_order
from handlens.face.fitting import crops_of, fit_faces
from handlens.face.fusion import as_sequences, fit_fisher, fused, hmm_epochs
from handlens.face.pixels import face_pixels
from handlens.face.recipes import ELMESLOUHI, FACE_VIEW, HMM_EPOCHS, OVAL_LBP
from handlens.photos.dataset import read_dataset
from handlens.photos.source import Photo, Skipped, picture_of, report_unreadable
from handlens.report.figures import epochs_figure
from handlens.report.reproduction import Reproduction
from handlens.splits.components import members
from handlens.support.errors import (
    HandlensError,
    UnknownNameError,
    UnreadablePhotoError,
    UsageError,
)
from handlens.support.progress import tracked
from handlens.support.public import public, require
from handlens.support.typed import Floats, Integers, Mask, PathLike, Pixels

PARTS = ("descriptors", "classifiers", "epochs", "default")
SHRINKS, TRAINING = (32, 16, 8, 4, 2, 1), (5, 10, 15, 20)
_CURVE = 6
#: On AR, in %, for each of `SHRINKS`. The descriptors' figures are the best over training sizes.
_PUBLISHED: dict[tuple[str, int | None], tuple[float, ...]] = {
    ("hmm", 5): (12.05, 19.53, 45.87, 85.03, 90.28, 93.49),
    ("hmm", 10): (17.86, 32.00, 62.37, 95.03, 98.01, 98.85),
    ("hmm", 15): (20.59, 46.75, 80.71, 99.63, 100, 100),
    ("hmm", 20): (16.00, 48.64, 90.48, 100, 100, 100),
    ("svm-rbf", 10): (0.13, 20.80, 52.42, 90.30, 97.19, 98.72),
    ("lbp", None): (12.03, 50.00, 77.26, 92.23, 91.35, 95.43),
    ("hog", None): (22.45, 55.14, 88.50, 98.89, 99.81, 99.81),
    ("gabor", None): (13.36, 53.23, 59.37, 94.95, 99.44, 100),
    ("fused", None): (27.64, 65.49, 89.05, 99.63, 100, 100),
}


@dataclass(frozen=True)
class Cell:
    """One figure of a table: after `training` pictures a person, all shrunk `shrink` times."""

    part: str
    method: str
    training: int
    shrink: int
    accuracy: float
    interval: tuple[float, float]
    published_accuracy: float | None


@dataclass(frozen=True, eq=False)
class People:
    """`pictures` are grey. Copies of one file are there once."""

    pictures: list[Pixels]
    labels: Integers
    skipped: list[Skipped]

    def shrunk(self, times: int) -> list[Pixels]:
        sizes = (
            [max(1, round(side / times)) for side in picture.shape[::-1]]
            for picture in self.pictures
        )
        return [
            np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC))
            for picture, size in zip(self.pictures, sizes, strict=True)
        ]

    def training(self, each: int, seed: int) -> Mask:
        """Draw `each` pictures of every person, but always leave one to test."""
        random, chosen = np.random.default_rng(seed), np.zeros(len(self.labels), bool)
        for rows in members(self.labels):
            chosen[random.permutation(rows)[: max(1, min(each, len(rows) - 1))]] = True
        return chosen


def read_people(data: PathLike, reading: Reading) -> People:
    def one(photo: Photo) -> Pixels | Skipped:
        try:
            return np.asarray(Image.fromarray(picture_of(photo, FACE_VIEW)).convert("L"))
        except UnreadablePhotoError as error:
            return Skipped(photo.path, str(error))

    dataset = read_dataset(data)
    found = list(in_order(one, [sample.photo for sample in dataset.samples], reading))
    unreadable = [item for item in found if isinstance(item, Skipped)]
    report_unreadable(unreadable, len(found), dataset.skipped)
    distinct = {
        picture.tobytes(): (picture, sample.label)
        for picture, sample in zip(found, dataset.samples, strict=True)
        if not isinstance(picture, Skipped)
    }
    pictures, names = zip(*distinct.values(), strict=True)
    labels = np.unique(names, return_inverse=True)[1]
    if labels.max() < 2 or np.median(np.bincount(labels)) < 3:
        raise HandlensError(
            f"{data} needs a folder for each of at least 3 people, with 3 pictures or more"
        )
    return People(list(pictures), labels, dataset.skipped + unreadable)


@dataclass(frozen=True, eq=False)
class FaceReproduction(Reproduction[Cell]):
    """Also says how many distinct `pictures` there were, of how many `people`."""

    pictures: int
    people: int


@public
def reproduce_face(
    data: PathLike,
    *,
    parts: Sequence[str] = PARTS,
    shrinks: Sequence[int] = SHRINKS,
    training: Sequence[int] = TRAINING,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = True,
) -> FaceReproduction:
    """Repeat the experiments of El Meslouhi et al. (2017), beside the face preset.

    Parameters
    ----------
    data : path
        A folder with a folder of face crops for each person, a zip of one, or a label table.
    parts : sequence of str
        Which of "descriptors", "classifiers", "epochs" and "default" to run.
    shrinks : sequence of int
        How many times smaller the pictures are made.
    training : sequence of int
        How many pictures of each person are learnt from.
    repeats : int
        How many random choices of those pictures are averaged.

    Returns
    -------
    Reproduction
        Each of its `methods` is one cell of a table, with `accuracy` and `published_accuracy`.

    Examples
    --------
    >>> result = handlens.reproduce_face("people", parts=["default"], shrinks=[4], training=[2])
    >>> [(cell.method, cell.shrink) for cell in result.methods]
    [('face', 4)]
    """
    for name, numbers in (("shrinks", shrinks), ("training", training)):
        counts = isinstance(numbers, Sequence) and all(
            isinstance(n, int) and n > 0 for n in numbers
        )
        if not counts or not numbers:
            raise UsageError(f"{name} must be a list of whole numbers from 1 upwards")
    require(parts, (str, Sequence), "the names of the parts")
    parts = [parts] if isinstance(parts, str) else parts or [""]
    if strange := set(parts) - set(PARTS):
        raise UnknownNameError("part", min(strange), PARTS)
    plan, reading = Plan(repeats=repeats, seed=seed), Reading(jobs, progress=progress)
    people, shrinks = read_people(data, reading), sorted(set(shrinks), reverse=True)
    seeds = range(plan.seed, plan.seed + plan.repeats)
    cells = _cells(people, parts, shrinks, sorted(set(training)), seeds, reading)
    curves = {
        f"1/{times}": [
            cell.accuracy for cell in cells if (cell.part, cell.shrink) == ("epochs", times)
        ][1:]
        for times in shrinks
    }
    figures = {"epochs": epochs_figure("Accuracy", curves)} if "epochs" in parts else {}
    counted = len(people.labels), int(people.labels.max()) + 1
    return FaceReproduction(cells, people.skipped, figures, *counted)


def _cells(
    people: People,
    parts: Sequence[str],
    shrinks: Sequence[int],
    training: Sequence[int],
    seeds: Sequence[int],
    reading: Reading,
) -> list[Cell]:
    """Only the classifiers are tried at every training size; the rest at the one nearest 10."""
    most = int(np.median(np.bincount(people.labels)))
    sizes = [count for count in training if count < most] or [most // 2]
    main = min(sizes, key=lambda count: abs(count - 10))
    cells, labels = [], people.labels
    for shrink in tracked(shrinks, "Resolutions", len(shrinks), show=reading.progress):
        pictures, results = (
            people.shrunk(shrink),
            dict[tuple[str, str, int], list[tuple[Mask, Integers]]](),
        )
        features = paper_features(pictures, reading) if set(parts) - {"default"} else {}
        for size, seed in ((size, seed) for size in sizes for seed in seeds):
            chosen, wanted = (
                people.training(size, seed),
                [part for part in parts if size == main or part == "classifiers"],
            )
            answers = (
                [*paper_answers(features, labels, chosen, wanted)]
                if set(wanted) - {"default"}
                else []
            )
            if "default" in wanted:
                answers.append(("default", "face", default_answers(people, pictures, chosen)))
            for part, method, said in answers:
                results.setdefault((part, method, size), []).append((~chosen, said))
        for (part, method, size), runs in results.items():
            published = _PUBLISHED.get((method, None if part == "descriptors" else size))
            theirs = (
                published[SHRINKS.index(shrink)] / 100 if published and shrink in SHRINKS else None
            )
            cells.append(Cell(part, method, size, shrink, *score_runs(runs, labels), theirs))
    return cells


def score_runs(
    runs: Sequence[tuple[Mask, Integers]], labels: Integers
) -> tuple[float, tuple[float, float]]:
    """Return the accuracy over several splits, and its interval with each person as a group."""
    right, tested = np.zeros((2, len(labels)))
    for rows, said in runs:
        right[rows] += said == labels[rows]
        tested += rows
    shares = right[tested > 0] / tested[tested > 0]
    return float(shares.mean()), accuracy_interval(shares, labels[tested > 0])


def default_answers(people: People, probes: Sequence[Pixels], chosen: Mask) -> Integers:
    """Enrol the chosen pictures at full size, and name the other `probes`."""
    crops = crops_of(
        np.array([face_pixels(people.pictures[at]).values for at in np.flatnonzero(chosen)])
    )
    rows = np.array([face_pixels(probes[at]).values for at in np.flatnonzero(~chosen).tolist()])
    head, _ = fit_faces(
        crops, people.labels[chosen], np.arange(len(crops)), set(rows[:, 0].astype(int).tolist())
    )
    return np.asarray(head.probabilities(rows).argmax(axis=1))


def paper_features(pictures: Sequence[Pixels], reading: Reading) -> dict[str, Floats]:
    steps = [*ELMESLOUHI.steps, OVAL_LBP]
    rows = list(
        in_order(
            lambda picture: measure(np.dstack([picture] * 3), steps),
            pictures,
            Reading(reading.jobs, progress=False),
        )
    )
    return {
        step.family: np.array([row[at] for row in rows], np.float32)
        for at, step in enumerate(steps)
    }


def paper_answers(
    features: dict[str, Floats], labels: Integers, chosen: Mask, parts: Sequence[str]
) -> Iterator[tuple[str, str, Integers]]:
    truth = labels[chosen]
    names = ["lbp", "hog", "gabor"] if "descriptors" in parts else ["hog", "gabor"]
    projections = {name: fit_fisher(features[name][chosen], truth) for name in names}
    features = features | {"fused": np.hstack([features["gabor"], features["hog"]])}
    projections["fused"] = fused(
        projections["gabor"], projections["hog"], features["fused"][chosen]
    )

    def by_epoch(name: str) -> tuple[Floats, Iterator[Any]]:
        sequences = as_sequences(
            (features[name] - projections[name].centre.astype("f4"))
            @ projections[name].axes.astype("f4")
        )
        return sequences, hmm_epochs(sequences[chosen], truth)

    def by_hmm(name: str) -> Integers:
        sequences, epochs = by_epoch(name)
        return np.asarray(
            next(islice(epochs, HMM_EPOCHS, None)).viterbi(sequences[~chosen]).argmax(axis=1)
        )

    if "descriptors" in parts:
        yield from (("descriptors", name, by_hmm(name)) for name in projections)
    sequences, epochs = by_epoch("fused")
    if "classifiers" in parts:
        yield "classifiers", "hmm", by_hmm("fused")
        for name, peer in _peers().items():
            yield (
                "classifiers",
                name,
                peer.fit(sequences[chosen], truth).predict(sequences[~chosen]),
            )
    for epoch, models in enumerate(islice(epochs, _CURVE if "epochs" in parts else 0)):
        yield "epochs", f"epoch {epoch}", models.viterbi(sequences[~chosen]).argmax(axis=1)


def _peers() -> dict[str, Any]:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    return {
        "svm-rbf": SVC(C=10),
        "adaboost": AdaBoostClassifier(random_state=0),
        "tree": DecisionTreeClassifier(random_state=0),
    }
