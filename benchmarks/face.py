"""The face preset against the paper's method, under rough probes and with strangers; and speed.

python -m benchmarks.face [accuracy] [paper] [galleries [SET...] [SIZE...]] [slips] [speed]
"""

import hashlib
import io
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

import handlens
from benchmarks.harness import (
    DATA,
    HANDLENS,
    SEEDS,
    best_time,
    header,
    mean_of_seeds,
    percent,
    row,
    run,
)
from handlens.extraction.workers import Reading, in_order
from handlens.face.augmentation import sharp_probe
from handlens.face.crops import aligned_crops, sightings_to_enrol
from handlens.face.embedding import PATCHES, face_embedding
from handlens.face.fitting import crops_of, fit_level
from handlens.face.gallery import is_nearest_to, photo_id
from handlens.face.paper import paper_answers, paper_features, read_people, score_runs
from handlens.face.pixels import FULL, LEVELS, face_gabor, face_of, face_pixels, resized
from handlens.face.probes import Probes
from handlens.face.questioning import questioned_photos
from handlens.learning.calibration import softmax
from handlens.photos.dataset import read_dataset
from tests.face.drawing import write_people
from tests.face.test_hmm import END, models, peer
from tests.helpers import copied, write

SETS = {"yaleb-faces": 10, "orl-faces": 5}
SIZES = {"full": None, "15x21": (15, 21), "8x10": (8, 10), "4x5": (4, 5)}
KINDS = ("bicubic", "box", "no smoothing", "shifted 5%", "noisy", "JPEG")
TINY = ["8x10", "4x5"]
LEVEL_OF = {"full": 6, "15x21": 4, "8x10": 2, "4x5": 0}
#: Each set with the sizes of its probes, and its galleries as (people, photos of each).
GALLERIES = (
    ("orl-faces", [*SIZES], [(5, 5), (30, 5)]),
    ("caltech-faces", ["full"], [(6, 5)]),
    ("lfw-faces", ["full"], [(30, 5)]),
    ("gatech-faces", ["full"], [(30, 5)]),
    ("yaleb-faces", [*SIZES], [(30, 10)]),
)
READING = Reading(progress=False)


