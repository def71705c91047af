"""Uploaded photos and zips, within limits."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from fastapi import UploadFile

from handlens.extraction.workers import Reading, in_order
from handlens.photos.dataset import classes_by_folder
from handlens.photos.find import is_hidden, list_photos, normalised
from handlens.photos.marks import marks_ending
from handlens.photos.preview import data_uri, jpeg_of
from handlens.photos.source import Photo, PhotoFile, Skipped, picture_of
from handlens.photos.view import View
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.files import atomic_write
from handlens.support.partials import clear_leftovers
from handlens.web.projects import Item, Origin, Project

MOST_PHOTOS, MOST_PHOTO_BYTES, MOST_UNPACKED_BYTES = 20_000, 200 * 2**20, 4 * 2**30
MOST_CLASSES, LONGEST_NAME = 1000, 100


@dataclass(frozen=True)
class Received:
    """`repeated` counts photos that the project had already."""

    added: int
    repeated: int
    skipped: list[Skipped]


def as_photo(upload: UploadFile) -> PhotoFile:
    """The name keeps its folders, for show. Nothing is ever stored under it."""
    if (upload.size or 0) > MOST_PHOTO_BYTES:
        raise HandlensError(
            f"{_name(upload.filename)} is over the limit of {MOST_PHOTO_BYTES >> 20} MB a photo"
        )
    return PhotoFile(_name(upload.filename), location=upload.file)


def tidy_label(text: str) -> str:
    return " ".join(normalised(text).split())[:LONGEST_NAME]


class Unpacked(NamedTuple):
    """Each photo with the class that its folders suggest, and the zips that gave none."""

    found: list[tuple[PhotoFile, str]]
    skipped: list[Skipped]


class _UnusableZipError(HandlensError):
    """A zip is damaged, or holds no photos."""


@contextmanager
def unpacked(
    project: Project | None,
    uploads: Sequence[UploadFile],
    on_zip: Callable[[Path, str], None] | None = None,
) -> Iterator[Unpacked]:
    """Yield the photos, those in zips too. Without a project, zips lie in the temporary folder.

    With `on_zip`, which gets each zip's file and name, a zip counts as a folder of that name.
    """
    incoming = project.folder / "incoming" if project else None
    if incoming:
        incoming.mkdir(exist_ok=True)
    known, room = (project.saved.classes, len(project.saved.photos)) if project else ([], 0)
    labels = folder_classes([upload.filename or "" for upload in uploads], known)
    with tempfile.TemporaryDirectory(dir=incoming, ignore_cleanup_errors=True) as scratch:
        found, skipped = list[tuple[PhotoFile, str]](), []
        for number, (upload, label) in enumerate(zip(uploads, labels, strict=True)):
            name = PurePosixPath(_name(upload.filename))
            if any(map(is_hidden, name.parts)):
                continue
            if name.suffix.lower() != ".zip":
                found.append((as_photo(upload), label))
                continue
            try:
                inside = _in_zip(upload, file := Path(scratch, f"{number}.zip"), known)
            except _UnusableZipError as error:
                if len(uploads) == 1:
                    raise
                skipped.append(Skipped(str(name), str(error).replace(str(name), "it", 1)))
                continue
            if on_zip is not None:
                wraps = all(photo.path.startswith(f"{name.stem}/") for photo, _ in inside)
                folder = name.parent if wraps else name.with_suffix("")
                inside = [(replace(one, path=str(folder / one.path)), its) for one, its in inside]
                on_zip(file, str(folder))
            found += [(photo, its or label) for photo, its in inside]
        if len(found) + room > MOST_PHOTOS:
            raise HandlensError(f"a project holds at most {MOST_PHOTOS:,} photos")
        if sum(photo.member.file_size for photo, _ in found if photo.member) > MOST_UNPACKED_BYTES:
            raise HandlensError(
                f"that unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 30} GB: send it "
                "in parts"
            )
        yield Unpacked(found, skipped)


def folder_classes(given: Sequence[str], known: Collection[str]) -> list[str]:
    """Return the class that the library reads from each file's folders, or else ""."""
    names = [*map(_name, given)]
    shown = [name for name in names if not any(map(is_hidden, name.split("/")))]
    labels = dict(zip(shown, classes_by_folder(shown, known), strict=True))
    return [tidy_label(labels.get(name, "")) for name in names]


def twin_ids(digest: bytes) -> list[str]:
    """Return the two ids that a photo can have: as one to learn from, and as one to be tried."""
    return [hashlib.sha256(digest + bytes([tried])).hexdigest()[:24] for tried in (0, 1)]


def check_room(project: Project, labels: Sequence[str | None]) -> None:
    if len({*project.saved.classes, *filter(None, labels)}) > MOST_CLASSES:
        raise HandlensError(f"a project holds at most {MOST_CLASSES:,} classes")


