"""The published standards for milled rice, as far as a photo can judge them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from handlens.grain.limits import Limit


@dataclass(frozen=True)
class Standard:
    """`grades` has each grade's limits by their share's name, from the best grade to the worst.

    A lot that meets none has the grade `below_all`. `for_long_grain` has the limits that differ if
    the whole grains are three times as long as wide or more. `chalky_from` is the % of its area
    from which a grain is chalky, if that is not half.
    """

    title: str
    grades: Mapping[str, Mapping[str, Limit]]
    not_judged: Sequence[str] = ()
    below_all: str | None = None
    for_long_grain: Mapping[str, Mapping[str, Limit]] = field(default_factory=dict)
    chalky_from: float | None = None

    def limits(self, ratio: float | None) -> dict[str, dict[str, Limit]]:
        """Return each grade's limits for grains of this length to width; unknown counts as long."""
        long = self.for_long_grain if ratio is None or round(ratio, 1) >= 3 else {}
        return {name: {**limits, **long.get(name, {})} for name, limits in self.grades.items()}


#: From 7 CFR 868.310, for grades 1 to 6. The number of seeds, heat-damaged and paddy kernels in
#: 500 g; and in %: red and damaged kernels, chalky ones in long and in other rice, and brokens.
_US_TABLE = [
    (2, 0.5, 1, 2, 4),
    (4, 1.5, 2, 4, 7),
    (7, 2.5, 4, 6, 15),
    (20, 4, 6, 8, 25),
    (30, 6, 10, 10, 35),
    (75, 15, 15, 15, 50),
]
_US_FOREIGN, _KERNELS_IN_500_G = 0.001, 25_000
_US_GRADES = {f"U.S. No. {number}": row for number, row in enumerate(_US_TABLE, 1)}
USDA = Standard(
    "United States Standards for Milled Rice, 7 CFR 868.310",
    {
        name: {
            "broken by mass": Limit(broken / 100),
            "chalky by mass": Limit(chalky / 100),
            "discoloured by mass": Limit(damaged / 100, seeds / _KERNELS_IN_500_G),
            "foreign by mass": Limit(_US_FOREIGN, seeds / _KERNELS_IN_500_G),
        }
        for name, (seeds, damaged, _, chalky, broken) in _US_GRADES.items()
    },
    (
        "the number of seeds, heat-damaged and paddy kernels in 500 g",
        "the brokens that plates or sieves remove",
        "other types of rice",
        "the lot's colour class and degree of milling",
        "moisture, odour and insects",
    ),
    "U.S. Sample grade",
    {name: {"chalky by mass": Limit(row[2] / 100)} for name, row in _US_GRADES.items()},
)
#: From CXS 198-1995 and its annex, for milled rice. Discoloured kernels may be heat-damaged (3%),
#: damaged (3%), red (4%) or red-streaked (8%). Foreign matter may be inorganic (0.1%), filth (0.1%)
#: or other organic matter (0.5%).
CODEX = Standard(
    "Codex Standard for Rice, CXS 198-1995, milled rice",
    {
        "Codex": {
            "chalky by mass": Limit(0.11),
            "discoloured by mass": Limit(0.03, 0.15),
            "foreign by mass": Limit(0.001, 0.006),
        }
    },
    (
        "which kind of damage a discoloured kernel has, and what a foreign thing is made of",
        "immature kernels",
        "paddy, husked and glutinous rice",
        "moisture, flavour, odour, insects, mites, contaminants and hygiene",
    ),
    chalky_from=75,
)
STANDARDS = {
    "usda": USDA,
    **{
        f"usda-{number}": replace(
            USDA, title=f"{USDA.title}, {name}", grades={name: USDA.grades[name]}, below_all=None
        )
        for number, name in enumerate(USDA.grades, 1)
    },
    "codex": CODEX,
}
