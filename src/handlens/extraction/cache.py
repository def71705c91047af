"""The feature cache: one SQLite file, which bears several processes and a kill.

Every entry is encrypted with its photo's SHA-256, which the file does not hold. So the cache shows
nothing of a photo, not even a thumbnail, to anyone who does not have that photo.
"""

import contextlib
import hashlib
import logging
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from handlens.support.errors import HandlensError
from handlens.support.files import cache_folder

MAX_BYTES = 2 * 2**30
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS sealed (key BLOB PRIMARY KEY, used REAL, crc INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS sealed_by_use ON sealed (used);
"""
#: Version 0.2 kept thumbnails in the clear, in a table of this name.
_ERASE_UNENCRYPTED = "DROP TABLE IF EXISTS entries; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"
#: An entry's last use is noted at most this often, in seconds, so that reading rarely writes.
_USE_RESOLUTION = 3600


class FeatureCache:
    """Bytes by a photo's digest and a name, the least recently used dropped past `max_bytes`.

    A cache only saves time, so when it fails the work goes on without it.
    """

    def __init__(self, *, enabled: bool = True, max_bytes: int = MAX_BYTES) -> None:
        self._path = cache_folder() / "features.sqlite"
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        if enabled:
            with self._guarded():
                self._connection = _connect(self._path)

    def get(self, digest: bytes, name: bytes) -> bytes | None:
        if self._connection is None or (sealed := self._stored(_key(digest, name))) is None:
            return None
        return _enciphered(sealed, digest + name)

    def _stored(self, key: bytes) -> bytes | None:
        with self._guarded():
            if self._connection is None:
                return None
            query = "SELECT used, crc, value FROM sealed WHERE key = ?"
            for used, crc, value in self._connection.execute(query, (key,)).fetchall():
                if isinstance(value, bytes) and crc == zlib.crc32(key + value):
                    if time.time() - used > _USE_RESOLUTION:
                        update = "UPDATE sealed SET used = ? WHERE key = ?"
                        self._connection.execute(update, (time.time(), key))
                    return value
        return None

    def put(self, digest: bytes, name: bytes, value: bytes) -> None:
        if self._connection is not None:
            self._store(_key(digest, name), _enciphered(value, digest + name))

    def _store(self, key: bytes, value: bytes) -> None:
        with self._guarded():
            if (connection := self._connection) is None:
                return
            entry = (key, time.time(), zlib.crc32(key + value), value)
            connection.execute("INSERT OR REPLACE INTO sealed VALUES (?, ?, ?, ?)", entry)
            oldest = (
                "DELETE FROM sealed WHERE key IN (SELECT key FROM sealed ORDER BY used LIMIT 8)"
            )
            while _bytes_used(connection) > self._max_bytes and connection.execute(oldest).rowcount:
                pass

    def close(self) -> None:
        with self._guarded():
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError) as error:
                logging.getLogger("handlens").warning(
                    "Working without the feature cache: %s.", error
                )
                if self._connection is not None:
                    self._connection.close()
                    self._connection = None
                if type(error) is sqlite3.DatabaseError:  # damaged: the next run starts afresh
                    for suffix in ("", "-wal", "-shm"):
                        with contextlib.suppress(OSError):
                            Path(f"{self._path}{suffix}").unlink()


def forget(digests: Sequence[bytes], *, thoroughly: bool = True) -> None:
    """Erase all entries for these photos; `thoroughly`, down to the bytes in the file."""
    path = cache_folder() / "features.sqlite"
    if not path.exists():
        return
    try:
        with contextlib.closing(_connect(path)) as connection:
            spans = [(start, start + b"\xff" * 16) for start in map(_hashed, digests)]
            erased = connection.executemany("DELETE FROM sealed WHERE key BETWEEN ? AND ?", spans)
            if not thoroughly:
                return
            # Entries that were dropped earlier may linger on free pages too.
            if erased.rowcount or connection.execute("PRAGMA freelist_count").fetchone()[0]:
                connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("another handlens is using it")
    except sqlite3.Error as error:
        raise HandlensError(
            f"cannot clear the cache ({error}): delete {path.parent}, and try again"
        ) from None


def _hashed(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()[:16]


def _key(digest: bytes, name: bytes) -> bytes:
    """All keys of one photo start alike, so that they can be erased together."""
    return _hashed(digest) + _hashed(digest + name)


def _enciphered(content: bytes, secret: bytes) -> bytes:
    """Combine the content with the secret's SHAKE-128 stream. Done twice, this undoes itself."""
    stream = hashlib.shake_128(secret).digest(len(content))
    return (np.frombuffer(content, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():  # closing a handle on it would drop this process's SQLite locks
        path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=20, isolation_level=None, check_same_thread=False)
    attempts = 50
    while True:
        try:
            connection.executescript(_SCHEMA)
            if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'entries'").fetchall():
                connection.executescript(_ERASE_UNENCRYPTED)
            return connection
        except sqlite3.Error as error:
            # When two processes switch a new file to WAL, one is refused without any waiting.
            attempts -= 1
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts:
                connection.close()
                raise
            time.sleep(0.02)


def _bytes_used(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
