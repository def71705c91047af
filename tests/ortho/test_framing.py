"""Turning, levelling and cropping; naming a sitting as a whole; and lettering."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import handlens
from handlens.ortho.amendments import Amendments
from handlens.ortho.framing import Framing, places_in
from handlens.ortho.lettering import glyphs_of, write
from handlens.ortho.levelling import framing_of
from handlens.ortho.naming import UNUSUAL, Named, best_of
from handlens.ortho.records import amend_records
from handlens.ortho.solving import solved
from handlens.photos.source import PhotoFile
from tests.ortho.drawing import document, save_shot


@given(st.integers(0, 3), st.floats(-40, 40), st.sampled_from([1, 3]))
def test_a_framing_shows_the_same_place_at_any_size(turns, tilt, zoom):
    spot, picture = 0.15 - 0.1j, np.zeros((100 * zoom, 150 * zoom, 3), np.uint8)
    picture[abs(places_in(picture.shape, picture.shape) - spot) < 0.04] = 255
    middle = spot * np.exp(-1j * np.radians(90 * turns + tilt))
    box = middle.real - 0.1, middle.imag - 0.1, middle.real + 0.3, middle.imag + 0.1
    framed = Framing(turns, tilt, box).applied(picture)[..., 0]
    assert framed.shape == (30 * zoom, 60 * zoom)
    found = np.average(places_in(framed.shape, framed.shape), weights=framed)
    assert abs(found + 0.25) < 0.01


def photos_of(shared, person):
    paths = sorted((shared / "ortho-views").glob(f"*/{person}__*"))
    return [(path.parent.name, Image.open(path)) for path in paths]


def test_real_photos_at_any_turn_are_named_and_set_upright(weights, shared, tmp_path):
    photos = photos_of(shared, "sjtu0") + photos_of(shared, "london002")[:3]
    for at, (_, photo) in enumerate(photos):
        save_shot(tmp_path / f"P1/{at}.jpg", np.rot90(np.asarray(photo), 1 + at % 3).copy(), at)
    records = handlens.sort_records(tmp_path / "P1", tmp_path / "out")
    assert [(row.label, row.status) for row in records.rows] == [(view, "ok") for view, _ in photos]
    turns = [round(row.turned_by / 90) % 4 for row in records.rows]
    assert turns == [1 + at % 3 for at in range(len(photos))]
    side = records.visits[0].shown["intraoral-left"]
    for view in ("intraoral-upper", "intraoral-left"):
        (visit,) = amend_records(tmp_path / "out", Amendments(views={side.id: view})).visits
    assert visit.shown["intraoral-left"].framing == side.framing


def test_nine_tilts_in_ten_come_back_within_two_degrees(weights, shared):
    errors = []
    for pose, photo in photos_of(shared, "sjtu*") + photos_of(shared, "london002")[:2]:
        plain = framing_of(np.asarray(photo), pose, 0)
        assert plain.box
        for tilt in (-13, 9):
            tilted = np.asarray(photo.rotate(tilt, Image.Resampling.BICUBIC))
            errors.append(abs(framing_of(tilted, pose, 0).tilt + tilt - plain.tilt))
    assert np.mean(np.array(errors) <= 2) >= 0.9


@pytest.mark.parametrize("picture", [document(), np.zeros((1, 300, 3), np.uint8)])
def test_a_picture_without_teeth_is_not_cropped(weights, picture):
    assert framing_of(picture, "intraoral-front", 1) == Framing(1)


def guessed(reason=None, **shares):
    shares = {f"intraoral-{view}": share for view, share in shares.items()}
    (view, confidence), _ = best_of(shares)
    status = "unsure" if reason or confidence < 0.7 else "ok"
    return Named(PhotoFile(""), status, reason, view, confidence, shares)


UPPER, FRONT = guessed(upper=0.99, lower=0.01), guessed(front=0.99, left=0.01)


@pytest.mark.parametrize(
    ("others", "photo", "answer"),
    [
        ([UPPER], guessed(upper=0.4, lower=0.6), ("intraoral-lower", "ok")),
        ([UPPER], guessed(upper=0.51, lower=0.49), ("intraoral-lower", "unsure")),
        ([FRONT], guessed(upper=0.51, lower=0.49), ("intraoral-upper", "unsure")),
        ([UPPER], guessed(upper=0.75, lower=0.25), ("intraoral-lower", "unsure")),
        ([UPPER], guessed(upper=0.98, lower=0.02), ("intraoral-upper", "ok")),
        ([UPPER, FRONT], guessed(UNUSUAL, lower=0.95, left=0.05), ("intraoral-lower", "ok")),
        ([], guessed(UNUSUAL, lower=0.95, left=0.05), ("intraoral-lower", "unsure")),
    ],
)
def test_a_sitting_settles_only_what_its_other_photos_bear_on(others, photo, answer):
    found, *rest = solved([photo, *others])
    assert (found.view, found.status) == answer
    assert rest == others


def glyphs(text):
    return [glyph for _, glyph, _ in glyphs_of(text, None)][:-1]


def test_scripts_are_ordered_and_joined_as_they_are_read():
    assert glyphs("שלום 12") == glyphs("12 ") + [glyphs(letter)[0] for letter in "םולש"]
    assert len(joined := glyphs("محمد")) == 4
    assert not {*joined} & {glyphs(letter)[0] for letter in "محمد"}
    assert glyphs("कि")[1] == glyphs("क")[0]  # this vowel is written before its consonant


def test_a_line_stands_on_its_baseline_and_shrinks_to_fit():
    for text, height in (("L", 28), ("L" * 20, 10)):
        write(canvas := np.zeros((100, 150, 3), np.uint8), text, (75, 60), 40, (255,) * 3, None)
        inked = canvas[..., 0] > 100
        rows = np.flatnonzero(inked.any(axis=1))
        assert (rows[-1], len(rows)) == pytest.approx((59, height), abs=2)
        assert inked[rows[-1]].sum() > inked[rows[0]].sum()
