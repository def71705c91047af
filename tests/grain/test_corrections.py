"""What a person says about one thing, and how the others follow."""

import numpy as np
import pytest

import handlens
from handlens.extraction.workers import Reading
from handlens.grain.corrections import Correction
from handlens.grain.measuring import Asked
from handlens.grain.survey import survey_trays
from handlens.photos.source import PhotoArray
from tests.grain.drawing import drawn_tray, kernel


@pytest.fixture(scope="module")
def trays():
    random = np.random.default_rng(0)
    husks = [kernel(random, colour=(200, 170, 95)) for _ in range(4)]
    return [drawn_tray(40, 6, seed, husks) for seed in range(2)]


def corrected(trays, is_chosen, name, step=0):
    """Name the first chosen thing of the first tray, and return the grains before and after."""
    before = handlens.survey_grains(trays).grains
    thing, width = next(filter(is_chosen, before)), trays[0].shape[1]
    correction = Correction((thing.column + step) / width, thing.row / width, name)
    photos = [PhotoArray(f"<picture {at}>", tray) for at, tray in enumerate(trays)]
    rows = survey_trays(photos, None, {0: [correction]}, Asked(), Reading(progress=False))
    return before, rows


@pytest.mark.parametrize(("name", "foreign"), [("foreign", 4), ("background", 0)])
def test_things_that_look_the_same_follow_in_every_photo(trays, name, foreign):
    _, rows = corrected(trays, lambda grain: grain.discoloured, name)
    assert [(row.count, row.foreign, row.discoloured_share) for row in rows] == [
        (46, foreign, 0)
    ] * 2
    ways = [grain.corrected for grain in rows.grains]
    assert (ways.count("by hand"), ways.count("by likeness")) == (1, 7)


@pytest.mark.parametrize("name", ["foreign", "broken", "chalky", "discoloured"])
def test_a_slip_on_a_sound_grain_does_not_rename_the_lot(trays, name):
    before, rows = corrected(
        trays, lambda grain: grain.kind == "whole" and not grain.discoloured, name
    )
    changed = [new for old, new in zip(before, rows.grains, strict=True) if old != new]
    assert 1 <= len(changed) <= 5
    assert all(grain.kind == name or getattr(grain, name) for grain in changed)


def test_a_grain_that_is_called_whole_is_sound_and_beyond_doubt(trays):
    _, rows = corrected(trays, lambda grain: grain.kind == "broken", "whole")
    (grain,) = (grain for grain in rows.grains if grain.corrected == "by hand")
    assert (grain.kind, grain.chalky, grain.discoloured, grain.doubts) == (
        "whole",
        False,
        False,
        [],
    )


def test_a_press_far_from_any_thing_changes_nothing(trays):
    before, rows = corrected(trays, bool, "foreign", step=10_000)
    assert rows.grains == before
