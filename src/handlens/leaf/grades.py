"""Grades from the share of a leaf that is affected: on IRRI's scales, or on a user's own."""

import bisect
import math
import re
from dataclasses import dataclass

from handlens.leaf.diseases import disease_named
from handlens.support.errors import UsageError

#: Blast's lowest grades go by the longest lesion: the length in mm under which each applies.
_BLAST_BY_LENGTH = {1: 1, 3: 2}
_LEAST_TYPICAL_BLAST = 4


@dataclass(frozen=True)
class Scale:
    """`bands` has the highest percentage of each grade, rising. No lesions is grade 0.

    With `in_whole_percent` the bands have gaps. A figure from 1 upwards is then rounded, halves
    upwards, and one below 1 takes the lowest grade.
    """

    name: str
    bands: dict[float, int]
    in_whole_percent: bool = True

    def grade(self, percent: float, longest_mm: float | None = None) -> int | None:
        """Return None if there are no bands, or if the lesions' length decides and is unknown."""
        if not self.bands or percent == 0:
            return 0 if self.bands else None
        if self.in_whole_percent:
            percent = math.floor(percent + 0.5) if percent >= 1 else 0
        grade = [*self.bands.values()][bisect.bisect_left([*self.bands], percent)]
        if self.name != "blast" or grade > _LEAST_TYPICAL_BLAST:
            return grade
        if longest_mm is None:
            return None
        return next((low for under, low in _BLAST_BY_LENGTH.items() if longest_mm < under), grade)


SCALES = {
    scale.name: scale
    for scale in (
        Scale("bacterial-blight", {5: 1, 12: 3, 25: 5, 50: 7, 100: 9}),
        Scale("blast", {3: 4, 10: 5, 25: 6, 50: 7, 75: 8, 100: 9}),
        Scale("brown-spot", {0: 1, 3: 2, 5: 3, 10: 4, 15: 5, 25: 6, 50: 7, 75: 8, 100: 9}),
        Scale("leaf-smut", {}),
    )
}


def chosen_scale(disease: str | None, grades: str | None) -> Scale | None:
    """Return the scale on which a user wants all leaves graded, if any."""
    if disease is not None and grades is not None:
        raise UsageError("give one scale: a disease's, or your own grades")
    if disease is None:
        return None if grades is None else _own_scale(grades)
    if (name := disease_named(disease) or "") not in SCALES:
        raise UsageError(f"no scale for '{disease}': choose from {', '.join(SCALES)}")
    return SCALES[name]


def _own_scale(text: str) -> Scale:
    pieces = re.split(r"[,;]", text.strip().strip(",;"))
    pairs = [
        re.fullmatch(r"\s*(\d{1,3})\s*=\s*(\d+\.?\d*|\.\d+)\s*%?\s*", piece) for piece in pieces
    ]
    limits = [float(pair[2]) for pair in pairs if pair]
    if not all(pairs) or limits != sorted(set(limits)) or limits[-1] != 100:
        raise UsageError(
            f"the grades '{text}' must give each grade its highest percentage, rising to 100, "
            'such as "1=0.5, 2=10, 3=50, 4=100"'
        )
    return Scale("custom", {float(pair[2]): int(pair[1]) for pair in pairs if pair}, False)
