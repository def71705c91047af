import re

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from handlens.splits import candidates
from handlens.splits.buckets import buckets
from tests.helpers import SEEDS, encoded, part_of, pictures
from tests.splits.shooting import edited, grouping_of, hand_held, mottling, on_a_tripod, pebble


def field(seed, rows=240, columns=320):
    return np.add((90, 130, 70), 25 * mottling(seed, rows, columns)[..., None]).astype(np.uint8)


@settings(max_examples=10)
@given(SEEDS, st.sampled_from([pebble, field]), st.sampled_from([edited, hand_held]))
def test_shots_of_one_specimen_are_joined_and_look_alikes_are_not(seed, draw, shoot):
    random = np.random.default_rng(seed)
    photos = [shoot(draw(seed + number // 3), random) for number in range(15)]
    assert grouping_of(photos).specimens.tolist() == [number // 3 for number in range(15)]


@pytest.mark.parametrize("angle", [25, 90, 135, 200])
def test_any_turn_a_close_crop_and_a_grey_copy_are_found(angle):
    original = Image.fromarray(field(0, 300, 400))
    copies = [original.rotate(angle, expand=True), original.crop((90, 40, 370, 280))]
    photos = [original, *copies, original.convert("L").rotate(5), field(1), field(2)]
    assert grouping_of([*map(encoded, photos)]).specimens.tolist() == [0, 0, 0, 0, 1, 2]


def test_the_frames_of_a_panning_video_are_one_specimen():
    random = np.random.default_rng(0)
    walks = [field(seed, 240, 620) for seed in range(3)]
    frames = [
        hand_held(walk[:, at : at + 320], random) for walk in walks for at in range(0, 300, 25)
    ]
    assert grouping_of(frames).specimens.tolist() == [0] * 12 + [1] * 12 + [2] * 12


def test_two_long_bursts_of_one_specimen_find_each_other():
    random = np.random.default_rng(0)
    turned = np.asarray(Image.fromarray(pebble(0)).rotate(30))
    shots = [hand_held(picture, random) for picture in [pebble(0)] * 8 + [turned] * 8]
    assert grouping_of([*shots, *map(pebble, range(1, 8))]).specimens.max() == 7


def test_overlapping_tiles_of_one_strip_stay_apart():
    strip = field(0, 240, 900)
    tiles = [strip[:, start : start + 320] for start in range(0, 580, 110)]
    assert grouping_of(tiles).specimens.tolist() == list(range(6))


def test_copies_are_found_across_buckets(monkeypatch):
    monkeypatch.setattr(candidates, "_KEYPOINTS_A_BUCKET", 128)
    monkeypatch.setattr(candidates, "_PHOTOS_A_BUCKET", 8)
    random = np.random.default_rng(0)
    photos = [edited(field(number % 20), random) for number in range(40)]
    assert grouping_of(photos).specimens.tolist() == list(range(20)) * 2


@given(SEEDS, st.integers(1, 500), st.integers(2, 64))
def test_each_point_is_in_one_bounded_bucket_a_try(seed, count, size):
    points = np.random.default_rng(seed).normal(size=(count, 5))
    found = list(buckets(points.__getitem__, count, size))
    assert max(map(len, found)) <= size
    assert set(np.bincount(np.concatenate(found))) == {1 if count <= size else 2}


def part(spot=0, angle=0.0, textured=False):
    picture = field(9) if textured else np.full((240, 320, 3), 40, np.uint8)
    cv2.circle(picture, (160, 120), 90, (190, 190, 190), -1, cv2.LINE_AA)
    place = round(160 + 55 * np.cos(angle)), round(120 + 55 * np.sin(angle))
    return cv2.circle(picture, place, spot, (90, 90, 90), -1, cv2.LINE_AA) if spot else picture


@pytest.mark.parametrize("textured", [False, True])
@pytest.mark.parametrize("jitter", [0, 1])
@pytest.mark.parametrize(("spot", "each"), [(2, 12), (6, 12), (25, 4)])
def test_parts_under_a_fixed_camera_are_separate_photos(spot, each, jitter, textured):
    random = np.random.default_rng(0)
    parts = [part(spot * (n >= each), random.uniform(0, 6), textured) for n in range(2 * each)]
    photos = [on_a_tripod(picture, random, jitter) for picture in parts]
    grouping = grouping_of([*photos, photos[0]], "g" * each + "b" * each + "g")
    assert grouping.groups.tolist() == [*range(2 * each), 0]


def test_bursts_are_still_found_where_all_photos_share_a_background():
    random, photos = np.random.default_rng(0), []
    for number in range(12):
        picture = field(9)
        picture[90:150, 130:190] = 255 - field(20 + number, 60, 60) // 2 - 25 * (number % 3)
        picture[100:140:20, 135 + 4 * number] = 0
        cv2.circle(picture, (140 + 3 * number, 100 + 13 * (number % 4)), 6, (0, 0, 0), -1)
        photos += [on_a_tripod(picture, random) for _ in range(3)]
    grouping = grouping_of(photos, "a" * 18 + "b" * 18)
    assert grouping.specimens.tolist() == [number // 3 for number in range(36)]


def test_names_that_hold_an_originals_name_join_copies_of_one_class():
    names = [
        "a_jpg.rf.1f.jpg",
        "a_jpg.rf.2e.jpg",
        "b.png_0.png",
        "b.png_1.png",
        "c.jpg",
        "c.jpg.jpg",
    ]
    names += ["d_png.jpg", "d_png_2.jpg"]
    grouping = grouping_of([*map(pebble, range(9))], "aaaaaaaab", names=[*names, names[0]])
    assert grouping.specimens.tolist() == [0, 0, 1, 1, 2, 3, 4, 5, 6]


def test_crops_that_are_all_named_after_one_sheet_stay_apart():
    names = [f"sheet.jpg_{number}.png" for number in range(5)]
    assert grouping_of([*map(pebble, range(5))], names=names).specimens.max() == 4


@settings(max_examples=15)
@given(st.lists(pictures(most=300, colour=True), min_size=1, max_size=4))
def test_any_pictures_can_be_grouped_and_equal_ones_are_joined(drawn):
    numbers = grouping_of(drawn + drawn).groups.tolist()
    assert numbers[: len(drawn)] == numbers[len(drawn) :]


def real(folder, each=None):
    paths = part_of(folder, slice(each))
    contents, labels = [path.read_bytes() for path in paths], [path.parent.name for path in paths]
    return paths, contents, labels


@pytest.mark.parametrize("name", ["koklu-rice", "vn-rice-seed", "neu-steel"])
def test_real_look_alikes_are_not_merged(shared, name):
    paths, contents, labels = real(shared / name, each=160)
    assert grouping_of(contents, labels).groups.max() + 1 > 0.99 * len(paths)


def test_augmented_copies_of_long_plain_leaves_are_found(shared):
    random = np.random.default_rng(1)
    paths = sorted((shared / "uci-rice-leaf/Bacterial leaf blight").iterdir())[::2]
    leaves = [Image.open(path).convert("RGB").reduce(5) for path in paths]
    numbers = grouping_of([edited(leaf, random) for leaf in leaves for _ in range(3)]).groups
    assert len(paths) <= numbers.max() + 1 <= len(paths) + 1


def test_real_augmented_copies_are_found(shared):
    paths, contents, labels = real(shared / "sethy-plus-healthy")
    numbers = grouping_of(contents, labels, names=[path.name for path in paths]).groups
    healthy = np.array(labels) == "Healthy"
    originals = [re.sub(r"\.jpg_.*", "", path.name) for path in np.array(paths)[healthy]]
    assert len(set(zip(originals, numbers[healthy], strict=True))) == len(set(originals)) == 15
    assert 101 <= len(set(numbers[~healthy])) <= 105  # the 150 files are of about 103 photos
