"""Abstention, calibration, the heat map, and false alarms of the audit.

python -m benchmarks.trust
"""

from dataclasses import replace

import cv2
import numpy as np

import handlens
from benchmarks.harness import DATA, GROUPS, SEEDS, header, row
from handlens.evaluation.audit.shortcuts import shortcuts
from handlens.evaluation.readiness import read_for_training
from handlens.evaluation.training import train_recipe
from handlens.evaluation.validation import Plan
from handlens.extraction.extract import extract
from handlens.extraction.workers import Reading
from handlens.model.fitting import fit_model
from handlens.model.presets import preset_recipe
from handlens.photos.find import gather
from handlens.photos.source import picture_of
from handlens.photos.view import View

SUBJECTS = {
    "uci-rice-leaf": "leaves",
    "sethy-plus-healthy": "leaves",
    "vn-rice-seed": "grains",
    "koklu-rice": "grains",
    "neu-steel": "steel",
    "orl-faces": "faces",
    "ortho-views": "faces",
}
TRAINED = ["uci-rice-leaf", "vn-rice-seed", "koklu-rice", "neu-steel"]
READING = Reading(progress=False)


def blanks_and_noise():
    random = np.random.default_rng(0)
    colours = [0, 128, 255, *random.integers(0, 256, (17, 3))]
    noise = [
        np.clip(random.normal(128, spread, (side, side, channels)), 0, 255).astype(np.uint8)
        for side in (32, 100, 224, 1000)
        for spread in (10, 30, 90)
        for channels in (1, 3)
    ]
    return [np.full((200, 300, 3), colour, np.uint8) for colour in colours] + noise


def abstention(pretrained):
    recipe = preset_recipe("general", pretrained=pretrained)
    sets = {
        name: read_for_training(DATA / name, recipe.steps, GROUPS.get(name), READING)
        for name in SUBJECTS
    }
    nothing = extract(gather(blanks_and_noise()), recipe.steps, READING).values
    for name in TRAINED:
        model = train_recipe(
            DATA / name, recipe, Plan(repeats=SEEDS), READING, groups=GROUPS.get(name)
        )
        score, unfamiliar = model.score, model.judge.novelty.unfamiliar
        others = {other: unfamiliar(sets[other].table.values) for other in sets if other != name}
        related = [flags for other, flags in others.items() if SUBJECTS[other] == SUBJECTS[name]]
        foreign = [flags for other, flags in others.items() if SUBJECTS[other] != SUBJECTS[name]]
        shares = [
            score.ok_share,
            score.ok_accuracy,
            score.unfamiliar_share,
            np.concatenate(foreign).mean(),
            unfamiliar(nothing).mean(),
        ]
        row(
            name + ("" if pretrained else ", `--no-pretrained`"),
            f"{score.calibration_error:.3f}",
            *(f"{100 * share:.1f}" for share in shares),
            f"{100 * related[0].mean():.1f}" if related else "",
        )


def falls(model, photo, random):
    """Cover the frame's hottest sixteenth, and eight random ones, in its median colour."""
    explanation, picture = (
        handlens.explain(model, photo.path),
        picture_of(photo, View("square", 224)),
    )
    warmth = cv2.blur(cv2.resize(explanation.heat, (224, 224)), (56, 56))[28:-27, 28:-27]
    corners = [np.unravel_index(warmth.argmax(), warmth.shape), *random.integers(0, 169, (8, 2))]
    covered = [picture.copy() for _ in corners]
    for version, (top, left) in zip(covered, corners, strict=True):
        version[top : top + 56, left : left + 56] = np.median(picture, axis=(0, 1))
    pair = explanation.prediction.label, explanation.runner_up
    rows = model.predict(covered, cache=False, progress=False)
    drops = [
        explanation.margin - np.log(answer.probabilities[pair[0]] / answer.probabilities[pair[1]])
        for answer in rows
    ]
    return drops[0], np.mean(drops[1:])


def heat_and_alarms(name):
    recipe, random = preset_recipe("general"), np.random.default_rng(0)
    data = read_for_training(DATA / name, recipe.steps, GROUPS.get(name), READING)
    held = data.grouping.groups % 5 == 0
    model, _ = fit_model(
        data.problem(recipe, READING), data.table, data.grouping, np.flatnonzero(~held)
    )
    rows = random.choice(np.flatnonzero(held), 12, replace=False)
    hot, anywhere = np.transpose(
        [falls(model, data.samples[index].photo, random) for index in rows]
    )
    alarms = sum(
        any(shortcuts(replace(data, labels=random.permutation(data.labels)))) for _ in range(100)
    )
    row(
        name,
        f"{hot.mean():.2f}",
        f"{anywhere.mean():.2f}",
        f"{(hot > anywhere).sum()} of 12",
        f"{alarms} of 100",
    )


def main():
    header(
        "model",
        "calibration error",
        "ok, %",
        "right among ok, %",
        "unfamiliar: held out, %",
        "other subjects, %",
        "blank or noise, %",
        "related set, %",
    )
    for pretrained in (True, False):
        abstention(pretrained)
    header(
        "set",
        "fall, hottest area",
        "fall, random area",
        "hottest fell more",
        "shortcuts with random labels",
    )
    for name in TRAINED:
        heat_and_alarms(name)


if __name__ == "__main__":
    main()
