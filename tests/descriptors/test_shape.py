import cv2
import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import ConvexHull
from skimage import measure

from handlens.descriptors import contour_shape, hu_moments, region_shape, spot_sizes
from tests.helpers import SEEDS, blob, pictures


@given(pictures(6), SEEDS)
def test_hu_moments_agree_with_scikit_image(picture, seed):
    picture, mask = np.maximum(picture, 1), blob(picture.shape, seed)
    for weights, binary in ((picture * mask, False), (mask, True)):
        central = measure.moments_central(weights.T * 1.0)  # transposed: OpenCV's sign of hu_7
        expected = measure.moments_hu(measure.moments_normalized(central))
        scale = expected[0] ** np.array([1, 2, 3, 3, 6, 4, 6])
        found = hu_moments(picture, mask, binary=binary).values
        np.testing.assert_allclose(found / scale, expected / scale, 1e-6, 1e-9)


@given(pictures(6), SEEDS)
def test_a_region_agrees_with_scikit_image(picture, seed):
    mask = blob(picture.shape, seed)
    (region,) = measure.regionprops(mask.astype(int))
    corners = (region.coords[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(-1, 2)
    expected = {
        "area": region.area,
        "height": region.image.shape[0],
        "width": region.image.shape[1],
        "extent": region.extent,
        "major_axis": region.axis_major_length,
        "minor_axis": region.axis_minor_length,
        "eccentricity": region.eccentricity,
        "equivalent_diameter": region.equivalent_diameter_area,
        "solidity": region.area / ConvexHull(corners).volume,
    }
    features = region_shape(picture, mask)
    assert {name: features[f"region_{name}"] for name in expected} == pytest.approx(
        expected, abs=1e-6
    )


def test_two_rectangles_by_eye():
    picture = np.zeros((9, 12), np.uint8)
    picture[:3, :3] = picture[4:9, 5:12] = 200
    assert contour_shape(picture).values.tolist() == [2, (8 + 20) / 2, (4 + 24) / 2]
    assert region_shape(picture)["region_aspect_ratio"] == 12 / 9


def test_a_disc_is_rounder_than_a_bar():
    disc = cv2.circle(np.zeros((99, 99), np.uint8), (49, 49), 40, 1, -1)
    assert region_shape(disc)["region_circularity"] == pytest.approx(0.9, abs=0.03)
    assert region_shape(np.ones((5, 41), int))["region_circularity"] == pytest.approx(
        4 * np.pi * 160 / 88**2
    )


def test_spot_sizes_by_eye():
    picture = np.zeros((100, 100), np.uint8)
    picture[0, :2] = picture[10:13, :9] = picture[50:53, :9] = 1
    features = spot_sizes(picture).as_dict()
    assert [features[f"spots_count{size}"] for size in range(5)] == [1, 0, 0, 2, 0]
    assert (features["spots_share3"], features["spots_largest"]) == (54 / 56, 27)
    assert features["spots_elongation"] == pytest.approx(np.log(2 * 3 * 3) / 3)
