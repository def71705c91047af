import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import references
from handlens.descriptors import hog_blocks
from handlens.descriptors.hog import HOG_NORMS
from tests.helpers import pictures


@given(
    pictures(24, 50),
    st.sampled_from([1, 4, 6, 8, 9, 12, 18]),
    st.tuples(st.integers(1, 8), st.integers(1, 8)),
    st.tuples(st.integers(1, 3), st.integers(1, 3)),
    st.sampled_from(HOG_NORMS),
)
def test_agrees_with_scikit_image(picture, orientations, cell, block, norm):
    found = hog_blocks(picture, orientations=orientations, cell=cell, block=block, norm=norm)
    np.testing.assert_allclose(
        found, references.hog(picture, orientations, cell, block, norm), atol=1e-6
    )


def test_a_horizontal_edge_votes_for_ninety_degrees():
    picture = np.repeat([0, 0, 90, 90], 4).reshape(4, 4)
    features = hog_blocks(picture, orientations=4, cell=(4, 4), block=(1, 1))
    assert features["hog_row0_column0_cell0_bin2"] == pytest.approx(1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (2, 2)])
def test_the_thinnest_pictures(shape):
    assert not hog_blocks(np.full(shape, 9), cell=(1, 1), block=(1, 1)).values.any()
