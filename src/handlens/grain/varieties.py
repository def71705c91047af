"""Naming the variety of each whole grain on a tray."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from handlens.extraction.workers import Reading
from handlens.grain.rows import Grain
from handlens.grain.tray import Tray
from handlens.model.file import as_model
from handlens.model.model import Model, verdicts
from handlens.support.errors import HandlensError
from handlens.support.typed import PathLike

SHIPPED_HEAD = Path(__file__).with_name("koklu.lens")
#: Where more grains than this are unfamiliar, the few that pass do so by chance.
_MOST_UNFAMILIAR = 0.5


def grain_model(name: Model | PathLike | None) -> Model:
    """Return the model itself or from its file; "koklu" and None are the shipped head."""
    shipped = name is None or (str(name) == "koklu" and not Path("koklu").is_file())
    model = as_model(SHIPPED_HEAD if shipped or name is None else name)
    if "kernel" not in model.recipe.subjects:
        raise HandlensError(
            f"a '{model.recipe.name}' model cannot name grains on a tray: train one with --preset "
            "grain"
        )
    return model


def with_varieties(tray: Tray, grains: list[Grain], model: Model, reading: Reading) -> list[Grain]:
    """If most grains are unfamiliar, all are, and none is named."""
    whole = [index for index, grain in enumerate(grains) if grain.kind == "whole"]
    answers = list(verdicts(model, [tray.kernel(index) for index in whole], reading))
    known = np.array([answer.status in ("ok", "unsure") for answer in answers], bool)
    known &= np.count_nonzero(~known) <= _MOST_UNFAMILIAR * len(known)
    named = list(grains)
    for index, answer, is_known in zip(whole, answers, known, strict=True):
        named[index] = replace(grains[index], variety_status="unfamiliar")
        if is_known and answer.confidence is not None:
            named[index] = replace(
                grains[index],
                variety=answer.label,
                confidence=round(answer.confidence, 4),
                variety_status=answer.status,
            )
    return named
