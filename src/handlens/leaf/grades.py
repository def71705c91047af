"""IRRI's Standard Evaluation System grades, from the percentage of leaf area affected."""

import bisect
import math
import re

from handlens.support.errors import UsageError

#: For each scale, the highest whole percentage of each grade.
_SCALES = {
    "bacterial-blight": {5: 1, 12: 3, 25: 5, 50: 7, 100: 9},
    "brown-spot": {0: 1, 3: 2, 5: 3, 10: 4, 15: 5, 25: 6, 50: 7, 75: 8, 100: 9},
}
DISEASES = (*_SCALES, "leaf-smut")
_SPELLINGS = {
    "bacterial-blight": r"(bacterial)?(leaf)?blight|blb|bb",
    "brown-spot": r"brown(leaf)?spot",
    "leaf-smut": r"(leaf)?smut",
}


def disease_named(label: str) -> str | None:
    """Return the one of `DISEASES` that a class name stands for, if any."""
    letters = re.sub(r"[^a-z]", "", label.lower())
    return next((name for name, forms in _SPELLINGS.items() if re.fullmatch(forms, letters)), None)


def scale_named(disease: str | None) -> str | None:
    """Return the one of `DISEASES` on which a user wants all leaves graded, if any."""
    if disease is not None and disease_named(disease) is None:
        raise UsageError(f"no scale for '{disease}': choose from {', '.join(DISEASES)}")
    return disease_named(disease or "")


def grade(disease: str | None, percent: float) -> int | None:
    """Return the grade, or None if the disease has no scale. A leaf without lesions has grade 0.

    The bands have gaps. A figure from 1 upwards is rounded to a whole one, halves upwards; one
    below 1 takes the lowest grade above 0.
    """
    if disease not in _SCALES:
        return None
    if percent == 0:
        return 0
    bands = _SCALES[disease]
    whole = math.floor(percent + 0.5) if percent >= 1 else 0
    return list(bands.values())[bisect.bisect_left(list(bands), whole)]
