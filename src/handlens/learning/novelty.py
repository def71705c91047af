"""Whether a photo is like any that the model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from handlens.learning.neighbours import nearest
from handlens.learning.rows import Rows
from handlens.learning.scaling import Scaler
from handlens.learning.steadying import Changed
from handlens.learning.stored import Stored, Tree
from handlens.support.typed import Array, Floats, Integers, Mask

#: A quantile of the training photos' distances, and a margin on it. Other subjects lie several
#: times as far away, so the margin costs little and spares small sets, whose quantile is uncertain.
USUAL_REACH = (0.975, 1.1)
MOST_REFERENCES = 4000
_LIMIT = 8
_COVERED = 0.95
_DAMPING = 8


@dataclass(frozen=True, eq=False)
class Novelty:
    """A photo is unfamiliar beyond `reach`, a squared distance from the nearest of `references`.

    Points are the `columns` of a feature row: scaled by `scaler` if they are measurements, or else
    brought to length 1, so that distance is cosine distance.
    """

    columns: Integers
    scaler: Scaler | None
    references: Array
    reach: float

    @classmethod
    def fit(
        cls,
        values: Floats | Rows,
        groups: Integers,
        columns: Integers,
        *,
        measured: bool,
        rule: Sequence[float] = USUAL_REACH,
        changed: Changed | None = None,
        most_references: int = MOST_REFERENCES,
        covering: bool = False,
    ) -> Self:
        """Take the reach from how far each photo lies from the photos of all other groups.

        Measurements count less, the more they differ in the `changed` photos. If it is `covering`,
        the reach takes in nearly all of those too.
        """
        kept = np.random.default_rng(0).permutation(len(values))[:most_references]
        before = values[changed.sources][:, columns] if changed else None
        sources = groups[changed.sources] if changed else None
        values, groups = values[kept], groups[kept]
        scaler = Scaler.fit(values[:, columns], np.ones(len(columns), bool)) if measured else None
        if scaler and changed and before is not None:
            shifts = scaler.apply(changed.values[:, columns], np.inf) - scaler.apply(before, np.inf)
            damping = np.sqrt(1 + _DAMPING * np.square(shifts).mean(axis=0))
            scaler = replace(scaler, inverse_spread=scaler.inverse_spread / damping)
        unfitted = cls(columns, scaler, np.empty(0), 0)
        points = unfitted.points(values)
        distances = nearest(points, points, (groups, groups))[1]
        if np.isinf(distances).all():  # one group: only single photos can be left out
            distances = nearest(points, points, (kept, kept))[1]
        reach = rule[1] * float(np.quantile(distances, rule[0], method="higher"))
        if covering and changed and sources is not None:
            apart = nearest(unfitted.points(changed.values), points, (sources, groups))[1]
            if np.isfinite(farthest := np.quantile(apart, _COVERED, method="higher")):
                reach = max(reach, rule[1] * float(farthest))
        return replace(unfitted, references=points.astype(np.float16), reach=reach)

    @classmethod
    def load(cls, stored: Stored) -> Self:
        columns = stored.array("columns", "i8", None)
        scaler = Scaler.load(stored / "scaler", len(columns)) if "scaler/centre" in stored else None
        references = stored.array("references", "f2", None, len(columns))
        return cls(columns, scaler, references, stored.number("reach"))

    def saved(self) -> Tree:
        return {
            "columns": self.columns,
            "scaler": self.scaler.saved() if self.scaler else None,
            "references": self.references,
            "reach": self.reach,
        }

    def points(self, values: Floats) -> Floats:
        chosen = values[:, self.columns]
        if self.scaler is not None:
            return self.scaler.apply(chosen, _LIMIT).astype(np.float32)
        return np.asarray(
            chosen / np.maximum(np.linalg.norm(chosen, axis=1, keepdims=True), 1e-9), "f4"
        )

    def unfamiliar(self, values: Floats) -> Mask:
        return nearest(self.points(values), self._wide_references)[1] > self.reach

    @cached_property
    def _wide_references(self) -> Floats:
        return self.references.astype(np.float32)
