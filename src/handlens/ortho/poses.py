"""Which way a face or mouth is seen, and which way up. A pose is a view, smiling or not."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from handlens.extraction.extract import measure_photos
from handlens.extraction.workers import Reading
from handlens.model.archive import read_archive
from handlens.ortho.framing import turned
from handlens.ortho.recipes import ORTHO
from handlens.photos.source import PhotoArray, Skipped
from handlens.support.typed import Array, Floats, Pixels

POSES = (
    "face-front", "face-three-quarter-right", "face-three-quarter-left", "face-profile-right",
    "face-profile-left", "intraoral-front", "intraoral-right", "intraoral-left",
    "intraoral-upper", "intraoral-lower",
)  # fmt: skip
SHIPPED_POSES, KIND = Path(__file__).with_name("poses.lens"), "handlens-poses"
#: In log odds: most photos are taken the right way up, or say in their metadata how they lie.
_AS_TAKEN = 1.5
_PLAINLY = 0.995


def pose_of(view: str) -> str:
    return view.replace("-smile", "")


def family_of(view: str | None) -> str:
    """Return the pose without its side. Casts have none, and give an empty name."""
    if view is None or view.startswith("cast"):
        return ""
    family = pose_of(view).removesuffix("-left").removesuffix("-right")
    return "intraoral-side" if family == "intraoral" else family


@dataclass(frozen=True, eq=False)
class PoseHead:
    """Linear scores of a frame's embedding, for each pose and each number of turns that it needs.

    Upright means with the upper incisors at the top of their arch, and the lower at the bottom.
    """

    weights: Floats
    biases: Floats

    def scores(self, embeddings: Floats) -> Array:
        """Return log odds by pose and turns: the mean vote of these `turned_embeddings`."""
        votes = (embeddings @ self.weights + self.biases).reshape(-1, len(POSES), 4)
        return np.asarray(
            np.mean([np.roll(vote, done, axis=1) for done, vote in enumerate(votes)], axis=0)
        )


@cache
def shipped_arrays() -> dict[str, Array]:
    """Return the weights of the built-in pose head and levellers."""
    return read_archive(SHIPPED_POSES, KIND, 1, lambda _, arrays: dict(arrays))


def shipped_pose_head() -> PoseHead:
    return PoseHead(shipped_arrays()["weights"], shipped_arrays()["biases"])


def pose_shares(
    picture: Pixels, head: PoseHead, reading: Reading, *, thorough: bool = False
) -> Array:
    """Return the probability of each pose with each number of turns.

    Unless it is `thorough`, a picture that is plainly upright is not looked at turned.
    """
    embeddings, prior = turned_embeddings(picture, reading, [0]), np.array([_AS_TAKEN, 0, 0, 0])
    if thorough or softmax(head.scores(embeddings) + prior)[:, 0].max() < _PLAINLY:
        embeddings = np.concatenate([embeddings, turned_embeddings(picture, reading, [1, 2, 3])])
    return np.asarray(softmax(head.scores(embeddings) + prior))


def turned_embeddings(picture: Pixels, reading: Reading, quarters: Iterable[int]) -> Floats:
    """Return the frame's embedding after each of these numbers of quarter turns."""
    photos = [PhotoArray("", turned(picture, turns)) for turns in quarters]
    steps = [step for step in ORTHO.steps if step.region == "frame"]
    rows = measure_photos(photos, steps, reading)
    return np.array([row.values for row in rows if not isinstance(row, Skipped)])


def likeliest(shares: Array, family: str | None = None) -> tuple[str, int]:
    """Return the likeliest pose, of one `family` if that is given, and the turns that it needs."""
    allowed = np.array([family in (None, family_of(pose)) for pose in POSES])
    pose, turns = divmod(int(np.where(allowed[:, None], shares, -1).argmax()), 4)
    return POSES[pose], turns
