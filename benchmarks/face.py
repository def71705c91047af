"""The face preset against the paper's method, under rough probes and with strangers; and speed.

python -m benchmarks.face [accuracy] [strangers] [speed]
"""

import io
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tests.face.test_hmm import END, models, peer

import handlens
from benchmarks.harness import DATA, HANDLENS, SEEDS, best_time, header, percent, row, run
from handlens.evaluation.curves import reliability
from handlens.extraction.workers import Reading, in_order
from handlens.face.fitting import crops_of, fit_faces
from handlens.face.paper import paper_answers, paper_features, read_people, score_runs
from handlens.face.pixels import face_pixels
from tests.face.drawing import write_people

SETS = {"yaleb-faces": 10, "orl-faces": 5}
SIZES = {"full": None, "15x21": (15, 21), "8x10": (8, 10), "4x5": (4, 5)}
KINDS = ("bicubic", "box", "no smoothing", "shifted 5%", "noisy", "JPEG")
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


def prepared(name, kinds):
    people, random = read_people(DATA / name, READING), np.random.default_rng(0)
    pictures = {
        (kind, size): [probe(picture, SIZES[size], kind, random) for picture in people.pictures]
        for kind in kinds
        for size in SIZES
    }
    rows = {
        key: np.array([face_pixels(picture).values for picture in found])
        for key, found in pictures.items()
    }
    return people, pictures, rows, np.rint(crops_of(rows[kinds[0], "full"]))


def fitted(crops, labels, rows):
    levels = {int(level) for table in rows.values() for level in np.unique(table[:, 0])}
    return fit_faces(crops, labels, np.arange(len(labels)), levels)[0]


def accuracy():
    for name, each in SETS.items():
        people, pictures, rows, crops = prepared(name, KINDS)
        features = {size: paper_features(pictures["bicubic", size], READING) for size in SIZES}
        runs, labels, beliefs = {}, people.labels, {size: [] for size in SIZES}
        for seed in range(SEEDS):
            chosen = people.training(each, seed)
            head = fitted(crops[chosen], labels[chosen], rows)
            for key, shares in zip(
                rows,
                in_order(head.probabilities, [table[~chosen] for table in rows.values()], READING),
                strict=True,
            ):
                runs.setdefault(key, []).append((~chosen, shares.argmax(axis=1)))
                if key[0] == "bicubic":
                    beliefs[key[1]].append((shares, labels[~chosen]))
            for size in SIZES:
                said = next(paper_answers(features[size], labels, chosen, ["classifiers"]))[2]
                runs.setdefault(("`elmeslouhi-hmm`, bicubic", size), []).append((~chosen, said))
        header(f"{name}, {each} a person", *SIZES)
        for kind in dict.fromkeys(key[0] for key in runs):
            row(kind, *(percent(*score_runs(runs[kind, size], labels)) for size in SIZES))
        pooled = (
            [np.concatenate(part) for part in zip(*runs, strict=True)] for runs in beliefs.values()
        )
        row(
            "calibration error, bicubic",
            *(f"{reliability(shares[None], truth).error:.3f}" for shares, truth in pooled),
        )


def strangers():
    header("set", "people x photos", *SIZES)
    for name, each in SETS.items():
        people, _, rows, crops = prepared(name, KINDS[:1])
        for count, photos in ((30, each), (10, each), (4, each), (30, 1)):
            shares = []
            for seed in range(SEEDS):
                enrolled = np.sort(
                    np.random.default_rng(seed).permutation(people.labels.max() + 1)[:count]
                )
                known = np.isin(people.labels, enrolled)
                chosen = people.training(photos, seed) & known
                head = fitted(crops[chosen], np.searchsorted(enrolled, people.labels[chosen]), rows)
                for table in rows.values():
                    beliefs, clear = map(
                        np.array, zip(*map(head.match, table[~chosen]), strict=True)
                    )
                    ok, right = (
                        clear & (beliefs.max(axis=1) >= 0.7),
                        enrolled[beliefs.argmax(axis=1)] == people.labels[~chosen],
                    )
                    shares.append([ok[~known[~chosen]].mean(), (ok & right)[known[~chosen]].mean()])
            means = 100 * np.reshape(shares, (SEEDS, -1, 2)).mean(axis=0)
            row(
                name,
                f"{count} x {photos}",
                *(f"{let_in:.2f} / {accepted:.0f}" for let_in, accepted in means),
            )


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
    for part in (accuracy, strangers, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
