"""A zip of one JSON manifest and plain arrays. Reading it runs no code from the file."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

import handlens
from handlens.support.errors import ComputerError, HandlensError, NewerFileError, UnknownNameError
from handlens.support.faults import computer_fault
from handlens.support.typed import Array

MANIFEST = "manifest.json"
MAX_UNPACKED_BYTES = 2 * 2**30
_MAX_MANIFEST_BYTES = 64 * 2**20
_COMMON_FIELDS = ("format", "format_version", "written_by")
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError)
_VERSION = re.compile(r"([0-9]{1,6})\.([0-9]{1,6})\.([0-9]{1,6})")


def write_archive(
    stream: BinaryIO, manifest: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    """The same content always gives the same bytes: entries carry no date."""
    with zipfile.ZipFile(stream, "w") as archive:
        text = json.dumps(manifest, indent=1, allow_nan=False)
        archive.writestr(zipfile.ZipInfo(MANIFEST), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, np.ascontiguousarray(array), allow_pickle=False)


def read_archive[Built](
    path: Path,
    kind: str,
    version: int,
    build: Callable[[Mapping[str, Any], Mapping[str, Array]], Built],
    fields: Collection[str] | None = None,
    source: Path | BinaryIO | None = None,
) -> Built:
    """Return what `build` makes of the manifest and arrays. Any failure is one clear line.

    `fields` lists what the manifest may hold, beside its format and writer. With a `source`, that
    is read, and `path` only names it.
    """
    later_writer = None
    try:
        with zipfile.ZipFile(source or path) as archive:
            manifest = read_manifest(archive)
            if manifest["format"] != kind:
                raise ValueError("another kind of file")
            later_writer = _later_version(manifest.get("written_by"))
            if manifest["format_version"] > version:
                raise NewerFileError(f"format version {manifest['format_version']}")
            if fields is not None and (unknown := set(manifest) - {*_COMMON_FIELDS, *fields}):
                raise NewerFileError(f"the field {min(unknown)!r}")
            return build(manifest, read_arrays(archive))
    except ComputerError:
        raise
    except PermissionError as error:
        if error.filename is None or Path(error.filename) != path:
            raise ComputerError(f"cannot load {path}: {computer_fault(error)}") from error
        raise HandlensError(f"you may not read {path}") from None
    except Exception as error:  # the zip, JSON and array layers raise many kinds
        if fault := computer_fault(error):
            raise ComputerError(f"cannot load {path}: {fault}") from error
        novelty = _unknown_part(error)
        # Every entry has a checksum, so past those a later writer is likelier than damage.
        if novelty or (later_writer and not isinstance(error, _BROKEN_ZIP)):
            reason = f", for {novelty}" if novelty else ""
            target = (
                f" to {later_writer} or later (this is {handlens.__version__})"
                if later_writer
                else ""
            )
            raise HandlensError(
                f"{path} needs a newer handlens{reason}: upgrade it{target}"
            ) from error
        raise HandlensError(f"{path} is not a {kind.replace('-', ' ')}, or is damaged") from error


def _later_version(written_by: object) -> str | None:
    """Return the version that wrote a file, if it is later than this one."""
    theirs, ours = (_VERSION.match(str(text)) for text in (written_by, handlens.__version__))
    if theirs and ours and [*map(int, theirs.groups())] > [*map(int, ours.groups())]:
        return theirs[0]
    return None


def _unknown_part(error: Exception) -> str | None:
    """Name the part of a file that only a later handlens knows, if that is what `error` means."""
    if isinstance(error, NewerFileError):
        return str(error)
    if isinstance(error, UnknownNameError):
        return error.part
    # A descriptor's options are passed by name, and Python has no error of its own for this.
    unexpected = re.search(r"unexpected keyword argument '(.*?)'", str(error))
    return f"the field {unexpected[1]!r}" if unexpected and isinstance(error, TypeError) else None


def read_manifest(archive: zipfile.ZipFile) -> Any:
    with archive.open(MANIFEST) as entry:
        return json.loads(entry.read(_MAX_MANIFEST_BYTES))


def read_arrays(archive: zipfile.ZipFile) -> dict[str, Array]:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError("too large")
    names = [name for name in archive.namelist() if name.endswith(".npy")]
    return {name.removesuffix(".npy"): _array(archive, name) for name in names}


def is_kind(path: Path | BinaryIO, kind: str) -> bool:
    """Tell whether a file is an archive whose manifest gives this `format`."""
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(read_manifest(archive)["format"] == kind)
    except Exception:  # whatever is wrong with it, it is not known to be one
        return False


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as entry:
        content = entry.read(archive.getinfo(name).file_size)
    # Unlike np.load, this allocates nothing on the word of the header.
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if fortran_order or dtype.kind not in "buif":
        raise ValueError(f"{name} is not a plain array")
    array = np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} is not finite")
    return array
