"""A photo's row: the shares of its grains, and whether they can be trusted."""

import statistics
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from handlens.grain.finding import count_doubt
from handlens.grain.lot import is_strange, varieties_in
from handlens.grain.naming import Findings
from handlens.grain.pooling import pooled_shares, pooled_sizes, pooled_whiteness
from handlens.grain.rows import Grain, TrayRow

if TYPE_CHECKING:
    from handlens.model.model import Model

_STRANGE = (
    "most grains are unlike those the model learnt from, so none is named: they are another "
    "variety, or the camera, distance, light or background differs"
)
_NONE_WHOLE = "nearly all grains are broken, and none shows how long a whole one is: give {}"
_WHOLE_LENGTH = {
    "kernels": "The whole-kernel length was assumed from the rounded grains in the photo.",
    "widths": "The whole-kernel length was assumed to be three widths.",
}
_NO_CHALK = "Chalk is not judged: that needs milled rice, not overexposed, on a dark sheet."
_SHARES = {
    "broken_share": "broken",
    "broken_area_share": "broken by area",
    "chalky_share": "chalky",
    "discoloured_share": "discoloured",
    "foreign_share": "foreign",
}


def tray_row(
    findings: Findings,
    grains: list[Grain],
    model: Model | None,
    expect: str | None,
    doubt: str | None,
) -> TrayRow:
    """`doubt` is a reason to distrust the photo that is known already."""
    tray, breakage = findings.tray, findings.breakage
    scale, whole_px = tray.scale.px_per_mm, breakage.length / tray.scatter.zoom
    row = TrayRow(
        tray.path,
        "ok",
        count=sum(grain.count for grain in grains),
        measured=sum(grain.ratio is not None for grain in grains),
        in_clumps=sum(grain.count for grain in grains if grain.kind == "clump"),
        cut_by_frame=sum(grain.count for grain in grains if grain.kind == "cut"),
        foreign=sum(grain.kind == "foreign" for grain in grains),
        scale=tray.scale.source,
        px_per_mm=scale and round(scale, 3),
        whole_length_px=round(whole_px, 1),
        whole_length_mm=scale and round(whole_px / scale, 2),
        whole_length_assumed=breakage.source != "given",
        colour_basis=findings.blemishes.basis,
        grains=grains,
    )
    shares = pooled_shares([row])
    figures: dict[str, Any] = {
        field: round(shares[name].share, 4) for field, name in _SHARES.items() if name in shares
    }
    for name in ("length_px", "width_px"):
        if values := [getattr(grain, name) for grain in grains if grain.kind == "whole"]:
            figures[name] = round(statistics.fmean(values), 1)
    figures |= pooled_sizes([row])
    mixture, purity = varieties_in([row], model, expect)
    if mixture:
        figures["composition"] = {
            name: round(own.share, 4) for name, own in mixture.varieties.items()
        }
        figures["unfamiliar_share"] = round(mixture.unfamiliar.share, 4)
    notes = [
        _WHOLE_LENGTH.get(breakage.source),
        tray.scale.hint,
        _NO_CHALK if "chalky" not in shares else None,
    ]
    doubt = tray.scale.doubt or doubt or count_doubt(tray.scatter, grains)
    if breakage.source == "widths" and not doubt:
        doubt = _NONE_WHOLE.format("--whole-length" if scale else "--whole-length-px")
    return replace(
        row,
        **figures,
        status="unfamiliar" if is_strange(row) else "unsure" if doubt else "ok",
        reason=_STRANGE if is_strange(row) else doubt,
        purity=round(purity.share, 4) if purity else None,
        whiteness=pooled_whiteness([row]),
        notes=[note for note in notes if note],
    )
