"""Descriptors as plain functions: a picture and an optional mask in, named values out."""

from collections.abc import Callable
from dataclasses import dataclass

from handlens.descriptors.colour import colour_histogram, colour_moments
from handlens.descriptors.embedding import dinov2_class, dinov2_embedding, dinov2_zones
from handlens.descriptors.face import face_pixels
from handlens.descriptors.features import Features
from handlens.descriptors.gabor import gabor_kernels, gabor_magnitudes, gabor_statistics
from handlens.descriptors.glcm import GLCM_STATISTICS, glcm_matrix, glcm_statistics
from handlens.descriptors.hog import hog_blocks
from handlens.descriptors.lbp import lbp_codes, lbp_histogram
from handlens.descriptors.pixels import packed_pixels
from handlens.descriptors.shape import contour_shape, hu_moments, region_shape
from handlens.descriptors.spots import spot_sizes
from handlens.descriptors.view_cues import view_cues
from handlens.descriptors.wavelet import haar_statistics


@dataclass(frozen=True)
class Descriptor:
    """A function that recipes may name, and the name of its scikit-learn transformer.

    Saved models hold the `version`. Values of a released version must stay computable.
    """

    function: Callable[..., Features]
    transformer: str
    version: int = 1


DESCRIPTORS = {
    descriptor.function.__name__: descriptor
    for descriptor in (
        Descriptor(colour_moments, "ColourMoments"),
        Descriptor(colour_histogram, "ColourHistogram"),
        Descriptor(glcm_statistics, "GLCMStatistics"),
        Descriptor(lbp_histogram, "LBPHistogram"),
        Descriptor(hog_blocks, "HOGBlocks"),
        Descriptor(gabor_magnitudes, "GaborMagnitudes"),
        Descriptor(gabor_statistics, "GaborStatistics"),
        Descriptor(haar_statistics, "HaarStatistics"),
        Descriptor(hu_moments, "HuMoments"),
        Descriptor(contour_shape, "ContourShape"),
        Descriptor(region_shape, "RegionShape"),
        Descriptor(spot_sizes, "SpotSizes"),
        Descriptor(dinov2_embedding, "DINOv2Embedding"),
        Descriptor(dinov2_class, "DINOv2Class"),
        Descriptor(dinov2_zones, "DINOv2Zones"),
        Descriptor(packed_pixels, "PackedPixels"),
        Descriptor(view_cues, "ViewCues"),
        Descriptor(face_pixels, "FacePixels"),
    )
}

__all__ = [
    "GLCM_STATISTICS",
    "Features",
    "colour_histogram",
    "colour_moments",
    "contour_shape",
    "dinov2_class",
    "dinov2_embedding",
    "dinov2_zones",
    "face_pixels",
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
    "packed_pixels",
    "region_shape",
    "spot_sizes",
    "view_cues",
]
