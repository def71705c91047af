"""What holds for every descriptor."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from handlens import HandlensError, descriptors
from handlens.catalog import DESCRIPTORS
from tests.helpers import ROOT, SEEDS, blob, pictures, python, scene

FUNCTIONS = [item.function for name, item in DESCRIPTORS.items() if not name.startswith("dinov2")]
each = pytest.mark.parametrize("function", FUNCTIONS)


@each
@settings(max_examples=15)
@given(pictures(16, colour=True), SEEDS)
def test_what_lies_outside_the_mask_changes_nothing(function, picture, seed):
    mask = blob(picture.shape, seed)
    other = np.where(mask[:, :, None], picture, 255 - picture)
    np.testing.assert_array_equal(function(picture, mask), function(other, mask))


@each
@settings(max_examples=25)
@given(pictures(1, 20), SEEDS)
def test_tiny_flat_and_empty_inputs_give_finite_named_values(function, picture, seed):
    if function is descriptors.hog_blocks and min(picture.shape) < 16:
        with pytest.raises(HandlensError, match="at least one block"):
            function(picture)
        return
    for mask in (None, np.zeros(picture.shape, bool), blob(picture.shape, seed)):
        features = function(picture, mask)
        assert np.isfinite(features.values).all()
        assert len(set(features.names)) == len(features.values) > 0


@each
def test_an_empty_mask_gives_zeros_and_a_full_one_changes_nothing(function):
    picture = scene()
    assert not function(picture, np.zeros(picture.shape[:2])).values.any()
    np.testing.assert_allclose(
        function(picture, np.ones(picture.shape[:2])), function(picture), 1e-12
    )


@each
def test_memory_layout_and_mask_type_do_not_matter(function):
    picture, mask = scene()[::-2, ::3], blob((96, 128), 0)[::-2, ::3]
    expected = function(picture.copy(), mask.copy())
    locked = np.asfortranarray(picture)
    locked.flags.writeable = False
    by_pillow = np.asarray(Image.fromarray(mask.copy()))
    for pair in ((picture, mask), (locked, mask * np.uint8(2)), (picture / 255, by_pillow)):
        np.testing.assert_array_equal(function(*pair), expected)


@each
def test_a_mask_of_another_shape_is_refused(function):
    with pytest.raises(HandlensError, match=r"mask has shape \(3, 3\)"):
        function(scene(), np.ones((3, 3)))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("colour_moments", {"space": "xyz"}, "space must be one of grey, rgb"),
        ("colour_histogram", {"bins": 0}, "bins must be a whole number from 1 to 256"),
        ("colour_histogram", {"channels": ["hue"]}, "channels must be one of red"),
        ("colour_histogram", {"ranges": [(0, 9)]}, "for each channel"),
        ("glcm_statistics", {"offsets": (0, 1)}, r"each offset must be a pair \(rows, columns\)"),
        ("glcm_statistics", {"levels": 300}, "levels must be"),
        ("glcm_statistics", {"statistics": "contrast"}, "must be a list"),
        ("lbp_histogram", {"points": 24, "method": "basic"}, "from 2 to 16"),
        ("lbp_histogram", {"radius": float("nan")}, "radius must be"),
        ("hog_blocks", {"cell": 8}, "cell must be a pair"),
        ("gabor_magnitudes", {"step": 0}, "step must be"),
    ],
)
def test_a_wrong_option_states_the_fix(name, options, message):
    with pytest.raises(HandlensError, match=message):
        getattr(descriptors, name)(scene(), **options)


def test_features_by_name():
    features = descriptors.colour_moments([[0, 4]], space="grey")
    assert features["grey_level_mean"] == features.as_dict()["grey_level_std"] == 2
    assert repr(features).startswith("Features(grey_level_mean=2, ")
    with pytest.raises(KeyError):
        features["mean"]


def test_no_kernel_reads_out_of_bounds(tmp_path):
    """Run the descriptors' own tests again, compiled with bounds checks."""
    folder = ROOT / "tests" / "descriptors"
    code = "import sys, pytest; sys.exit(pytest.main(sys.argv[1:]))"
    chosen = "not out_of_bounds and not test_embedding and not test_weights"
    result = python(
        code, folder, "-xq", "-n0", "-k", chosen, NUMBA_BOUNDSCHECK=1, NUMBA_CACHE_DIR=tmp_path
    )
    assert result.returncode == 0, result.stdout


@given(pictures(), SEEDS, st.integers(1, 3))
def test_the_short_cut_for_black_rows_changes_nothing(picture, seed, reach):
    picture = picture * blob((len(picture), 1), seed)
    everywhere = np.ones(picture.shape, bool)  # a mask turns the short cut off
    for function, options in (
        (descriptors.glcm_matrix, {"offsets": [(0, reach), (reach, -50), (-reach, 1), (1, 0)]}),
        (descriptors.lbp_histogram, {"radius": reach, "grid": (2, 7), "method": "basic"}),
    ):
        np.testing.assert_array_equal(
            function(picture, **options), function(picture, everywhere, **options)
        )
