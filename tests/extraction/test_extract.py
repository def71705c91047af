import os
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from handlens.extraction import extract as extraction
from handlens.extraction import workers
from handlens.extraction.extract import extract
from handlens.extraction.steps import Step
from handlens.extraction.workers import Reading, in_order
from handlens.model.presets import preset_recipe
from handlens.photos.find import gather
from handlens.photos.view import View
from tests.helpers import decode, encoded, scene, write

STEPS = preset_recipe("general", pretrained=False).steps


@pytest.fixture
def decodes(monkeypatch, empty_cache):
    calls, real = [], extraction.decoded
    monkeypatch.setattr(extraction, "decoded", lambda *given: calls.append(1) or real(*given))
    return calls


def test_only_new_content_is_decoded_again(own_seeds, decodes):
    first = extract(gather(own_seeds), STEPS, Reading(), sketches=True)
    assert len(decodes) == 36
    (own_seeds / "plain/plain-01.jpg").rename(own_seeds / "plain/plain-00.jpg")
    write(own_seeds / "speckled/speckled-12.jpg")
    second = extract(gather(own_seeds), STEPS, Reading(), sketches=True)
    assert len(decodes) == 37
    np.testing.assert_array_equal(first.values[:-1], second.values[:-1])
    assert first.sketches[:-1].tobytes() == second.sketches[:-1].tobytes()
    assert (first.values[-1] != second.values[-1]).any()


def test_other_options_are_other_entries(decodes):
    steps = [[Step("colour_moments", {"space": space})] for space in ("rgb", "hsv")]
    rgb, hsv = (extract(gather(scene()), chosen, Reading()).values for chosen in steps)
    assert (rgb != hsv).all()


def test_no_cache_writes_nothing(seeds, empty_cache):
    extract(gather(seeds), STEPS, Reading(cache=False))
    assert not empty_cache.exists()


def test_threads_and_neighbours_change_nothing(seeds):
    photos = gather(seeds)
    alone = extract(photos[::-1], STEPS, Reading(1, cache=False)).values[::-1]
    np.testing.assert_array_equal(extract(photos, STEPS, Reading(5, cache=False)).values, alone)


def test_a_file_and_its_pixels_give_the_same_values(seeds, tmp_path):
    path = seeds / "plain/plain-01.jpg"
    pixels = decode(path.read_bytes())
    photos = gather([path, pixels, pixels / 255, write(tmp_path / "copy.png", encoded(pixels))])
    values = extract(photos, STEPS, Reading()).values
    assert (values == values[0]).all()


def test_a_step_is_not_changed_by_steps_of_another_view(tmp_path):
    photos = gather(write(tmp_path / "a.jpg", encoded(scene(0, 300, 400), "JPEG")))
    small, full = (
        Step("glcm_statistics", view=View("square", 32)),
        Step("lbp_histogram", view=View()),
    )
    parts = [extract(photos, steps, Reading()).values for steps in ([small], [full], [small, full])]
    np.testing.assert_array_equal(np.hstack(parts[:2]), parts[2])


def test_each_unusable_file_has_its_reason(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with write(tmp_path / "huge.tif").open("r+b") as stream:
        stream.truncate(3 * 2**30)
    write(tmp_path / "empty.jpg", b"")
    write(tmp_path / "raw.NEF", encoded(scene(), "TIFF"))
    write(tmp_path / "text.png", b"<html>")
    table = extract(gather([tmp_path, tmp_path / "gone.jpg"]), STEPS, Reading())
    reasons = [
        "is empty",
        "limit of 2 GB",
        "not a file",
        "camera raw",
        "not a JPEG",
        "no such file",
    ]
    for skipped, reason in zip(table.skipped, reasons, strict=True):
        assert reason in skipped.reason


@pytest.mark.parametrize(("count", "slow"), [(40, None), (500, 0), (500, 300)])
def test_workers_take_over_slow_work_and_run_only_a_little_ahead(count, slow, monkeypatch):
    started, threads = [], []
    clock = SimpleNamespace(perf_counter=lambda: 60 * (slow in started))
    monkeypatch.setattr(workers, "time", clock)

    def work(number):
        started.append(number)
        threads.append(threading.get_ident())
        return number

    for index, result in enumerate(in_order(work, range(count), Reading(2))):
        assert result == index
        assert len(started) <= index + 17
    assert sorted(started) == [*range(count)]
    assert threads.count(threading.get_ident()) == (0 if slow is None else slow + 1)
