"""Telling the pictures that handlens wrote from a user's own photos.

A folder of overlays or sorted copies has a hidden list of them, and a folder of records has its
ledger. A file is ours only if its content is what was listed, never just because of where it lies.
"""

import hashlib
import json
import os
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from handlens.photos.preview import jpeg_of
from handlens.photos.source import PhotoFile
from handlens.support.errors import UnreadablePhotoError
from handlens.support.files import explaining

type Parts = tuple[str, ...]

OUTPUT_LIST = ".handlens-outputs"
#: The hidden folder in a folder of records, its ledger, and the suffix of its marks for sheets.
PRIVATE, LEDGER, MARK = ".handlens", "ledger.json", ".made"
#: Where sorting puts the photos that need a look.
UNSURE, UNFAMILIAR = "_unsure", "_unfamiliar"
#: 0.2.0 kept no list. Its overlays lie beside one of these files, as bare JPEGs of this quality.
UNLISTED_OVERLAYS = {"lot.json": 88, "plots.csv": 90}
_JPEG_TABLES_END = 158


@dataclass(frozen=True)
class Output:
    """A picture that was `drawn`, or else a copy of a photo. Paths are below the list's folder.

    `modified` is in nanoseconds. `original` is set only if that lay in the same folder.
    """

    file: str
    size: int
    sha256: str
    drawn: bool = False
    modified: int | None = None
    original: str | None = None


def note_output(folder: Path, output: Output) -> None:
    """Add a line to the folder's list. It is one append, so runs side by side lose none."""
    with explaining("write", folder / output.file):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / OUTPUT_LIST).open("ab", buffering=0) as stream:
            stream.write(f"{json.dumps(asdict(output))}\n".encode())


def listed_outputs(listing: PhotoFile) -> Iterator[Output]:
    """Read a list or a ledger. What cannot be read of it vouches for nothing."""
    damage = suppress(ValueError, TypeError, LookupError, RecursionError)
    with damage:
        content = listing.content()
        if not listing.path.endswith(OUTPUT_LIST):
            for entry in (entry for entry in json.loads(content)["photos"] if entry["source"]):
                size, modified = entry["stamp"] or (-1, None)  # none yet, if the run was killed
                yield Output(str(entry["file"]), int(size), str(entry["content"]), False, modified)
            return
        for line in content.splitlines():
            with damage:
                output = Output(**json.loads(line))
                texts = output.file, output.sha256, output.original or ""
                numbers = output.size, output.drawn, output.modified or 0
                if {*map(type, texts)} == {str} and {*map(type, numbers)} <= {int, bool}:
                    yield output


def is_evidence(parts: Parts) -> bool:
    """Tell whether a file of this name says which pictures are ours."""
    if parts[-2:-1] == (PRIVATE,):
        return parts[-1] == LEDGER or parts[-1].endswith(MARK)
    return parts[-1] == OUTPUT_LIST or parts[-1] in UNLISTED_OVERLAYS


def folder_of(evidence: Parts) -> Parts:
    """Return the folder whose pictures a list or ledger speaks of."""
    return evidence[: -2 if evidence[-2:-1] == (PRIVATE,) else -1]


def drawn_among(
    photos: Mapping[Parts, PhotoFile], evidence: Mapping[Parts, PhotoFile], root: Path
) -> dict[Parts, Parts]:
    """Return the overlays and sheets below `root`, each with the folder of results it is in."""
    drawn: dict[Parts, Parts] = {}
    for place, file in evidence.items():
        folder = folder_of(place)
        if place[-1] == OUTPUT_LIST:
            outputs = [output for output in listed_outputs(file) if output.drawn]
            drawn |= dict.fromkeys(_matching(photos, folder, outputs), folder)
        elif place[-1] in UNLISTED_OVERLAYS and (*folder, "overlays", OUTPUT_LIST) not in evidence:
            below = _below(photos, (*folder, "overlays"))
            drawn |= {parts: folder for parts in below if is_old_overlay(photos[parts], place[-1])}
    marks = {place[-1]: folder_of(place) for place in evidence if place[-1].endswith(MARK)}
    # A patient's or a visit's folder may have been given, and then the marks lie above it.
    above = [parent / PRIVATE for parent in root.resolve().parents][:2]
    above = [folder for folder in above if os.path.isfile(folder / LEDGER)]
    for parts in photos if marks or above else ():
        if parts[-1].startswith("sheet"):
            mark = f"{digest_of(photos[parts])}{MARK}"
            if mark in marks or any((folder / mark).exists() for folder in above):
                drawn[parts] = marks.get(mark, ())
    return drawn


