import pytest

from tests.helpers import python

MEASURE = """
import logging, numpy
logging.basicConfig(level=logging.INFO)
from handlens.descriptors import colour_moments
print(colour_moments(numpy.full((2, 2), 7, "u1"))["rgb_red_mean"])
"""


def test_compiling_is_announced_once_and_only_on_the_first_run(tmp_path):
    first, second = (python(MEASURE, NUMBA_CACHE_DIR=tmp_path) for _ in range(2))
    assert first.stdout == second.stdout == "7.0\n"
    assert (first.stderr.count("Compiling"), second.stderr.count("Compiling")) == (1, 0)


def test_kernels_run_when_no_folder_can_be_written():
    refuse = """
import tempfile
def refuse(*args, **options):
    raise PermissionError
tempfile.TemporaryFile = refuse  # how Numba tests a cache folder
"""
    result = python(refuse + MEASURE)
    assert result.stdout == "7.0\n"
    assert "Compiling" in result.stderr


KERNEL = """
from handlens.support.compiling import compiled

@compiled
def answer(number):
    return number + {}
"""
CALL = "import sums; print(sums.answer(1), sum(sums.answer.stats.cache_hits.values()))"


def call(folder, before=""):
    """Return the kernel's answer, and whether it came from the cache."""
    code = f"import sys; sys.path.insert(0, {str(folder)!r})\n{before}\n{CALL}"
    result = python(code, NUMBA_CACHE_DIR=folder / "numba", PYTHONDONTWRITEBYTECODE=1)
    assert result.stderr == ""
    return result.stdout.split()


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.nbi", lambda content: b""),
        ("*.nbi", lambda content: content[: len(content) // 2]),
        ("*.nb?", lambda content: content[::-1]),
        ("*.nbc", lambda content: b""),
        ("*.nbc", lambda content: content[:900] + bytes(900) + content[1800:]),
    ],
)
def test_a_damaged_cache_is_rebuilt(tmp_path, pattern, damage):
    (tmp_path / "sums.py").write_text(KERNEL.format(1))
    assert call(tmp_path) == ["2", "0"]
    for path in tmp_path.rglob(pattern):
        path.write_bytes(damage(path.read_bytes()))
    assert [call(tmp_path), call(tmp_path)] == [["2", "0"], ["2", "1"]]


def test_a_full_disk_neither_stops_a_run_nor_revives_older_code(tmp_path):
    full = """
import os
replace = os.replace
def only_the_index_fits(source, target):
    if target.endswith(".nbc"):
        raise OSError(28, "No space left on device")
    replace(source, target)
os.replace = only_the_index_fits
"""
    (tmp_path / "sums.py").write_text(KERNEL.format(1))
    assert call(tmp_path) == ["2", "0"]
    (tmp_path / "sums.py").write_text(KERNEL.format(10))
    assert [call(tmp_path, full), call(tmp_path)] == [["11", "0"], ["11", "0"]]
