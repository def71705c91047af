"""Specimens with chance detail, and the ways in which they come to be in a set several times."""

import io

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from handlens.extraction.extract import extract
from handlens.extraction.workers import Reading
from handlens.photos.dataset import Sample
from handlens.photos.source import PhotoFile
from handlens.splits.groups import group_photos
from tests.helpers import encoded, write


def mottling(seed, rows=240, columns=320):
    """Specks of many sizes, with a deviation of about 1."""
    random = np.random.default_rng(seed)
    layers = (cv2.GaussianBlur(random.normal(size=(rows, columns)), (0, 0), s) for s in (2, 5))
    return sum(layer / layer.std() for layer in layers) / 1.4


def pebble(seed):
    """All have one outline, colour and place, and differ only in their faint mottling."""
    inside = cv2.ellipse(np.zeros((240, 320)), (160, 120), (110, 60), 20, 0, 360, 1, -1)[..., None]
    stone = np.add((170, 140, 90), 8 * mottling(seed)[..., None])
    return (inside * stone + (1 - inside) * (40, 60, 120)).clip(0, 255).astype(np.uint8)


def edited(picture, random, turn=10, crop=0.08, colour=0.15, mirror=True):
    """Return a JPEG as a tool for augmentation exports it, or with small numbers a hand's next."""
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image = ImageOps.mirror(image) if mirror and random.random() < 0.5 else image
    image = image.rotate(random.uniform(-turn, turn), Image.Resampling.BICUBIC)
    cuts = random.uniform(0, crop, 4) * (image.size * 2)
    image = image.resize(image.size, box=(*cuts[:2], *(image.size - cuts[2:])))
    for kind in (ImageEnhance.Brightness, ImageEnhance.Color):
        image = kind(image).enhance(1 + random.uniform(-colour, colour))
    return encoded(image, "JPEG", quality=85)


def hand_held(picture, random):
    return edited(picture, random, turn=1.5, crop=0.03, colour=0.02, mirror=False)


def on_a_tripod(picture, random, jitter=0):
    """Return a JPEG with fresh sensor noise."""
    moved = np.roll(picture, random.integers(-jitter, jitter + 1, 2), (0, 1))
    noisy = moved + random.normal(0, 3, (*picture.shape[:2], 1))
    return encoded(noisy.clip(0, 255).astype(np.uint8), "JPEG", quality=92)


def write_both_sides(folder, name, repeated=range(12)):
    """Write 24 specimens in two classes, and the other side of the `repeated` pairs of them.

    Two sides have one colour, size and background, but share no detail.
    """
    for index in range(24):
        random = np.random.default_rng(index)
        colour, sheet = random.normal([(170, 140, 90), (40, 60, 120)], 14)
        size = (random.integers(80, 130), random.integers(40, 80))
        inside = cv2.ellipse(np.zeros((240, 320)), (160, 120), size, 20, 0, 360, 1, -1) > 0
        for side in range(1 + (index // 2 in repeated)):
            stone = colour + (6 + 6 * (index % 2)) * mottling([index, side])[..., None]
            picture = np.where(inside[..., None], stone, sheet).clip(0, 255).astype(np.uint8)
            write(folder / "ab"[index % 2] / name(index, side), encoded(picture))
    return folder


def grouping_of(photos, labels=None, groups=None, names=None):
    """Group arrays or files' contents. They are all of one class unless there are `labels`."""
    contents = [photo if isinstance(photo, bytes) else encoded(photo) for photo in photos]
    names = names or [f"{number}.jpg" for number in range(len(photos))]
    columns = (names, contents, labels or "a" * len(names), groups or [""] * len(names))
    samples = [
        Sample(PhotoFile(name, location=io.BytesIO(content)), name, label, group)
        for name, content, label, group in zip(*columns, strict=True)
    ]
    reading = Reading(cache=False, progress=False)
    table = extract([sample.photo for sample in samples], [], reading, sketches=True)
    return group_photos(samples, table, reading)
