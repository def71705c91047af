"""IRRI's classes of length and shape, which are defined for brown rice."""

from bisect import bisect_left

FOR_BROWN_RICE = (
    "IRRI's classes are for brown rice: paddy measures longer, and milled rice shorter."
)


def length_class(millimetres: float) -> str:
    """The length is rounded to 0.01 mm, and each class includes its upper limit."""
    names = "short", "medium", "long", "extra long"
    return names[bisect_left((5.5, 6.6, 7.5), round(millimetres, 2))]


def shape_class(ratio: float) -> str:
    """The ratio is rounded to one decimal, which closes the gaps between the bands."""
    return ("round", "bold", "medium", "slender")[bisect_left((1.0, 2.0, 3.0), round(ratio, 1))]
