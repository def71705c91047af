"""Measurements' names in plain words."""

import re

_PLACES = {
    "frame": "whole photo",
    "foreground": "object",
    "lesion": "lesions",
    "kernel": "kernel",
    "outline": "kernel",
    "base": "blunt end",
    "tip": "pointed end",
}
_COLOUR = "(?:rgb|hsv|lab)_([a-z]+)"
_CHANNELS = {"value": "brightness", "a": "green-to-red balance", "b": "blue-to-yellow balance"}
_MOMENTS = {
    "mean": "Average",
    "std": "Variation in",
    "skewness": "Skew of",
    "kurtosis": "Outliers in",
}
_HUES = ("red-orange", "yellow", "green", "blue-green", "cyan-blue", "blue", "purple", "pink-red")
_LEAF_HUES = ("red", "rust", "orange", "straw", "olive", "yellow-green", "light green", "green")
_SATURATIONS = ("greyish", "pale", "strong", "vivid")
_BANDS = {
    "ll": "Overall level",
    "lh": "Horizontal grain",
    "hl": "Vertical grain",
    "hh": "Diagonal grain",
}
_BAND_FIGURES = {"mean": "balance", "magnitude": "strength", "std": "spread", "energy": "energy"}
_TEXTURES = {"asm": "uniformity", "information_1": "regularity", "information_2": "predictability"}


def in_words(name: str) -> str:
    """Return "Average red in the object" for "foreground_rgb_red_mean", and so on."""
    place, _, rest = name.partition("_")
    if place in _PLACES and (words := _colour_or_texture(rest, place == "lesion")):
        return f"{words} in the {_PLACES[place]}"
    if place in _PLACES and (words := _shape(rest)):
        return f"{words} of the {_PLACES[place]}"
    return name.replace("_", " ").capitalize()


def is_share(name: str) -> bool:
    """Tell whether a measurement is a share of pixels, from 0 to 1."""
    return in_words(name).startswith("Share of")


def _colour_or_texture(name: str, narrow: bool) -> str | None:
    if match := re.fullmatch(rf"{_COLOUR}_(mean|std|skewness|kurtosis)", name):
        return f"{_MOMENTS[match[2]]} {_CHANNELS.get(match[1], match[1])}"
    if match := re.fullmatch(r"hsv_hue([0-7])_saturation([0-7])", name):
        if narrow:
            return f"Share of {_SATURATIONS[int(match[2]) // 2]} {_LEAF_HUES[int(match[1])]}"
        return f"Share of {_SATURATIONS[int(match[2]) // 2]} {_HUES[int(match[1])]}"
    if match := re.fullmatch(r"hsv_(hue|saturation)_bin(\d+)", name):
        return f"Share of {match[1]} band {int(match[2]) + 1}"
    if match := re.fullmatch(r"distance(\d+)_glcm_(\w+)", name):
        return f"Texture {_TEXTURES.get(match[2], match[2]).replace('_', ' ')} over {match[1]} px"
    if match := re.fullmatch(r"radius(\d+)_lbp_code(\d+)", name):
        return f"Share of local pattern {match[2]} at {match[1]} px"
    if match := re.fullmatch(rf"haar_{_COLOUR}_(ll|lh|hl|hh)_(\w+)", name):
        channel = _CHANNELS.get(match[1], match[1])
        return f"{_BANDS[match[2]]} of {channel} ({_BAND_FIGURES[match[3]]})"
    if match := re.fullmatch(r"gabor_scale(\d)_angle\d+_(mean|std)", name):
        figure = "Strength" if match[2] == "mean" else "Patchiness"
        return f"{figure} of stripes {4 * 2 ** (int(match[1]) / 2):.0f} px apart"
    if match := re.fullmatch(r"hog_row(\d+)_column(\d+)_cell0_bin(\d)", name):
        cell = f"row {int(match[1]) + 1}, column {int(match[2]) + 1}"
        return f"Edges at {(80 - 20 * int(match[3])) % 180} degrees near {cell} of a grid"
    return None


def _shape(name: str) -> str | None:
    family, _, rest = name.partition("_")
    if match := re.fullmatch(r"spots_(count|share)(\d)", name):
        figure = "Frequency" if match[1] == "count" else "Share"
        return f"{figure} of {3 ** int(match[2]):,} to {3 ** (int(match[2]) + 1):,} px pieces"
    if name == "contour_count":
        return "Number of pieces"
    forms = {"region": "{}", "contour": "{} of a piece", "hu": "shape invariant {}", "spots": "{}"}
    return forms[family].format(rest.replace("_", " ")).capitalize() if family in forms else None
