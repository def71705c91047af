"""A container's quota, shown to a process of our own through files in a private mount."""

import json
import os
import subprocess
import sys

import pytest

ISOLATED = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
MOUNT = 'mount --bind "$0" /sys/fs/cgroup && exec "$@"'
COUNT = """
import json
from handlens.extraction.workers import Reading
import sklearn.svm  # SciPy's BLAS and OpenMP load only now
from threadpoolctl import threadpool_info
libraries = sorted({library["num_threads"] for library in threadpool_info()})
print(json.dumps([Reading().threads, Reading(jobs=3).threads, libraries]))
"""
V1 = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.fixture
def threads_under(tmp_path):
    def count(files, **settings):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text + "\n")
        plain = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
        command = [*ISOLATED, MOUNT, tmp_path, sys.executable, "-c", COUNT]
        return json.loads(subprocess.check_output(command, env=plain | settings))

    if sys.platform != "linux" or subprocess.run([*ISOLATED, MOUNT, tmp_path, "true"]).returncode:
        pytest.skip("this system allows no private mount")
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core is within any quota")
    return count


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "100000 100000"},
        {"cpu.max": "20000 100000"},
        V1 | {"cpu/cpu.cfs_quota_us": "100000"},
    ],
)
def test_workers_and_libraries_keep_to_the_quota(threads_under, files):
    assert threads_under(files) == [1, 3, [1]]


@pytest.mark.parametrize("files", [{"cpu.max": "max 100000"}, V1 | {"cpu/cpu.cfs_quota_us": "-1"}])
def test_without_a_quota_every_core_works(threads_under, files):
    workers, _, libraries = threads_under(files)
    assert workers == len(os.sched_getaffinity(0))
    assert min(libraries) > 1


def test_a_users_setting_for_the_libraries_stands(threads_under):
    assert threads_under({"cpu.max": "100000 100000"}, OMP_NUM_THREADS="2") == [1, 3, [2]]
