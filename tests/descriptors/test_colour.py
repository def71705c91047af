import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from skimage import color

from benchmarks import references
from handlens.descriptors import colour_histogram, colour_moments
from tests.helpers import SEEDS, blob, pictures, scene


@given(pictures(2, colour=True), SEEDS, st.booleans())
def test_moments_agree_with_scipy(picture, seed, masked):
    mask = blob(picture.shape, seed) if masked else None
    samples = picture[mask] if masked else picture.reshape(-1, 3)
    assume(samples.std(axis=0).all())
    np.testing.assert_allclose(
        colour_moments(picture, mask), references.moments(samples), 1e-9, 1e-9
    )


def test_a_flat_channel_has_no_spread_or_shape():
    assert colour_moments([[7, 7]], space="grey").values.tolist() == [7, 0, 0, 0]


@pytest.mark.parametrize(
    ("space", "convert"),
    [
        ("hsv", lambda rgb: color.rgb2hsv(rgb) * [180, 255, 255]),
        ("lab", lambda rgb: color.rgb2lab(rgb) * [2.55, 1, 1] + [0, 128, 128]),
        ("ycbcr", lambda rgb: color.rgb2ypbpr(rgb) * 255 + [0, 128, 128]),
    ],
)
def test_each_space_has_the_documented_scale(space, convert):
    picture = scene()
    means = colour_moments(picture, space=space).values[::4]
    np.testing.assert_allclose(means, convert(picture).mean(axis=(0, 1)), atol=0.6)


@given(pictures(colour=True), SEEDS, st.integers(1, 30))
def test_histograms_agree_with_whole_number_binning(picture, seed, bins):
    mask = blob(picture.shape, seed)
    cells = picture[mask].astype(int) * bins // 256
    joint = np.zeros((bins,) * 3)
    np.add.at(joint, tuple(cells.T), 1 / len(cells))
    np.testing.assert_allclose(
        colour_histogram(picture, mask, bins=bins, joint=True), joint.ravel()
    )
    margins = [joint.sum(axis=axes) for axes in ((1, 2), (0, 2), (0, 1))]
    np.testing.assert_allclose(colour_histogram(picture, mask, bins=bins), np.ravel(margins))


@given(st.integers(0, 255), st.integers(0, 255), st.integers(1, 256))
def test_every_level_falls_in_its_bin_of_a_range(one, other, bins):
    lowest, highest = sorted((one, other))
    span = highest - lowest + 1
    expected = np.bincount(np.arange(span) * bins // span, minlength=bins) / span
    found = colour_histogram([range(256)], space="grey", bins=bins, ranges=[(lowest, highest)])
    np.testing.assert_allclose(found, expected)


def test_joint_names_follow_the_channels():
    options = {"space": "hsv", "bins": 3, "channels": ["saturation", "hue"], "joint": True}
    assert colour_histogram([[[0, 255, 0]]], **options)["hsv_saturation2_hue1"] == 1
