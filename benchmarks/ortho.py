"""The ortho preset against the paper's methods, the shipped head on unseen sources, and speed.

python -m benchmarks.ortho [accuracy] [elsewhere] [level] [speed]
"""

import sys
import tempfile
import zlib
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from pathlib import Path

import numpy as np
from PIL import Image

import handlens
from benchmarks.harness import DATA, GROUPS, HANDLENS, SEEDS, header, percent, row, run, share
from handlens.evaluation.readiness import read_for_training
from handlens.ortho.framing import corners_of, lie_in, places_in, turned, window
from handlens.ortho.levelling import FRAMES, framing_of
from handlens.ortho.naming import named_by_head
from handlens.ortho.paper import AS_PUBLISHED, PUBLISHED, published_rules_score
from handlens.ortho.poses import family_of, likeliest
from handlens.ortho.solving import solved
from handlens.ortho.views import LABEL_OF, SHEET
from handlens.photos.source import PhotoFile
from scripts.build_ortho_head import RECIPE, SMILE_DROP, fitted, write_finer
from scripts.build_ortho_poses import (
    fit_leveller,
    fit_pose_head,
    front_faces,
    level_lessons,
    pose_lessons,
)
from scripts.ortho_scenes import QUIET, each, scene_of, upright_shots
from tests.ortho import drawing

VIEWS = DATA / "ortho-views"


def accuracy():
    methods = ["ortho", *PUBLISHED]
    result = handlens.compare(
        VIEWS, methods, groups=GROUPS[VIEWS.name], repeats=SEEDS, progress=False
    )
    scores = {entry.method: entry.score for entry in result.entries} | {
        AS_PUBLISHED: published_rules_score(result)
    }
    header("method", "published", "all views", "faces", "mouths")
    for name, score in scores.items():
        parts = [
            [figures for view, figures in score.per_class.items() if view.startswith(kind)]
            for kind in ("face", "intra")
        ]
        shares = [
            sum(view.n * view.recall for view in part) / sum(view.n for view in part)
            for part in parts
        ]
        published = PUBLISHED.get(name.partition(",")[0])
        row(
            name,
            f"{100 * published:.1f}" if published else "",
            percent(score.accuracy, score.interval),
            *(f"{100 * share:.1f}" for share in shares),
        )
    confusion = np.array(scores["ortho"].confusion)
    poses = np.array([name.removesuffix("-smile") for name in scores["ortho"].classes])
    print(
        "\northo, smiles aside: "
        f"{100 * confusion[poses[:, None] == poses].sum() / confusion.sum():.1f}"
    )


def folds_of(shots):
    """Yield what to leave out: a source of mouths, or the small ones, and a third of the faces."""
    sources = np.array([shot.source for shot in shots])
    people = np.array([*map(third_of, shots)])
    kinds = np.select([sources == "london", sources == "sb", sources == "sjtu"], [people, 0, 1], 2)
    yield from (kinds == fold for fold in range(3))


def person_of(shot):
    return shot.path.name.partition("__")[0]


def third_of(shot):
    return zlib.crc32(person_of(shot).encode()) % 3


def part_of(shot):
    return {"london": "faces", "sb": "SB Brasil"}.get(shot.source, "other mouths")


def sitting_facts(shots, heads, faces, is_varied):
    """Return the table's facts for one person's photos, each at a random quarter turn."""
    random, named, truths = np.random.default_rng(zlib.crc32(shots[0].path.name.encode())), [], []
    for shot in shots:
        view, picture = shot.path.parent.name, shot.picture
        if shot.is_face:
            is_smiling = int(shot.path.stem[-2:]) > 5
            drop = round(SMILE_DROP * len(picture) / 512)
            picture = picture[drop:] if is_smiling else picture[:-drop]
        if is_varied:
            picture = scene_of(replace(shot, picture=picture), random, faces, random.normal(0, 7))[
                0
            ]
        turns = int(random.integers(4))
        picture = turned(picture[:, ::-1] if view.endswith("left") else picture, -turns)
        named.append(named_by_head(PhotoFile(""), picture, heads[0], QUIET, heads[1])[0])
        truths.append((view, turns))
    facts = []
    for alone, photo, (view, turns) in zip(named, solved(named), truths, strict=True):
        found = likeliest(photo.poses, family_of(photo.view) or None)[1]
        right, ok = (LABEL_OF[photo.view], found) == (view, turns), photo.status == "ok"
        facts.append((right, found == turns, alone.status == "ok", ok, ok and not right))
    return facts


