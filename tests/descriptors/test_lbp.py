import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import feature

from handlens.descriptors import lbp_codes, lbp_histogram
from tests.helpers import SEEDS, blob, pictures

METHODS = {
    "basic": "default",
    "uniform": "uniform",
    "uniform-oriented": "nri_uniform",
    "rotation-invariant": "ror",
}
RADII = st.sampled_from([0.5, 1, 1.5, 2, 3, 4.2])


def test_bits_run_anticlockwise_from_the_right():
    picture = [[0, 9, 0], [0, 5, 9], [0, 0, 0]]
    assert lbp_codes(picture, points=4, method="basic").tolist() == [
        [-1] * 3,
        [-1, 0b0011, -1],
        [-1] * 3,
    ]


@pytest.mark.parametrize("method", METHODS)
@given(pictures(11), st.sampled_from([4, 7, 8, 12, 16, 24, 32]), RADII)
def test_codes_agree_with_scikit_image_except_at_ties(method, picture, points, radius):
    points = points if method == "uniform" else min(points, 12)
    codes = lbp_codes(picture, points=points, radius=radius, method=method)
    rows, columns = np.nonzero(codes >= 0)
    angles = 2 * np.pi * np.arange(points)[:, None] / points
    down, right = np.round([-radius * np.sin(angles), radius * np.cos(angles)], 5)
    samples = ndimage.map_coordinates(picture * 1.0, [rows + down, columns + right], order=1)
    between_pixels = (down % 1 != 0) | (right % 1 != 0)
    clear = ~(between_pixels & (np.abs(samples - picture[rows, columns]) < 1e-4)).any(axis=0)
    expected = feature.local_binary_pattern(picture, points, radius, METHODS[method])
    np.testing.assert_array_equal(codes[rows, columns][clear], expected[rows, columns][clear])
    assert len(rows) >= (picture.shape[0] - 10) * (picture.shape[1] - 10)


@given(st.integers(0, 255), st.integers(2, 32), RADII)
def test_a_flat_area_is_all_ties(level, points, radius):
    features = lbp_histogram(np.full((12, 12), level), points=points, radius=radius)
    assert features[f"lbp_code{points}"] == 1


@given(pictures(8), st.integers(1, 100))
def test_brightness_and_quarter_turns_change_no_code(picture, lift):
    picture = picture // 2
    codes = lbp_codes(picture, points=16, radius=2)
    np.testing.assert_array_equal(lbp_codes(picture + lift, points=16, radius=2), codes)
    np.testing.assert_array_equal(
        lbp_codes(np.rot90(picture), points=16, radius=2), np.rot90(codes)
    )


@given(
    pictures(), SEEDS, st.sampled_from(list(METHODS)), RADII, st.tuples(*[st.integers(1, 7)] * 2)
)
def test_grid_histograms_count_the_codes(picture, seed, method, radius, grid):
    mask, options = blob(picture.shape, seed), {"method": method, "radius": radius}
    codes = lbp_codes(picture, mask, **options)
    features = lbp_histogram(picture, mask, grid=grid, **options)
    found = features.values.reshape(*grid, -1)
    bins = np.array([int(name.removeprefix("code")) for name in features.axes[-1]])
    rows, columns = (
        np.indices(picture.shape)
        * np.reshape(grid, (2, 1, 1))
        // np.reshape(picture.shape, (2, 1, 1))
    )
    for row, column in np.ndindex(grid):
        in_cell = codes[(rows == row) & (columns == column) & (codes >= 0)]
        np.testing.assert_allclose(
            found[row, column], (in_cell == bins[:, None]).sum(1) / max(len(in_cell), 1)
        )


@pytest.mark.parametrize(("method", "bins"), list(zip(METHODS, [256, 10, 59, 36], strict=True)))
def test_number_of_bins(method, bins):
    assert len(lbp_histogram([[0]], method=method)) == bins
