import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from handlens.extraction.cache import FeatureCache
from tests.helpers import python, write

FILL = """
import os, signal, sys, threading
from handlens.extraction.cache import FeatureCache
cache = FeatureCache()
for number in range(int(sys.argv[2])):
    cache.put(f"{sys.argv[1]}{number}".encode(), bytes([number % 256]) * 20_000)
    if number == 300:
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGKILL)).start()
cache.close()
"""


def holds(prefix, count):
    with closing(FeatureCache()) as cache:
        return all(
            cache.get(f"{prefix}{n}".encode()) == bytes([n % 256]) * 20_000 for n in range(count)
        )


def test_it_is_bounded_private_and_drops_the_oldest(empty_cache):
    with closing(FeatureCache(max_bytes=10**6)) as cache:
        for number in range(200):
            cache.put(bytes([number]), bytes(20_000))
        assert (cache.get(bytes([0])), cache.get(bytes([199]))) == (None, bytes(20_000))
    status = (empty_cache / "features.sqlite").stat()
    assert status.st_size < 1.1 * 10**6
    assert status.st_mode & 0o777 == 0o600


def test_processes_share_it(empty_cache):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda prefix: python(FILL, prefix, 250), "abc"))
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 3
    assert all(holds(prefix, 250) for prefix in "abc")


def test_a_kill_loses_nothing_finished(empty_cache):
    assert python(FILL, "a", 50_000).returncode == -signal.SIGKILL
    assert holds("a", 300)


def test_an_altered_entry_is_a_miss(empty_cache):
    with closing(FeatureCache()) as cache:
        cache.put(b"key", b"right")
        with closing(sqlite3.connect(empty_cache / "features.sqlite")) as other, other:
            other.execute("UPDATE entries SET value = ?", (b"wrong",))
        assert cache.get(b"key") is None


def test_a_damaged_file_is_replaced(empty_cache):
    write(empty_cache / "features.sqlite", b"damaged" * 999)
    for expected in (None, b"value"):
        with closing(FeatureCache()) as cache:
            cache.put(b"key", b"value")
            assert cache.get(b"key") == expected


def test_work_goes_on_where_no_cache_can_be_made(empty_cache, caplog):
    empty_cache.write_text("a file in the folder's place")
    cache = FeatureCache()
    cache.put(b"key", b"value")
    assert cache.get(b"key") is None
    assert caplog.text.count("without the feature cache") == 1
