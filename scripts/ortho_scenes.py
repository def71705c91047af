"""The ortho-views photos set upright, and loose, tilted scenes made from them to learn from."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.linalg import solve
from threadpoolctl import threadpool_limits

from handlens.extraction.workers import Reading, in_order
from handlens.ortho.augmentation import painted, relit, toned, with_backdrop, with_braces
from handlens.ortho.framing import lie_in, places_in, turned, window
from handlens.ortho.levelling import patches_of
from handlens.ortho.poses import family_of
from handlens.ortho.recipes import RECORD_VIEW
from handlens.photos.source import PhotoFile, picture_of
from scripts.build_ortho_head import INCISORS_UP, source_of

QUIET = Reading(progress=False)
_GLOVES = ((90, 140, 220), (235, 235, 225), (130, 100, 200), (25, 25, 30), (225, 205, 160))


@dataclass(frozen=True, eq=False)
class Shot:
    """An upright photo. A left pose is mirrored, so that every `pose` is a right or central one."""

    path: Path
    pose: str
    picture: np.ndarray
    teeth: np.ndarray | None = None

    @property
    def source(self):
        return source_of(self.path)

    @property
    def family(self):
        return family_of(self.pose)

    @property
    def is_face(self):
        return self.pose.startswith("face")


def upright_shots(folder):
    shots = []
    for path in sorted(folder.glob("*/*")):
        pose = path.parent.name.replace("-smile", "")
        if pose == "face-three-quarter":
            pose += "-left" if int(path.stem[-2:]) % 5 == 2 else "-right"
        picture = picture_of(PhotoFile(str(path)), RECORD_VIEW)
        picture = turned(picture, 2 * (path.stem in INCISORS_UP))
        picture = np.ascontiguousarray(picture[:, :: -1 if pose.endswith("left") else 1])
        shots.append(Shot(path, pose.replace("left", "right"), picture))
    return with_teeth(shots)


def with_teeth(shots):
    """Mark each mouth's teeth: what has their colour, where the patches look like such parts."""
    mouths = [shot for shot in shots if not shot.is_face]
    pale = [_pale_parts(shot.picture) for shot in mouths]
    grids = each(lambda shot: patches_of(shot.picture)[0], mouths)
    shares = [
        cv2.resize(_without_skin(mask), grid.shape[1::-1], interpolation=cv2.INTER_AREA).ravel()
        for mask, grid in zip(pale, grids, strict=True)
    ]
    tokens = np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids])
    weights = ridge(tokens, np.concatenate(shares), 3000)
    marked = {}
    for shot, mask, grid in zip(mouths, pale, grids, strict=True):
        likely = cv2.resize(grid @ weights, mask.shape[::-1], interpolation=cv2.INTER_CUBIC)
        marked[shot] = replace(shot, teeth=((likely > 0.65) | (likely > 0.4) & mask).view(np.uint8))
    return [marked.get(shot, shot) for shot in shots]


def each(work, items):
    with threadpool_limits(1):
        return list(in_order(work, items, QUIET))


def ridge(rows, targets, penalty):
    gram = np.float64(rows.T @ rows) + penalty * np.eye(rows.shape[1])
    return np.float32(solve(gram, rows.T @ np.float32(targets), assume_a="pos"))


def _pale_parts(picture):
    """Return what is light, and less red than gums."""
    light, red, yellow = cv2.split(cv2.cvtColor(cv2.medianBlur(picture, 5), cv2.COLOR_RGB2LAB))
    level = 0.5 * light - 3.0 * red + 0.7 * yellow
    lit = light > 0.55 * np.median(light)
    level = cv2.normalize(level, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    pale = (level > cv2.threshold(level[lit], 0, 1, cv2.THRESH_OTSU)[0]) & lit
    return cv2.morphologyEx(pale.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7))) > 0


def _without_skin(pale):
    """Drop the parts that have much of the picture's edge for their size."""
    count, parts = cv2.connectedComponents(pale.view(np.uint8))
    edge = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
    is_skin = np.bincount(edge, minlength=count) > 0.7 * np.sqrt(np.bincount(parts.ravel()))
    return np.float32(pale & ~is_skin[parts])


