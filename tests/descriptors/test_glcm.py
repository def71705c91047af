import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import feature

from benchmarks import references
from handlens.descriptors import GLCM_STATISTICS, glcm_matrix, glcm_statistics
from tests.helpers import SEEDS, blob, pictures

OFFSETS = st.lists(st.tuples(st.integers(-5, 5), st.integers(-5, 5)), min_size=1, max_size=9)


def test_haralicks_own_example():
    picture = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]]) * 64
    expected = [[4, 2, 1, 0], [2, 4, 0, 0], [1, 0, 6, 1], [0, 0, 1, 2]]
    assert glcm_matrix(picture, offsets=[(0, 1)], levels=4).tolist() == [expected]


@given(pictures(most=12), SEEDS, OFFSETS, st.integers(2, 256), st.booleans(), st.booleans())
def test_counts_equal_a_plain_loop(picture, seed, offsets, levels, symmetric, masked):
    mask = blob(picture.shape, seed) if masked else np.ones(picture.shape, bool)
    level = {(r, c): int(picture[r, c]) * levels // 256 for r, c in np.argwhere(mask).tolist()}
    expected = np.zeros((len(offsets), levels, levels), int)
    for matrix, (down, right) in zip(expected, offsets, strict=True):
        for (row, column), first in level.items():
            if (second := level.get((row + down, column + right))) is not None:
                matrix[first, second] += 1
                matrix[second, first] += symmetric
    options = {"offsets": offsets, "levels": levels, "symmetric": symmetric}
    np.testing.assert_array_equal(
        glcm_matrix(picture, mask if masked else None, **options), expected
    )


@settings(max_examples=20)
@given(pictures(4), st.booleans())
def test_statistics_agree_with_scikit_image(picture, symmetric):
    matrix = feature.graycomatrix(picture, [1], np.pi * np.arange(4) / 4, symmetric=symmetric)
    names = [*references.SKIMAGE_STATISTICS, "variance"]
    expected = [feature.graycoprops(matrix, name.replace("asm", "ASM"))[0] for name in names]
    found = glcm_statistics(picture, symmetric=symmetric, statistics=names, average=False)
    np.testing.assert_allclose(found, np.transpose(expected).ravel(), 1e-9, 1e-9)


@given(pictures(4))
def test_statistics_agree_with_mahotas(picture):
    found = glcm_statistics(picture, statistics=GLCM_STATISTICS[:13])
    np.testing.assert_allclose(found, references.haralick(picture), 1e-7, 1e-7)


@given(SEEDS)
def test_maximal_correlation_is_the_root_of_qs_second_eigenvalue(seed):
    picture = np.random.default_rng(seed).integers(0, 256, (20, 20), np.uint8)
    options = {"offsets": [(0, 1)], "levels": 6}
    shares = glcm_matrix(picture, **options)[0] / 760
    margin = shares.sum(axis=0)
    q = np.einsum("ik,jk,i,k->ij", shares, shares, 1 / margin, 1 / margin)
    found = glcm_statistics(picture, statistics=["maximal_correlation"], **options)
    assert found.values[0] == pytest.approx(np.sqrt(np.sort(np.linalg.eigvals(q).real)[-2]))


def test_offsets_without_a_pair_stay_out_of_the_average():
    assert glcm_statistics([[0, 3, 0]])["glcm_contrast"] == 9
