"""The photos in folders and zips."""

import logging
import math
import os
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from handlens.photos.formats import HEAD_BYTES, PICTURE_SUFFIXES, is_photo_file, starts_like_photo
from handlens.photos.made import (
    LEDGER,
    OUTPUT_LIST,
    PRIVATE,
    Parts,
    copies_among,
    drawn_among,
    folder_of,
    is_evidence,
)
from handlens.photos.marks import marks_among
from handlens.photos.source import CLOSED, Photo, PhotoArray, PhotoFile
from handlens.photos.zips import name_of, open_zip, unreadable_names
from handlens.support.errors import HandlensError, UsageError
from handlens.support.typed import Array, PathLike
from handlens.support.words import counted, quoted

type OnePhoto = PathLike | Array | Image.Image | Photo
type Photos = OnePhoto | Iterable[OnePhoto]

_SYSTEM_NAMES = frozenset(
    {"__macosx", "thumbs.db", "@eadir", "$recycle.bin", "system volume information", "__pycache__"}
)
_MOST_EVIDENCE_BYTES = 200 * 2**20
#: The names that a folder or a table's cell may give a split, in lower case.
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass(frozen=True)
class Listing:
    """Photos and folders under a root, by the parts of their path below it, in Unicode NFC.

    `closed` has the folders that could not be opened, and `evidence` the files that say which
    pictures handlens wrote.
    """

    photos: list[tuple[Parts, PhotoFile]] = field(default_factory=list)
    folders: set[Parts] = field(default_factory=set)
    closed: list[tuple[Parts, PhotoFile]] = field(default_factory=list)
    evidence: dict[Parts, PhotoFile] = field(default_factory=dict)


def normalised(name: str) -> str:
    """Return the one spelling of a name that macOS and other systems spell differently."""
    return unicodedata.normalize("NFC", name)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)


def list_pictures(root: Path, deepest: float = math.inf) -> Listing:
    """List a folder or a zip in the order of the names, with the pictures that handlens wrote."""
    listing = Listing()
    if is_zip(root):
        _list_zip(root, listing)
    else:
        _list_folder(root, (), frozenset(), listing, deepest)
    for entries in (listing.photos, listing.closed):
        entries.sort(key=lambda entry: entry[0])
    return listing


def list_photos(root: Path, *, labelled: bool = False, deepest: float = math.inf) -> Listing:
    """List a folder or a zip without photos' marks, or the pictures that handlens wrote there.

    Sorted copies are kept if their folder is what was asked for: `root` itself or, in a zip or
    among `labelled` photos, a split or a folder that is merely wrapped in `root`.
    """
    listing = list_pictures(root, deepest)
    marks = marks_among(photo.path for _, photo in listing.photos)
    listing.photos[:] = [entry for entry in listing.photos if entry[1].path not in marks]
    pictures = dict(listing.photos)
    made = drawn_among(pictures, listing.evidence, root)
    if len(made) == len(pictures) and (OUTPUT_LIST,) in listing.evidence:
        return listing  # the folder of overlays itself
    photos = {parts: photo for parts, photo in pictures.items() if parts not in made}
    written = {folder_of(place) for place in listing.evidence if place[-1] in (OUTPUT_LIST, LEDGER)}
    asked_for = {
        folder
        for folder in written
        if not folder
        or (
            (labelled or is_zip(root))
            and (folder[-1].lower() in SPLITS or all(_starts(parts, folder) for parts in photos))
        )
    }
    copies = copies_among(
        photos,
        listing.evidence,
        asked_for,
        lambda original: not labelled or original[:-1] not in asked_for,
    )
    for folder, count in Counter(copies.values()).items():
        logging.getLogger("handlens").info(
            "Passed over %s that handlens copied into %s%s.",
            counted(count, "photo"),
            root.joinpath(*folder),
            "" if folder in asked_for else ": to read them, give that folder itself",
        )
    kept = [entry for entry in listing.photos if entry[0] not in made and entry[0] not in copies]
    # A folder that holds nothing but results is no class that lacks photos.
    results = (written - asked_for) | {*made.values()} - {()}
    emptied = _folders_around([*made, *copies, *results]) | {
        folder for folder in listing.folders if any(_starts(folder, top) for top in results)
    }
    emptied -= _folders_around(parts for parts, _ in kept) if emptied else set()
    return replace(listing, photos=kept, folders=listing.folders - emptied)


def gather(photos: Photos) -> list[Photo]:
    """Return the photos that these paths and arrays stand for. Folders and zips are searched.

    A folder that cannot be opened is returned as one unreadable photo.
    """
    found: list[Photo] = []
    for photo in as_photos(photos):
        path = Path(photo.path)
        if (
            isinstance(photo, PhotoFile)
            and not photo.location
            and (os.path.isdir(path) or is_zip(path))
        ):
            listing = list_photos(path)
            found += [inner for _, inner in listing.photos + listing.closed]
        elif isinstance(photo, PhotoArray) or not _is_litter(path.name):
            found.append(photo)
    marks = marks_among(photo.path for photo in found)
    return [photo for photo in found if photo.path not in marks]