def scene_of(shot, random, faces, tilt):
    """Return a varied picture, and the `middle` and `side` of the window on the photo that it is.

    `faces` lend their lips and nostrils to mouths. `tilt` is the window's, in degrees.
    """
    picture, room = shot.picture, 1.0
    if shot.is_face:
        picture = toned(picture, random) if random.random() < 0.4 else picture
        picture = with_backdrop(picture, random) if random.random() < 0.7 else picture
        size, ratio = random.uniform(0.7, 1.5), random.choice([2 / 3, 3 / 4, 3 / 4, 1, 4 / 3, 1.5])
    else:
        picture = with_braces(picture, random) if random.random() < 0.35 else picture
        if shot.family in ("intraoral-upper", "intraoral-lower") and random.random() < 0.35:
            picture = _with_appliance(picture, random)
        size, ratio = random.uniform(0.85, 1.15), random.choice([4 / 3, 1.5, 1.5, 16 / 9])
        if random.random() < 0.65:
            picture, room = _surrounded(picture, shot.family, random, faces), 2.0
            size *= random.uniform(1, 1.6)
    middle = 0.05 * size * complex(*random.normal(size=2))
    side = size * np.exp(1j * np.radians(tilt))
    shape = np.rint(300 * np.array([1, ratio]) / max(1, ratio)).astype(int)
    return relit(window(picture, middle / room, side / room, shape), random), middle, side


def _with_appliance(picture, random):
    """Lay an expander, a bar, a wire along the teeth or a coloured plate inside an arch."""
    drawn, size = picture.copy(), np.array(picture.shape[1::-1])
    metal, middle = (
        [random.uniform(60, 190)] * 3,
        (size * (0.5, random.uniform(0.4, 0.6))).astype(int),
    )
    axes = (size * random.uniform(0.15, 0.27, 2)).astype(int).tolist()
    kind = random.integers(3)
    if kind == 0:
        cv2.ellipse(
            drawn, middle.tolist(), axes, 0, 0, 360, random.uniform(40, 255, 3).tolist(), -1
        )
        return cv2.addWeighted(drawn, 0.55, picture, 0.45, 0)
    if kind == 1:
        start = 180 * random.integers(2)
        cv2.ellipse(drawn, middle.tolist(), axes, 0, start, start + 180, metal, 3, cv2.LINE_AA)
        return drawn
    for arm in ((-0.3, -0.12), (0.3, -0.12), (-0.33, 0.18), (0.33, 0.18)):
        cv2.line(drawn, middle.tolist(), (middle + size * arm).astype(int).tolist(), metal, 4)
    cv2.rectangle(drawn, (middle - 20).tolist(), (middle + 20).tolist(), metal, -1)
    return drawn


def _surrounded(picture, family, random, faces):
    """Return a square twice as wide, with the mouth between lips, retractors and gloves."""
    shape = np.array([2 * max(picture.shape)] * 2)
    places, inner = 2 * places_in(shape, shape), window(picture, 0, 2, shape)
    face = faces[random.integers(len(faces))]
    ground = window(toned(face, random), 0.2j, random.uniform(0.28, 0.4), shape)
    ground = ground[:: random.choice([1, 1, -1])] * random.choice([0.1, 0.6, 1, 1])
    across, down = np.array(picture.shape[1::-1]) / max(picture.shape) / 2
    if family in ("intraoral-upper", "intraoral-lower") and random.random() < 0.4:
        # Beside a mirror's edge, the teeth themselves are seen.
        edge = (1 if family == "intraoral-lower" else -1) * 1j * down
        ground = painted(
            ground.astype(np.uint8),
            cv2.blur(window(picture[::-1].copy(), -2.2 * edge, 2, shape), (7, 7)),
            1.0 * lie_in(places - 1.6 * edge, picture) * (abs(places.imag) < 1.7 * down),
        )
    power = random.uniform(3, 6)
    radius = (abs(places.real / across) ** power + abs(places.imag / down) ** power) ** (1 / power)
    scene = painted(inner, ground, np.clip((radius - 1.05) * 8, 0, 1))
    rim = (np.full(3, 235), np.full(3, 15), (190, 90, 95), random.uniform(60, 255, 3))
    strength = np.clip((0.09 - abs(radius - 1.17)) * 30, 0, 1) * random.uniform(0.2, 1)
    scene = painted(scene, np.array(rim[random.integers(4)]), strength)
    glove = np.array(_GLOVES[random.integers(len(_GLOVES))])
    for _ in range(random.integers(4)):
        tip = np.exp(2j * np.pi * random.random()) * random.uniform(0.65, 0.85)
        reach = abs(places - tip) / random.uniform(0.15, 0.25)
        shaded = glove * np.clip(1.05 - 0.3 * reach**2, 0, 1)[..., None]
        scene = painted(scene, shaded, np.clip((1 - reach) * 20, 0, 1) * (radius > 1.1))
    return scene
