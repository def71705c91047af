"""Bursts, video frames and edited copies: whether they fool the score, and what finding them costs.

python -m benchmarks.grouping [scores] [costs]
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import handlens
from benchmarks.harness import DATA, GROUPS, SEEDS, best_time, header, mean_of_seeds, row
from handlens.evaluation.metrics import score_of
from handlens.evaluation.readiness import design_for, read_for_training
from handlens.evaluation.validation import Plan, held_out_answers
from handlens.extraction.extract import extract
from handlens.extraction.fingerprint import fingerprint_of
from handlens.extraction.sketch import SKETCH_VIEW
from handlens.extraction.workers import Reading, in_order
from handlens.model.presets import preset_recipe
from handlens.photos.dataset import read_dataset
from handlens.photos.decode import decoded
from handlens.photos.facts import facts_of
from handlens.splits.groups import group_photos
from tests.splits.shooting import edited, hand_held

SOURCES = ["uci-rice-leaf", "vn-rice-seed", "neu-steel", "rice-leaf-sources/brri"]
SPECIMENS = 40
READING = Reading(progress=False)
UNCACHED = replace(READING, cache=False)


def burst(image, random):
    return [hand_held(image, random) for _ in range(5)]


def video(image, random):
    """Return six frames that pan over a fifth of the picture."""
    width, height = image.size
    boxes = [(at * width, 0, (at + 0.8) * width, height) for at in np.linspace(0, 0.2, 6)]
    return [hand_held(image.crop(box), random) for box in boxes]


def augmented(image, random):
    return [edited(image, random) for _ in range(3)]


def write_shots(source, shoot, folder):
    """Write shots of photos of one class, under names that say nothing. Returns their photos."""
    random, photo_of = np.random.default_rng(0), {}
    paths = sorted(min((DATA / source).iterdir()).iterdir())
    for number, index in enumerate(random.permutation(len(paths))[:SPECIMENS]):
        image = Image.open(paths[index]).convert("RGB")
        image.thumbnail((640, 640))
        (label := folder / "ab"[number % 2]).mkdir(exist_ok=True)
        for content in shoot(image, random):
            photo_of[name := f"{random.bytes(6).hex()}.jpg"] = number
            (label / name).write_bytes(content)
    return photo_of


def random_labels(source, shoot):
    """Score ten deals of two meaningless labels, with the photos grouped and not."""
    recipe = preset_recipe("general")
    with tempfile.TemporaryDirectory() as folder:
        photo_of = write_shots(source, shoot, Path(folder))
        data = read_for_training(folder, recipe.steps, None, READING)
        problem = data.problem(recipe, READING)
    truth = np.array([photo_of[Path(sample.name).name] for sample in data.samples])
    found = len(truth) - len(set(zip(truth, data.grouping.groups, strict=True)))
    cells = [f"{found} of {len(truth) - SPECIMENS}"]
    for groups in (data.grouping.duplicates, data.grouping.groups):
        accuracies = []
        for seed in range(SEEDS):
            labels = np.random.default_rng(seed).permutation(SPECIMENS)[truth] % 2
            dealt = replace(data, labels=labels, grouping=replace(data.grouping, groups=groups))
            design = design_for(dealt, Plan(seed=seed))
            answers = held_out_answers(replace(problem, labels=labels, groups=groups), design)
            accuracies.append(score_of(data.classes, labels, answers, groups, "").accuracy)
        cells.append(mean_of_seeds(accuracies))
    row(source.rpartition("/")[2], shoot.__name__, *cells)


def cost(folder, groups=None):
    """Return the photos, the specimens found, and the seconds of grouping and of all training."""
    samples = read_dataset(folder).samples
    table = extract([sample.photo for sample in samples], [], READING, sketches=True)
    pictures = []
    for sample in samples:
        with sample.photo.opened() as (content, _), decoded(content, SKETCH_VIEW) as picture:
            pictures.append((picture, facts_of(content)))

    def group():
        list(in_order(lambda pair: fingerprint_of(*pair), pictures, UNCACHED))
        return group_photos(samples, table, UNCACHED)

    specimens, grouping = group().specimens.max() + 1, best_time(group)
    start = time.perf_counter()
    handlens.train(folder, groups=groups, cache=False, progress=False)
    share = grouping / (time.perf_counter() - start)
    return len(samples), specimens, f"{1000 * grouping / len(samples):.1f}", f"{100 * share:.1f}"


def scores():
    header("photos of", "shot as", "extra shots joined", "only plain copies grouped", "score")
    for source in SOURCES:
        for shoot in (burst, video, augmented):
            random_labels(source, shoot)


def costs():
    header("set", "photos", "specimens found", "ms a photo", "share of `train`, %")
    for name in ["sethy-plus-healthy", "uci-rice-leaf", "neu-steel", "vn-rice-seed", "koklu-rice"]:
        row(name, *cost(DATA / name, GROUPS.get(name)))


if __name__ == "__main__":
    for part in (scores, costs):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
