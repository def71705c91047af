"""What handlens wrote is not read as photos, and a user's photos always are."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.photos import copying
from handlens.photos.copying import OutputFolder
from handlens.photos.dataset import read_dataset
from handlens.photos.find import gather
from handlens.photos.made import OUTPUT_LIST
from handlens.photos.preview import jpeg_of
from handlens.photos.source import PhotoFile
from tests.helpers import scene, write


def found(root):
    return sorted(Path(photo.path).relative_to(root).as_posix() for photo in gather(root))


def labels(root):
    dataset = read_dataset(root)
    return dataset.classes, [sample.name for sample in dataset.samples]


def sort(root, folder, places):
    target = OutputFolder(folder)
    for name, place in places.items():
        target.add_copy(PhotoFile(str(write(root / name, name.encode()))), place)


def test_results_inside_the_data_are_no_class_also_when_zipped(tmp_path):
    data = tmp_path / "data"
    sort(data, data / "out/sorted", {"a/1.jpg": "b", "b/2.jpg": "_unsure/b"})
    OutputFolder(data / "lot/overlays").add_drawing("1.jpg", b"drawn")
    for root in (data, shutil.make_archive(tmp_path / "z", "zip", tmp_path, "data")):
        assert labels(root) == (["a", "b"], ["a/1.jpg", "b/2.jpg"])
    assert found(data / "lot/overlays") == ["1.jpg"]


def test_a_corrected_folder_is_trained_on_wrapped_or_as_a_split(tmp_path):
    folder = tmp_path / "data/train"
    sort(tmp_path / "new", folder, {"1.jpg": "a", "2.jpg": "_unsure/a", "3.jpg": "_unfamiliar"})
    (folder / "b").mkdir()
    (folder / "_unsure/a/2.jpg").rename(folder / "b/2.jpg")
    assert labels(folder) == (["a", "b"], ["a/1.jpg", "b/2.jpg"])
    (left,) = read_dataset(folder).skipped
    assert left.reason == "still in _unfamiliar: move it to its class"
    assert found(tmp_path) == ["new/1.jpg", "new/2.jpg", "new/3.jpg"]
    shutil.copytree(folder, tmp_path / "wrapper/sorted")
    assert labels(tmp_path / "wrapper") == labels(folder)
    write(tmp_path / "data/test/a/4.jpg")
    assert labels(tmp_path / "data")[1] == ["test/a/4.jpg", "train/a/1.jpg", "train/b/2.jpg"]


def test_sorting_into_the_photos_own_folder(tmp_path):
    inbox = tmp_path / "inbox"
    sort(inbox, inbox, {"1.jpg": "a", "2.jpg": "b"})
    assert found(inbox) == ["1.jpg", "2.jpg"]
    assert labels(inbox) == (["a", "b"], ["a/1.jpg", "b/2.jpg"])
    (inbox / "a/1.jpg").unlink()
    assert found(tmp_path) == ["inbox/1.jpg", "inbox/2.jpg"]


@given(st.lists(st.sampled_from(["a/1.jpg", "a/2.jpg", "b/1.jpg", "1.jpg", "a/1-2.jpg"])))
def test_a_users_photos_among_the_outputs_are_always_read(names):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write(root / "out/b/3.jpg", b"3.jpg")  # the user's, though just what sorting would write
        sort(root, root / "out", {"1.jpg": "a", "3.jpg": "b"})
        OutputFolder(root / "out").add_drawing("a/2.jpg", b"drawn")
        for name in names:
            os.utime(write(root / "out" / name, b"mine!"), (1, 1))
        mine = {"1.jpg", "3.jpg", "out/b/3.jpg", *(f"out/{name}" for name in names)}
        assert found(root) == sorted(mine)


@pytest.mark.parametrize("damage", [b"{", b"[]", b'{"file": 1, "size": [], "sha256": 2}', b"\xff"])
def test_a_damaged_line_of_the_list_costs_only_that_line(tmp_path, damage):
    write(tmp_path / "out" / OUTPUT_LIST, damage + b"\n")
    sort(tmp_path, tmp_path / "out", {"1.jpg": "a"})
    assert found(tmp_path) == ["1.jpg"]


def test_overlays_from_before_there_was_a_list(tmp_path):
    write(tmp_path / "lot/lot.json", b"{}")
    write(tmp_path / "lot/overlays/old.jpg", jpeg_of(scene(), 88))
    write(tmp_path / "lot/overlays/mine.jpg", jpeg_of(scene(), 95))
    assert found(tmp_path) == ["lot/overlays/mine.jpg"]
    OutputFolder(tmp_path / "lot/overlays").add_drawing("new.jpg", b"drawn")
    assert found(tmp_path) == ["lot/overlays/mine.jpg"]


@pytest.mark.parametrize(("rival", "names"), [(b"1", ["x.jpg"]), (b"2", ["x-2.jpg", "x.jpg"])])
def test_a_name_taken_at_the_last_moment(tmp_path, monkeypatch, rival, names):
    real = copying.atomic_write

    def overtaken(path, **options):
        write(tmp_path / "to/a/x.jpg", rival)
        return real(path, **options)

    monkeypatch.setattr(copying, "atomic_write", overtaken)
    photo = PhotoFile(str(write(tmp_path / "x.jpg", b"1")))
    assert OutputFolder(tmp_path / "to").add_copy(photo, "a").read_bytes() == b"1"
    assert sorted(os.listdir(tmp_path / "to/a")) == names


@pytest.mark.parametrize("like_a_card", [False, True])
def test_runs_side_by_side_copy_each_photo_once(tmp_path, monkeypatch, like_a_card):
    def no_links(*_, **__):
        raise PermissionError

    if like_a_card:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
        monkeypatch.setattr(os, "link", no_links)
    photos = [write(tmp_path / f"{number}/x.jpg", bytes([number])) for number in range(12)]

    def run(start):
        target = OutputFolder(tmp_path / "to")
        for photo in photos[start:] + photos[:start]:
            target.add_copy(PhotoFile(str(photo)), "a")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, (0, 0, 4, 8)))
    copies = sorted(path.read_bytes() for path in (tmp_path / "to/a").iterdir())
    assert copies == [photo.read_bytes() for photo in photos]
    assert len(found(tmp_path)) == 12


def test_a_rerun_clears_a_killed_runs_pieces_from_every_class(tmp_path):
    left = [write(tmp_path / place / ".handlens-0a.partial") for place in ("a", "_unsure/b")]
    OutputFolder(tmp_path)
    assert not any(path.exists() for path in left)
