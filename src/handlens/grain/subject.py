"""The kernel as a subject: laid along its long axis. Saved models depend on these steps."""

import numpy as np

from handlens.extraction.steps import Step
from handlens.extraction.subject import Division, Subject
from handlens.grain.kernel import find_kernel
from handlens.grain.samples import kernels_in
from handlens.regions.cutout import Cutout, Region
from handlens.support.typed import Pixels


def single_kernel(picture: Pixels) -> Cutout:
    """Lay a kernel level on grey, stretched to 224 x 224 pixels.

    Its other regions: the `kernel` at 224 x 80, with its `base` and `tip`; its two `halves` above
    each other, twice as large; and its `outline` as photographed.
    """
    kernel = find_kernel(picture)
    flat, inside = kernel.laid(224, 80)
    double, columns = kernel.laid(448, 112)[0], np.arange(224)
    core = inside > 0.9
    masks = {"kernel": core, "base": core & (columns < 40), "tip": core & (columns >= 184)}
    return {
        "frame": Region(kernel.laid(224, 224)[0]),
        "halves": Region(np.vstack([double[:, :224], double[:, :223:-1]])),
        "outline": Region(kernel.picture, kernel.mask, kernel.zoom),
        **{name: Region(flat, mask) for name, mask in masks.items()},
    }


def _is_size_or_colour(step: Step, name: str) -> bool:
    """Kernels all look alike to the embedding, so these tell a strange one."""
    colours = ("lab_lightness_mean", "lab_lightness_std", "lab_a_mean", "lab_b_mean")
    return step.region == "outline" or (step.region == "kernel" and name in colours)


KERNEL = Subject(
    single_kernel,
    {
        "kernel": "kernel",
        "base": "blunt end",
        "tip": "pointed end",
        "halves": "kernel",
        "outline": "kernel",
    },
    "Each kernel was segmented, aligned on its long axis, set on a blank background",
    likeness=(_is_size_or_colour,),
    to_scale=True,
    division=Division(
        kernels_in,
        "grain",
        "there is one tray photo of {}, and grains of one photo share its light, so a score would "
        "flatter: add a second photo of each variety, and train again",
    ),
)
