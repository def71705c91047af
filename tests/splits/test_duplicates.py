import hashlib
import io

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from handlens.extraction.sketch import sketch_of
from handlens.photos.drawn import draw_seed
from handlens.photos.facts import facts_of
from handlens.splits import duplicates
from handlens.splits.seen import Seen
from tests.helpers import SEEDS, decode, encoded, scene


def sketched(contents):
    sketches = np.concatenate(
        [sketch_of(decode(content, 224), facts_of(io.BytesIO(content))) for content in contents]
    )
    return [hashlib.sha256(content).digest() for content in contents], sketches


def grouped(contents):
    return duplicates.duplicate_groups(*sketched(contents)).tolist()


def copy_of(picture, turn, scale, quality):
    image = Image.fromarray(duplicates.turned(picture[None], turn)[0].copy())
    size = round(image.width * scale), round(image.height * scale)
    return encoded(image.resize(size), "JPEG", quality=quality)


def kernel(length, width):
    canvas = cv2.ellipse(
        np.zeros((1000, 1000), np.uint8), (500, 500), (length, width), 30, 0, 360, 230, -1
    )
    return encoded(cv2.resize(canvas, (250, 250), interpolation=cv2.INTER_AREA))


@given(SEEDS, st.integers(0, 7), st.floats(0.4, 2), st.integers(50, 95), st.booleans())
def test_a_resized_saved_and_turned_copy_is_found(seed, turn, scale, quality, drawn):
    random = np.random.default_rng(seed)
    first, second = (
        draw_seed("plain", random) if drawn else scene(seed + n, 150, 200) for n in (0, 1)
    )
    assert grouped([encoded(first), encoded(second), copy_of(first, turn, scale, quality)]) == [
        0,
        1,
        0,
    ]


def test_look_alike_kernels_stay_apart():
    contents = [kernel(300, 120), kernel(310, 118)]
    thumbnails = sketched(contents)[1]["colour"].reshape(2, -1)
    assert np.corrcoef(thumbnails)[0, 1] > 0.998
    assert grouped(contents) == [0, 1]


def test_the_same_shape_in_another_colour_or_flat_pictures_are_no_copies():
    disc = cv2.circle(np.zeros((64, 64), np.uint8), (32, 32), 20, 1, -1)[:, :, None]
    colours = [disc * np.array(colour, np.uint8) for colour in ([200, 60, 60], [60, 140, 60])]
    flats = [np.full((9, 9), level, np.uint8) for level in (0, 100, 200, 100)]
    assert grouped([encoded(picture) for picture in colours + flats]) == [0, 1, 2, 3, 4, 3]


def test_many_copies_are_joined_across_buckets(monkeypatch):
    monkeypatch.setattr(duplicates, "_PHOTOS_A_BUCKET", 20)
    contents = [copy_of(scene(n % 3), n % 8, 1, 60 + n) for n in range(36)]
    assert grouped(contents) == [0, 1, 2] * 12


def test_hashes_know_copies_but_not_strangers():
    pictures = [scene(seed, 150, 200) for seed in range(12)]
    seen = Seen.of(*sketched([encoded(picture) for picture in pictures[:6]]), np.arange(6))
    queries = [
        encoded(pictures[0]),
        encoded(pictures[1], "BMP"),
        encoded(np.rot90(pictures[2]).copy()),
    ]
    found = seen.contains(
        *sketched(queries + [encoded(picture) for picture in pictures[6:]]), [""] * 9
    )
    assert found.tolist() == [True] * 3 + [False] * 6


def test_real_look_alikes(shared):
    for name, expected in (
        ("koklu-rice", ["Ipsala (2322).jpg", "Ipsala (2451).jpg"]),
        ("orl-faces", []),
    ):
        paths = sorted((shared / name).glob("*/*"))
        numbers = np.array(grouped([path.read_bytes() for path in paths]))
        repeated = np.bincount(numbers)[numbers] > 1
        assert [path.name for path, copy in zip(paths, repeated, strict=True) if copy] == expected