def copies_among(
    photos: Mapping[Parts, PhotoFile],
    evidence: Mapping[Parts, PhotoFile],
    asked_for: Collection[Parts],
    is_read: Callable[[Parts], bool],
) -> dict[Parts, Parts]:
    """Return the sorted copies to pass over, each with the folder that it was sorted into.

    In the folders `asked_for`, those are only the copies whose original is there and `is_read`.
    """
    copies: dict[Parts, Parts] = {}
    for place in (place for place in evidence if place[-1] in (OUTPUT_LIST, LEDGER)):
        folder, outputs = folder_of(place), []
        for output in (output for output in listed_outputs(evidence[place]) if not output.drawn):
            original = (*folder, *_parts(output.original or ""))
            if folder not in asked_for or (
                original in photos and is_read(original) and _holds(photos[original], output)
            ):
                outputs.append(output)
        copies |= dict.fromkeys(_matching(photos, folder, outputs), folder)
    return copies


def is_old_overlay(photo: PhotoFile, beside: str) -> bool:
    with suppress(UnreadablePhotoError, OSError), photo.stream() as stream:
        return stream.read(_JPEG_TABLES_END) == _jpeg_head(UNLISTED_OVERLAYS[beside])
    return False


def digest_of(photo: PhotoFile) -> str | None:
    """Return the SHA-256 of a file, or None if it cannot be read."""
    with suppress(UnreadablePhotoError), photo.opened() as (_, digest):
        return digest.hex()
    return None


def output_of(file: str, content: bytes, *, drawn: bool) -> Output:
    return Output(file, len(content), hashlib.sha256(content).hexdigest(), drawn)


def _matching(
    photos: Mapping[Parts, PhotoFile], folder: Parts, outputs: list[Output]
) -> set[Parts]:
    """Find each output in its place or, if the user has moved or renamed it, in `folder`."""
    found: set[Parts] = set()
    moved: dict[str, Output] = {}
    for output in outputs:
        place = (*folder, *_parts(output.file))
        if place in photos and _holds(photos[place], output):
            found.add(place)
        elif output.original is None:  # or else the original could be taken for its copy
            moved[output.sha256] = output
    sizes = {output.size for output in moved.values()}
    for parts in _below(photos, folder) if moved else ():
        alike = parts not in found and _stamp(photos[parts])[0] in sizes
        if alike and (digest := digest_of(photos[parts])) in moved:
            found.add(parts)
            del moved[digest]
    return found


def _holds(photo: PhotoFile, output: Output) -> bool:
    size, modified = _stamp(photo)
    if modified is not None and (size, modified) == (output.size, output.modified):
        return True
    return digest_of(photo) == output.sha256


def _stamp(photo: PhotoFile) -> tuple[int | None, int | None]:
    if photo.member is not None:
        return photo.member.file_size, None
    with suppress(OSError):
        status = photo.on_disk.stat()
        return status.st_size, status.st_mtime_ns
    return None, None


def _below(photos: Mapping[Parts, PhotoFile], folder: Parts) -> list[Parts]:
    return [parts for parts in photos if parts[: len(folder)] == folder]


def _parts(file: str) -> Parts:
    return tuple(unicodedata.normalize("NFC", file).split("/"))


@cache
def _jpeg_head(quality: int) -> bytes:
    return jpeg_of(np.zeros((1, 1, 3), np.uint8), quality)[:_JPEG_TABLES_END]
