"""The descriptors as other libraries compute them. Tests and benchmarks compare with these."""

import cv2
import numpy as np
import pywt
from scipy import stats
from skimage import feature

SKIMAGE_STATISTICS = ["contrast", "dissimilarity", "homogeneity", "asm", "energy", "correlation"]


def moments(samples):
    """Mean, standard deviation, skewness and kurtosis of each column."""
    channels = [np.ascontiguousarray(channel, np.float64) for channel in samples.T]
    return np.ravel(
        [
            [channel.mean(), channel.std(), stats.skew(channel), stats.kurtosis(channel)]
            for channel in channels
        ]
    )


def glcm(grey, statistics=SKIMAGE_STATISTICS, distance=1):
    angles = np.pi * np.arange(4) / 4
    matrix = feature.graycomatrix(grey, [distance], angles, symmetric=True)
    names = [name.upper() if name == "asm" else name for name in statistics]
    return np.array([feature.graycoprops(matrix, name).mean() for name in names])


def haralick(grey):
    import mahotas

    return mahotas.features.haralick(grey, return_mean=True, use_x_minus_y_variance=True)


def lbp(grey, points=8, radius=1, method="default", bins=256):
    codes = feature.local_binary_pattern(grey, points, radius, method)
    inner = codes[radius:-radius, radius:-radius].astype(np.intp)
    return np.bincount(inner.ravel(), minlength=bins) / inner.size


def hog(grey, orientations=9, cell=(8, 8), block=(2, 2), norm="L2-Hys"):
    return feature.hog(grey, orientations, cell, block, norm)


def haar(plane, dtype=np.float64, inside=...):
    low, details = pywt.dwt2(plane.astype(dtype), "haar")
    bands = [band[inside] for band in (low, *details)]
    return np.ravel(
        [[band.mean(), np.abs(band).mean(), band.std(), (band**2).mean()] for band in bands]
    )


def gabor(grey, kernels, step=4):
    plane = grey.astype(np.float32)
    maps = []
    for kernel in kernels:
        real, imaginary = (
            cv2.filter2D(plane, -1, part.astype(np.float32), borderType=cv2.BORDER_REFLECT)
            for part in (kernel.real, kernel.imag)
        )
        maps.append(np.hypot(real[::step, ::step], imaginary[::step, ::step]))
    return np.ravel(maps)
