import os
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens import HandlensError
from handlens.support.files import atomic_write, safe_name
from handlens.support.spreadsheet import as_text_cell, from_text_cell


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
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


def test_a_replaced_file_stays_private(tmp_path):
    path = tmp_path / "result"
    path.touch(mode=0o600)
    with atomic_write(path) as stream:
        stream.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize("hard_links", [True, False])
def test_without_replace_the_first_file_stays(tmp_path, monkeypatch, hard_links):
    def refuse(*_):
        raise PermissionError

    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    path = tmp_path / "copy"
    with atomic_write(path, replace=False) as stream:
        stream.write(b"first")
    with pytest.raises(HandlensError, match="cannot write"), atomic_write(path, replace=False):
        pass
    assert path.read_bytes() == b"first"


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
