"""The photos in folders and zips."""

import os
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import numpy as np
from PIL import Image

from handlens.photos.formats import HEAD_BYTES, PICTURE_SUFFIXES, is_photo_file, starts_like_photo
from handlens.photos.source import Photo, PhotoArray, PhotoFile
from handlens.support.errors import HandlensError
from handlens.support.typed import Array, PathLike
from handlens.support.words import quoted

OnePhoto: TypeAlias = PathLike | Array | Image.Image | Photo
Photos: TypeAlias = OnePhoto | Iterable[OnePhoto]
Parts: TypeAlias = tuple[str, ...]

_SYSTEM_NAMES = frozenset(
    {"__macosx", "thumbs.db", "@eadir", "$recycle.bin", "system volume information", "__pycache__"}
)


@dataclass(frozen=True)
class Listing:
    """Photos and folders under a root, by the parts of their path below it, in Unicode NFC."""

    photos: list[tuple[Parts, PhotoFile]]
    folders: set[Parts]


def normalised(name: str) -> str:
    """Return the one spelling of a name that macOS and other systems spell differently."""
    return unicodedata.normalize("NFC", name)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def list_photos(root: Path) -> Listing:
    """List a folder or a zip at every depth, in the order of the names."""
    listing = Listing([], set())
    if is_zip(root):
        _list_zip(root, listing)
    else:
        _list_folder(root, (), frozenset(), listing)
    listing.photos.sort(key=lambda entry: entry[0])
    return listing


def gather(photos: Photos) -> list[Photo]:
    """Return the photos that these paths and arrays stand for. Folders and zips are searched."""
    found: list[Photo] = []
    for photo in as_photos(photos):
        path = Path(photo.path)
        if (
            isinstance(photo, PhotoFile)
            and not photo.location
            and (os.path.isdir(path) or is_zip(path))
        ):
            found += [inner for _, inner in list_photos(path).photos]
        elif isinstance(photo, PhotoArray) or not _is_litter(path.name):
            found.append(photo)
    return found


def require_photos(found: Sized, given: Iterable[Path]) -> None:
    if not len(found):
        raise HandlensError(f"there are no photos in {quoted([str(path) for path in given])}")


def lies_in(photo: Photo, folder: Path | None) -> bool:
    """Tell whether a photo is in a folder of results, which must not be taken for input."""
    return folder is not None and Path(os.path.realpath(photo.path)).is_relative_to(
        os.path.realpath(folder)
    )


def as_photos(photos: Photos) -> list[Photo]:
    """Return one photo for each path, array or Pillow image."""
    return [
        item
        if isinstance(item, Photo)
        else PhotoFile(os.fspath(item))
        if isinstance(item, str | os.PathLike)
        else PhotoArray(
            f"<picture {index}>", item if isinstance(item, Image.Image) else np.asarray(item)
        )
        for index, item in enumerate(_items(photos))
    ]


def _items(photos: Photos) -> Iterator[OnePhoto]:
    if isinstance(photos, str | os.PathLike | Image.Image | Photo):
        yield photos
    elif isinstance(photos, np.ndarray) and photos.dtype.kind in "buif":
        one = photos.ndim < 3 or (photos.ndim == 3 and photos.shape[2] <= 4)
        yield from [photos] if one else photos
    elif len(getattr(photos, "shape", ())) == 2:  # a table with one column of paths
        column = np.asarray(photos)
        if column.shape[1] != 1:
            raise HandlensError(f"give one column of paths, not {column.shape[1]}")
        yield from column[:, 0]
    else:
        yield from photos


def _is_litter(name: str) -> bool:
    return name.startswith("._") or name == ".DS_Store" or name.lower() in _SYSTEM_NAMES


def is_hidden(name: str) -> bool:
    return name.startswith(".") or _is_litter(name)


def _list_folder(folder: Path, parts: Parts, above: frozenset[Path], listing: Listing) -> None:
    real = folder.resolve()
    try:
        entries = [entry for entry in os.scandir(folder) if not is_hidden(entry.name)]
    except OSError as error:
        raise HandlensError(f"cannot open the folder {folder}: {error.strerror}") from None
    for entry in entries:
        path, inner = folder / entry.name, (*parts, normalised(entry.name))
        if not os.path.isdir(path):
            if is_photo_file(path):
                listing.photos.append((inner, PhotoFile(str(path))))
        elif path.resolve() not in above | {real}:  # a link may lead back up
            listing.folders.add(inner)
            _list_folder(path, inner, above | {real}, listing)


def _list_zip(path: Path, listing: Listing) -> None:
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise HandlensError(
            f"the names inside {path} are not in UTF-8: unzip it, and give the folder"
        ) from None
    except (zipfile.BadZipFile, NotImplementedError):
        raise HandlensError(f"{path} is not a zip, or is damaged or cut short") from None
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        parts = tuple(normalised(part) for part in name.split("/") if part not in ("", "."))
        if not parts or any(map(is_hidden, parts)):
            continue
        if member.flag_bits & 1:
            raise HandlensError(f"{path} has a password: unzip it, and give the folder")
        is_folder = name.endswith("/")
        listing.folders.update(parts[:depth] for depth in range(1, len(parts) + is_folder))
        if not is_folder and _is_photo_member(archive, member):
            listing.photos.append((parts, PhotoFile(str(path.joinpath(*parts)), archive, member)))


def _is_photo_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    if PurePosixPath(member.filename).suffix.lower() in PICTURE_SUFFIXES:
        return True
    try:
        with archive.open(member) as stream:
            return starts_like_photo(stream.read(HEAD_BYTES))
    except Exception:  # neither named nor readable as a photo
        return False
