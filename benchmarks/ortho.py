"""The ortho preset against the paper's methods, the shipped head on unseen sources, and speed.

python -m benchmarks.ortho [accuracy] [elsewhere] [speed]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import handlens
from benchmarks.harness import DATA, GROUPS, HANDLENS, SEEDS, header, percent, row, run
from handlens.evaluation.training import read_for_training
from handlens.extraction.workers import Reading, in_order
from handlens.ortho.augmentation import TURNED, Variation
from handlens.ortho.naming import named_by_head
from handlens.ortho.paper import AS_PUBLISHED, PUBLISHED, published_rules_score
from handlens.ortho.recipes import RECORD_VIEW
from handlens.ortho.smiles import with_paired_smiles
from handlens.ortho.views import LABEL_OF, SHEET
from handlens.photos.source import picture_of
from handlens.splits.components import members
from scripts.build_ortho_head import RECIPE, fitted, source_of, write_finer
from tests.ortho import drawing

VIEWS, READING = DATA / "ortho-views", Reading(progress=False)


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


def answers(model, data, rows, numbers):
    """Return the table's five facts for these photos or their varied copies, a person at a time."""

    def one(row, number):
        sample = data.samples[row]
        picture = picture_of(sample.photo, RECORD_VIEW)
        if number:
            kind = "face" if sample.label.startswith("face") else "mouth"
            picture = Variation(number, kind).applied(picture)
        return named_by_head(sample.photo, picture, model, READING)[0]

    def sitting(pair):
        found = with_paired_smiles([one(photo_row, pair[1]) for photo_row in pair[0]])
        return [
            facts(named, data.samples[photo_row].label)
            for named, photo_row in zip(found, pair[0], strict=True)
        ]

    sittings = [
        (rows[person], number)
        for person in members(data.grouping.groups[rows])
        for number in numbers
    ]
    return np.concatenate(list(in_order(sitting, sittings, READING)))


def facts(named, truth):
    right, ok = LABEL_OF[named.view] == LABEL_OF[truth.removesuffix(TURNED)], named.status == "ok"
    return (
        right,
        named.view + (TURNED if named.turned else "") == truth,
        ok,
        right and ok,
        named.status == "unfamiliar",
    )


def elsewhere():
    with tempfile.TemporaryDirectory() as scratch:
        write_finer(VIEWS, Path(scratch))
        data = read_for_training(scratch, RECIPE.steps, GROUPS[VIEWS.name], READING)
        problem, sources = (
            data.problem(RECIPE, READING),
            np.array([source_of(sample.photo.path) for sample in data.samples]),
        )
        people = np.where(sources == "london", data.grouping.groups % 5, -1)
        parts = {}
        for fold, source in enumerate(sorted(set(sources) - {"london"})):
            held = {source: sources == source, "faces": people == fold}
            model = fitted(data, problem, np.flatnonzero(~(held[source] | held["faces"])))
            for name, rows in held.items():
                # No copy with these numbers is trained on.
                for kind, numbers in (
                    ("as taken", [0]),
                    ("varied", range(100, 102 if name in ("faces", "sb") else 110)),
                ):
                    parts.setdefault((name, kind), []).append(
                        answers(model, data, np.flatnonzero(rows), numbers)
                    )
    header(
        "left out",
        "photos",
        "n",
        "label right",
        "side, smile and turn too",
        "`ok`",
        "right among `ok`",
        "`unfamiliar`",
    )
    for (name, kind), found in sorted(parts.items()):
        right, whole, ok, both, strange = 100 * np.concatenate(found).mean(axis=0)
        row(
            name,
            kind,
            sum(map(len, found)),
            *(f"{share:.1f}" for share in (right, whole, ok, 100 * both / ok, strange)),
        )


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
    for part in (accuracy, elsewhere, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
