"""Taught outlines against a forest, and the shipped outliner on leaves that it was not fitted on.

python -m benchmarks.outlines taught
python -m benchmarks.outlines speed
python -m benchmarks.outlines shipped FIELD_MASKS

FIELD_MASKS is the folder that `scripts.label_field_leaves` wrote.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import DATA, SEEDS, header, margin_of, row
from benchmarks.strokes import strokes_on
from handlens.extraction.workers import Reading, in_order
from handlens.leaf.finding import leaves_in
from handlens.leaf.severity import measure_blades
from handlens.outlines.appearance import appearance_of
from handlens.outlines.fitting import fit_head, lesson_of
from handlens.outlines.greys import BACKGROUND, DAMAGED, SOUND, UNDAMAGED, UNMARKED, kinds_of
from handlens.outlines.head import outline_of
from handlens.outlines.teaching import patches_for
from handlens.photos.preview import jpeg_of
from scripts import build_leaf_outliner as shipping

SETS = ("coffee", "wheat", "rice-field", "mixed-field")
TAUGHT_WITH, SCORED_PIXELS, FOREST_PIXELS = 6, 10_000, 600
QUIET = Reading(progress=False)


def each(work, items):
    with threadpool_limits(1):
        return list(in_order(work, items, QUIET))


def forest_features(picture):
    features = multiscale_basic_features(picture, channel_axis=-1, sigma_max=16, workers=1)
    return features.reshape(-1, features.shape[2])


def forest_rows(picture, marks, random):
    """Return features, damage and weights of a sample of each grey's pixels."""
    places = [np.flatnonzero(marks == grey) for grey in np.unique(marks) if grey != UNMARKED]
    chosen = [random.permutation(pixels)[:FOREST_PIXELS] for pixels in places]
    weights = [
        np.full(len(few), len(pixels) / len(few))
        for few, pixels in zip(chosen, places, strict=True)
    ]
    chosen = np.concatenate(chosen)
    return (
        forest_features(picture)[chosen],
        marks.ravel()[chosen] == DAMAGED,
        np.concatenate(weights),
    )


