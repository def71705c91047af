"""A real Dask cluster on loopback gives what one machine gives."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import handlens
from handlens.extraction import cluster
from handlens.extraction.extract import extract, measure_photos
from handlens.extraction.workers import Reading
from handlens.photos.find import gather
from tests.helpers import write

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def scheduler():
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        processes=False,
        protocol="tcp",
    ) as running:
        yield running.scheduler_address


@pytest.fixture
def workers(scheduler):
    command = [
        sys.executable,
        "-m",
        "dask",
        "worker",
        scheduler,
        "--nthreads",
        "1",
        "--no-nanny",
        "--no-dashboard",
        "--host",
        "127.0.0.1",
    ]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    with distributed.Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2, 120)
        yield processes
        for process in processes:
            process.kill()
            process.wait()
        while client.nthreads():
            time.sleep(0.05)


def test_train_predict_and_features_equal_one_machines(
    cli, scheduler, workers, own_seeds, new_seeds, tmp_path
):
    write(own_seeds / "plain/cut.jpg", b"\xff\xd8\xff")
    results = []
    for name, more in (("here", ()), ("there", ("--scheduler", scheduler))):
        model, table, options = (
            tmp_path / f"{name}.lens",
            tmp_path / f"{name}.csv",
            ("--no-cache", "--json", *more),
        )
        skipped = cli("train", own_seeds, "-o", model, "--no-pretrained", *options).json["skipped"]
        cli("features", own_seeds, "--set", "glcm,shape", "-o", table, *options)
        results.append(
            (
                model.read_bytes(),
                table.read_bytes(),
                skipped,
                cli("predict", model, new_seeds, *options).json,
            )
        )
    assert results[0] == results[1]
    assert len(results[0][2]) == 1


def test_a_killed_worker_changes_nothing(scheduler, workers, model, seeds):
    photos, rows = gather(seeds) * 4, []
    for row in measure_photos(photos, model.recipe.steps, Reading(4, False, False, scheduler)):
        rows.append(row.values)
        if len(rows) == 10:
            os.kill(workers[0].pid, signal.SIGKILL)
    np.testing.assert_array_equal(
        rows, extract(photos, model.recipe.steps, Reading(cache=False)).values
    )


def test_results_that_are_slow_to_arrive_all_do(scheduler, workers):
    def slow_to_send(number):
        class Slow:
            def __reduce__(self):
                time.sleep(1.5)
                return int, (number,)

        return Slow()

    def fetched(number):
        time.sleep(0.4 * number)  # so that their waits run out at different times
        return call(slow_to_send, number)

    with (
        cluster.computing(Reading(scheduler=scheduler)) as (call, _),
        ThreadPoolExecutor(6) as pool,
    ):
        assert [*pool.map(fetched, range(6))] == [*range(6)]


def test_no_worker_or_no_scheduler_gets_one_line(scheduler, model, seeds, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    with pytest.raises(handlens.HandlensError, match="has no workers"):
        model.predict(seeds / "plain/plain-01.jpg", scheduler=scheduler, cache=False)
    with pytest.raises(handlens.HandlensError, match="no Dask scheduler"):
        model.predict(seeds, scheduler="nonsense://", cache=False)


def test_a_killed_run_resumes_from_the_cache(seeds, model, empty_cache, monkeypatch):
    code = (
        "import os, sys; from handlens.extraction.extract import *; from handlens.photos.find "
        "import gather;from handlens.model.presets import preset_recipe as recipe\nrows = "
        "measure_photos(gather(sys.argv[1]), recipe('general', pretrained=False).steps, "
        "Reading(1))\nfor _ in range(20): next(rows)\nos.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code, seeds]).returncode == -9
    module, measured = sys.modules[extract.__module__], []
    real = module._compute
    monkeypatch.setattr(
        module, "_compute", lambda *arguments: measured.append(1) or real(*arguments)
    )
    rows = model.predict(seeds)
    assert 0 < len(measured) <= 16
    assert rows == model.predict(seeds, cache=False)
