"""The values of the general descriptors in plain words. "{}" stands for the region."""

import re

from handlens.descriptors.descriptor import Options

_CHANNELS = {"value": "brightness", "a": "green-to-red balance", "b": "blue-to-yellow balance"}
_MOMENTS = {
    "mean": "Average",
    "std": "Variation in",
    "skewness": "Skew of",
    "kurtosis": "Outliers in",
}
#: Eight hues, by the range that they divide on OpenCV's scale.
_HUES = {
    (0, 180): "red-orange,yellow,green,blue-green,cyan-blue,blue,purple,pink-red",
    (0, 60): "red,rust,orange,straw,olive,yellow-green,light green,green",
}
_SATURATIONS = ("greyish", "pale", "strong", "vivid")
_BANDS = {
    "ll": "Overall level",
    "lh": "Horizontal grain",
    "hl": "Vertical grain",
    "hh": "Diagonal grain",
}
_BAND_FIGURES = {"mean": "balance", "magnitude": "strength", "std": "spread", "energy": "energy"}
_TEXTURES = {"asm": "uniformity", "information_1": "regularity", "information_2": "predictability"}


def colour_moment(name: str, options: Options) -> str:
    _, channel, moment = name.split("_")
    return f"{_MOMENTS[moment]} {_CHANNELS.get(channel, channel)} in the {{}}"


def colour_share(name: str, options: Options) -> str:
    hues = _HUES.get(tuple((options.get("ranges") or [(0, 180)])[0]))
    joint = re.fullmatch(r"hsv_hue(\d+)_saturation(\d+)", name)
    if joint and hues and options.get("bins") == 8:
        saturation, hue = _SATURATIONS[int(joint[2]) // 2], hues.split(",")[int(joint[1])]
        return f"Share of {saturation} {hue} in the {{}}"
    bands = re.findall(r"_([a-z]+?)(?:_bin)?(\d+)", name)
    words = " and ".join(f"{channel} band {int(band) + 1}" for channel, band in bands)
    return f"Share of {words} in the {{}}"


def co_occurrence(name: str, options: Options) -> str:
    statistic = name.removeprefix("glcm_")
    words = _TEXTURES.get(statistic, statistic).replace("_", " ")
    return f"Texture {words} over {glcm_distance(options)} px in the {{}}"


def glcm_distance(options: Options) -> int:
    """Return how many pixels apart the first pair of `glcm_statistics` lies."""
    return int(max(map(abs, options.get("offsets", [(0, 1)])[0])))


def local_pattern(name: str, options: Options) -> str:
    code = name.rpartition("code")[2]
    return f"Share of local pattern {code} at {options.get('radius', 1)} px in the {{}}"


def wavelet_band(name: str, options: Options) -> str:
    *_, channel, band, figure = name.split("_")
    channel = _CHANNELS.get(channel, channel)
    return f"{_BANDS[band]} of {channel} ({_BAND_FIGURES[figure]}) in the {{}}"


def stripes(name: str, options: Options) -> str:
    scale = int(name.split("_")[1].removeprefix("scale"))
    figure = "Strength" if name.endswith("mean") else "Patchiness"
    return f"{figure} of stripes {4 * 2 ** (scale / 2):.0f} px apart in the {{}}"


def edges(name: str, options: Options) -> str:
    row, column, _, direction = map(int, re.findall(r"\d+", name))
    width = 180 / options.get("orientations", 9)
    angle = (90 - width * (direction + 0.5)) % 180
    cell = f"row {row + 1}, column {column + 1}"
    return f"Edges at {angle:.0f} degrees near {cell} of a grid in the {{}}"


def shape(name: str, options: Options) -> str:
    if name == "contour_count":
        return "Number of pieces of the {}"
    kind, *words = name.split("_")
    form = {"region": "{}", "contour": "{} of a piece", "hu": "shape invariant {}"}[kind]
    return form.format(" ".join(words)).capitalize() + " of the {}"
