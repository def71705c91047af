import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import handlens
from handlens.extraction.cache import FeatureCache, forget
from tests.helpers import python, write

FILL = """
import os, signal, sys, threading
from handlens.extraction.cache import FeatureCache
cache = FeatureCache()
for number in range(int(sys.argv[2])):
    cache.put(f"{sys.argv[1]}{number}".encode(), b"", bytes([number % 256]) * 20_000)
    if number == 300:
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGKILL)).start()
cache.close()
"""


def holds(prefix, count):
    with closing(FeatureCache()) as cache:
        return all(
            cache.get(f"{prefix}{n}".encode(), b"") == bytes([n % 256]) * 20_000
            for n in range(count)
        )


def test_it_is_bounded_private_and_drops_the_oldest(empty_cache):
    with closing(FeatureCache(max_bytes=10**6)) as cache:
        for number in range(200):
            cache.put(bytes([number]), b"", bytes(20_000))
        assert (cache.get(bytes([0]), b""), cache.get(bytes([199]), b"")) == (None, bytes(20_000))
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
        cache.put(b"photo", b"name", b"right")
        with closing(sqlite3.connect(empty_cache / "features.sqlite")) as other, other:
            other.execute("UPDATE sealed SET value = ?", (b"wrong",))
        assert cache.get(b"photo", b"name") is None


def test_a_damaged_file_is_replaced(empty_cache):
    write(empty_cache / "features.sqlite", b"damaged" * 999)
    for expected in (None, b"value"):
        with closing(FeatureCache()) as cache:
            cache.put(b"photo", b"name", b"value")
            assert cache.get(b"photo", b"name") == expected


def test_work_goes_on_where_no_cache_can_be_made(empty_cache, caplog):
    empty_cache.write_text("a file in the folder's place")
    cache = FeatureCache()
    cache.put(b"photo", b"name", b"value")
    assert cache.get(b"photo", b"name") is None
    assert caplog.text.count("without the feature cache") == 1


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.glob("features.sqlite*"))


def test_an_audit_leaves_no_thumbnail_and_no_key_to_one(empty_cache, seeds):
    table = handlens.audit(seeds, pretrained=False).data.table
    stored = all_bytes(empty_cache)
    assert len(stored) > table.values.nbytes + table.sketches.nbytes
    for digest, sketch, values in zip(table.digests, table.sketches, table.values, strict=True):
        for part in (digest[:8], sketch["grey"][28, 12:44].tobytes(), values[:8].tobytes()):
            assert part not in stored


def test_only_the_photos_digest_reads_and_erases_its_entries(empty_cache):
    with closing(FeatureCache()) as cache:
        for digest, name in ((b"a", b"1"), (b"a", b"2"), (b"b", b"1")):
            cache.put(digest, name, digest + name)
    forget([b"a"])
    with closing(FeatureCache()) as cache:
        found = [cache.get(*place) for place in ((b"a", b"1"), (b"a", b"2"), (b"b", b"1"))]
    assert found == [None, None, b"b1"]


def test_the_thumbnails_that_an_earlier_version_cached_are_erased(empty_cache):
    empty_cache.mkdir()
    with closing(sqlite3.connect(empty_cache / "features.sqlite")) as old, old:
        old.execute("CREATE TABLE entries (key BLOB PRIMARY KEY, used, crc, value)")
        old.execute("INSERT INTO entries VALUES ('k', 0, 0, ?)", (b"a face" * 999,))
    assert b"a face" in all_bytes(empty_cache)
    with closing(FeatureCache()):
        assert b"a face" not in all_bytes(empty_cache)
