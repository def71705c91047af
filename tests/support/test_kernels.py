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
