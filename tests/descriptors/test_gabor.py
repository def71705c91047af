import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from handlens.descriptors import gabor_kernels, gabor_magnitudes, gabor_statistics
from tests.helpers import blob, pictures, scene


def test_the_kernels_are_liu_and_wechslers():
    sigma = 2 * np.pi
    for index, kernel in enumerate(gabor_kernels()):
        frequency, angle = np.pi / 2 / np.sqrt(2) ** (index // 8), np.pi * (index % 8) / 8
        rows, columns = np.indices(kernel.shape) - len(kernel) // 2
        ratio = (frequency / sigma) ** 2
        wave = np.exp(1j * frequency * (columns * np.cos(angle) + rows * np.sin(angle)))
        published = (
            ratio * np.exp(-ratio * (rows**2 + columns**2) / 2) * (wave - np.exp(-(sigma**2) / 2))
        )
        np.testing.assert_allclose(kernel, published, atol=2e-3 * ratio)
        assert abs(kernel.sum()) < 1e-5


@settings(max_examples=20)
@given(pictures(), st.integers(1, 5), st.integers(1, 8), st.integers(1, 9))
def test_magnitudes_agree_with_scipys_convolution(picture, scales, orientations, step):
    expected = [
        signal.fftconvolve(np.pad(picture * 1.0, len(kernel) // 2, "symmetric"), kernel, "valid")
        for kernel in gabor_kernels(scales=scales, orientations=orientations)
    ]
    found = gabor_magnitudes(picture, scales=scales, orientations=orientations, step=step)
    np.testing.assert_allclose(found, np.abs(expected)[:, ::step, ::step].ravel(), atol=1e-3)


def test_stripes_excite_their_own_filter():
    stripes = np.tile([255, 255, 0, 0], (64, 16))
    features = gabor_statistics(stripes)
    assert features.names[features.values.argmax()] == "gabor_scale0_angle0_mean"


def test_statistics_are_taken_inside_the_mask():
    picture, mask = scene(), blob((96, 128), 0)
    inside = gabor_magnitudes(picture, mask).values.reshape(40, 24, 32)[:, mask[::4, ::4]]
    expected = np.stack([inside.mean(axis=1), inside.std(axis=1)], axis=1)
    np.testing.assert_allclose(gabor_statistics(picture, mask), expected.ravel(), 1e-5)