def require_photos(found: Sized, given: Iterable[Path]) -> None:
    if not len(found):
        raise HandlensError(f"there are no photos in {quoted([str(path) for path in given])}")


def lies_in(photo: Photo, folder: Path) -> bool:
    return Path(os.path.realpath(photo.path)).is_relative_to(os.path.realpath(folder))


def as_photos(photos: Photos) -> list[Photo]:
    """Return one photo for each path, array or Pillow image."""
    return [
        item
        if isinstance(item, Photo)
        else PhotoFile(os.fspath(item))
        if isinstance(item, str | os.PathLike)
        else PhotoArray(f"<picture {index}>", _in_memory(item))
        for index, item in enumerate(_items(photos))
    ]


def _in_memory(picture: object) -> Array | Image.Image:
    if isinstance(picture, Image.Image):
        return picture
    if not (isinstance(picture, list | tuple) or hasattr(picture, "__array__")):
        raise _not_a_photo(picture)
    return np.asarray(picture)


def _not_a_photo(given: object) -> UsageError:
    return UsageError(f"photos must be paths, arrays or Pillow images, not {type(given).__name__}")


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
    elif isinstance(photos, Iterable) and not isinstance(photos, bytes | dict):
        yield from photos
    else:
        raise _not_a_photo(photos)


def one_photo_each(X: Photos) -> list[Photo]:
    """Return the photos of a scikit-learn X, which has one for each sample."""
    photos = as_photos(X)
    flat = any(
        isinstance(photo, PhotoArray) and getattr(photo.picture, "ndim", 2) < 2
        for photo in photos[:1]
    )
    if flat or (isinstance(X, np.ndarray) and len(photos) != len(X)):
        raise UsageError(
            "X must have a picture for each sample, but this is a table of numbers or one picture: "
            "reshape it to (samples, rows, columns), or put it in a list"
        )
    if not photos:
        raise HandlensError("give at least one picture")
    return photos


def _is_litter(name: str) -> bool:
    return name.startswith("._") or name == ".DS_Store" or name.lower() in _SYSTEM_NAMES


def is_hidden(name: str) -> bool:
    return name.startswith(".") or _is_litter(name)


def _starts(parts: Parts, folder: Parts) -> bool:
    return parts[: len(folder)] == folder


def _folders_around(places: Iterable[Parts]) -> set[Parts]:
    return {parts[:depth] for parts in places for depth in range(1, len(parts))}


def _list_folder(
    folder: Path, parts: Parts, above: frozenset[Path], listing: Listing, deepest: float
) -> None:
    try:
        names = os.listdir(folder)
        os.stat(os.path.join(folder, "."))  # its names may be open to us, and its files not
    except OSError as error:
        refusal = f"{CLOSED}: {error.strerror}"
        listing.closed.append((parts, PhotoFile(str(folder), refusal=refusal)))
        return
    above |= {folder.resolve()}
    listing.folders.update([parts] if parts else [])
    for name in names:
        path, inner = folder / name, (*parts, normalised(name))
        if name == PRIVATE:
            with suppress(OSError):
                places = ((*inner, private) for private in os.listdir(path))
                for place in filter(is_evidence, places):
                    listing.evidence[place] = PhotoFile(str(path / place[-1]))
        elif is_evidence(inner):
            listing.evidence[inner] = PhotoFile(str(path))
        elif is_hidden(name):
            continue
        elif not os.path.isdir(path):
            with suppress(OSError):  # neither named nor readable as a photo
                if is_photo_file(path):
                    listing.photos.append((inner, PhotoFile(str(path))))
        elif len(inner) <= deepest and path.resolve() not in above:  # a link may lead back up
            _list_folder(path, inner, above, listing, deepest)


def _list_zip(path: Path, listing: Listing) -> None:
    archive = open_zip(path)
    for member in archive.infolist():
        true_name = name_of(member)
        name = (true_name or member.filename).replace("\\", "/")
        parts = tuple(normalised(part) for part in name.split("/") if part not in ("", "."))
        photo = PhotoFile(str(path.joinpath(*parts)), archive, member)
        if parts and is_evidence(parts) and member.file_size <= _MOST_EVIDENCE_BYTES:
            listing.evidence[parts] = photo
        if not parts or any(map(is_hidden, parts)):
            continue
        if member.flag_bits & 1:
            raise HandlensError(f"{path} has a password: unzip it, and give the folder")
        is_folder = name.endswith("/")
        if not is_folder and _is_photo_member(name, archive, member):
            if true_name is None:
                raise unreadable_names(path)
            listing.photos.append((parts, photo))
        if true_name is not None:
            listing.folders.update(parts[:depth] for depth in range(1, len(parts) + is_folder))


def _is_photo_member(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    if PurePosixPath(name).suffix.lower() in PICTURE_SUFFIXES:
        return True
    try:
        with archive.open(member) as stream:
            return starts_like_photo(stream.read(HEAD_BYTES))
    except Exception:  # neither named nor readable as a photo
        return False
