"""Rebuild the shipped pose head and levellers from the ortho-views photos.

python -m scripts.build_ortho_poses FOLDER

No photo comes with a true tilt. A face starts from the studio's frame, and a mouth from the axes
of its teeth. The levellers that are fitted to those then place every photo again.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from handlens.model.archive import write_archive
from handlens.ortho.framing import lie_in, places_in, window
from handlens.ortho.levelling import FRAMES, Placing, locate, patches_of
from handlens.ortho.poses import KIND, POSES, SHIPPED_POSES, PoseHead, turned_embeddings
from handlens.support.files import atomic_write
from scripts.ortho_scenes import QUIET, each, ridge, scene_of, upright_shots

#: About how many scenes each family of poses is learnt from.
POSE_SCENES = {"face": 110, "intraoral": 260}
LEVEL_SCENES = {"face": 150, "intraoral": 260}
#: The deviation of the teeth across, in units of the standard size.
SPREAD = {
    "intraoral-front": 0.235,
    "intraoral-side": 0.25,
    "intraoral-upper": 0.3,
    "intraoral-lower": 0.3,
}
#: A head in the studio's frame, as an ellipse's middle and half axes.
HEADS = {
    "face-front": (0.0, -0.02, 0.22, 0.32),
    "face-three-quarter": (0.0, -0.02, 0.25, 0.32),
    "face-profile": (0.0, -0.02, 0.28, 0.32),
}


def drawn_from(shots, counts):
    """Return which shot each scene is made from, and its number among that shot's scenes."""
    plan = []
    for family in FRAMES:
        own = [at for at, shot in enumerate(shots) if shot.family == family]
        own = np.random.default_rng(0).permutation(own)
        count = counts[family.partition("-")[0]] * (2 if family == "intraoral-side" else 1)
        plan += [(int(own[at % len(own)]), at // len(own)) for at in range(count)]
    return plan


def front_faces(shots):
    return [shot.picture for shot in shots if shot.pose == "face-front"]


def pose_lessons(shots):
    """Return each scene's shot, pose and four embeddings."""
    faces = front_faces(shots)

    def one(planned):
        (at, number), shot = planned, shots[planned[0]]
        random = np.random.default_rng([1, at, number])
        is_varied, tilt = number or shot.is_face, random.normal(0, 9)
        picture = scene_of(shot, random, faces, tilt)[0] if is_varied else shot.picture
        is_mirrored = random.random() < 0.5
        pose = shot.pose.replace("right", "left") if is_mirrored else shot.pose
        picture = np.ascontiguousarray(picture[:, :: -1 if is_mirrored else 1])
        return at, POSES.index(pose), turned_embeddings(picture, QUIET, range(4))

    return tuple(map(np.array, zip(*each(one, drawn_from(shots, POSE_SCENES)), strict=True)))


def _ridge_head(poses, embeddings, penalty):
    rows = embeddings.reshape(-1, embeddings.shape[2])
    classes = (4 * poses[:, None] + -np.arange(4) % 4).ravel()
    middle, spread = rows.mean(axis=0), rows.std(axis=0)
    targets = np.eye(4 * len(POSES), dtype=np.float32)[classes]
    weights = ridge((rows - middle) / spread, targets, penalty) / spread[:, None]
    return PoseHead(weights, targets.mean(axis=0) - middle @ weights)


def fit_pose_head(shots, lessons, learnt, penalty=500):
    """Fit to the scenes of the `learnt` shots. The scores are scaled on people left out."""
    origins, poses, embeddings = (part[learnt[lessons[0]]] for part in lessons)
    people = np.unique([shots[at].path.name.split("__")[0] for at in origins], return_inverse=True)
    held = people[1] % 3 == 0
    trial = _ridge_head(poses[~held], embeddings[~held], penalty)
    scores = np.array([trial.scores(four).ravel() for four in embeddings[held]])
    truth = np.arange(len(scores)), 4 * poses[held]
    scale = minimize_scalar(
        lambda scale: -log_softmax(scale * scores, axis=1)[truth].mean(), bounds=(1, 40)
    ).x
    head = _ridge_head(poses, embeddings, penalty)
    return PoseHead(np.float32(scale * head.weights), np.float32(scale * head.biases))


def first_placing(shot):
    if shot.is_face:
        return Placing(0j, 1 + 0j)
    teeth = shot.teeth
    places = places_in(teeth.shape, teeth.shape)[teeth > 0]
    middle = places.mean()
    angle = np.angle(((places - middle) ** 2).mean()) / 2
    if shot.family in ("intraoral-upper", "intraoral-lower"):
        angle = max(np.radians(np.arange(-12, 13)), key=lambda own: _symmetry(teeth, middle, own))
    spread = ((places - middle) * np.exp(-1j * angle)).real.std()
    return Placing(middle, np.exp(1j * angle) * spread / SPREAD[shot.family])


def _symmetry(teeth, middle, angle):
    level = window(255 * teeth, middle, 1.2 * np.exp(1j * angle), np.array([96, 96]), np.zeros(1))
    level = cv2.GaussianBlur(level, (0, 0), 1.5).astype(float)
    return (level * level[:, ::-1]).sum()


def level_lessons(shots):
    """Return each scene's shot, whether it is mirrored, its tokens, and their places there."""
    faces = front_faces(shots)

    def one(planned):
        at, number = planned
        random = np.random.default_rng([2, at, number])
        shot, start = shots[at], first_placing(shots[at])
        tilt = 0 if random.random() < 0.5 else np.degrees(np.angle(start.side))
        picture, middle, side = scene_of(shot, random, faces, random.normal(tilt, 10))
        is_mirrored = not shot.pose.endswith("right") and random.random() < 0.5
        tokens, places = patches_of(np.ascontiguousarray(picture[:, :: -1 if is_mirrored else 1]))
        places = middle + side * (-places.conj() if is_mirrored else places)
        return at, is_mirrored, tokens.reshape(places.size, -1).astype("f2"), places.ravel()

    return each(one, drawn_from(shots, LEVEL_SCENES))


def _subject_at(shot, places, standard):
    """Return how much of each patch shows teeth, or the head."""
    if shot.is_face:
        across, down, wide, high = HEADS[shot.family]
        radius = np.hypot((standard.real - across) / wide, (standard.imag - down) / high)
        return np.clip((1.08 - radius) * 6, 0, 1)
    teeth = cv2.blur(shot.teeth.astype("f4"), (15, 15))
    pixels = places * max(teeth.shape) + complex(*teeth.shape[::-1]) / 2
    rows, columns = (np.float32(part)[None] for part in (pixels.imag, pixels.real))
    return np.minimum(1, 1.5 * cv2.remap(teeth, columns, rows, cv2.INTER_LINEAR)[0])


def _leveller(shots, lessons, placings, penalty=30):
    tokens, standards, subjects = [], [], []
    for at, is_mirrored, own, places in lessons:
        standard = (places - placings[at].middle) / placings[at].side
        subjects.append(
            _subject_at(shots[at], places, standard) * lie_in(places, shots[at].picture)
        )
        standards.append(-standard.conj() if is_mirrored else standard)
        tokens.append(own)
    tokens, standard = np.concatenate(tokens, dtype="f4"), np.concatenate(standards)
    subject = np.concatenate(subjects)

    inside = subject > 0.3
    where = ridge(tokens[inside], np.column_stack([standard.real, standard.imag])[inside], penalty)
    return np.column_stack([where, ridge(tokens, subject, penalty)])


def fit_leveller(shots, lessons, learnt, family):
    """Return one family's weights, from the scenes of the `learnt` shots."""
    lessons = [own for own in lessons if learnt[own[0]] and shots[own[0]].family == family]
    placings = {at: first_placing(shots[at]) for at in {own[0] for own in lessons}}
    weights = _leveller(shots, lessons, placings)
    found = each(lambda at: locate(shots[at].picture, family, weights)[0], list(placings))
    again = {at: new or placings[at] for at, new in zip(placings, found, strict=True)}
    return _leveller(shots, lessons, again)


if __name__ == "__main__":
    shots = upright_shots(Path(sys.argv[1]))
    every, lessons = np.ones(len(shots), bool), level_lessons(shots)
    arrays = {family: fit_leveller(shots, lessons, every, family) for family in FRAMES}
    arrays |= vars(fit_pose_head(shots, pose_lessons(shots), every))
    with atomic_write(SHIPPED_POSES) as stream:
        write_archive(stream, {"format": KIND, "format_version": 1}, arrays)
