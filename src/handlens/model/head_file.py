"""A judge as plain arrays, and back. Shapes are checked, so a damaged file cannot give answers."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from handlens.descriptors.face import GABOR_WIDTH, LEVELS
from handlens.learning.classical import (
    BoostedHead,
    ClassicalHead,
    DiscriminantHead,
    KnnHead,
    ProjectedHead,
    Projection,
    SvmHead,
    TreeHead,
    VoteHead,
)
from handlens.learning.cnn import CnnHead, Layer
from handlens.learning.face_spaces import Subspaces, Whitened
from handlens.learning.faces import FIRST_LARGE, PIXEL_SHAPE, FaceHead, Level, Matcher
from handlens.learning.fusion import HmmHead
from handlens.learning.hmm import Hmms
from handlens.learning.judge import Head, Judge
from handlens.learning.linear import LinearHead, Scaler
from handlens.learning.novelty import Novelty
from handlens.learning.rules import PUBLISHED_THRESHOLDS, RulesHead
from handlens.support.typed import Array


def arrays_of(holder: Any, folder: str) -> dict[str, Array]:
    """Return the arrays and numbers in a dataclass, and in those inside it, by their path."""
    found: dict[str, Array] = {}
    for item in fields(holder):
        value, name = getattr(holder, item.name), f"{folder}/{item.name}"
        if is_dataclass(value):
            found |= arrays_of(value, name)
        elif isinstance(value, tuple | Mapping):
            for key, own in value.items() if isinstance(value, Mapping) else enumerate(value):
                found |= arrays_of(own, f"{name}/{key}")
        elif value is not None:
            found[name] = value if isinstance(value, np.ndarray) else np.array([value], float)
    return found


class Stored:
    """The arrays of a file. A side given as None may have any length but 0."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays

    def array(self, name: str, kind: str, *shape: int | None) -> Array:
        array = self.arrays[name]
        sides = zip(array.shape, shape, strict=True)
        if array.dtype.str[1:] != kind or not all(
            has if want is None else has == want for has, want in sides
        ):
            raise ValueError(f"{name} has the wrong type or shape")
        return array

    def number(self, name: str) -> float:
        return float(self.array(name, "f8", 1)[0])

    def scaler(self, folder: str, width: int) -> Scaler:
        kinds = {"rooted": "b1", "centre": "f8", "inverse_spread": "f8"}
        return Scaler(
            *(self.array(f"{folder}/scaler/{name}", kind, width) for name, kind in kinds.items())
        )


def judge_from(stored: Stored, kind: str, width: int, classes: int) -> Judge:
    columns = stored.array("judge/novelty/columns", "i8", None)
    measured = "judge/novelty/scaler/centre" in stored.arrays
    novelty = Novelty(
        columns,
        stored.scaler("judge/novelty", len(columns)) if measured else None,
        stored.array("judge/novelty/references", "f2", None, len(columns)),
        stored.number("judge/novelty/reach"),
    )
    judge = Judge(
        _head(stored, kind, width, classes), novelty, stored.number("judge/least_confidence")
    )
    if judge.decide(np.zeros((1, width), np.float32))[0].shape != (1, classes):
        raise ValueError("the head does not fit the classes")
    return judge


def _head(stored: Stored, kind: str, width: int, classes: int) -> Head:
    if kind == "linear":
        return LinearHead(
            stored.scaler("judge/head", width),
            stored.array("judge/head/coefficients", "f8", width, classes),
            stored.array("judge/head/intercepts", "f8", classes),
        )
    if kind == "faces":
        return face_head_from(stored, "judge/head", classes)
    head = _classical(stored, "judge/head", kind, width, classes)
    return replace(head, sharpness=stored.number("judge/head/sharpness"))


def _classical(stored: Stored, folder: str, kind: str, width: int, classes: int) -> ClassicalHead:
    if kind == "xgboost":
        return BoostedHead(
            _checked_trees(stored.array(f"{folder}/trees", "u1", None), width, classes)
        )
    if kind == "hmm":
        means = stored.array(f"{folder}/models/means", "f8", None, classes)
        variances, stays = (
            stored.array(f"{folder}/models/{name}", "f8", *means.shape)
            for name in ("variances", "stays")
        )
        if variances.min() <= 0 or not 0 < stays.min() <= stays.max() < 1:
            raise ValueError("not probabilities")
        return HmmHead(_projection(stored, folder, width), Hmms(means, variances, stays))
    if kind == "rules":
        views = stored.array(f"{folder}/views", "i8", classes)
        thresholds = stored.array(f"{folder}/thresholds", "f8", len(PUBLISHED_THRESHOLDS))
        return RulesHead(thresholds, views, stored.array(f"{folder}/trust", "f8", classes))
    if kind == "lda":
        coefficients = stored.array(f"{folder}/coefficients", "f8", width, classes)
        return DiscriminantHead(coefficients, stored.array(f"{folder}/intercepts", "f8", classes))
    if kind.startswith("pca-"):
        projection = _projection(stored, folder, width)
        inner = _classical(
            stored, f"{folder}/inner", kind.removeprefix("pca-"), projection.axes.shape[1], classes
        )
        return ProjectedHead(projection, inner)
    if kind == "cnn":
        first, second, third, dense = (
            Layer(
                stored.array(f"{folder}/{name}/weights", "f4", None, None),
                stored.array(f"{folder}/{name}/biases", "f4", None),
            )
            for name in ("first", "second", "third", "dense")
        )
        return CnnHead(first, second, third, dense)
    if kind == "vote":
        return VoteHead(
            _svm(stored, f"{folder}/svm", width, classes),
            _knn(stored, f"{folder}/knn", width, classes),
            _tree(stored, f"{folder}/tree", width, classes),
        )
    return {"svm": _svm, "knn": _knn, "tree": _tree}[kind](stored, folder, width, classes)


