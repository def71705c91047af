"""The grain preset against the paper's methods, and the tray measurements against known trays.

python -m benchmarks.grain [accuracy] [trays] [composed] [speed]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import handlens
from benchmarks.harness import DATA, GROUPS, HANDLENS, SEEDS, header, percent, row, side_by_side
from handlens.grain.paper import CLASSIFIERS
from handlens.photos.outputs import write_table
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from tests.grain.drawing import broken, cut_out, tray

KOKLU = {folder.name: sorted(folder.iterdir()) for folder in sorted(DATA.glob("koklu-rice/*"))}
TRAYS = DATA / "grain-trays"


def accuracy():
    methods = ["grain", "general", *(f"shadaksharappa-{name}" for name in CLASSIFIERS)]
    name = "vn-rice-seed"
    result = handlens.compare(
        DATA / name, methods, groups=GROUPS[name], repeats=SEEDS, progress=False
    )
    header("method", name)
    for entry in result.entries:
        row(f"`{entry.method}`", percent(entry.score.accuracy, entry.score.interval))
    score = handlens.train(DATA / "koklu-rice", preset="grain", repeats=SEEDS, progress=False).score
    row("`grain`, on koklu-rice", percent(score.accuracy, score.interval))


def trays():
    header("photo", "count", "in clumps", "broken, %", "status", "shipped head names")
    for counted, named in zip(
        *(handlens.survey_grains(TRAYS, model, progress=False) for model in (None, "koklu")),
        strict=True,
    ):
        share = "" if counted.count is None else f"{100 * counted.broken_share:.1f}"
        row(
            Path(counted.path).stem,
            counted.count or "refused",
            counted.in_clumps,
            share,
            counted.status,
            sum(bool(grain.variety) for grain in named.grains),
        )


def trained(photos):
    with tempfile.TemporaryDirectory() as folder:
        rows = [[str(path), name] for name, paths in photos.items() for path in paths]
        write_table(Path(folder, "kernels.csv"), [["path", "label"], *rows])
        return handlens.train(Path(folder, "kernels.csv"), preset="grain", progress=False)


def composed():
    """Trays of 200 kernels that the model has not seen, touching, over a fifth of the frame."""
    learnt = {name: paths[::2] for name, paths in KOKLU.items()}
    held_out = {
        name: [cut_out(picture_of(PhotoFile(str(path)), View())) for path in paths[1::2]]
        for name, paths in KOKLU.items()
    }
    model, random, names = trained(learnt), np.random.default_rng(0), list(KOKLU)

    def survey(sprites, *judge):
        return handlens.survey_grains(
            tray(sprites, 0, (0, 0, 0), 0.2, uneven=False), *judge, progress=False
        )[0]

    header(
        "variety",
        "5% broken",
        "15%",
        "25%",
        "admixed",
        "10% found as",
        "purity",
        "left out: unfamiliar",
    )
    for name, other in zip(names, names[1:] + names[:1], strict=True):
        kernels = held_out[name]
        found = [
            survey(
                [broken(random, sprite) for sprite in kernels[:count]] + kernels[count:]
            ).broken_share
            for count in (10, 30, 50)
        ]
        mixture = kernels[:180] + held_out[other][:20]
        without = trained({variety: paths for variety, paths in learnt.items() if variety != other})
        composition = survey(mixture, model).composition
        shares = (
            composition[other],
            composition[name],
            survey(mixture, without).unfamiliar_share,
        )
        row(
            name,
            *(f"{100 * share:.1f}" for share in found),
            other,
            *(f"{100 * share:.1f}" for share in shares),
        )


def speed():
    header("photo", "handlens", "with `-o`", "watershed in scikit-image", "its count")
    for name in ("count-60.png", "count-114.png", "count-205.png", "all-broken.jpg"):
        with tempfile.TemporaryDirectory() as folder:
            ours = [*HANDLENS, "grain", TRAYS / name]
            commands = [
                ours,
                [*ours, "-o", folder],
                [sys.executable, "-m", "benchmarks.tray_peers", TRAYS / name],
            ]
            plain, written, peer = side_by_side(commands, 3)
        ratio = f"{peer.seconds / plain.seconds:.1f}x ({peer.seconds:.1f} s)"
        row(
            name,
            f"{plain.seconds:.2f} s, {plain.megabytes:.0f} MB",
            f"{written.seconds:.2f} s",
            ratio,
            peer.output.strip(),
        )


if __name__ == "__main__":
    for part in (accuracy, trays, composed, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
