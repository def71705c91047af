"""Each descriptor on one thread, against the peers that compute the same values.

python -m benchmarks.descriptors [PHOTO]
"""

import sys

import cv2
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks import references
from benchmarks.harness import DATA, best_time, header, row
from handlens import descriptors

SIZES = {"128x128": (128, 128), "512x512": (512, 512), "12 MP": (3000, 4000)}
KERNELS = descriptors.gabor_kernels()
#: Name, peer, whether it takes colour, our call, the peer's call, and how far they may differ.
CASES = [
    (
        "GLCM, 6 statistics",
        "scikit-image",
        False,
        lambda grey: descriptors.glcm_statistics(grey, statistics=references.SKIMAGE_STATISTICS),
        references.glcm,
        1e-6,
    ),
    (
        "GLCM, 13 statistics",
        "mahotas",
        False,
        lambda grey: descriptors.glcm_statistics(grey, statistics=descriptors.GLCM_STATISTICS[:13]),
        references.haralick,
        1e-6,
    ),
    (
        "LBP histogram",
        "scikit-image",
        False,
        lambda grey: descriptors.lbp_histogram(grey, method="basic"),
        references.lbp,
        0.05,  # scikit-image breaks ties by rounding error
    ),
    (
        "colour moments",
        "SciPy",
        True,
        descriptors.colour_moments,
        lambda picture: references.moments(picture.reshape(-1, 3)),
        1e-6,
    ),
    (
        "40 Gabor magnitudes",
        "OpenCV",
        False,
        descriptors.gabor_magnitudes,
        lambda grey: references.gabor(grey, KERNELS),
        1e-2,
    ),
    ("HOG", "scikit-image", False, descriptors.hog_blocks, references.hog, 1e-5),
    (
        "Haar band statistics",
        "PyWavelets",
        False,
        descriptors.haar_statistics,
        lambda grey: references.haar(grey, np.float32),  # its faster type
        1e-3,
    ),
]


def middle(photo, rows, columns):
    """Return the photo's middle at its own resolution, mirrored outwards if it is too small."""
    above, beside = max(0, rows - photo.shape[0]), max(0, columns - photo.shape[1])
    photo = np.pad(photo, [(above, above), (beside, beside), (0, 0)], "symmetric")
    top, left = (photo.shape[0] - rows) // 2, (photo.shape[1] - columns) // 2
    return photo[top : top + rows, left : left + columns].copy()


def compare(ours, peer, picture, tolerance):
    np.testing.assert_allclose(ours(picture).values, peer(picture), tolerance, tolerance)
    own_time, peer_time = best_time(lambda: ours(picture)), best_time(lambda: peer(picture))
    return f"{peer_time / own_time:.1f}x ({float(format(own_time * 1000, '.2g')):g} ms)"


def main():
    path = sys.argv[1] if len(sys.argv) > 1 else DATA / "uci-rice-leaf/Leaf smut/DSC_0313.JPG"
    photo = np.asarray(Image.open(path).convert("RGB"))
    cv2.setNumThreads(1)
    header("descriptor", "peer", *SIZES)
    with threadpool_limits(1):
        for name, peer_name, colour, ours, peer, tolerance in CASES:
            source = photo if colour else cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)[:, :, None]
            pictures = (middle(source, *size).squeeze() for size in SIZES.values())
            row(name, peer_name, *(compare(ours, peer, picture, tolerance) for picture in pictures))


if __name__ == "__main__":
    main()
