"""Uploaded photos and zips, within limits."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from fastapi import UploadFile

from handlens.extraction.workers import Reading, in_order
from handlens.photos.dataset import read_dataset
from handlens.photos.find import is_hidden, list_photos, normalised
from handlens.photos.marks import marks_ending
from handlens.photos.preview import jpeg_of
from handlens.photos.source import PhotoFile, Skipped, picture_of
from handlens.photos.view import View
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.files import atomic_write
from handlens.support.partials import clear_leftovers
from handlens.web.projects import Item, Project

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


@contextmanager
def unpacked(
    project: Project,
    uploads: Sequence[UploadFile],
    on_zip: Callable[[Path, str], None] | None = None,
) -> Iterator[list[tuple[PhotoFile, str]]]:
    """Yield each photo, those in zips too, with the class that its folder suggests.

    With `on_zip`, which gets each zip's file and name, a zip counts as a folder of that name.
    """
    (project.folder / "incoming").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(
        dir=project.folder / "incoming", ignore_cleanup_errors=True
    ) as scratch:
        found: list[tuple[PhotoFile, str]] = []
        for number, upload in enumerate(uploads):
            name = PurePosixPath(_name(upload.filename))
            if name.suffix.lower() == ".zip":
                inside = _in_zip(upload, file := Path(scratch, f"{number}.zip"))
                if on_zip is not None:
                    wraps = all(photo.path.startswith(f"{name.stem}/") for photo, _ in inside)
                    folder = name.parent if wraps else name.with_suffix("")
                    inside = [
                        (replace(photo, path=str(folder / photo.path)), label)
                        for photo, label in inside
                    ]
                    on_zip(file, str(folder))
                found += inside
            elif not any(map(is_hidden, name.parts)):
                found.append((as_photo(upload), name.parent.name))
        if len(found) + len(project.saved.photos) > MOST_PHOTOS:
            raise HandlensError(f"a project holds at most {MOST_PHOTOS:,} photos")
        if sum(photo.member.file_size for photo, _ in found if photo.member) > MOST_UNPACKED_BYTES:
            raise HandlensError(
                f"that unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 30} GB: send it "
                "in parts"
            )
        yield found


def check_room(project: Project, labels: Sequence[str | None]) -> None:
    if len({*project.saved.classes, *filter(None, labels)}) > MOST_CLASSES:
        raise HandlensError(f"a project holds at most {MOST_CLASSES:,} classes")


def keep(project: Project, photos: Sequence[tuple[PhotoFile, str | None]]) -> Received:
    """Store each readable photo by its content, with a thumbnail."""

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
            item = Item(
                hashlib.sha256(digest + bytes([label is None])).hexdigest()[:24], photo.path, label
            )
            stream.seek(0)
            with atomic_write(project.folder / "photos" / item.id, one_of_many=True) as copy:
                shutil.copyfileobj(stream, copy)
        with atomic_write(project.thumbnail(item.id), one_of_many=True) as copy:
            copy.write(jpeg_of(small, 80))
        return item

    check_room(project, [label for _, label in photos])
    clear_leftovers([project.folder / "photos", project.folder / "thumbnails"])
    results = list(in_order(one, photos, Reading(progress=False)))
    skipped, added = [result for result in results if isinstance(result, Skipped)], 0
    with project.changing() as saved:
        known = {photo.id: photo for photo in saved.photos}
        for item in (result for result in results if isinstance(result, Item)):
            first = known.setdefault(item.id, item)
            if first is item:
                saved.photos.append(item)
                saved.classes += (
                    [item.label] if item.label and item.label not in saved.classes else []
                )
                saved.stale |= item.label is not None or saved.kind != "classifier"
                added += 1
            elif first.label != item.label:
                skipped.append(Skipped(item.name, f"the same photo is already in '{first.label}'"))
    return Received(added, len(results) - added - len(skipped), skipped)


def _name(given: str | None) -> str:
    parts = normalised(given or "").replace("\\", "/").replace("\0", "").split("/")
    return (
        "/".join(part for part in parts if part not in ("", ".", ".."))[-300:].lstrip("/")
        or "photo"
    )


def _in_zip(upload: UploadFile, path: Path) -> list[tuple[PhotoFile, str]]:
    with path.open("wb") as copy:
        shutil.copyfileobj(upload.file, copy)
    try:
        listed = list_photos(path).photos
        if any(photo.member and photo.member.file_size > MOST_PHOTO_BYTES for _, photo in listed):
            raise HandlensError(
                f"{path} holds a photo over the limit of {MOST_PHOTO_BYTES >> 20} MB"
            )
        if not listed:
            raise HandlensError(f"{path} holds no photos")
        labels = {
            sample.photo.path: sample.label
            for sample in read_dataset(path, need_labels=False).samples
        }
    except HandlensError as error:
        raise HandlensError(str(error).replace(str(path), _name(upload.filename))) from None
    return [
        (replace(photo, path=_name("/".join(parts))), labels.get(photo.path, ""))
        for parts, photo in listed
    ]