def tuned_forest(photos):
    """Return 100 trees and their cut. That and their leaves' size are chosen on left-out photos."""

    def fitted(chosen, leaf, trees):
        features, damage, _ = map(np.concatenate, zip(*chosen, strict=True))
        return RandomForestClassifier(trees, min_samples_leaf=leaf, random_state=0).fit(
            features, damage
        )

    _, damage, weights = map(np.concatenate, zip(*photos, strict=True))
    trials = {}
    for leaf in (1, 10):
        forests = [
            fitted(photos[:at] + photos[at + 2 :], leaf, 20) for at in range(0, len(photos), 2)
        ]
        votes = np.concatenate(
            [votes_of(forests[at // 2], photo[0]) for at, photo in enumerate(photos)]
        )
        trials |= {
            (leaf, cut): overlap(votes > cut, damage, weights) for cut in np.arange(0.2, 0.96, 0.05)
        }
    leaf, cut = max(trials, key=trials.get)
    return fitted(photos, leaf, 100), cut


def votes_of(forest, features):
    return forest.predict_proba(features) @ forest.classes_


def overlap(found, truth, weights):
    return weights @ (found & truth) / max(weights @ (found | truth), 1)


def marks_of(mask, random, *, strokes, has_leaf):
    """Return marks as `teach` reads them."""
    marks = strokes_on(mask, random) if strokes else mask.copy()
    if not (has_leaf if strokes else (mask == SOUND).any()):
        marks[marks == BACKGROUND] = UNDAMAGED
    return marks


def taught_overlaps(name):
    """Return the lesions' overlap by masks or strokes, by ours or the forest, and by draw."""
    pictures, masks = zip(*shipping.masked_leaves(DATA, name), strict=True)
    patches, has_leaf = patches_for(pictures), any((mask == SOUND).any() for mask in masks)
    scored = [np.random.default_rng(0).integers(mask.size, size=SCORED_PIXELS) for mask in masks]
    appearances = each(lambda picture: appearance_of(picture, patches), pictures)
    features = each(lambda at: forest_features(pictures[at])[scored[at]], range(len(masks)))

    def draw(seed, strokes):
        random = np.random.default_rng(1000 + seed)
        learnt, asked = np.split(random.permutation(len(masks)), [TAUGHT_WITH])
        marks = {
            at: marks_of(masks[at], random, strokes=strokes, has_leaf=has_leaf) for at in learnt
        }
        head = fit_head(
            [lesson_of(appearances[at], marks[at]) for at in learnt], kinds_of(None), patches
        )
        forest, cut = tuned_forest([forest_rows(pictures[at], marks[at], random) for at in learnt])
        ours = [outline_of(head, appearances[at]).damage.ravel()[scored[at]] for at in asked]
        theirs = votes_of(forest, np.concatenate([features[at] for at in asked])) > cut
        truth = np.concatenate([masks[at].ravel()[scored[at]] == DAMAGED for at in asked])
        weights = np.repeat([float(masks[at].size) for at in asked], SCORED_PIXELS)
        return overlap(np.concatenate(ours), truth, weights), overlap(theirs, truth, weights)

    trials = [(seed, strokes) for strokes in (False, True) for seed in range(SEEDS)]
    return np.reshape(each(lambda trial: draw(*trial), trials), (2, SEEDS, 2)).swapaxes(1, 2)


def taught():
    header("set", "masks", "the forest, masks", "strokes", "the forest, strokes")
    for name in SETS:
        overlaps = taught_overlaps(name).reshape(4, SEEDS)
        row(name, *(f"{draws.mean():.3f} ± {margin_of(draws):.3f}" for draws in overlaps))


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def applying(leaves):
    """Return the seconds that ours and the forest take for a photo, on one thread."""
    learnt, asked, random = leaves[:TAUGHT_WITH], leaves[TAUGHT_WITH:], np.random.default_rng(0)
    patches = patches_for([picture for picture, _ in learnt])
    has_leaf = any((mask == SOUND).any() for _, mask in learnt)
    marked = [
        (picture, marks_of(mask, random, strokes=False, has_leaf=has_leaf))
        for picture, mask in learnt
    ]
    lessons = [lesson_of(appearance_of(picture, patches), marks) for picture, marks in marked]
    head = fit_head(lessons, kinds_of(None), patches)
    forest = tuned_forest([forest_rows(*pair, random) for pair in marked])[0]
    ways = (
        lambda picture: outline_of(head, appearance_of(picture, patches)).damage,
        lambda picture: votes_of(forest, forest_features(picture)),
    )
    with threadpool_limits(1):
        return np.mean([[seconds(way, picture) for way in ways] for picture, _ in asked], axis=0)


def stroke_seconds(leaves):
    """Return the median time that the app takes to answer a stroke on a sixth painted photo."""
    from tests.web.serving import app_client

    with tempfile.TemporaryDirectory() as folder:
        client, random = app_client(Path(folder)), np.random.default_rng(0)
        path = (
            "/api/projects/"
            + client.post("/api/projects", json={"name": "b", "kind": "leaf"}).json()["id"]
        )
        files = [("files", (f"{at}.jpg", jpeg_of(leaf[0], 95))) for at, leaf in enumerate(leaves)]
        client.post(f"{path}/photos", files=files)
        for photo in client.get(path).json()["photos"][:TAUGHT_WITH]:
            strokes, times = [], []
            for grey in (BACKGROUND, SOUND, DAMAGED) * 2:
                strokes.append(
                    {"grey": grey, "width": 0.01, "points": random.random((2, 2)).tolist()}
                )
                start = time.perf_counter()
                client.put(
                    f"{path}/photos/{photo['id']}/strokes", json={"strokes": strokes}
                ).raise_for_status()
                times.append(time.perf_counter() - start)
    return np.median(times)


def speed():
    cv2.setNumThreads(1)
    sets = {name: shipping.masked_leaves(DATA, name)[:14] for name in SETS}
    sets["coffee, enlarged to 1,536 x 1,152"] = [
        (
            cv2.resize(picture, (1536, 1152)),
            cv2.resize(mask, (1536, 1152), interpolation=cv2.INTER_NEAREST),
        )
        for picture, mask in sets["coffee"][:8]
    ]
    header("set", "ms a photo", "the forest", "a stroke in the app, s")
    for name, leaves in sets.items():
        ours, theirs = applying(leaves)
        row(name, f"{1000 * ours:.0f}", f"{theirs / ours:.1f}x", f"{stroke_seconds(leaves):.2f}")


def severities(head, leaves):
    """Return each leaf's true severity, and the measured one or NaN."""

    def one(leaf):
        picture, mask = leaf
        found = leaves_in(picture, None, outline_of(head, appearance_of(picture, head.patches)))
        blades = measure_blades(found)
        sure = len(blades) == 1 and not blades[0].doubt
        return 100 * np.mean(mask[mask > 0] == DAMAGED), blades[
            0
        ].affected_percent if sure else np.nan

    return each(one, [leaf for leaf in leaves if leaf[1].any()])


def agreement(pairs):
    """Return the share measured, Lin's concordance and the mean error, as cells."""
    truth, found = np.transpose([pair for pair in pairs if not np.isnan(pair[1])])
    spread = truth.var() + found.var() + (truth.mean() - found.mean()) ** 2
    concordance, errors = 2 * np.cov(truth, found, bias=True)[0, 1] / spread, abs(truth - found)
    return (
        f"{len(truth)} of {len(pairs)}",
        f"{concordance:.2f}",
        f"{errors.mean():.2f} ± {margin_of(errors):.2f}",
    )


def shipped(scenes):
    crops = {crop: shipping.masked_leaves(DATA, crop) for crop in SETS[:2]}
    subsets = [
        [scene for scene in scenes if left not in (scene.half, scene.crop)]
        for left in (0, 1, *crops)
    ]
    *by_half, without_coffee, without_wheat = each(shipping.fit, subsets)
    header("crop", "left out of the fitting", "measured", "concordance", "mean error, points")
    for (crop, leaves), without in zip(crops.items(), (without_coffee, without_wheat), strict=True):
        halves = [pair for half in (0, 1) for pair in severities(by_half[half], leaves[half::2])]
        row(crop, "each half of its leaves", *agreement(halves))
        row(crop, "the whole crop", *agreement(severities(without, leaves)))


if __name__ == "__main__":
    if sys.argv[1] == "shipped":
        shipped(shipping.make_scenes(DATA, sys.argv[2]))
    else:
        {"taught": taught, "speed": speed}[sys.argv[1]]()
