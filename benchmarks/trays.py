"""Counts, lengths and names on real trays, against their boxes and outlines.

python -m benchmarks.trays [counts] [taught] [dense] [beans] [peers]

The rules were chosen while looking at the first, third, fifth... photo of rice-with-foreign and of
rice-on-chute, and at the other sets. The second, fourth... photos were held back.
"""

import json
import shutil
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from PIL import Image

import handlens
from benchmarks import tray_peers
from benchmarks.harness import DATA, SEEDS, header, mean_of_seeds, row, share
from benchmarks.strokes import strokes_on
from handlens.grain.backdrop import backdrop_around
from handlens.grain.finding import find_things
from handlens.grain.pieces import measure_pieces
from handlens.grain.scatter import DUST, HEAP, NoGrainsError, Scatter, at_working_size
from handlens.grain.touching import outlines_of, sides_of
from handlens.outlines.greys import BACKGROUND, SOUND, UNMARKED

RICE = ("rice-with-foreign", "rice-on-desks", "rice-on-chute")
#: The labels of the boxes that have each trait, and whether a grain of ours has it.
TRAITS = {
    "broken": (
        ("broken", "chalky_broken", "broken_or_unsound"),
        lambda grain: grain.kind == "broken",
    ),
    "chalky": (("chalky", "chalky_broken"), lambda grain: bool(grain.chalky)),
    "yellow": (("yellow",), lambda grain: bool(grain.discoloured)),
}


def photos_of(name):
    return sorted(
        path for path in (DATA / "grain-truth" / name).iterdir() if path.suffix != ".json"
    )


def truth_of(path):
    return json.loads(Path(path).with_suffix(".json").read_text())


def surveyed(paths, **options):
    """Each photo is a lot of its own, so that none is left out as a copy."""
    return [handlens.survey_grains(path, progress=False, **options)[0] for path in paths]


@cache
def untaught(name):
    return surveyed(photos_of(name))


def outcomes(trays):
    """Return each of `_OUTCOMES` for each tray."""
    truth = np.array([truth_of(tray.path)["count"] for tray in trays])
    errors = abs(np.array([tray.count for tray in trays], float) - truth)
    ok = np.array([tray.status == "ok" for tray in trays])
    misleading = ok & (errors > 0.1 * truth)
    close = errors <= np.maximum(1, 0.03 * truth)
    return ~np.isnan(errors), ok, close, misleading, misleading & (errors > 1)


_OUTCOMES = (
    "counted",
    "`ok`",
    "within 3% or one grain",
    "`ok` and over 10% off",
    "that, and by two or more",
)


def counts():
    header("set", "photos", *_OUTCOMES)
    for name in RICE:
        row(name, len(untaught(name)), *map(share, outcomes(untaught(name))))
        if name != "rice-on-desks":
            row(
                "the half held back", len(held := untaught(name)[1::2]), *map(share, outcomes(held))
            )
    header("set", "trait", "boxes", "precision", "recall")
    for name in RICE:
        for trait, (boxes, *figures) in named(untaught(name)).items():
            row(name, trait, boxes, *figures)


def matched(tray):
    """Yield each box's label with the thing nearest its middle, and each other thing with None."""
    objects, left = truth_of(tray.path)["objects"], list(tray.grains)
    for label, (x0, y0, x1, y1) in ((own["label"], own["box"]) for own in objects):
        inside = [thing for thing in left if x0 <= thing.column <= x1 and y0 <= thing.row <= y1]
        middle = complex(x0 + x1, y0 + y1) / 2
        nearest = min(
            inside, key=lambda own: abs(complex(own.column, own.row) - middle), default=None
        )
        left = [thing for thing in left if thing is not nearest]
        yield label, nearest
    yield from ((None, thing) for thing in left)


def named(trays):
    """Return each trait's number of boxes, precision and recall.

    Foreign things have no boxes. Their recall is over all that was outlined and matches no box.
    Only rice-on-chute has boxes for chalky and yellow grains.
    """
    figures = {}
    for trait, (labels, has) in (
        TRAITS | {"foreign": ((None,), lambda own: own.kind == "foreign")}
    ).items():
        pairs = [
            pair
            for tray in trays
            if trait in ("broken", "foreign") or "chute" in tray.path
            for pair in matched(tray)
        ]
        if not pairs:
            continue
        is_so = np.array([label in labels for label, _ in pairs])
        is_said = np.array([thing is not None and has(thing) for _, thing in pairs])
        figures[trait] = is_so.sum(), share(is_so[is_said]), share(is_said[is_so])
    return figures


