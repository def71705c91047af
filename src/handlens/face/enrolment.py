"""Adding people to a gallery, and removing them. Either fits it afresh."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from handlens.extraction.cache import forget
from handlens.extraction.workers import Reading, in_order
from handlens.face.crops import Sighting, aligned_crops, sightings_to_enrol
from handlens.face.embedding import crop_embeddings
from handlens.face.fitting import at_level, fit_faces
from handlens.face.gallery import Gallery, photo_id
from handlens.face.gallery_file import load_gallery, save_gallery
from handlens.face.pixels import FULL
from handlens.face.questioning import questioned_photos
from handlens.photos.dataset import Dataset, Sample, read_dataset
from handlens.photos.find import Photos, gather, normalised
from handlens.photos.outputs import check_output
from handlens.photos.source import PhotoFile, Skipped, report_unreadable
from handlens.support.errors import HandlensError, UsageError
from handlens.support.files import locked
from handlens.support.public import public, require
from handlens.support.typed import Floats, PathLike, Pixels
from handlens.support.words import quoted

MOST_PEOPLE, MOST_PHOTOS = 1000, 10_000
_EMPTY = Gallery(
    [], np.empty((0, *FULL), np.uint8), np.empty(0, int), np.empty((0, 32), np.uint8), None
)


@public
def enroll(
    gallery: PathLike,
    data: Photos | Dataset,
    *,
    name: str | None = None,
    crops: bool = False,
    pretrained: bool = True,
    jobs: int | None = None,
    progress: bool = True,
) -> Gallery:
    """Add photos of people who have agreed to it to a gallery. A photo is never added twice.

    Parameters
    ----------
    gallery : path
        The gallery's file. It is made if need be.
    data : path
        A folder with a folder for each person, a zip of one, or a label table. With `name`, that
        person's photos, as for `Model.predict`.
    name : str, optional
        Whose photos these are.

    Returns
    -------
    Gallery
        As it was saved, with the photos that could not be used in `skipped`.

    Examples
    --------
    >>> handlens.enroll("staff.gallery", "people").people
    {'p00': 3, 'p01': 3, 'p02': 3}
    """
    path, reading = Path(gallery), Reading(jobs, progress=progress)
    check_output(path)
    samples, skipped = _samples(data, name)
    old = _opened(path)
    _check_size(old, samples)
    photos = [sample.photo for sample in samples]
    found = sightings_to_enrol(photos, old.decoding, reading, are_crops=crops)
    refused = [
        Skipped(sample.photo.path, why)
        for sample, why in zip(samples, found, strict=True)
        if isinstance(why, str)
    ]
    report_unreadable(refused, len(samples), skipped)
    pairs = zip(samples, found, strict=True)
    usable = [(sample, sighting) for sample, sighting in pairs if isinstance(sighting, Sighting)]
    with _held(path):
        old = _opened(path)
        new = _new(old, usable)
        if new:
            names, sightings = zip(*new, strict=True)
            added = np.rint(aligned_crops(sightings, old.crops.astype(np.float32), reading)).astype(
                np.uint8
            )
            digests = np.array([np.frombuffer(sighting.digest, np.uint8) for sighting in sightings])
            owners = [*(old.names[owner] for owner in old.owners), *names]
            pictures = np.concatenate([old.crops, added])
            embeddings = _embeddings(pictures, old.embeddings, reading) if pretrained else None
            digests = np.concatenate([old.digests, digests])
            old = _fitted(owners, pictures, digests, embeddings, old.decoding, reading)
            doubted = _doubted(old, usable)
            if name is not None:
                _check_one_person(name, [sample for sample, _ in usable], doubted)
            save_gallery(old, path)
            _warn_of(doubted)
    return replace(old, skipped=skipped + refused)


@public
def unenroll(
    gallery: PathLike,
    name: str,
    *,
    photo: PathLike | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Gallery:
    """Erase a person or one of their photos from a gallery, and what is cached of those photos.

    The file is made afresh from the other crops alone.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        The person, in any letter case.
    photo : path or str, optional
        Erase only this photo: the file that was enrolled, or its id among `Gallery.photos`.

    Returns
    -------
    Gallery
        As it was saved.

    Examples
    --------
    >>> gallery = handlens.enroll("team.gallery", "people/p00", name="p00")
    >>> handlens.unenroll("team.gallery", "p00", photo=gallery.photos[0].id).people
    {'p00': 2}
    >>> handlens.unenroll("team.gallery", "p00").people
    {}
    """
    if photo is not None:
        require(photo, (str, os.PathLike), "the photo as its file or its id")
    with _to_change(path := Path(gallery)) as old:
        gone = old.owners == (person := _person(old, name, path))
        if photo is not None:
            wanted = _id_of(photo)
            gone &= [wanted.startswith(one.id) for one in old.photos]
            if not gone.any():
                raise HandlensError(f"{photo} is not among the photos of {old.names[person]}")
        owners = [old.names[owner] for owner in old.owners[~gone]]
        embeddings = None if old.embeddings is None else old.embeddings[~gone]
        reading = Reading(jobs, progress=progress)
        new = _fitted(
            owners, old.crops[~gone], old.digests[~gone], embeddings, old.decoding, reading
        )
        # First, since after saving none of them is known.
        forget([digest.tobytes() for digest in old.digests[gone]])
        save_gallery(new, path)
    return new


@public
def rename_person(gallery: PathLike, name: str, new_name: str) -> Gallery:
    """Give an enrolled person another name. No answer changes otherwise.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        The person, in any letter case.
    new_name : str
        A name that nobody else there has.

    Returns
    -------
    Gallery
        As it was saved.

    Examples
    --------
    >>> gallery = handlens.enroll("guests.gallery", "people/p00", name="p00")
    >>> handlens.rename_person("guests.gallery", "p00", "guest 1").people
    {'guest 1': 3}
    """
    if not (wanted := _tidy(new_name)):
        raise UsageError("a name cannot be blank")
    with _to_change(path := Path(gallery)) as old:
        names = list(old.names)
        names[_person(old, name, path)] = wanted
        if len({known.casefold() for known in names}) < len(names):
            raise HandlensError(f"someone else is enrolled as '{wanted}': choose another name")
        save_gallery(new := replace(old, names=names), path)
    return new


def _person(gallery: Gallery, name: str, path: Path) -> int:
    spellings = [known.casefold() for known in gallery.names]
    if (wanted := _tidy(name).casefold()) not in spellings:
        raise HandlensError(
            f"nobody called '{name}' is in {path}: `handlens face list` shows who is"
        )
    return spellings.index(wanted)


def _id_of(photo: PathLike) -> str:
    if not os.path.isfile(photo):
        return str(photo).lower()
    with PhotoFile(os.fspath(photo)).opened() as (_, digest):
        return photo_id(digest)


def _embeddings(crops: Pixels, known: Floats | None, reading: Reading) -> Floats:
    """Return the embeddings of the crops, of which the first ones may be `known`."""
    rest = crops[0 if known is None else len(known) :].astype(np.float32)
    new = in_order(crop_embeddings, [*rest], reading, "Looking at faces")
    return np.array([*([] if known is None else known), *new])


def _doubted(gallery: Gallery, found: Sequence[tuple[Sample, Sighting]]) -> dict[str, list[str]]:
    """Return the paths of the questioned photos among those given, by person."""
    owners = {one.id: one.name for one in gallery.photos if one.questioned}
    paths: dict[str, list[str]] = {}
    for sample, sighting in found:
        if name := owners.get(photo_id(sighting.digest)):
            paths.setdefault(name, []).append(sample.photo.path)
    return paths


def _check_one_person(
    name: str, samples: Sequence[Sample], doubted: Mapping[str, list[str]]
) -> None:
    """Refuse photos from several folders if all of those in one folder are questioned."""
    given = Counter(os.path.dirname(sample.photo.path) for sample in samples)
    unlike = Counter(os.path.dirname(path) for paths in doubted.values() for path in paths)
    strange = [folder for folder, count in unlike.items() if count == given[folder] > 1]
    if strange and len(given) > 1:
        raise HandlensError(
            f"nothing was enrolled, because the photos in {quoted(strange, 3)} seem to show "
            f"someone else than the rest. If each folder is a person, leave out --name; if all "
            f"show {name}, enrol one folder at a time"
        )


def _warn_of(doubted: Mapping[str, list[str]]) -> None:
    for name, some in doubted.items():
        logging.getLogger("handlens").warning(
            "Unlike the other photos of %s: %s. Remove any that shows someone else.",
            name,
            quoted(some, 3),
        )


def _tidy(name: str) -> str:
    return " ".join(normalised(name).split())


def _samples(data: Photos | Dataset, name: str | None) -> tuple[list[Sample], list[Skipped]]:
    if isinstance(data, Dataset):
        return data.samples, data.skipped
    if name is None:
        if not isinstance(data, str | os.PathLike):
            raise UsageError(
                "give one folder of people's folders, or say whose photos they are with --name"
            )
        dataset = read_dataset(data, need_labels=False) if Path(data).is_dir() else None
        if dataset and not dataset.classes:
            raise UsageError(
                f"{data} has no folder for each person: say whose photos they are with --name"
            )
        dataset = read_dataset(data)
        return dataset.samples, dataset.skipped
    if not _tidy(name):
        raise UsageError("--name needs a name")
    if not (photos := gather(data)):
        raise HandlensError(f"there are no photos of {name} to enrol")
    return [Sample(photo, photo.path, name) for photo in photos], []


def _check_size(old: Gallery, samples: Sequence[Sample]) -> None:
    if (
        len({*old.names, *(sample.label for sample in samples)}) > MOST_PEOPLE
        or len(samples) > MOST_PHOTOS
    ):
        raise HandlensError(
            f"a gallery holds at most {MOST_PEOPLE:,} people and {MOST_PHOTOS:,} photos"
        )


def _new(old: Gallery, found: Sequence[tuple[Sample, Sighting]]) -> list[tuple[str, Sighting]]:
    """Return the photos that are not in the gallery yet, with names spelled as they are there."""
    spellings = {known.casefold(): known for known in old.names}
    whose = {
        digest.tobytes(): old.names[owner]
        for digest, owner in zip(old.digests, old.owners, strict=True)
    }
    new = []
    for sample, sighting in found:
        name = spellings.setdefault(_tidy(sample.label).casefold(), _tidy(sample.label))
        if sighting.digest not in whose:
            new.append((name, sighting))
        if (other := whose.setdefault(sighting.digest, name)) != name:
            raise HandlensError(
                f"{sample.photo.path} is given as {name}, but the same photo is {other}'s"
            )
    if len(whose) > MOST_PHOTOS:
        raise HandlensError(f"a gallery holds at most {MOST_PHOTOS:,} photos")
    return new


def _fitted(
    owners: Sequence[str],
    crops: Pixels,
    digests: Pixels,
    embeddings: Floats | None,
    decoding: int,
    reading: Reading,
) -> Gallery:
    """The photos are put in one order, so that the order of enrolment changes nothing."""
    if not owners:
        return _EMPTY
    order = sorted(range(len(owners)), key=lambda at: (owners[at], digests[at].tobytes()))
    names = sorted(set(owners))
    labels = np.array([names.index(owners[at]) for at in order])
    crops, digests = crops[order], digests[order]
    faces, embeddings = crops.astype(np.float32), None if embeddings is None else embeddings[order]
    head, _ = fit_faces(
        faces, labels, np.arange(len(labels)), reading=reading, embeddings=embeddings
    )
    full = max(head.levels)
    with threadpool_limits(1):  # so that the file does not depend on the number of cores
        questioned = questioned_photos(
            faces, at_level(embeddings, full), labels, head.levels[full].weight
        )
    return Gallery(names, crops, labels, digests, head, [], decoding, embeddings, questioned)


def _opened(path: Path) -> Gallery:
    return load_gallery(path) if path.exists() and path.stat().st_size else _EMPTY


@contextmanager
def _held(path: Path) -> Iterator[None]:
    real = Path(os.path.realpath(path))
    with locked(real.with_name(f".{real.name}.lock")):
        yield


@contextmanager
def _to_change(path: Path) -> Iterator[Gallery]:
    load_gallery(path)  # before a lock file appears beside a wrong name
    with _held(path):
        yield load_gallery(path)
