"""Naming each photo's view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from handlens.extraction.workers import Reading, in_order
from handlens.learning.head import STATUSES
from handlens.model.file import load
from handlens.model.model import Model, verdicts
from handlens.model.prediction import Prediction
from handlens.ortho.augmentation import TURNED
from handlens.ortho.casts import has_gums, is_cast, is_grey
from handlens.ortho.cues import view_cues
from handlens.ortho.recipes import RECORD_VIEW
from handlens.ortho.rules import VIEWS, RulesHead
from handlens.ortho.settings import Settings
from handlens.ortho.views import LABEL_OF, OTHER_SIDE, SMILING, view_named
from handlens.photos.decode import decoded
from handlens.photos.facts import any_time_of
from handlens.photos.source import PhotoArray, PhotoFile
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.typed import Pixels
from handlens.support.words import quoted

#: Its classes are the filed views, and the two arches `TURNED`.
SHIPPED_HEAD = Path(__file__).with_name("ortho.lens")
#: A grey picture must lie this much nearer to be familiar: it may be a radiograph of a head.
_GREY_REACH = 0.65
_SURE_POSE = 0.8
_CAST = "it may be a cast: the rules for casts are not validated on real ones"


@dataclass(frozen=True)
class Named:
    """`view` is the best guess. `turned` is an upper arch with its incisors down, or a lower's up.

    `taken` is the camera's clock in seconds since 1970. `smile` is the log odds of one, for a face
    whose pose is sure.
    """

    photo: PhotoFile
    status: str
    reason: str | None = None
    view: str | None = None
    confidence: float | None = None
    turned: bool = False
    rules: list[str] = field(default_factory=list)
    digest: str = ""
    taken: float | None = None
    smile: float | None = None


def name_views(
    photos: Sequence[PhotoFile],
    model: Model | None,
    settings: Settings,
    reading: Reading,
    *,
    by_rules: bool = False,
) -> list[Named]:
    """A clinic's `model` decides on the views that it knows, and the shipped head on the rest."""
    if model and (strange := [name for name in model.classes if not view_named(name)]):
        raise HandlensError(
            f"the model's classes must be views such as face-front, not {quoted(strange)}"
        )
    shipped = None if by_rules or not photos else load(SHIPPED_HEAD)
    quiet = Reading(1, reading.cache, False)

    def one(photo: PhotoFile) -> Named:
        try:
            with photo.opened() as (content, digest), decoded(content, RECORD_VIEW) as picture:
                taken = any_time_of(content)
        except UnreadablePhotoError as error:
            return Named(photo, "unreadable", str(error))
        small = PhotoArray(photo.path, picture)
        if shipped is None:
            named, shares = _by_rules(photo, picture, range(len(VIEWS))), dict[str, float]()
        else:
            named, shares = named_by_head(photo, picture, shipped, quiet)
        if named.view in OTHER_SIDE and settings.flips(named.view):
            named = replace(named, view=OTHER_SIDE[named.view])
        if model is not None:
            (answer,) = verdicts(
                model, [small if model.recipe.view == RECORD_VIEW else photo], quiet
            )
            named = _by_clinic(named, answer, model, shares)
        return replace(named, digest=digest.hex(), taken=taken)

    return list(in_order(one, photos, reading))


def named_by_head(
    photo: PhotoFile, picture: Pixels, head: Model, reading: Reading
) -> tuple[Named, dict[str, float]]:
    """Also return the probability of each of the head's classes."""
    if is_grey(picture):
        novelty = replace(head.judge.novelty, reach=_GREY_REACH * head.judge.novelty.reach)
        head = replace(head, judge=replace(head.judge, novelty=novelty))
    (answer,) = verdicts(head, [PhotoArray(photo.path, picture)], reading)
    return _by_head(photo, answer, head, picture), answer.probabilities


def _by_head(photo: PhotoFile, answer: Prediction, head: Model, picture: Pixels) -> Named:
    labels: dict[str, float] = {}
    for name, share in answer.probabilities.items():
        label = LABEL_OF[name.removesuffix(TURNED)]
        labels[label] = labels.get(label, 0) + share
    label, second = sorted(labels, key=labels.__getitem__, reverse=True)[:2]
    name = _finest(label, answer.probabilities)
    named = Named(
        photo, "ok", None, name.removesuffix(TURNED), min(labels[label], 1), name.endswith(TURNED)
    )
    if answer.status == "unfamiliar" or (label.startswith("intraoral") and not has_gums(picture)):
        if is_cast(picture):
            return _by_rules(
                photo, picture, [at for at, view in enumerate(VIEWS) if view.startswith("cast")]
            )
        return replace(named, status="unfamiliar", reason="it is not one of the usual views")
    for pose in SMILING.items():
        rest, smile = (answer.probabilities[view] + 1e-12 for view in pose)
        if rest + smile > _SURE_POSE:
            named = replace(named, smile=math.log(smile / rest))
    if labels[label] < head.judge.least_confidence:
        return replace(named, status="unsure", reason=f"it could also be {second}")
    return named


def _finest(label: str, shares: dict[str, float]) -> str:
    """Return the shipped head's likeliest class among those of one label."""
    finer = [name for name in shares if LABEL_OF[name.removesuffix(TURNED)] == label]
    return max(finer, key=shares.__getitem__, default=label)


def _by_rules(photo: PhotoFile, picture: Pixels, views: Sequence[int]) -> Named:
    head, cues = replace(RulesHead.published(), views=np.array(views)), view_cues(picture).values
    view = VIEWS[views[head.answers(cues[None])[0]]]
    if view.startswith("cast"):
        return Named(photo, "unsure", _CAST, view, rules=head.rules(cues))
    return Named(photo, "unsure", "the paper's rules are often wrong", view, rules=head.rules(cues))


def _by_clinic(named: Named, answer: Prediction, model: Model, shares: dict[str, float]) -> Named:
    known = {LABEL_OF[str(view_named(name))] for name in model.classes}
    foreign = named.status == "ok" and LABEL_OF[str(named.view)] not in known
    if foreign or answer.status not in STATUSES[:2]:
        return named
    view = str(view_named(str(answer.label)))
    name = _finest(view, shares)
    rules = getattr(answer, "rules", [])
    named = Named(
        named.photo,
        answer.status,
        answer.reason,
        name.removesuffix(TURNED),
        answer.confidence,
        name.endswith(TURNED),
        rules,
    )
    return (
        replace(named, status="unsure", reason=_CAST)
        if rules and view.startswith("cast")
        else named
    )
