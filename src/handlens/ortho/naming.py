"""Naming each photo's view."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from handlens.extraction.extract import measure_photos
from handlens.extraction.workers import Reading, in_order
from handlens.learning.head import STATUSES
from handlens.model.file import load
from handlens.model.model import Model, verdict, verdicts
from handlens.model.prediction import Prediction
from handlens.ortho.augmentation import TURNED
from handlens.ortho.casts import has_gums, is_cast, is_grey
from handlens.ortho.cues import view_cues
from handlens.ortho.framing import turned
from handlens.ortho.poses import POSES, PoseHead, likeliest, pose_of, pose_shares, shipped_pose_head
from handlens.ortho.recipes import RECORD_VIEW
from handlens.ortho.rules import VIEWS, RulesHead
from handlens.ortho.settings import Settings
from handlens.ortho.views import LABEL_OF, OTHER_SIDE, SMILING, view_named
from handlens.photos.decode import decoded
from handlens.photos.facts import any_time_of
from handlens.photos.source import PhotoArray, PhotoFile, Skipped
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.typed import Array, Pixels
from handlens.support.words import quoted

#: Its classes are the filed views, and the two arches `TURNED`.
SHIPPED_HEAD = Path(__file__).with_name("ortho.lens")
#: A grey picture must lie this much nearer to be familiar: it may be a radiograph of a head.
_GREY_REACH = 0.65
#: A little beyond the head's reach, a picture whose pose is sure is only unusual.
_UNUSUAL_REACH = 1.25
_SURE_POSE = 0.8
#: A side needs this much, since upside down it looks like the other side.
SURE = 0.9
UNUSUAL, _UNFAMILIAR = "it is an unusual photo of this view", "it is not one of the usual views"
_CAST = "it may be a cast: the rules for casts are not validated on real ones"


@dataclass(frozen=True)
class Named:
    """`view` is the best guess, and `shares` has each view's probability, if they can be trusted.

    `taken` is the camera's clock in seconds since 1970. `smile` is the log odds of one, for a face
    whose pose is sure. `poses` is what `pose_shares` gave.
    """

    photo: PhotoFile
    status: str
    reason: str | None = None
    view: str | None = None
    confidence: float | None = None
    shares: dict[str, float] = field(default_factory=dict)
    poses: Array | None = field(default=None, compare=False)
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
        if settings.flips("intraoral-left"):
            swapped = {OTHER_SIDE.get(view, view): share for view, share in named.shares.items()}
            named = replace(named, shares=swapped)
        if model is not None:
            (answer,) = verdicts(
                model, [small if model.recipe.view == RECORD_VIEW else photo], quiet
            )
            named = _by_clinic(named, answer, model, shares)
        return replace(named, digest=digest.hex(), taken=taken)

    return list(in_order(one, photos, reading))


def named_by_head(
    photo: PhotoFile, picture: Pixels, head: Model, reading: Reading, poser: PoseHead | None = None
) -> tuple[Named, dict[str, float]]:
    """Set the picture upright, and name it. Also return the probability of each view."""
    poses = pose_shares(picture, poser or shipped_pose_head(), reading)
    turns = likeliest(poses)[1]
    upright = PhotoArray(photo.path, turned(picture, turns))
    (row,) = measure_photos([upright], head.recipe.steps, reading)
    assert not isinstance(row, Skipped)

    def answer_within(reaches: float) -> Prediction:
        reach = (_GREY_REACH if is_grey(picture) else reaches) * head.judge.novelty.reach
        judge = replace(head.judge, novelty=replace(head.judge.novelty, reach=reach))
        return verdict(replace(head, judge=judge), photo.path, row.values)

    answer = answer_within(1)
    shares = _joined(answer.probabilities, poses, turns)
    named = _by_shares(photo, shares, head.judge.least_confidence)
    pose = pose_of(str(named.view))
    lacks_gums = pose.startswith("intraoral") and not has_gums(picture)
    if (answer.status == "unfamiliar" or lacks_gums) and is_cast(picture):
        casts = [at for at, view in enumerate(VIEWS) if view.startswith("cast")]
        named = _by_rules(photo, picture, casts)
    elif answer.status == "unfamiliar" or lacks_gums:
        is_near = not lacks_gums and answer_within(_UNUSUAL_REACH).status != "unfamiliar"
        if is_near and poses[POSES.index(pose)].max() > _SURE_POSE:
            named = replace(named, status="unsure", reason=UNUSUAL)
        else:
            named = replace(named, status="unfamiliar", reason=_UNFAMILIAR, shares={}, smile=None)
    return replace(named, poses=poses), shares


def _joined(classes: dict[str, float], poses: Array, turns: int) -> dict[str, float]:
    """Return each view's probability from both heads.

    The view head was shown the picture after these `turns`, so has no say in the others.
    """
    views: dict[str, float] = defaultdict(float)
    for name, share in classes.items():
        views[name.removesuffix(TURNED)] += share + 1e-9
    own = np.array([sum(views[view] for view in views if pose_of(view) == pose) for pose in POSES])
    both = np.sqrt(own * (poses[:, turns] + 1e-12))
    joined = poses.sum(axis=1) - poses[:, turns] + poses[:, turns].sum() * both / both.sum()
    factors = dict(zip(POSES, joined / own, strict=True))
    return {view: float(share * factors[pose_of(view)]) for view, share in views.items()}


def _by_shares(photo: PhotoFile, shares: dict[str, float], least_confidence: float) -> Named:
    (view, confidence), second = best_of(shares)
    named = Named(photo, "ok", None, view, confidence, shares)
    for pose in SMILING.items():
        rest, smile = (shares[view] + 1e-12 for view in pose)
        if rest + smile > _SURE_POSE:
            named = replace(named, smile=math.log(smile / rest))
    if confidence < (SURE if view in OTHER_SIDE else least_confidence):
        return replace(named, status="unsure", reason=f"it could also be {second}")
    return named


def best_of(shares: dict[str, float]) -> tuple[tuple[str, float], str]:
    """Return the best label's best view, with the label's probability; and the next label."""
    labels: dict[str, float] = defaultdict(float)
    for view, share in shares.items():
        labels[LABEL_OF[view]] += share / sum(shares.values())
    label, second = sorted(labels, key=labels.__getitem__, reverse=True)[:2]
    return (_finest(label, shares), min(labels[label], 1)), second


def _finest(label: str, shares: dict[str, float]) -> str:
    """Return the likeliest view among those of one label."""
    finer = [view for view in shares if LABEL_OF[view] == label]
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
    rules = getattr(answer, "rules", [])
    named = Named(
        named.photo,
        answer.status,
        answer.reason,
        _finest(view, shares),
        answer.confidence,
        poses=named.poses,
        rules=rules,
    )
    return (
        replace(named, status="unsure", reason=_CAST)
        if rules and view.startswith("cast")
        else named
    )
