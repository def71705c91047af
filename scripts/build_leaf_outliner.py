"""Rebuild the shipped leaf outliner.

python -m scripts.build_leaf_outliner DATA FIELD_MASKS

DATA holds the photo sets, and FIELD_MASKS is the folder that `scripts.label_field_leaves` wrote.
Saved models depend on a released outliner, so a new one needs a new file and a new subject.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from handlens.extraction.workers import Reading, in_order
from handlens.leaf.outline import find_leaves, find_lesions
from handlens.leaf.shipped import SHIPPED_OUTLINER
from handlens.outlines.appearance import appearance_of
from handlens.outlines.fitting import Effort, Lesson, fit_head, lesson_of
from handlens.outlines.greys import DAMAGED, SOUND, kinds_of
from handlens.outlines.outliner import Outliner
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from scripts import leaf_scenes as scenes
from scripts.label_field_leaves import field_photos

PATCHES, SCENES = 576, 2600
#: How often each kind of leaf is in a scene.
_CROPS = {"coffee": 0.32, "wheat": 0.2, "rice": 0.17, "field rice": 0.2, "drawn": 0.11}


@dataclass(frozen=True)
class Scene:
    """Its leaves all come from one `half` of one `crop`, so that either can be left out."""

    crop: str
    half: int
    lesson: Lesson


def _read(path, side=1024):
    return picture_of(PhotoFile(str(path)), View("within", side))


def masked_leaves(data, crop):
    """Return each of a crop's photos with its measured mask."""
    photos = sorted(Path(data, "leaf-masks", crop).glob("*.jpg"))
    return [(_read(path), np.array(Image.open(path.with_suffix(".mask.png")))) for path in photos]


def _by_colour(picture, leaf):
    """The rice has no measured masks, so its lesions are model-labelled, by their colour."""
    return picture, np.uint8(np.where(find_lesions(picture, leaf), DAMAGED, SOUND * leaf))


def read_leaves(data, field_masks):
    """Return each crop's leaves, in an order in which every second one is of the other half."""
    on_paper = [_read(path) for path in sorted(Path(data, "uci-rice-leaf").glob("*/*"))]
    masks = {photo: Path(field_masks, f"{photo.name}.png") for photo in field_photos(data)}
    return {
        "coffee": masked_leaves(data, "coffee"),
        "wheat": masked_leaves(data, "wheat"),
        "rice": [
            _by_colour(picture, found.labels > 0)
            for picture in on_paper
            if picture.shape[1] > 700 and (found := find_leaves(picture))
        ],
        "field rice": [
            _by_colour(_read(photo), np.array(Image.open(mask)))
            for photo, mask in masks.items()
            if mask.exists()
        ],
    }


def read_others(data):
    """Return canopies, patches of skin, and photos with no leaf at all."""
    canopies = [
        _read(path) for path in sorted(Path(data, "rice-leaf-sources/sethy/tungro").iterdir())
    ]
    faces = [_read(path) for path in sorted(Path(data, "ortho-views/face-front").iterdir())]
    skins = [
        face[
            round(0.3 * len(face)) : round(0.38 * len(face)),
            face.shape[1] * 2 // 5 : face.shape[1] * 3 // 5,
        ]
        for face in faces
    ]
    others = [*Path(data).glob("koklu-rice/*/*"), *Path(data).glob("ortho-views/*/*")]
    return canopies, skins, [_read(path) for path in sorted(others)[::40]]


def draw_scene(seed, leaves, others):
    """Return a scene's crop and half, its picture and its marks."""
    random, (canopies, skins, strangers) = np.random.default_rng(seed), others
    crop, half = random.choice([*_CROPS], p=[*_CROPS.values()]), seed % 2

    def leaf(*, whole):
        if crop == "drawn":
            drawn = scenes.drawn_leaf(random)
            return scenes.with_lesions(random, drawn) if random.random() < 0.85 else drawn
        fit = [
            item for item in leaves[crop][half::2] if not whole or 0.02 < (item[1] > 0).mean() < 0.5
        ]
        chosen = fit[random.integers(len(fit))]
        if whole and random.random() < 0.3:
            chosen = scenes.slender(random, chosen)
        if crop != "wheat" and random.random() < 0.5:  # the wheat is pale and grey already
            chosen = scenes.in_another_green(random, chosen)
        painted = (
            chosen[1].any() and (chosen[1] == DAMAGED).mean() < 0.05 and random.random() < 0.25
        )
        return scenes.with_lesions(random, chosen) if painted else chosen

    shape, kind = scenes.frame_shape(random), random.random()
    things = [scenes.thing(random, skins) for _ in range(random.choice([0, 0, 1, 1, 2]))]
    surface = scenes.rough_surface if random.random() < 0.15 else scenes.paper
    background = surface(random, shape)
    if random.random() < 0.25:
        background = scenes.on_a_table(random, background)
    if kind < 0.06:
        photos = canopies if kind < 0.03 else strangers
        photo = photos[random.integers(len(photos))]
        picture, marks = scenes.reframed(random, (photo, np.zeros(photo.shape[:2], np.uint8)))
        if photos is strangers and random.random() < 0.5:  # as yellow as straw
            picture = picture * random.uniform((0.9, 0.65, 0.2), (1, 0.85, 0.5))
    elif kind < 0.12:
        background = scenes.rough_surface(random, shape) if kind < 0.08 else background
        picture, marks = scenes.composed(random, background, [], things)
    elif kind < (0.85 if crop == "field rice" else 0.45) and crop != "drawn":
        picture, marks = scenes.reframed(random, leaf(whole=False))
    elif kind < 0.58 and crop != "drawn":
        background = scenes.field(random, shape, canopies)
        picture, marks = scenes.composed(random, background, [leaf(whole=True)], things[1:])
    else:
        laid = [leaf(whole=True) for _ in range(random.choice([1, 1, 1, 2, 3, 6]))]
        picture, marks = scenes.composed(random, background, laid, things)
    return crop, half, scenes.photographed(random, picture), marks


def make_scenes(data, field_masks):
    leaves, others = read_leaves(data, field_masks), read_others(data)

    def one(seed):
        crop, half, picture, marks = draw_scene(seed, leaves, others)
        lesson = lesson_of(appearance_of(picture, PATCHES), marks, 700)
        return Scene(crop, half, replace(lesson, tokens=lesson.tokens.astype(np.float16)))

    return list(in_order(one, range(SCENES), Reading(), "Composing scenes"))


def fit(made):
    effort = Effort(width=96, steps=60_000, decay=1e-5, caution=0)
    return fit_head([scene.lesson for scene in made], kinds_of(None), PATCHES, effort)


if __name__ == "__main__":
    Outliner(fit(make_scenes(*sys.argv[1:]))).save(SHIPPED_OUTLINER)
