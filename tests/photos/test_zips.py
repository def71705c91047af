"""Names in zips, as Windows, macOS and Linux write them."""

import io
import struct
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens import HandlensError
from handlens.photos.dataset import read_dataset
from handlens.photos.zips import name_of
from tests.helpers import write

WINDOWS, UNIX = 0, 3


def field(stored, name):
    content = struct.pack("<BL", 1, zlib.crc32(stored)) + name.encode()
    return struct.pack("<HH", 0x7075, len(content)) + content


def zip_with(members, system=WINDOWS, content=b"photo"):
    """`members` has each name's bytes, which are stored without the UTF-8 flag, and its fields."""
    stream, stand_ins = io.BytesIO(), {}
    with zipfile.ZipFile(stream, "w") as archive:
        for number, (stored, extra) in enumerate(members.items()):
            member = zipfile.ZipInfo(chr(ord("Q") + number) * len(stored))
            member.create_system, member.extra = system, extra
            stand_ins[member.filename.encode()] = stored
            archive.writestr(member, content)
    packed = stream.getvalue()
    for stand_in, stored in stand_ins.items():
        packed = packed.replace(stand_in, stored)
    return packed


@pytest.mark.parametrize(
    ("label", "code_page"),
    [("Đạo ôn", "cp1258"), ("叶", "gbk"), ("表", "cp932"), ("рис", "cp866"), ("稲", "ascii")],
)
def test_a_unicode_path_field_gives_the_name(tmp_path, label, code_page):
    name = f"{label}/photo.jpg"
    stored = name.encode(code_page, "replace")
    times = struct.pack("<HHBL", 0x5455, 5, 1, 0)
    members = {stored: times + field(stored, name), b"other/photo.jpg": b""}
    dataset = read_dataset(write(tmp_path / "z.zip", zip_with(members)))
    assert dataset.classes == ["other", label]
    assert dataset.samples[1].photo.content() == b"photo"


@given(st.text(st.characters(categories=["L"]), min_size=1), st.sampled_from(["gbk", "cp850"]))
def test_a_windows_name_is_read_rightly_or_not_at_all(stem, code_page):
    name = f"{stem}.photo.jpg"
    stored = name.encode(code_page, "replace")
    with_field, without = (
        name_of(zipfile.ZipFile(io.BytesIO(zip_with({stored: extra}))).infolist()[0])
        for extra in (field(stored, name), b"")
    )
    assert (with_field, without) == (name, name if name.isascii() else None)


@pytest.mark.parametrize(
    ("stored", "extra"),
    [
        ("叶/photo.jpg".encode("gbk"), b""),  # which is also UTF-8, for a Cyrillic letter
        ("é/photo.jpg".encode("cp850"), field(b"since renamed", "a/photo.jpg")),
        (b"??/photo.jpg", b""),
    ],
)
def test_a_name_in_an_unknown_code_page_is_refused(tmp_path, stored, extra):
    with pytest.raises(HandlensError, match="unzip it on the computer that made it"):
        read_dataset(write(tmp_path / "z.zip", zip_with({stored: extra})))


def test_unflagged_utf8_from_a_mac_and_odd_names_of_other_files_are_fine(tmp_path):
    members = {"稲/photo.jpg".encode(): b"", b"lisez-moi \x82.txt": b""}
    assert read_dataset(write(tmp_path / "z.zip", zip_with(members, UNIX))).classes == ["稲"]
