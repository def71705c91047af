"""`handlens features --set leaf-26` against a plain loop, and against decoding alone.

python -m benchmarks.leaf_features [DATA]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DATA, HANDLENS, header, row, run, side_by_side


def decode(path):
    import numpy as np
    from PIL import Image, ImageOps

    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


def leaf_26(picture):
    """The same values from scikit-image, SciPy and OpenCV."""
    import cv2
    import numpy as np

    from benchmarks import references

    hsv = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)
    lesion = (hsv[:, :, 1] > 71) & (hsv[:, :, 0] <= 22)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) * lesion
    rgb, hue_saturation = picture[lesion], hsv[lesion][:, :2]
    histogram = np.histogram2d(*hue_saturation.T, 8, [(0, 23), (72, 256)])[0]
    outlines = cv2.findContours(lesion.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]
    return np.concatenate(
        [
            rgb.mean(axis=0),
            rgb.std(axis=0),
            hue_saturation.mean(axis=0),
            references.moments(grey[lesion][:, None])[1:],
            histogram.ravel() / histogram.sum(),
            np.mean(
                [[cv2.arcLength(outline, True), cv2.contourArea(outline)] for outline in outlines],
                axis=0,
            ),
            cv2.HuMoments(cv2.moments(grey)).ravel(),
            references.glcm(grey, ["contrast", "correlation", "energy", "homogeneity"], 3),
            references.lbp(grey),
        ]
    )


def main():
    if sys.argv[1:2] == ["--loop"]:
        for path in Path(sys.argv[2]).glob("*/*"):
            leaf_26(decode(path))
        return
    if sys.argv[1:2] == ["--decode"]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda path: decode(path).shape, Path(sys.argv[2]).glob("*/*")))
        return
    data = sys.argv[1] if len(sys.argv) > 1 else DATA / "uci-rice-leaf"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "leaf.csv")
        ours = [*HANDLENS, "features", data, "--set", "leaf-26", "-o", output, "--no-cache"]
        this = [sys.executable, "-m", __spec__.name]
        run(ours)  # compiles
        runs = side_by_side([ours, [*this, "--loop", data], [*this, "--decode", data]], 5)
    header("whole process", "seconds", "against handlens")
    names = ("handlens", "plain loop", "Pillow decoding alone, all cores")
    for name, one in zip(names, runs, strict=True):
        row(name, f"{one.seconds:.2f}", f"{one.seconds / runs[0].seconds:.2f}x")


if __name__ == "__main__":
    main()