def _checked_trees(trees: Array, width: int, classes: int) -> Array:
    """XGBoost trusts the indices in its JSON, and a wrong one would crash the process."""
    learner = json.loads(trees.tobytes())["learner"]
    model, sizes = learner["gradient_booster"]["model"], learner["learner_model_param"]
    sound = (int(sizes["num_feature"]), int(sizes["num_class"])) == (width, classes)
    sound &= model["tree_info"] == [number % classes for number in range(len(model["trees"]))]
    for number, tree in enumerate(model["trees"]):
        names = "left_children", "right_children", "split_indices", "split_type", "parents"
        left, right, features, kinds, parents = np.array([tree[name] for name in names], int)
        nodes = np.arange(int(tree["tree_param"]["num_nodes"]))
        inner = (left > nodes) & (right == left + 1) & (right < len(nodes))
        sound &= tree["id"] == number and bool((inner | ((left == -1) & (right == -1))).all())
        sound &= 0 <= features.min() <= features.max() < width and not kinds.any()
        sound &= bool(((parents >= 0) & (parents < nodes))[1:].all())
    if not sound:
        raise ValueError("the trees point outside themselves")
    return trees


def _projection(stored: Stored, folder: str, width: int) -> Projection:
    return Projection(
        stored.array(f"{folder}/projection/centre", "f8", width),
        stored.array(f"{folder}/projection/axes", "f8", width, None),
        stored.number(f"{folder}/projection/cosine"),
    )


def face_head_from(stored: Stored, folder: str, people: int) -> FaceHead:
    levels = {}
    for number, shape in enumerate(LEVELS):
        own, width = f"{folder}/levels/{number}", math.prod(min(shape, PIXEL_SHAPE))
        gabor = Whitened(
            stored.array(f"{own}/matcher/gabor/centre", "f4", GABOR_WIDTH),
            stored.array(f"{own}/matcher/gabor/nuisances", "f4", None, GABOR_WIDTH),
            stored.array(f"{own}/matcher/gabor/templates", "f4", people, GABOR_WIDTH),
        )
        shapes = {
            "whitening": (width, width),
            "means": (people, width),
            "axes": (people, None, width),
            "volumes": (people,),
        }
        pixels = tuple(
            Subspaces(
                *(
                    stored.array(f"{own}/matcher/pixels/{at}/{name}", "f4", *sides)
                    for name, sides in shapes.items()
                )
            )
            for at in range(4 if number < FIRST_LARGE else 2)
        )
        figures = (stored.number(f"{own}/{name}") for name in ("sharpness", "bar", "accepted"))
        levels[number] = Level(Matcher(gabor, pixels), *figures)
    return FaceHead(levels)


def _svm(stored: Stored, folder: str, width: int, classes: int) -> SvmHead:
    vectors, pairs = (
        stored.array(f"{folder}/vectors", "f8", None, width),
        classes * (classes - 1) // 2,
    )
    return SvmHead(
        stored.scaler(folder, width),
        vectors,
        stored.array(f"{folder}/duals", "f8", len(vectors), pairs),
        stored.array(f"{folder}/intercepts", "f8", pairs),
        stored.number(f"{folder}/gamma"),
        stored.number(f"{folder}/degree"),
    )


def _knn(stored: Stored, folder: str, width: int, classes: int) -> KnnHead:
    points = stored.array(f"{folder}/points", "f8", None, width)
    members = stored.array(f"{folder}/members", "b1", len(points), classes)
    return KnnHead(
        stored.scaler(folder, width), points, members, stored.number(f"{folder}/neighbours")
    )


def _tree(stored: Stored, folder: str, width: int, classes: int) -> TreeHead:
    children = stored.array(f"{folder}/children", "i8", None, 2)
    feature = stored.array(f"{folder}/feature", "i8", len(children))
    if children.max() >= len(children) or not 0 <= feature.min() <= feature.max() < width:
        raise ValueError("the tree points outside itself")
    threshold = stored.array(f"{folder}/threshold", "f8", len(children))
    return TreeHead(
        children, feature, threshold, stored.array(f"{folder}/shares", "f8", len(children), classes)
    )