def elsewhere():
    """The view head gets a quarter of the shipped one's varied copies, to save time."""
    shots, parts = upright_shots(VIEWS), {}
    lessons, faces = pose_lessons(shots), front_faces(shots)
    with tempfile.TemporaryDirectory() as scratch:
        write_finer(VIEWS, Path(scratch))
        data = read_for_training(scratch, RECIPE.steps, GROUPS[VIEWS.name], QUIET)
        problem = data.problem(replace(RECIPE, augmented_per_class=120), QUIET)
    stems = np.array([Path(sample.photo.path).stem for sample in data.samples])
    thirds = [
        np.array([own.source == "sb" and third_of(own) == third for own in shots])
        for third in range(3)
    ]
    for fold, held in enumerate([*folds_of(shots), *thirds]):
        asked = [*compress(shots, held)]
        learnt = np.flatnonzero(~np.isin(stems, [shot.path.stem for shot in asked]))
        heads = fitted(data, problem, learnt), fit_pose_head(shots, lessons, ~held)
        people = [[*own] for _, own in groupby(sorted(asked, key=person_of), person_of)]
        people = [own for at, own in enumerate(people) if at % 2 or not own[0].is_face]
        for is_varied in (False, True):
            tried = [own for own in people if not is_varied or part_of(own[0]) == "other mouths"]
            work = partial(sitting_facts, heads=heads, faces=faces, is_varied=is_varied)
            for own, facts in zip(tried, each(work, tried), strict=True):
                name = part_of(own[0]) + ", a third of its mouths" * (fold >= 3)
                parts.setdefault(name + ", varied" * is_varied, []).extend(facts)
    columns = "view and turn right", "turn right", "`ok` alone", "`ok` in its sitting"
    header("left out", "photos", *columns, "`ok` and wrong")
    for name, facts in sorted(parts.items()):
        row(name, len(facts), *map(share, np.transpose(facts)))


def level_facts(shot, weights):
    """Tilt a photo by up to 15 degrees, with no blank corner to give that away, and level it.

    Returns how far that is from the levelled photo, if it was cropped, and its share of teeth lost.
    """
    tilt = np.random.default_rng(zlib.crc32(shot.path.name.encode())).uniform(-15, 15)
    picture, shape = shot.picture, np.array(shot.picture.shape[:2])
    spin = np.exp(1j * np.radians(tilt))
    corners = corners_of(picture) * spin
    zoom = max(own for own in np.arange(0.4, 1, 0.01) if lie_in(own * corners, picture).all())
    tilted = window(picture, 0, max(zoom, 0.85) * spin, shape)
    plain, again = (framing_of(own, shot.pose, 0, weights) for own in (picture, tilted))
    lost = 0
    if plain.box and not shot.is_face:
        places = places_in(shape, shape)[shot.teeth > 0] * plain.spin
        left, top, right, bottom = plain.box
        inside = (left < places.real) & (places.real < right)
        lost = 1 - np.mean(inside & (top < places.imag) & (places.imag < bottom))
    return abs(again.tilt + tilt - plain.tilt), plain.box is not None, lost


def level():
    shots, parts = upright_shots(VIEWS), {}
    lessons = level_lessons(shots)
    for held in folds_of(shots):
        for family in FRAMES:
            weights = fit_leveller(shots, lessons, ~held, family)
            asked = [shot for shot in compress(shots, held) if shot.family == family]
            asked = asked[:: 5 if family.startswith("face") else 1]
            found = each(partial(level_facts, weights=weights), asked)
            for shot, facts in zip(asked, found, strict=True):
                for name in (family, part_of(shot)):
                    parts.setdefault(name, []).append(facts)
    header("left out", "photos", "within 2 degrees", "median error", "cropped", "teeth all kept")
    for name, facts in sorted(parts.items()):
        errors, cropped, lost = np.transpose(facts)
        kept = "" if name.startswith("face") else share(lost < 0.002)
        row(name, len(facts), share(errors <= 2), f"{np.median(errors):.1f}", share(cropped), kept)


def speed():
    header("nine 24-megapixel photos", "seconds")
    with tempfile.TemporaryDirectory() as scratch:
        card, random = Path(scratch, "card"), np.random.default_rng(0)
        card.mkdir()
        for number, view in enumerate([*filter(None, SHEET), "face-three-quarter"]):
            picture = np.asarray(Image.open(min((VIEWS / view).iterdir())).resize((6000, 4000)))
            noisy = np.clip(picture + random.integers(-5, 6, picture.shape, np.int16), 0, 255)
            drawing.save_shot(
                card / f"{number}.jpg", noisy.astype(np.uint8), 30 * number, quality=95
            )
        command = [*HANDLENS, "ortho", card, "--patient", "12", "--no-cache", "-o"]
        for name, folders in (("sorted and laid out", "abc"), ("again, nothing new", "aaa")):
            middle = sorted(
                (run([*command, Path(scratch, folder)]) for folder in folders),
                key=lambda timed: timed.seconds,
            )[1]
            row(name, f"{middle.seconds:.1f}")


if __name__ == "__main__":
    for part in (accuracy, elsewhere, level, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
