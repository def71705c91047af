"""Deep samples, colour spaces and thumbnails: the right pixels, and decoding 1's as they were."""

import errno
import io
import struct
import tempfile

import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageFile

from handlens.photos import colour
from handlens.photos.arrays import as_pixels
from handlens.photos.facts import facts_of
from handlens.photos.in_memory import opened_picture
from handlens.photos.resolution import resolution_of
from handlens.photos.set_depth import least_bits_of
from handlens.photos.source import PhotoArray, PhotoFile
from handlens.support.errors import UnreadablePhotoError
from tests.helpers import SEEDS, encoded, gap, scene, write
from tests.photos import profiles
from tests.photos.test_decode import STORED
from tests.photos.unusual import (
    GREY,
    PICTURE,
    by_opencv,
    read,
    sensed,
    tiff,
    tiff_pages,
    with_chunk,
    worst,
)

pillow_heif.register_heif_opener()
BOTH = pytest.mark.parametrize("picture", [GREY, PICTURE], ids=["grey", "colour"])
FLOATS = PICTURE / np.float32(255)
THUMBNAIL = scene(5, 24, 32)
LINEAR = profiles.profile(profiles.SRGB, lambda values: values, "sRGB-elle-V2-g10.icc")
IN_P3 = profiles.converted(PICTURE, profiles.DISPLAY_P3, profiles.srgb_to_linear)
IN_ADOBE_RGB = profiles.converted(PICTURE, profiles.ADOBE_RGB, profiles.adobe_to_linear)


def coded(stored, kind, primaries, transfer):
    """Save with H.273 codes, and no ICC profile."""
    if kind == "PNG":
        return with_chunk(encoded(stored), b"cICP", bytes([primaries, transfer, 0, 1]))
    content = encoded(stored, kind, quality=100, subsampling="4:4:4")
    at = content.index(b"nclx") + 4
    return content[:at] + struct.pack(">HH", primaries, transfer) + content[at + 4 :]


def camera_jpeg(stored, index, colour_space):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: colour_space, 40965: {1: index}}
    return encoded(stored, "JPEG", quality=100, subsampling="4:4:4", exif=exif.tobytes())


