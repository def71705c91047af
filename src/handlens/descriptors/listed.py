"""The descriptors that suit any subject, as the catalog lists them."""

from handlens.descriptors import wording
from handlens.descriptors.close_ups import dinov2_close_ups
from handlens.descriptors.colour import colour_histogram, colour_moments
from handlens.descriptors.descriptor import EMBEDDING, Descriptor
from handlens.descriptors.embedding import dinov2_class, dinov2_embedding, dinov2_zones
from handlens.descriptors.gabor import gabor_magnitudes, gabor_statistics
from handlens.descriptors.glcm import glcm_statistics
from handlens.descriptors.hog import hog_blocks
from handlens.descriptors.lbp import lbp_histogram
from handlens.descriptors.marks import mark_in_words, small_marks
from handlens.descriptors.shape import contour_shape, hu_moments, region_shape
from handlens.descriptors.wavelet import haar_statistics

_LENGTHS = ("width", "height", "major_axis", "minor_axis", "equivalent_diameter", "perimeter")
_REGION_SIZES = {"region_area": 2, **{f"region_{name}": 1 for name in _LENGTHS}}
_CONTOUR_SIZES = {"contour_mean_area": 2, "contour_mean_perimeter": 1}

GENERAL = {
    "colour_moments": Descriptor(
        (colour_moments,), "ColourMoments", "colour", "colour moments", wording.colour_moment
    ),
    "colour_histogram": Descriptor(
        (colour_histogram,), "ColourHistogram", "colour", "colour histograms", wording.colour_share
    ),
    "glcm_statistics": Descriptor(
        (glcm_statistics,),
        "GLCMStatistics",
        "texture",
        "grey-level co-occurrence statistics",
        wording.co_occurrence,
    ),
    "lbp_histogram": Descriptor(
        (lbp_histogram,), "LBPHistogram", "texture", "local binary patterns", wording.local_pattern
    ),
    "hog_blocks": Descriptor(
        (hog_blocks,), "HOGBlocks", "layout", "histograms of oriented gradients", wording.edges
    ),
    "gabor_magnitudes": Descriptor(
        (gabor_magnitudes,), "GaborMagnitudes", "texture", "Gabor magnitudes"
    ),
    "gabor_statistics": Descriptor(
        (gabor_statistics,),
        "GaborStatistics",
        "texture",
        "Gabor filter statistics",
        wording.stripes,
    ),
    "haar_statistics": Descriptor(
        (haar_statistics,),
        "HaarStatistics",
        "texture",
        "Haar wavelet statistics",
        wording.wavelet_band,
    ),
    "hu_moments": Descriptor((hu_moments,), "HuMoments", "shape", "Hu moments", wording.shape),
    "contour_shape": Descriptor(
        (contour_shape,), "ContourShape", "shape", "contour shape", wording.shape, _CONTOUR_SIZES
    ),
    "region_shape": Descriptor(
        (region_shape,), "RegionShape", "shape", "region shape", wording.shape, _REGION_SIZES
    ),
    "small_marks": Descriptor(
        (small_marks,),
        "SmallMarks",
        "marks",
        "the strongest spots and lines in 16 x 16 tiles at up to 2,048 pixels",
        mark_in_words,
    ),
    "dinov2_close_ups": Descriptor(
        (dinov2_close_ups,),
        "DINOv2CloseUps",
        EMBEDDING,
        "the embedding of four close-ups of its most striking spots",
    ),
    "dinov2_embedding": Descriptor(
        (dinov2_embedding,), "DINOv2Embedding", EMBEDDING, "a frozen DINOv2-small embedding"
    ),
    "dinov2_class": Descriptor(
        (dinov2_class,), "DINOv2Class", EMBEDDING, "the class token of a frozen DINOv2-small"
    ),
    "dinov2_zones": Descriptor(
        (dinov2_zones,), "DINOv2Zones", EMBEDDING, "its patch tokens pooled by zone"
    ),
}
