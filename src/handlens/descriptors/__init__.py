"""Descriptors as plain functions: a picture and an optional mask in, named values out.

The applications' descriptors, such as `spot_sizes`, are here too. They load on first use.
"""

from collections.abc import Callable

from handlens.catalog import DESCRIPTORS
from handlens.descriptors.close_ups import dinov2_close_ups
from handlens.descriptors.colour import colour_histogram, colour_moments
from handlens.descriptors.embedding import dinov2_class, dinov2_embedding, dinov2_zones
from handlens.descriptors.features import Features
from handlens.descriptors.gabor import gabor_kernels, gabor_magnitudes, gabor_statistics
from handlens.descriptors.glcm import GLCM_STATISTICS, glcm_matrix, glcm_statistics
from handlens.descriptors.hog import hog_blocks
from handlens.descriptors.lbp import lbp_codes, lbp_histogram
from handlens.descriptors.marks import small_marks
from handlens.descriptors.shape import contour_shape, hu_moments, region_shape
from handlens.descriptors.wavelet import haar_statistics

__all__ = [
    "GLCM_STATISTICS",
    "Features",
    "colour_histogram",
    "colour_moments",
    "contour_shape",
    "dinov2_class",
    "dinov2_close_ups",
    "dinov2_embedding",
    "dinov2_zones",
    "gabor_kernels",
    "gabor_magnitudes",
    "gabor_statistics",
    "glcm_matrix",
    "glcm_statistics",
    "haar_statistics",
    "hog_blocks",
    "hu_moments",
    "lbp_codes",
    "lbp_histogram",
    "region_shape",
    "small_marks",
]


def __getattr__(name: str) -> Callable[..., Features]:
    if name not in DESCRIPTORS:
        raise AttributeError(f"module 'handlens.descriptors' has no attribute '{name}'")
    return DESCRIPTORS[name].function


def __dir__() -> list[str]:
    return sorted({*__all__, *DESCRIPTORS})
