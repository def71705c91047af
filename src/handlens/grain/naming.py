"""A row for each thing on a tray: what it is, its size, and what is wrong with it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from handlens.grain.blemishes import CHALKY, STAINED, Blemishes
from handlens.grain.breakage import HEAD_RICE, Breakage
from handlens.grain.classes import length_class, shape_class
from handlens.grain.pieces import KINDS
from handlens.grain.rows import Grain
from handlens.grain.tray import Tray
from handlens.support.typed import Floats

#: Between these chances, the seed finder is in doubt.
DOUBT = (0.25, 0.75)


@dataclass(frozen=True, eq=False)
class Findings:
    """All that was measured on a tray. `damaged` is each piece's %, if damage was taught."""

    tray: Tray
    breakage: Breakage
    blemishes: Blemishes
    damaged: Floats | None

    def grains(self) -> list[Grain]:
        kinds = [KINDS[kind] for kind in self.tray.pieces.kinds]
        return [self._as_found(index, kind) for index, kind in enumerate(kinds)]

    def renamed(self, grains: list[Grain], names: Mapping[int, str], how: str) -> list[Grain]:
        """Return the grains with some of them given one of the `NAMES` of a correction."""
        return [
            replace(self._named(index, names[index]), corrected=how) if index in names else grain
            for index, grain in enumerate(grains)
        ]

    def _as_found(self, index: int, kind: str) -> Grain:
        if kind != "grain":
            return self._thing(index, kind, int(self.tray.pieces.counts[index]))
        if self.breakage.hidden[index]:
            return self._thing(index, "clump", 1)
        return self._measured(index, "broken" if self.breakage.broken[index] else "whole")

    def _named(self, index: int, name: str) -> Grain:
        if name in ("foreign", "background"):
            return replace(self._thing(index, name, 0), doubts=[])
        is_short = self.tray.pieces.lengths[index] < HEAD_RICE * self.breakage.length
        is_broken = self.breakage.broken[index] if self.tray.pieces.graded[index] else is_short
        by_length = "broken" if is_broken else "whole"
        grain = self._measured(index, name if name in ("whole", "broken") else by_length)
        settled = {"foreign", name}
        if name == "whole":
            settled |= {"broken", "chalky", "discoloured"}
            grain = replace(grain, chalky=grain.chalky and False, discoloured=False)
        elif name != "broken":
            settled |= {"chalky", "discoloured"}
            chalky = name == "chalky" or (grain.chalky and False)
            grain = replace(grain, chalky=chalky, discoloured=name == "discoloured")
        return replace(grain, doubts=[doubt for doubt in grain.doubts if doubt not in settled])

    def _thing(self, index: int, kind: str, count: int) -> Grain:
        tray, sightings = self.tray, self.tray.scatter.sightings
        zoom, (across, down) = tray.scatter.zoom, tray.stretch
        row, column = tray.pieces.centres[index].tolist()
        area = round(float(tray.pieces.areas[index]) / zoom**2, 1)
        is_doubtful = sightings is not None and DOUBT[0] < sightings.foreign[index] < DOUBT[1]
        place = round(row / zoom / down), round(column / zoom / across)
        return Grain(
            tray.path, index + 1, kind, count, *place, area, doubts=["foreign"] * bool(is_doubtful)
        )

    def _measured(self, index: int, kind: str) -> Grain:
        thing, pieces, scale = (
            self._thing(index, kind, 1),
            self.tray.pieces,
            self.tray.scale.px_per_mm,
        )
        length, width = (
            float(sizes[index]) / self.tray.scatter.zoom
            for sizes in (pieces.lengths, pieces.widths)
        )
        blemishes, is_whole = self.blemishes, kind == "whole"
        damaged = None if self.damaged is None else round(float(self.damaged[index]), 1)
        # Each has a strict, the usual and a lenient reading.
        chalk = None if blemishes.chalk is None else blemishes.chalk[:, index].tolist()
        stain = blemishes.stain[:, index].tolist() if damaged is None else [damaged / 100] * 3
        doubts = {
            "broken": self.breakage.doubtful[index],
            "chalky": chalk and chalk[0] < CHALKY <= chalk[2],
            "discoloured": stain[0] <= STAINED < stain[2],
        }
        whiteness = None if blemishes.whiteness is None else float(blemishes.whiteness[index])
        return replace(
            thing,
            length_px=round(length, 1),
            width_px=round(width, 1),
            ratio=round(length / width, 2),
            length_mm=scale and round(length / scale, 2),
            width_mm=scale and round(width / scale, 2),
            length_class=length_class(length / scale) if is_whole and scale else None,
            shape_class=shape_class(length / width) if is_whole else None,
            chalky=chalk[1] >= CHALKY if chalk else None,
            discoloured=stain[1] > STAINED,
            damaged_percent=damaged,
            relative_length=round(float(pieces.lengths[index]) / self.breakage.length, 3),
            chalk_percent=round(100 * chalk[1], 1) if chalk else None,
            whiteness=whiteness and round(whiteness, 1),
            doubts=[*(trait for trait, is_doubted in doubts.items() if is_doubted), *thing.doubts],
        )
