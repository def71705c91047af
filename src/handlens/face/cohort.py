"""Statistics of a cohort of strangers, for galleries too small to set their own bar.

`scripts/build_face_cohort.py` makes the file. It holds no picture, and nothing of any one person.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from handlens.face.embedding import PATCHES
from handlens.support.typed import Floats

SHIPPED_COHORT = Path(__file__).with_name("cohort.npz")
#: The numbers of people in the galleries that were tried.
SIZES = (3, 5, 10, 30)
#: The weights of the matcher beside the embedding; and its weight where it is alone.
WEIGHTS = (0.6, 2.0, 1.0)
STRANGERS_LET_IN = 0.01
#: A gallery of this many people has as much say in its bar as the cohort has.
_EQUAL_SAY = 7
#: By level. Strangers' scores have a longer tail in small pictures.
_MARGINS = (*[1.03] * 5, 0.97, 1.0)


@dataclass(frozen=True, eq=False)
class Cohort:
    """What strangers' best scores were like, in galleries of each of the `SIZES`.

    `moments` has their mean and deviation, as (levels, weights, sizes, 2). All but the share
    `STRANGERS_LET_IN` lay within `reaches` deviations above the mean. `spreads` has the spread of
    each value of the embedding, at each of its levels. `distances` are the usual squared distances
    between two people, by the embedding and by Gabor magnitudes.
    """

    moments: Floats
    reaches: Floats
    spreads: Floats
    distances: Floats

    def spread(self, level: int) -> Floats:
        return np.asarray(self.spreads[[*PATCHES].index(level)])

    def bar(self, strangers: Floats, level: int, weight: float, people: int) -> float:
        """Return the bar for a gallery whose own people, as `strangers`, had these best scores."""

        def at_size(values: Floats) -> float:
            return float(np.interp(np.log(people), np.log(SIZES), values))

        say = people**2 / (people**2 + _EQUAL_SAY**2)
        usual = np.array([*map(at_size, self.moments[level, WEIGHTS.index(weight)].T)])
        mean, deviation = say * np.array([strangers.mean(), strangers.std()]) + (1 - say) * usual
        return float(_MARGINS[level] * (mean + at_size(self.reaches) * deviation))


@cache
def shipped_cohort() -> Cohort:
    with np.load(SHIPPED_COHORT) as arrays:
        return Cohort(**arrays)
