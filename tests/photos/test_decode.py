import importlib.util
import struct
import threading
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile

from handlens import HandlensError
from handlens.photos import formats
from handlens.photos.arrays import as_pixels
from handlens.photos.budget import PixelBudget
from handlens.support.errors import UnreadablePhotoError
from tests.helpers import SEEDS, decode, encoded, gap, scene
from tests.photos import profiles

pillow_heif.register_heif_opener()
PICTURE = scene()
GREY = PICTURE[:, :, 1].copy()
#: Each format, and how far its compression may move a pixel on average.
FORMATS = {"PNG": 0, "TIFF": 0, "BMP": 0, "PPM": 0, "JPEG": 4, "WEBP": 4, "AVIF": 4, "HEIF": 4}
#: How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_gives_the_picture(kind):
    assert (
        gap(
            decode(encoded(PICTURE, kind, quality=95))
            if FORMATS[kind]
            else decode(encoded(PICTURE, kind)),
            PICTURE,
        )
        <= FORMATS[kind]
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    options = {"quality": 95} if FORMATS[kind] else {}
    content = encoded(STORED[orientation](PICTURE).copy(), kind, exif=exif.tobytes(), **options)
    assert gap(decode(content), PICTURE) <= FORMATS[kind]
    assert gap(decode(content, 32), decode(encoded(PICTURE), 32)) <= FORMATS[kind] + 0.5


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG", "HEIF"])
@pytest.mark.parametrize(
    "space",
    [
        (profiles.DISPLAY_P3, profiles.srgb_to_linear),
        (profiles.ADOBE_RGB, profiles.adobe_to_linear),
    ],
)
def test_wide_colour_profiles_are_converted_to_srgb(kind, space):
    stored = profiles.converted(PICTURE, *space)
    options = {"quality": 100, "subsampling": "4:4:4"} if FORMATS[kind] else {}
    assert gap(stored, PICTURE) > 5
    content = encoded(stored, kind, icc_profile=profiles.profile(*space), **options)
    assert gap(decode(content), PICTURE) < 2


def test_damaged_metadata_does_not_spoil_the_pixels():
    assert (
        gap(decode(encoded(PICTURE, icc_profile=b"nonsense", exif=b"Exif\0\0junk")), PICTURE) == 0
    )


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    assert gap(decode(encoded(Image.fromarray(PICTURE).convert("CMYK"), kind)), PICTURE) < 4


@pytest.mark.parametrize("kind", ["PNG", "GIF", "BMP"])
def test_a_palette_is_resized_as_colours(kind):
    palette = Image.fromarray(PICTURE).quantize()
    assert gap(decode(encoded(palette, kind), 32), decode(encoded(palette.convert("RGB")), 32)) == 0


def test_hidden_colours_under_alpha_do_not_count():
    alpha = np.full(GREY.shape, 255, np.uint8)
    alpha[:40] = 0
    seen = PICTURE.copy()
    seen[:40] = 255
    assert gap(decode(encoded(np.dstack([PICTURE, alpha]))), seen) == 0
    assert gap(decode(encoded(np.dstack([GREY, alpha]))), seen[:, :, 1:2]) == 0
    assert gap(as_pixels(np.dstack([PICTURE, alpha])), seen) == 0
    palette = Image.new("P", (4, 4), 0)
    palette.putpalette([255, 0, 0])
    assert (decode(encoded(palette, transparency=0)) == 255).all()


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".pnm"])
@pytest.mark.parametrize("picture", [GREY, PICTURE])
def test_sixteen_bits_are_scaled_not_clipped(suffix, picture):
    deep = (picture if picture.ndim == 2 else picture[:, :, ::-1]).astype(np.uint16) * 257
    assert gap(decode(cv2.imencode(suffix, deep)[1].tobytes()), np.atleast_3d(picture)) == 0


def test_big_endian_float_and_one_bit_pictures():
    assert (
        gap(decode(encoded((GREY * np.uint16(257)).astype(">u2"), "TIFF")), GREY[:, :, None]) == 0
    )
    assert gap(decode(encoded(GREY / np.float32(255), "TIFF")), GREY[:, :, None]) == 0
    assert gap(decode(encoded(GREY > 99)), 255 * (GREY[:, :, None] > 99)) == 0
    with pytest.raises(UnreadablePhotoError, match="must lie from 0 to 1"):
        decode(encoded(GREY * np.float32(9), "TIFF"))


def test_a_phone_jpeg_gives_its_first_frame():
    second = Image.fromarray(scene(1, 24, 32))
    content = encoded(PICTURE, "MPO", save_all=True, append_images=[second], quality=95)
    assert gap(decode(content), PICTURE) < 4


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_truncated_photo_is_unreadable(kind, share):
    content = encoded(PICTURE, kind)
    with pytest.raises(UnreadablePhotoError, match=r"cut short|not a JPEG"):
        decode(content[: int(len(content) * share)], 32)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["PNG", "JPEG", "TIFF", "WEBP"]), SEEDS)
def test_damage_gives_pixels_or_a_reason(kind, seed):
    content, random = bytearray(encoded(scene(0, 24, 32), kind)), np.random.default_rng(seed)
    for place in random.integers(0, len(content), 3):
        content[place] = random.integers(256)
    try:
        outcome = decode(bytes(content), 16).shape
    except UnreadablePhotoError as error:
        outcome = str(error)
    assert outcome == (16, 16, 3) or (outcome and "\n" not in outcome)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("side", [17_400, 60_000])
def test_the_pixel_limit_is_met_before_decoding(monkeypatch, side):
    content = bytearray(encoded(GREY))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    monkeypatch.delattr(ImageFile.ImageFile, "load")
    with pytest.raises(UnreadablePhotoError, match="limit of 300 megapixels"):
        decode(bytes(content))


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_photo_passes():
    assert gap(decode(encoded(Image.new("L", (16320, 12240), 90), "JPEG"), 224), 90) == 0


def test_reduced_jpeg_decoding_agrees_with_a_png_copy():
    noise = np.random.default_rng(0).integers(0, 20, (1901, 2603, 3), np.uint8)
    jpeg = encoded(scene(0, 1901, 2603) // 2 + noise, "JPEG", quality=90)
    assert gap(decode(jpeg, 224), decode(encoded(decode(jpeg), compress_level=0), 224)) < 0.6


def test_heic_without_the_extra_names_it(monkeypatch):
    formats._heic_format.cache_clear()
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(UnreadablePhotoError, match=r"'heic' extra.*pip install"):
        decode(encoded(PICTURE, "HEIF"))


def test_arrays_of_each_type_mean_the_same():
    for array in (PICTURE / 255, PICTURE * np.uint16(257), PICTURE.astype(int), PICTURE.tolist()):
        assert gap(as_pixels(array), PICTURE) == 0


@pytest.mark.parametrize(
    "array",
    [
        PICTURE * 1.0,
        np.full((2, 2), np.nan),
        np.zeros((0, 3)),
        np.zeros((3, 9, 9)),
        [["a"]],
        [[-1]],
    ],
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(HandlensError, match="picture"):
        as_pixels(array)


def test_the_budget_lets_a_huge_picture_in_alone():
    budget, entered = PixelBudget(100), threading.Event()

    def small():
        with budget.hold(1):
            entered.set()

    with budget.hold(500):
        threading.Thread(target=small).start()
        assert not entered.wait(0.1)
    assert entered.wait(30)
    with budget.hold(60), budget.hold(40):
        pass
