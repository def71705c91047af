"""Opening a zip, and reading the names inside it."""

import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from handlens.support.errors import HandlensError
from handlens.support.files import explaining

_UTF8_FLAG, _UNICODE_PATH = 0x800, 0x7075
#: The numbers by which a zip says that it was made on FAT, HPFS, NTFS (two) or VFAT.
_WINDOWS = (0, 6, 10, 11, 14)


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        with explaining("read", path), warnings.catch_warnings(action="ignore"):
            return zipfile.ZipFile(path)
    except UnicodeDecodeError:
        raise unreadable_names(path) from None
    except zipfile.BadZipFile, NotImplementedError:
        raise HandlensError(f"{path} is not a zip, or is damaged or cut short") from None


def unreadable_names(path: Path) -> HandlensError:
    return HandlensError(
        f"{path} does not say which alphabet the names inside it are in: unzip it on the computer "
        "that made it, and give the folder"
    )


def name_of(member: zipfile.ZipInfo) -> str | None:
    """Return a member's true name, or None if it is in a code page that the zip does not name.

    `filename` will not do, since it takes any name without a flag or a field for code page 437.
    """
    is_utf8 = bool(member.flag_bits & _UTF8_FLAG)
    stored = member.orig_filename.encode("utf-8" if is_utf8 else "cp437")
    # A field is outdated if the checksum is not the stored name's. An empty one means UTF-8.
    lead = struct.pack("<BL", 1, zlib.crc32(stored))
    for kind, content in _extra_fields(member.extra):
        if kind == _UNICODE_PATH and content.startswith(lead):
            stored, is_utf8 = content.removeprefix(lead) or stored, True
    # Windows uses the local code page, whose bytes can pass for UTF-8, and "?" for other letters.
    if (
        not is_utf8
        and member.create_system in _WINDOWS
        and (b"?" in stored or not stored.isascii())
    ):
        return None
    try:
        return stored.decode().partition("\0")[0]
    except UnicodeDecodeError:
        return None


def _extra_fields(extra: bytes) -> Iterator[tuple[int, bytes]]:
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        yield kind, extra[4 : 4 + size]
        extra = extra[4 + size :]