@BOTH
@pytest.mark.parametrize("suffix", [".png", ".tiff", ".pnm"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_each_depth_in_sixteen_bits_gives_the_picture(picture, suffix, bits):
    assert worst(read(by_opencv(sensed(picture, bits), suffix)), picture) <= (bits == 16)
    assert worst(read(by_opencv(picture.astype("u2") << (bits - 8), suffix)), picture) <= 1
    assert worst(np.atleast_3d(as_pixels(sensed(picture, bits))), picture) == 0


@pytest.mark.parametrize(
    "options", [{}, {"compression": "zlib", "predictor": 2}, {"tile": (32, 32)}]
)
@pytest.mark.parametrize("order", "<>")
def test_twelve_bit_tiffs_in_any_layout(options, order):
    samples, options = sensed(PICTURE, 12), {**options, "byteorder": order}
    assert worst(read(tiff(samples, **options)), PICTURE) == 0
    planes = tiff(np.moveaxis(samples, 2, 0), planarconfig="separate", **options)
    assert worst(read(planes), PICTURE) == 0


@BOTH
@pytest.mark.parametrize("bits", [10, 12, 14])
def test_tiffs_that_pack_their_bits(picture, bits):
    samples = sensed(picture // 5, bits)
    stream = io.BytesIO(tiff(samples, metadata=None))
    with tifffile.TiffFile(stream) as opened:
        page = opened.pages.first
        page.tags["BitsPerSample"].overwrite([bits] * page.samplesperpixel)
        stream.seek(page.dataoffsets[0])
    stream.write(np.packbits(samples[..., None] >> np.arange(bits)[::-1] & 1))
    assert worst(read(stream.getvalue()), picture // 5) == 0


@pytest.mark.parametrize("opaque", [4095, 65535])
def test_alpha_does_not_decide_the_depth(opaque):
    alpha, seen = np.full(GREY.shape, opaque, np.uint16), PICTURE.copy()
    alpha[:40], seen[:40] = 0, 255
    samples = np.dstack([sensed(PICTURE, 12), alpha])
    assert worst(read(by_opencv(samples, ".png")), seen) == 0
    assert worst(read(tiff(samples, extrasamples=["unassalpha"])), seen) == 0
    assert worst(read(tiff(samples, extrasamples=["unspecified"])), PICTURE) == 0
    assert worst(as_pixels(samples), seen) == 0
    grey = tiff(samples[:, :, 1::2], photometric="minisblack", extrasamples=["unassalpha"])
    assert worst(read(grey), seen[:, :, 1]) == 0


@BOTH
@pytest.mark.parametrize("dimmed", [5, 20])
def test_a_dark_picture_stays_dark_where_its_file_shows_the_depth(picture, dimmed):
    dark = picture // dimmed
    twelve, sixteen = sensed(dark, 12), sensed(dark, 16)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    magic = b"P5" if dark.ndim == 2 else b"P6"
    for content in (
        by_opencv(dark * np.uint16(257), ".png"),
        by_opencv(dark * np.uint16(16), ".png"),
        with_chunk(by_opencv(twelve, ".png"), b"sBIT", b"\x0c" * (dark.size // GREY.size)),
        with_chunk(by_opencv(sixteen, ".png"), b"sBIT", b"\x10" * (dark.size // GREY.size)),
        with_chunk(by_opencv(sixteen, ".png"), b"sRGB", b"\0"),
        tiff(sixteen, iccprofile=srgb),
        tiff(twelve, extratags=[(281, "H", 1, 4095)]),
        magic + b" 128 96 4095\n" + twelve.astype(">u2").tobytes(),
    ):
        assert worst(read(content), dark) <= 1


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_significant_bits_that_were_moved_to_the_top_are_not_stretched_again(bits):
    for picture in (GREY, GREY // 5):
        content = by_opencv(sensed(picture, bits) << (16 - bits), ".png")
        assert worst(read(with_chunk(content, b"sBIT", bytes([bits]))), picture) <= 1
    assert worst(read(by_opencv(sensed(GREY // 5, 12) << 4, ".png")), GREY // 5) <= 1


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_dark_photo_is_scaled_like_the_rest_of_its_set(tmp_path, bits):
    dark = PICTURE // 6
    contents = [by_opencv(sensed(picture, bits), ".png") for picture in (dark, PICTURE)]
    others = [b"junk", encoded(PICTURE), by_opencv(PICTURE * np.uint16(257), ".png")]
    photos = [
        PhotoFile(str(write(tmp_path / f"{number}.png", content)))
        for number, content in enumerate(others + contents)
    ]
    assert least_bits_of(photos) == bits
    assert least_bits_of(photos[:3]) == least_bits_of([]) == 8
    assert least_bits_of([PhotoArray("", sensed(GREY, bits))]) == bits
    assert worst(read(contents[0], least_bits=bits), dark) == 0
    assert worst(read(others[2], least_bits=bits), PICTURE) == 0


def test_white_is_zero():
    for stored in (
        65535 - sensed(GREY, 16),
        4095 - sensed(GREY, 12),
        255 - GREY,
        1 - FLOATS[..., 1],
    ):
        assert worst(read(tiff(stored, photometric="miniswhite")), GREY) == 0


@pytest.mark.parametrize("kind", ["f2", "f4", "f8"])
@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"bigtiff": True}])
def test_float_tiffs(kind, options):
    floats = FLOATS.astype(kind)
    assert worst(read(tiff(floats, **options)), PICTURE) == 0
    assert worst(read(tiff(floats[:, :, 1], **options)), GREY) == 0
    planes = tiff(np.moveaxis(floats, 2, 0), planarconfig="separate", **options)
    assert worst(read(planes, "square", 32), read(encoded(PICTURE), "square", 32)) == 0


def test_float_tiffs_with_alpha_metadata_or_another_compression(capfd):
    half = np.dstack([FLOATS * 0.4, np.full(GREY.shape, 0.4, "f4")])
    assert worst(read(tiff(half, extrasamples=["assocalpha"])), PICTURE * 0.4 + 153) <= 1
    assert worst(read(by_opencv(FLOATS, ".tiff", 259, 5)), PICTURE) == 0
    content = tiff(FLOATS, resolution=(600, 600), extratags=[(271, "s", 0, "Epson Perfection")])
    with tempfile.TemporaryFile() as stream:
        stream.write(content)
        facts, resolution = facts_of(stream), resolution_of(stream)
    assert (facts.long_side, facts.format, facts.camera) == (128, "TIFF", "Epson Perfection")
    assert (resolution.dpi, resolution.maker) == (600, "scanner")
    assert capfd.readouterr().err == ""


def test_a_sound_tiff_that_cannot_be_read_is_not_called_damaged():
    with pytest.raises(UnreadablePhotoError, match="must lie from 0 to 1"):
        read(tiff(FLOATS * 9))
    with pytest.raises(UnreadablePhotoError, match="a kind of TIFF that cannot be read"):
        read(tiff(np.zeros((9, 9, 7), "u2"), photometric="minisblack", planarconfig="contig"))
    with pytest.raises(UnreadablePhotoError, match="damaged or cut short"):
        read(tiff(FLOATS)[:9000])


@pytest.mark.parametrize("orientation", STORED)
def test_deep_tiffs_come_out_upright(orientation):
    stored, tags = STORED[orientation](PICTURE), [(274, "H", 1, orientation)]
    for samples in (sensed(stored, 12), stored / np.float32(255)):
        assert worst(read(tiff(samples, extratags=tags)), PICTURE) == 0
        # OpenCV writes no orientation, so that takes the place of the tag after which it sorts.
        content = by_opencv(samples, ".tiff", 259, 5)
        planar = struct.pack("<HHIH", 284, 3, 1, 1)
        assert planar in content
        turned = content.replace(planar, struct.pack("<HHIH", 274, 3, 1, orientation))
        assert worst(read(turned), PICTURE) == 0
        assert read(turned, "within", 64).shape == (48, 64, 3)


@pytest.mark.parametrize("full", [PICTURE, sensed(PICTURE, 12), FLOATS], ids=["8", "12", "float"])
@pytest.mark.parametrize("marks", [{}, {"subfiletype": 1}, {"subfiletype": 1, "subifds": 1}])
@pytest.mark.parametrize("options", [{}, {"bigtiff": True}, {"byteorder": ">"}])
def test_a_tiff_gives_the_picture_behind_its_thumbnail(full, marks, options):
    content = tiff_pages((THUMBNAIL, marks), (full, {}), **options)
    assert worst(read(content), PICTURE) == 0
    assert facts_of(io.BytesIO(content)).long_side == 128
    assert worst(read(content, decoding=1), THUMBNAIL) == 0
    assert facts_of(io.BytesIO(content), 1).long_side == 32


def test_a_thumbnail_lends_its_camera_and_orientation():
    marks = {"subfiletype": 1, "subifds": 1, "extratags": [(274, "H", 1, 6), (271, "s", 0, "Make")]}
    content = tiff_pages((np.rot90(THUMBNAIL), marks), (np.rot90(PICTURE), {}))
    assert worst(read(content), PICTURE) == 0
    assert facts_of(io.BytesIO(content)).camera == "Make"


@pytest.mark.parametrize("second", [scene(1), THUMBNAIL, scene(1, 100, 140), scene(1, 600, 300)])
def test_other_tiffs_of_several_pages_give_the_first(second):
    assert worst(read(tiff_pages((PICTURE, {}), (second, {}))), PICTURE) == 0


def test_a_heic_is_read_from_its_picture_and_not_its_thumbnail():
    content = encoded(scene(0, 384, 512), "HEIF", quality=90, thumbnails=[128])
    small, whole = Image.open(io.BytesIO(content)), Image.open(io.BytesIO(content))
    small.draft(None, (64, 64))
    assert worst(read(content, "square", 32), read(whole, "square", 32)) == 0
    assert worst(read(content, "square", 32, decoding=1), read(small, "square", 32)) == 0


def test_a_profile_is_judged_by_what_it_does():
    light = profiles.srgb_to_linear(PICTURE / 255)
    assert gap(read(encoded(np.rint(light * 255).astype("u1"), icc_profile=LINEAR)), PICTURE) < 1
    for samples in (np.rint(light * 65535).astype("u2"), light.astype("f4")):
        assert worst(read(tiff(samples, iccprofile=LINEAR)), PICTURE) <= 1


def test_an_srgb_profile_costs_no_conversion(monkeypatch):
    srgb = profiles.profile(profiles.SRGB, profiles.srgb_to_linear, "sRGB IEC61966-2.1")
    assert colour.is_srgb(srgb)
    monkeypatch.delattr(ImageCms.ImageCmsTransform, "apply")
    assert worst(read(encoded(PICTURE, icc_profile=srgb)), PICTURE) == 0


@pytest.mark.parametrize("kind", ["PNG", "AVIF", "HEIF"])
def test_colour_spaces_given_by_codes(kind):
    def from_pq(signal):
        nits = np.geomspace(1e-6, 10_000, 9999)
        power = (nits / 10_000) ** 0.1593017578125
        signals = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
        return np.interp(signal, signals, nits) / 203

    def from_hlg(signal):
        light = np.linspace(0, 1, 99_999)
        bright = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
        signals = np.where(light <= 1 / 12, np.sqrt(3 * light), bright)
        return (np.interp(signal, signals, light) / np.interp(0.75, signals, light)) ** 1.2

    assert gap(read(coded(IN_P3, kind, 12, 13)), PICTURE) < 2 < 5 < gap(IN_P3, PICTURE)
    for transfer, to_linear in ((16, from_pq), (18, from_hlg)):
        stored = profiles.converted(PICTURE, profiles.BT_2020, to_linear)
        assert gap(read(coded(stored, kind, 9, transfer)), PICTURE) < 4 < 15 < gap(stored, PICTURE)
    for codes in ((1, 13), (2, 2), (1, 1), (6, 6)):
        content = coded(PICTURE, kind, *codes)
        assert worst(read(content), read(content, decoding=1)) == 0


def test_a_camera_set_to_adobe_rgb():
    assert gap(read(camera_jpeg(IN_ADOBE_RGB, "R03", 65535)), PICTURE) < 1.5
    assert gap(read(camera_jpeg(PICTURE, "R98", 1)), PICTURE) < 1
    assert gap(read(camera_jpeg(PICTURE, "R03", 1)), PICTURE) < 1


def test_decoding_1_gives_the_pixels_of_the_first_release():
    grey, colours = sensed(GREY, 12), sensed(PICTURE, 12)
    for content, expected in (
        (by_opencv(grey, ".png"), np.rint(grey / 257)),
        (by_opencv(colours, ".png"), colours >> 8),
        (by_opencv(colours, ".tiff"), colours >> 8),
        (tiff(GREY * np.uint16(257), photometric="miniswhite"), GREY),
        (encoded(PICTURE, icc_profile=LINEAR), PICTURE),
        (coded(IN_P3, "PNG", 12, 13), IN_P3),
        (tiff(FLOATS), PICTURE),  # which it refused
    ):
        assert worst(read(content, decoding=1), expected) == 0
    for content in (camera_jpeg(IN_ADOBE_RGB, "R03", 65535), coded(IN_P3, "AVIF", 12, 13)):
        assert worst(read(content, decoding=1), Image.open(io.BytesIO(content))) == 0


@given(SEEDS, st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP"]), st.booleans(), st.integers(8, 200))
def test_both_decodings_agree_on_ordinary_photos(seed, kind, has_profile, side):
    profile = profiles.profile(profiles.DISPLAY_P3, profiles.srgb_to_linear) * has_profile
    content = encoded(scene(seed) // (1 + seed % 9), kind, icc_profile=profile)
    assert worst(read(content, "within", side), read(content, "within", side, decoding=1)) == 0


def test_pictures_in_memory_are_decoded_as_their_files_are():
    grey, colours = sensed(GREY, 12), sensed(PICTURE, 12)
    files = [by_opencv(grey, ".png"), by_opencv(colours, ".png"), by_opencv(colours, ".tiff")]
    files += [encoded(PICTURE, icc_profile=LINEAR), camera_jpeg(IN_ADOBE_RGB, "R03", 65535)]
    files += [coded(IN_P3, kind, 12, 13) for kind in ("PNG", "AVIF", "HEIF")]
    pairs = [(Image.open(io.BytesIO(content)), content) for content in files] + [(grey, files[0])]
    for picture, content in pairs:
        for options in ({"decoding": 1}, {}, {"least_bits": 14}):
            assert worst(read(opened_picture(picture)[0], **options), read(content, **options)) == 0
    # These two are one picture today, but not to decoding 1: the cache must tell them apart.
    assert opened_picture(grey)[1] != opened_picture(GREY)[1]
    assert opened_picture(PICTURE)[1] == opened_picture(Image.fromarray(PICTURE))[1]


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (MemoryError(), "ran out of memory: close"),
        (OSError("out of memory when reading image file"), "ran out of memory"),
        (OSError(errno.EIO, "Input/output error"), "Input/output error: check the drive"),
        (
            ImportError("liblcms2.so.2: not found", name="_imagingcms"),
            "_imagingcms cannot be loaded",
        ),
    ],
)
def test_a_fault_of_the_computer_is_not_blamed_on_the_photo(monkeypatch, error, reason):
    def fail(image):
        raise error

    monkeypatch.setattr(ImageFile.ImageFile, "load", fail)
    with pytest.raises(UnreadablePhotoError, match=reason):
        read(encoded(PICTURE))


SMALL = scene(0, 12, 16)
TO_DAMAGE = [
    tiff(SMALL / np.float32(255)),
    tiff(sensed(SMALL, 12)),
    tiff_pages((SMALL[::2, ::2], {"subfiletype": 1, "subifds": 1}), (SMALL, {})),
    with_chunk(by_opencv(sensed(SMALL, 12), ".png"), b"sBIT", b"\x0c" * 3),
    coded(SMALL, "AVIF", 12, 13),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("sound", TO_DAMAGE, ids=range(len(TO_DAMAGE)))
@given(SEEDS)
def test_a_damaged_header_gives_pixels_with_facts_or_one_line(sound, seed):
    content, random = bytearray(sound), np.random.default_rng(seed)
    content[random.integers(min(300, len(content)))] = random.integers(256)
    try:
        outcome = read(bytes(content), "square", 8).shape
    except UnreadablePhotoError as error:
        outcome = str(error)
    if outcome == (8, 8, 3):
        assert facts_of(io.BytesIO(content)).short_side > 0
    else:
        assert outcome.count("\n") == outcome.count("computer") == 0
