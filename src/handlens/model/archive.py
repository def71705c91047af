"""A zip of one JSON manifest and plain arrays. Reading it runs no code from the file."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from handlens.support.errors import HandlensError, NewerFileError, WeightsError
from handlens.support.typed import Array

Built = TypeVar("Built")
MANIFEST = "manifest.json"
MAX_UNPACKED_BYTES = 2 * 2**30
_MAX_MANIFEST_BYTES = 64 * 2**20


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


def read_archive(
    path: Path,
    kind: str,
    version: int,
    build: Callable[[Mapping[str, Any], Mapping[str, Array]], Built],
) -> Built:
    """Return what `build` makes of the manifest and arrays. Any failure is one clear line."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = read_manifest(archive)
            if manifest["format"] != kind:
                raise ValueError("another kind of file")
            if manifest["format_version"] > version:
                raise NewerFileError(f"format version {manifest['format_version']}")
            return build(manifest, read_arrays(archive))
    except WeightsError:
        raise
    except NewerFileError as error:
        raise HandlensError(f"{path} needs a newer handlens, for {error}: upgrade it") from None
    except PermissionError:
        raise HandlensError(f"you may not read {path}") from None
    except Exception as error:  # the zip, JSON and array layers raise many kinds
        raise HandlensError(f"{path} is not a {kind.replace('-', ' ')}, or is damaged") from error


def read_manifest(archive: zipfile.ZipFile) -> Any:
    with archive.open(MANIFEST) as entry:
        return json.loads(entry.read(_MAX_MANIFEST_BYTES))


def read_arrays(archive: zipfile.ZipFile) -> dict[str, Array]:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError("too large")
    names = [name for name in archive.namelist() if name.endswith(".npy")]
    return {name.removesuffix(".npy"): _array(archive, name) for name in names}


def is_kind(path: Path, kind: str) -> bool:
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
