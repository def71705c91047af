"""A gallery reads photos as it did when it was made."""

import shutil

import numpy as np
from PIL import Image

import handlens
from tests.face.drawing import portrait
from tests.helpers import ROOT, encoded, write
from tests.photos.unusual import by_opencv, sensed

RELEASED = ROOT / "tests/released/v1"


def test_a_released_gallery_keeps_its_decoding(tmp_path):
    path = shutil.copy(RELEASED / "faces.gallery", tmp_path)
    twelve = sensed(np.asarray(Image.open(RELEASED / "face-1.png").convert("L")), 12)
    probes = [
        write(tmp_path / "12.png", by_opencv(twelve, ".png")),
        np.rint(twelve / 257).astype("u1"),
    ]
    deep, as_released = handlens.load_gallery(path).identify(probes)
    assert deep.candidates == as_released.candidates
    handlens.enroll(path, probes[0], name="new")
    assert handlens.load_gallery(path).crops.max(axis=(1, 2)).min() <= 16
    handlens.unenroll(path, "new")
    assert handlens.load_gallery(path).decoding == 1


def test_a_new_gallery_reads_twelve_bits(tmp_path):
    face = portrait(0, 0)
    eight = handlens.enroll(tmp_path / "a", write(tmp_path / "8.png", encoded(face)), name="p")
    photo = write(tmp_path / "12.png", by_opencv(sensed(face, 12), ".png"))
    np.testing.assert_array_equal(
        handlens.enroll(tmp_path / "b", photo, name="p").crops, eight.crops
    )
    assert handlens.load_gallery(tmp_path / "b").decoding == 2
