"""A sound file is never called damaged: the computer's fault, or a newer writer, is named."""

import ctypes
import errno
import json
import sys
import zipfile

import numpy as np
import onnxruntime
import pytest

import handlens
from handlens.descriptors import embedding
from handlens.learning.boosted import BoostedHead
from handlens.model import archive
from handlens.support.errors import ComputerError
from tests.helpers import ROOT

RELEASED = ROOT / "tests/released/v1"


def altered(source, target, change, **fields):
    with zipfile.ZipFile(source) as original, target.open("wb") as stream:
        manifest = json.loads(original.read("manifest.json")) | fields
        change(manifest)
        archive.write_archive(stream, manifest, archive.read_arrays(original))
    return target


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize(
    "place",
    [
        lambda manifest: manifest["recipe"],
        lambda manifest: manifest["recipe"]["steps"][0],
        lambda manifest: manifest["recipe"]["steps"][0]["view"],
        lambda manifest: manifest["recipe"]["steps"][-1]["options"],
        lambda manifest: manifest["score"],
        lambda manifest: manifest["score"]["per_class"][manifest["classes"][0]],
    ],
)
def test_one_more_field_needs_a_newer_handlens(tmp_path, place):
    def change(manifest):
        place(manifest)["glow"] = 1

    path = altered(RELEASED / "descriptors.lens", tmp_path / "m.lens", change, written_by="0.10.0")
    with pytest.raises(
        handlens.HandlensError, match=r"newer handlens, for the field 'glow'.*0\.10\.0"
    ):
        handlens.load(path)


@pytest.mark.parametrize(("writer", "verdict"), [("9.0.0rc1", "newer"), ("0.2.0", "damaged")])
def test_an_unknown_value_is_judged_by_who_wrote_it(tmp_path, writer, verdict):
    def change(manifest):
        manifest["recipe"]["steps"][0]["options"]["space"] = "oklab"

    path = altered(RELEASED / "descriptors.lens", tmp_path / "m.lens", change, written_by=writer)
    with pytest.raises(handlens.HandlensError, match=verdict):
        handlens.load(path)


def test_a_newer_file_opens_if_nothing_in_it_is_new_but_can_still_be_damaged(tmp_path):
    path = altered(RELEASED / "descriptors.lens", tmp_path / "m.lens", dict, written_by="9.0.0")
    assert handlens.load(path).classes == handlens.load(RELEASED / "descriptors.lens").classes
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(handlens.HandlensError, match="damaged"):
        handlens.load(path)


@pytest.mark.parametrize("fields", [{"glow": 1}, {"format_version": 2, "decoding": 3}])
def test_a_newer_gallery(tmp_path, fields):
    with pytest.raises(handlens.HandlensError, match="needs a newer handlens"):
        handlens.load_gallery(altered(RELEASED / "faces.gallery", tmp_path / "g", dict, **fields))


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (MemoryError(), "ran out of memory: close"),
        (RuntimeError("std::bad_alloc"), "ran out of memory"),
        (OSError(errno.ENOSPC, "No space left on device"), "the disk is full: free"),
        (OSError(errno.EIO, "Input/output error"), "Input/output error: check the drive"),
        (OSError(errno.EACCES, "Permission denied", "other"), "other: Permission denied: check"),
        (ImportError("DLL load failed", name="cv2"), r"cv2 cannot be loaded.*DLL load failed"),
    ],
)
def test_a_fault_of_the_computer_while_loading(monkeypatch, error, cause):
    monkeypatch.setattr(archive, "read_arrays", raising(error))
    with pytest.raises(ComputerError, match=cause):
        handlens.load(RELEASED / "descriptors.lens")


@pytest.mark.parametrize(
    ("platform", "remedy"),
    [("darwin", "brew install libomp"), ("linux", "libgomp1"), ("win32", "Redistributable")],
)
def test_xgboost_without_openmp(monkeypatch, platform, remedy):
    handlens.load(RELEASED / "azim-xgboost.lens")
    for name in [name for name in sys.modules if name.partition(".")[0] == "xgboost"]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(ctypes.cdll, "LoadLibrary", raising(OSError("libomp.dylib not loaded")))
    monkeypatch.setattr("handlens.learning.boosted.sys", type("sys", (), {"platform": platform}))
    with pytest.raises(ComputerError, match=remedy):
        handlens.load(RELEASED / "azim-xgboost.lens")
    with pytest.raises(ComputerError, match=remedy):
        BoostedHead.fit_once(np.eye(2), np.arange(2), rounds=1)


def test_a_network_that_cannot_start(monkeypatch, empty_cache):
    monkeypatch.setattr(onnxruntime, "InferenceSession", raising(RuntimeError("bad allocation")))
    with pytest.raises(ComputerError, match="cannot start: this computer ran out of memory"):
        embedding._start("probe", bytes, widen=False)