def probe(picture, size, kind, random):
    if kind == "shifted 5%":
        angle, (rows, columns) = random.uniform(0, 2 * np.pi), picture.shape
        shift = np.array(
            [[1, 0, 0.05 * columns * np.cos(angle)], [0, 1, 0.05 * rows * np.sin(angle)]]
        )
        picture = cv2.warpAffine(picture, shift, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
    how = {"box": Image.Resampling.BOX, "no smoothing": Image.Resampling.NEAREST}.get(kind)
    image = Image.fromarray(picture).resize(size or picture.shape[::-1], how)
    if kind == "JPEG":
        image.save(stream := io.BytesIO(), "JPEG", quality=60)
        image = Image.open(stream)
    noise = random.normal(0, 5 * (kind == "noisy"), image.size[::-1])
    return np.clip(np.rint(image + noise), 0, 255).astype(np.uint8)


def rows_of(pictures, size, kind="bicubic"):
    random = np.random.default_rng(0)
    return np.array([face_pixels(probe(one, SIZES[size], kind, random)).values for one in pictures])


def side_by_side(work, items):
    with threadpool_limits(1):
        return list(in_order(work, items, READING))


def accuracy():
    """At the sizes that are too small for the embedding."""
    for name, each in SETS.items():
        people = read_people(DATA / name, READING)
        crops, labels = np.rint(crops_of(rows_of(people.pictures, "full"))), people.labels
        splits = [people.training(each, seed) for seed in range(SEEDS)]

        def column(size, people=people, crops=crops, labels=labels, splits=splits):
            level = LEVEL_OF[size]
            probes, cells = Probes.of(crops, level, splits[0].sum()), []
            matchers = [probes.matcher(np.flatnonzero(rows), labels[rows]) for rows in splits]
            for kind in KINDS:
                faces = faces_at(rows_of(people.pictures, size, kind), level)
                gabors = np.array([*map(face_gabor, faces)])
                runs = [
                    (~rows, matcher.scores(level, faces[~rows], gabors[~rows]).argmax(axis=1))
                    for rows, matcher in zip(splits, matchers, strict=True)
                ]
                cells.append(percent(*score_runs(runs, labels)))
            return cells

        header(f"{name}, {each} a person", *TINY)
        for cells in zip(KINDS, *side_by_side(column, TINY), strict=True):
            row(*cells)


def faces_at(rows, level):
    """A few smooth pictures pass for enlarged ones. Here all are compared at the usual level."""
    return np.array([resized(face_of(one), LEVELS[level]) for one in rows])


def paper():
    header("`elmeslouhi-hmm`", *SIZES)
    for name, each in SETS.items():
        people, random, cells = read_people(DATA / name, READING), np.random.default_rng(0), []
        for size in SIZES.values():
            pictures = [probe(one, size, "bicubic", random) for one in people.pictures]
            features = paper_features(pictures, READING)
            runs = [
                (~rows, next(paper_answers(features, people.labels, rows, ["classifiers"]))[2])
                for rows in (people.training(each, seed) for seed in range(SEEDS))
            ]
            cells.append(percent(*score_runs(runs, people.labels)))
        row(name, *cells)


def galleries():
    """As `enroll` and `identify`, but each photo is prepared once for all the galleries."""
    header(
        "set, people x photos",
        "probes",
        "first guess right",
        "named, and right",
        "least in a gallery",
        "strangers named",
    )
    named_sets = [entry for entry in GALLERIES if entry[0] in sys.argv]
    for name, sizes, shapes in named_sets or GALLERIES:
        samples = read_dataset(DATA / name).samples
        labels = np.unique([sample.label for sample in samples], return_inverse=True)[1]
        seen = sightings_to_enrol([one.photo for one in samples], 2, READING, are_crops=False)
        labels = labels[[not isinstance(one, str) for one in seen]]
        seen = [one for one in seen if not isinstance(one, str)]
        crops = np.rint(aligned_crops(seen, np.zeros((0, *FULL), np.float32), READING))
        for size in [size for size in sizes if size in sys.argv] or sizes:
            level = 5 if name == "gatech-faces" else LEVEL_OF[size]
            # Found faces are probes as they were framed. Crops are shrunk from their files.
            pictures = crops.astype(np.uint8) if seen[0].frame else [one.grey for one in seen]
            faces = faces_at(rows_of(pictures, size), level)
            asked = faces, np.array([*map(face_gabor, faces)]), embedded(faces, level)
            enrolled = asked[2]
            if size != "full" or level != 6:
                enrolled = embedded([sharp_probe(crop, LEVELS[level], 1) for crop in crops], level)
            for shape in shapes:
                probes = Probes.of(crops, level, shape[0] * shape[1])
                work = partial(one_gallery, probes, enrolled, asked, labels, *shape)
                right, named, let_in = zip(*side_by_side(work, range(SEEDS)), strict=True)
                cells = *map(mean_of_seeds, (right, named)), f"{100 * min(named):.0f}"
                row(f"{name}, {shape[0]} x {shape[1]}", size, *cells, mean_of_seeds(let_in))


def embedded(faces, level):
    if level not in PATCHES:
        return None
    return np.array(side_by_side(partial(face_embedding, level=level), faces))


def one_gallery(probes, embeddings, asked, labels, people, photos, seed):
    random = np.random.default_rng(seed)
    chosen = np.sort(random.permutation(labels.max() + 1)[:people])
    rows = np.ravel([random.permutation(np.flatnonzero(labels == one))[:photos] for one in chosen])
    known = None if embeddings is None else embeddings[rows]
    numbers = np.searchsorted(chosen, labels[rows])
    level, _ = fit_level(probes.of_rows(rows), known, numbers, np.arange(len(rows)))
    scores = level.scores(probes.level, *asked)
    is_ok = (scores.max(axis=1) > level.bar) & (
        softmax(level.inverse_temperature * scores).max(axis=1) >= 0.7
    )
    if probes.level == len(LEVELS) - 1:  # no match may rest on a questioned photo
        doubted = questioned_photos(
            asked[0][rows], known, numbers, level.weight, probes.of_rows(rows)
        )
        for at, person in enumerate(scores.argmax(axis=1)):
            if (own := doubted[numbers == person]).any():
                is_ok[at] &= not is_nearest_to(
                    own, asked[1][rows[numbers == person]] @ asked[1][at]
                )
    is_right, is_stranger = chosen[scores.argmax(axis=1)] == labels, ~np.isin(labels, chosen)
    new = ~is_stranger & ~np.isin(np.arange(len(labels)), rows)
    return is_right[new].mean(), (is_ok & is_right)[new].mean(), is_ok[is_stranger].mean()


def slips():
    header(
        f"in {SEEDS} tries",
        "three people under one name are refused",
        "one person in two folders is refused",
        "a stranger under a name is questioned",
        "the others' own photos that are questioned",
    )
    for name in ("orl-faces", "gatech-faces", "lfw-faces"):
        counts = np.sum([one_slip_of_each(DATA / name, seed) for seed in range(SEEDS)], axis=0)
        row(name, *counts[:3], f"{counts[3]} of {counts[4]}")


def one_slip_of_each(data, seed):
    random = np.random.default_rng(seed)
    people = [random.permutation(sorted(one.iterdir())) for one in sorted(data.iterdir())]
    first, second, third, fourth = (people[at] for at in random.permutation(len(people))[:4])
    with tempfile.TemporaryDirectory() as name:
        three = copied([*first[:4], *second[:4], *third[:4]], Path(name, "three"))
        for at, path in enumerate(first[:6]):
            write(Path(name, "one", str(at % 2), path.name), path.read_bytes())
        refused = [is_refused(folder) for folder in (three, Path(name, "one"))]
        write(
            three / first[0].parent.name / f"x{fourth[0].suffix}", wrong := fourth[0].read_bytes()
        )
        photos = handlens.enroll(Path(name, "gallery"), three, progress=False).photos
    stranger = photo_id(hashlib.sha256(wrong).digest())
    own = [one.questioned for one in photos if one.id != stranger]
    return *refused, sum(one.questioned for one in photos) - sum(own), sum(own), len(own)


def is_refused(folder):
    try:
        handlens.enroll(folder.with_suffix(".gallery"), folder, name="x", progress=False)
    except handlens.HandlensError as error:
        if "nothing was enrolled" not in str(error):
            raise
        return True
    return False


def speed():
    header("100 people", "handlens", "against hmmlearn")
    random = np.random.default_rng(0)
    for states in (197, 99):
        hmms, sequences = models(random, states, 100), random.normal(size=(20, 198))
        peers, ended = (
            [peer(hmms, person) for person in range(100)],
            np.append(sequences[0], END)[:, None],
        )
        ours = best_time(lambda hmms=hmms, sequences=sequences: hmms.viterbi(sequences)) / len(
            sequences
        )
        theirs = best_time(lambda peers=peers, ended=ended: [hmm.decode(ended) for hmm in peers])
        row(
            f"Viterbi, 198 values, {states} states",
            f"{1000 * ours:.2f} ms",
            f"{theirs / ours:,.0f}x",
        )
    with tempfile.TemporaryDirectory() as scratch:
        data, path = write_people(Path(scratch, "data"), range(100), 10), Path(scratch, "gallery")
        row(
            "`face enroll`, 1,000 crops",
            f"{run([*HANDLENS, 'face', 'enroll', path, data]).seconds:.0f} s",
            "",
        )
        seconds, gallery = (
            run([*HANDLENS, "face", "identify", path, data]).seconds,
            handlens.load_gallery(path),
        )
        row("`face identify`, 1,000 crops, whole process", f"{1000 / seconds:.0f} a second", "")
        row(
            "`Gallery.identify`",
            f"{1000 / best_time(lambda: gallery.identify(data, progress=False)):.0f} a second",
            "",
        )
        large = write_people(Path(scratch, "large"), range(100), 26)
        row(
            "`reproduce face`, 2,600 pictures",
            f"{run([*HANDLENS, 'reproduce', 'face', large]).seconds:.0f} s",
            "",
        )


if __name__ == "__main__":
    for part in (accuracy, paper, galleries, slips, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
