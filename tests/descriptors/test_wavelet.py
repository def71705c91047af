import numpy as np
from hypothesis import assume, given

from benchmarks import references
from handlens.descriptors import haar_statistics
from tests.helpers import SEEDS, blob, pictures


def test_one_block_by_eye():
    features = haar_statistics([[9, 5], [3, 1]])
    assert [features[f"haar_grey_level_{band}_mean"] for band in ("ll", "lh", "hl", "hh")] == [
        9,
        5,
        3,
        1,
    ]


@given(pictures(colour=True))
def test_agrees_with_pywavelets(picture):
    expected = [references.haar(picture[:, :, channel]) for channel in range(3)]
    np.testing.assert_allclose(
        haar_statistics(picture, space="rgb"), np.ravel(expected), 1e-9, 1e-9
    )


@given(pictures(4), SEEDS)
def test_only_blocks_wholly_inside_count(picture, seed):
    mask = blob(picture.shape, seed)
    even = np.pad(mask, [(0, side % 2) for side in mask.shape], "edge")
    blocks = even.reshape(len(even) // 2, 2, -1, 2).all(axis=(1, 3))
    assume(blocks.any())
    np.testing.assert_allclose(
        haar_statistics(picture, mask), references.haar(picture, inside=blocks), 1e-9, 1e-9
    )
