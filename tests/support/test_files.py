import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens import HandlensError
from handlens.support import partials
from handlens.support.files import NameTakenError, atomic_write, safe_name
from handlens.support.spreadsheet import as_text_cell, from_text_cell
from tests.faults import hold_open
from tests.helpers import python, write


@pytest.fixture(params=["nameless", "named"])
def either_system(request, monkeypatch):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, either_system):
    path = tmp_path / "result"
    path.write_text("old")

    def interrupted():
        with atomic_write(path) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["result"]


def test_a_replaced_file_stays_private(tmp_path, either_system):
    path = tmp_path / "result"
    path.touch(mode=0o600)
    with atomic_write(path) as stream:
        stream.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize("hard_links", [True, False])
def test_without_replace_the_first_file_stays(tmp_path, monkeypatch, hard_links, either_system):
    def refuse(*_, **__):
        raise PermissionError

    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    path = tmp_path / "copy"
    with atomic_write(path, replace=False) as stream:
        stream.write(b"first")
    with pytest.raises(NameTakenError, match="cannot write"), atomic_write(path, replace=False):
        pass
    assert path.read_bytes() == b"first"


KILLED = """
import os, pathlib, signal, sys
from handlens.support.files import atomic_write
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
with atomic_write(pathlib.Path(sys.argv[1]), private=True) as stream:
    stream.write(b"a patient")
    stream.flush()
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_writer_leaves_nothing(tmp_path):
    assert python(KILLED, tmp_path / "photo", "nameless").returncode == -signal.SIGKILL
    assert os.listdir(tmp_path) == []


def test_the_next_write_clears_what_was_left_and_nothing_else(tmp_path):
    python(KILLED, tmp_path / "photo", "named")
    (left,) = tmp_path.iterdir()
    assert (left.read_bytes(), left.stat().st_mode & 0o777) == (b"a patient", 0o600)
    for name in (".faces.partial", ".download.partial"):
        write(tmp_path / name)
    with atomic_write(tmp_path / "faces", private=True):
        pass
    assert sorted(os.listdir(tmp_path)) == [".download.partial", "faces"]


def test_a_write_that_is_under_way_is_not_cleared(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with atomic_write(tmp_path / "slow"):
        (partial,) = tmp_path.iterdir()
        partials.clear_leftovers([tmp_path])
        assert partial.exists()


def test_nor_is_one_that_grows_without_a_lock(tmp_path, monkeypatch):
    partial = write(tmp_path / ".handlens-0a.partial", b"x")
    monkeypatch.setattr(partials.time, "sleep", lambda _: partial.write_bytes(b"xx"))
    partials.clear_leftovers([tmp_path])
    assert partial.exists()


def test_private_writers_need_no_lock(tmp_path, either_system):
    path, together = write(tmp_path / "model", b"old"), threading.Barrier(6, timeout=60)

    def save(number):
        with atomic_write(path, private=True) as stream:
            stream.write(bytes([number]) * 50_000)
            together.wait()
            stream.write(bytes([number]) * 50_000)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(save, range(6)))
    content = path.read_bytes()
    assert (len(content), len(set(content)), path.stat().st_mode & 0o777) == (100_000, 1, 0o600)
    assert os.listdir(tmp_path) == ["model"]


def test_a_file_opened_in_excel_during_the_work_gets_the_remedy(tmp_path, monkeypatch):
    path = hold_open(monkeypatch, write(tmp_path / "answers.csv", b"old"))
    with pytest.raises(HandlensError, match="such as Excel: close it"), atomic_write(path):
        pass
    assert (os.listdir(tmp_path), path.read_bytes()) == (["answers.csv"], b"old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # now the permissions are the cause
    with pytest.raises(HandlensError, match=r"Access is denied$"), atomic_write(path):
        pass


@given(st.text() | st.sampled_from(["..", "../x", "C:\\x", "NUL", "a.", ".hidden", "稲" * 200]))
def test_a_safe_name_is_one_visible_path_part(text):
    name = safe_name(text)
    assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
    assert not name.startswith(".")
    assert not name.endswith((".", " "))
    assert name != "NUL"
    assert len(name.encode()) < 255


def test_ordinary_names_are_kept():
    assert safe_name("Đạo ôn (2)") == "Đạo ôn (2)"


@given(st.text("=+-@\t a1"))
def test_text_never_becomes_a_formula_and_reads_back(text):
    assert not as_text_cell(text).lstrip(" ").startswith(("=", "+", "-", "@"))
    assert from_text_cell(as_text_cell(text)) == text
