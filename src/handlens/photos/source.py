"""One photo, wherever it is kept."""

import hashlib
import io
import logging
import math
import stat
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, Protocol

from PIL import Image

from handlens.photos.decode import decoded
from handlens.photos.formats import MAX_FILE_BYTES, RAW_SUFFIXES
from handlens.photos.in_memory import opened_picture
from handlens.photos.view import View
from handlens.support.errors import HandlensError, UnreadablePhotoError, UsageError
from handlens.support.files import cause_of
from handlens.support.typed import Array, Pixels
from handlens.support.words import counted

#: How the reason for skipping a folder starts.
CLOSED = "the folder cannot be opened"


@dataclass(frozen=True)
class Skipped:
    """A photo or table row that was not used, and why."""

    path: str
    reason: str


class _Row(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def label(self) -> str | None: ...
    @property
    def reason(self) -> str | None: ...


def unreadable_among(rows: Iterable[_Row]) -> list[Skipped]:
    """Return the photos whose rows of results have no label."""
    return [Skipped(row.path, row.reason or "") for row in rows if row.label is None]


def report_unreadable(
    unreadable: Sequence[Skipped], total: int, earlier: Sequence[Skipped] = ()
) -> None:
    """Fail if all `total` photos are unreadable; else name them, after those skipped `earlier`."""
    if len(unreadable) == total:
        first = unreadable[0]
        raise HandlensError(
            f"none of the photos can be read; the first is {first.path}: {first.reason}"
        )
    warn_skipped([*earlier, *unreadable])


def warn_skipped(skipped: Sequence[Skipped]) -> None:
    log = logging.getLogger("handlens")
    for item in skipped:
        log.warning("Skipped %s: %s", item.path, item.reason)
    kinds = Counter(map(_kind_of, skipped))
    if kinds:
        log.warning("%s skipped.", " and ".join(counted(kinds[kind], kind) for kind in kinds))


def _kind_of(item: Skipped) -> str:
    if item.reason.startswith(CLOSED):
        return "folder"
    return "zip" if item.path.lower().endswith(".zip") else "photo"


@dataclass(frozen=True)
class PhotoFile:
    """A file on disk, or the `member` of an open zip `archive`. `path` is its name for users.

    If it is kept under another name, or is an open stream, that is its `location`. One with a
    `refusal` stands for a folder that could not be searched, so that it is named like a photo.
    """

    path: str
    archive: zipfile.ZipFile | None = field(default=None, repr=False)
    member: zipfile.ZipInfo | None = field(default=None, repr=False)
    px_per_mm: float | None = None
    location: Path | IO[bytes] | None = field(default=None, repr=False)
    refusal: str | None = field(default=None, repr=False)

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """Yield the file's bytes as a seekable stream."""
        if self.refusal:
            raise UnreadablePhotoError(self.refusal)
        if PurePosixPath(self.path).suffix.lower() in RAW_SUFFIXES:
            raise UnreadablePhotoError("a camera raw file: export it as JPEG or TIFF")
        if self.location is not None and not isinstance(self.location, Path):
            self.location.seek(0)
            yield self.location
            return
        try:
            stream = self._open()
        except FileNotFoundError:
            raise UnreadablePhotoError("no such file") from None
        except OSError as error:
            cause = cause_of(error, "read", self.on_disk)
            raise UnreadablePhotoError(f"cannot be opened: {cause}") from None
        with stream:
            yield stream

    def content(self) -> bytes:
        with self.stream() as stream:
            try:
                return stream.read()
            except OSError as error:
                raise UnreadablePhotoError(f"cannot be read: {error.strerror}") from None

    @contextmanager
    def opened(self) -> Iterator[tuple[IO[bytes], bytes]]:
        """Yield what `decoded` takes, and the SHA-256 of the content."""
        with self.stream() as stream:
            try:
                digest = hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]
            except OSError as error:
                raise UnreadablePhotoError(f"cannot be read: {error.strerror}") from None
            yield stream, digest

    @property
    def on_disk(self) -> Path:
        return self.location if isinstance(self.location, Path) else Path(self.path)

    def _open(self) -> IO[bytes]:
        if self.archive is None or self.member is None:
            if "\0" in self.path:
                raise FileNotFoundError
            status = self.on_disk.stat()
            if not stat.S_ISREG(status.st_mode):
                raise UnreadablePhotoError("not a file")
            _check_size(status.st_size)
            return self.on_disk.open("rb")
        _check_size(self.member.file_size)
        try:
            with self.archive.open(self.member) as packed:
                return io.BytesIO(packed.read(self.member.file_size))
        except NotImplementedError:
            raise UnreadablePhotoError("packed in an unusual way: unzip it first") from None
        except Exception as error:  # each compression method has its own error
            raise UnreadablePhotoError("its entry in the zip is damaged") from error


@dataclass(frozen=True, eq=False)
class PhotoArray:
    """A picture in memory: an array or a Pillow image."""

    path: str
    picture: Array | Image.Image = field(repr=False)
    px_per_mm: float | None = None

    @contextmanager
    def opened(self) -> Iterator[tuple[Image.Image, bytes]]:
        """Yield what `decoded` takes, and a SHA-256 of the pixels."""
        yield opened_picture(self.picture)


Photo = PhotoFile | PhotoArray


def check_positive(what: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise UsageError(f"{what} must be above 0, not {value}")


def at_scale(photo: Photo, px_per_mm: float | None) -> Photo:
    check_positive("the pixels per mm", px_per_mm)
    return replace(photo, px_per_mm=px_per_mm)


def in_unit(photos: Sequence[Photo], in_mm: bool) -> list[Photo]:
    """Make sure that all the photos will be measured in mm, or else all in pixels."""
    if not in_mm:
        return [replace(photo, px_per_mm=None) if photo.px_per_mm else photo for photo in photos]
    for photo in photos:
        if photo.px_per_mm is None:
            raise HandlensError(
                f"sizes are measured in mm here, but the scale of {photo.path} is not known: give "
                "--px-per-mm"
            )
    return list(photos)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadablePhotoError(
            f"larger than the limit of {MAX_FILE_BYTES >> 30} GB a file: save a smaller copy"
        )


def picture_of(photo: Photo, view: View) -> Pixels:
    """Return one photo as RGB pixels at the size of `view`."""
    with photo.opened() as (content, _), decoded(content, view) as pixels:
        return pixels