def paint(photo, folder, random):
    """Write strokes through the middles of a photo's boxes, and outside all of them."""
    truth = truth_of(photo)
    middles, boxed = np.zeros((2, truth["height"], truth["width"]), np.uint8)
    for x0, y0, x1, y1 in (map(round, own["box"]) for own in truth["objects"]):
        cv2.ellipse(
            middles,
            ((x0 + x1) // 2, (y0 + y1) // 2),
            ((x1 - x0) // 4, (y1 - y0) // 4),
            0,
            0,
            360,
            SOUND,
            -1,
        )
        cv2.rectangle(boxed, (x0 - 2, y0 - 2), (x1 + 2, y1 + 2), 1, -1)
    marks = np.where(middles, SOUND, UNMARKED).astype(np.uint8)
    marks[(strokes_on(boxed, random) == 0) & (boxed == 0)] = BACKGROUND
    shutil.copy(photo, folder)
    layers = np.dstack([marks, np.uint8(255) * (marks != UNMARKED)])
    Image.fromarray(layers).save(Path(folder, f"{photo.stem}.strokes.png"))


def taught():
    """Teach with three photos, and count thirty others; ten times over."""
    photos, shares = photos_of("rice-on-chute"), []
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        order = [photos[place] for place in random.permutation(len(photos))]
        with tempfile.TemporaryDirectory() as folder:
            for photo in order[:3]:
                paint(photo, folder, random)
            outliner = handlens.teach(folder, progress=False)
        shares.append(np.mean(outcomes(surveyed(order[3:33], outlines=outliner)), axis=1))
    header("set", *_OUTCOMES)
    row("rice-on-chute, taught", *map(mean_of_seeds, np.transpose(shares)))


def polygons_of(path, without=()):
    return [
        np.float32(own["polygon"])
        for own in truth_of(path)["objects"]
        if own["label"] not in without
    ]


def dense():
    """A seed is an inner one if its middle is a usual seed's length or more from the frame."""
    header("set", "tiles", "counted", "inner seeds", "found", "error, %", "mean error a tile, %")
    for name in ("dense-soy", "dense-long"):
        pairs = []
        for tray in (tray for tray in untaught(name) if tray.count is not None):
            truth, polygons = truth_of(tray.path), polygons_of(tray.path)
            margin = np.median([sides_of(polygon)[0] for polygon in polygons])
            moments = map(cv2.moments, polygons)
            true = [(own["m10"] / own["m00"], own["m01"] / own["m00"]) for own in moments]
            ours = [(grain.column, grain.row) for grain in tray.grains for _ in range(grain.count)]
            far = np.array([truth["width"], truth["height"]]) - margin
            pairs.append(
                [
                    ((own > margin) & (own < far)).all(axis=1).sum()
                    for own in map(np.array, (true, ours))
                ]
            )
        true, found = np.transpose(pairs)
        errors = 100 * (found.sum() / true.sum() - 1), 100 * np.mean(abs(found / true - 1))
        row(
            name,
            len(untaught(name)),
            len(pairs),
            true.sum(),
            found.sum(),
            *(f"{error:.1f}" for error in errors),
        )


def beans():
    """A bean's true length is the longer side of the smallest rectangle round its outline."""
    errors, total = [], 0
    for tray in untaught("beans-with-coin"):
        total += len(polygons := polygons_of(tray.path, ["reference"]))
        for polygon in polygons:
            inside = (
                own
                for own in tray.grains
                if cv2.pointPolygonTest(polygon, (own.column, own.row), False) > 0
            )
            if lengths := [grain.length_px for grain in inside if grain.length_px]:
                errors.append(100 * (max(lengths) / max(cv2.minAreaRect(polygon)[1]) - 1))
    header("beans", "measured", "mean error, %", "mean absolute error, %", "photos within one bean")
    figures = (f"{np.mean(own):.1f}" for own in (errors, np.abs(errors)))
    row(total, len(errors), *figures, share(outcomes(untaught("beans-with-coin"))[2]))


def _found_by(outline, photo, taught, by_colour_alone):
    """Stand in for `find_things`, so that a peer's outlines are sorted and named by our rules."""
    labels = outline(photo)
    widths = [sides_of(own)[1] for own in outlines_of(labels).values()]
    picture, zoom = at_working_size(photo, width := np.median(widths or [0]))
    labels = cv2.resize(
        labels.astype(np.uint16), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT
    )
    kept = [
        own
        for own in outlines_of(labels).values()
        if cv2.contourArea(own) > DUST * (width * zoom) ** 2
    ]
    scatter = Scatter(picture, zoom, width * zoom, kept, backdrop_around(picture, labels > 0))
    if not kept or not (pieces := measure_pieces(scatter)).graded.any():
        raise NoGrainsError(HEAP)
    return scatter, pieces


def peers():
    """On every sixth photo of each set, beginning with the second, which were held back."""
    paths = [path for name in RICE for path in photos_of(name)[1::6]]
    methods = {
        "handlens": None,
        "watershed": tray_peers.watershed,
        "SAM 2.1 tiny": partial(tray_peers.segment_anything, tray_peers.sam_model()),
    }
    header(
        "method",
        "seconds a photo",
        _OUTCOMES[2],
        *(f"{trait}: precision, recall" for trait in [*TRAITS, "foreign"]),
    )
    for name, outline in methods.items():
        found = partial(_found_by, outline) if outline else find_things
        with patch("handlens.grain.tray.find_things", found):
            surveyed(paths[:1])
            start, trays = time.perf_counter(), surveyed(paths)
        seconds = (time.perf_counter() - start) / len(paths)
        figures = (", ".join(own.split()[0] for own in pair) for _, *pair in named(trays).values())
        row(name, f"{seconds:.2f}", share(outcomes(trays)[2]), *figures)


if __name__ == "__main__":
    for part in (counts, taught, dense, beans, peers):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