def keep(
    project: Project,
    photos: Sequence[tuple[PhotoFile, str | None]],
    batch: str | None = None,
    origin: Origin = "",
) -> Received:
    """Store each readable photo by its content, with a thumbnail.

    A classifier holds a photo at most twice: once to learn from, and once to be tried.
    """
    in_classifier, before = project.saved.kind == "classifier", _by_id(project)

    def one(pair: tuple[PhotoFile, str | None]) -> Item | Skipped:
        photo, label = pair
        if label == "":
            return Skipped(photo.path, "not in a class folder: drop it on its class")
        if project.saved.kind in ("leaf", "grain") and marks_ending(photo.path):
            return Skipped(photo.path, "it is a mask or strokes, not a photo")
        try:
            small = picture_of(photo, View("within", 400))
        except UnreadablePhotoError as error:
            return Skipped(photo.path, str(error))
        with photo.opened() as (stream, digest):
            item = Item("", photo.path, label, origin)
            item.id = _id_for(item, digest, before if in_classifier else {})
            stream.seek(0)
            with atomic_write(project.original(item.id), one_of_many=True) as copy:
                shutil.copyfileobj(stream, copy)
        with atomic_write(project.thumbnail(item.id), one_of_many=True) as copy:
            copy.write(jpeg_of(small, 80))
        return item

    check_room(project, [label for _, label in photos])
    clear_leftovers([project.folder / "photos", project.folder / "thumbnails"])
    results = list(in_order(one, photos, Reading(progress=False)))
    skipped, added = [result for result in results if isinstance(result, Skipped)], 0
    with project.undoable("adding photos", batch=batch) as saved:
        known = _by_id(project)
        for item in (result for result in results if isinstance(result, Item)):
            item.label = item.label and project.class_named(item.label)
            first = known.setdefault(item.id, item)
            if first is item:
                saved.photos.append(item)
            elif item.label and first.label is None:  # it was waiting for a label
                first.label, first.origin = item.label, "asked"
            else:
                if item.label and first.label != item.label:
                    reason = f"the same photo is already in '{first.label}'"
                    skipped.append(Skipped(item.name, reason))
                continue
            saved.classes += [item.label] if item.label and item.label not in saved.classes else []
            saved.stale |= item.label is not None or not in_classifier
            added += 1
    return Received(added, len(results) - added - len(skipped), skipped)


def _id_for(item: Item, digest: bytes, known: Mapping[str, Item]) -> str:
    """Return the id of the `known` twin with the item's purpose, or else a free one.

    A photo that was tried keeps its id when it is taught, so either id may serve either purpose.
    """
    twins = twin_ids(digest)[:: -1 if item.is_tried else 1]
    same = (key for key in twins if key in known and known[key].is_tried == item.is_tried)
    free = (key for key in twins if key not in known)
    return next(chain(same, free), twins[0])


def _by_id(project: Project) -> dict[str, Item]:
    return {item.id: item for item in project.saved.photos}


def _name(given: str | None) -> str:
    parts = normalised(given or "").replace("\\", "/").replace("\0", "").split("/")
    return (
        "/".join(part for part in parts if part not in ("", ".", ".."))[-300:].lstrip("/")
        or "photo"
    )


def _in_zip(upload: UploadFile, path: Path, known: Collection[str]) -> list[tuple[PhotoFile, str]]:
    name = _name(upload.filename)
    with path.open("wb") as copy:
        shutil.copyfileobj(upload.file, copy)
    try:
        listed = list_photos(path).photos
    except HandlensError as error:
        raise _UnusableZipError(str(error).replace(str(path), name)) from None
    if not listed:
        raise _UnusableZipError(f"{name} holds no photos")
    if any(photo.member and photo.member.file_size > MOST_PHOTO_BYTES for _, photo in listed):
        raise HandlensError(f"{name} holds a photo over the limit of {MOST_PHOTO_BYTES >> 20} MB")
    photos = [replace(photo, path=_name("/".join(parts))) for parts, photo in listed]
    return [*zip(photos, folder_classes([photo.path for photo in photos], known), strict=True)]


def rows_of(
    answers: Iterable[Any], photos: Sequence[Photo], previews: bool
) -> list[dict[str, Any]]:
    """Return each photo's answer as a dict. Browsers need `previews` of TIFF and other files."""
    return [
        asdict(answer) | ({"preview": _preview(photo)} if previews else {})
        for answer, photo in zip(answers, photos, strict=True)
    ]


def unreadable_rows(row_type: Callable[..., Any], skipped: list[Skipped]) -> list[dict[str, Any]]:
    """Return a row without an answer for each zip that gave no photos."""
    return [asdict(row_type(item.path, None, None, "unreadable", item.reason)) for item in skipped]


def _preview(photo: Photo) -> str | None:
    try:
        return data_uri(picture_of(photo, View("within", 240)), 80)
    except UnreadablePhotoError:
        return None
