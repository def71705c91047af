"""A folder of photos, each with a mask or strokes."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from handlens.outlines.greys import BACKGROUND, SOUND, TOLERANCE, UNDAMAGED, UNMARKED, Kinds
from handlens.outlines.shot import OUTLINE_VIEW
from handlens.photos.find import is_zip, list_pictures, normalised
from handlens.photos.marks import MASK, STROKES, marks_ending, read_greys, without_ending
from handlens.photos.source import PhotoFile, Skipped, picture_of
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.typed import Mask, Pixels
from handlens.support.words import counted

MOST_MARKED = 200


@dataclass(frozen=True)
class Pair:
    """A photo with its mask, its strokes, or both. Strokes then correct the mask."""

    photo: PhotoFile
    mask: PhotoFile | None
    strokes: PhotoFile | None


@dataclass(frozen=True, eq=False)
class Marked:
    """A `picture`, and `marks` of its size in the greys of `outlines.greys`."""

    path: str
    picture: Pixels
    marks: Pixels


def find_pairs(folder: Path) -> list[Pair]:
    """Return the marked photos in a folder or a zip, at any depth."""
    if not (folder.is_dir() or is_zip(folder)):
        raise HandlensError(f"there is no folder {folder}: give a folder or zip of marked photos")
    files = [file for _, file in list_pictures(folder).photos]
    marks = {(_key(file), end): file for file in files if (end := marks_ending(file.path))}
    photos = [file for file in files if not marks_ending(file.path)]
    pairs = [
        Pair(photo, *(marks.get((_key(photo), end)) for end in (MASK, STROKES))) for photo in photos
    ]
    pairs = [pair for pair in pairs if pair.mask or pair.strokes]
    uses = Counter(_key(pair.photo) for pair in pairs)
    if twins := [pair.photo.path for pair in pairs if uses[_key(pair.photo)] > 1]:
        raise HandlensError(f"{twins[0]} and {twins[1]} would share their marks: rename one")
    if not pairs:
        raise HandlensError(
            f"no photo in {folder} is marked: put x{MASK} or x{STROKES} beside each photo x.jpg"
        )
    if len(pairs) > MOST_MARKED:
        raise HandlensError(f"give at most {MOST_MARKED} marked photos; six are often enough")
    if lost := [file.path for (key, _), file in marks.items() if key not in uses]:
        message = "Passed over %s of marks with no photo of that name, such as %s."
        logging.getLogger("handlens").warning(message, counted(len(lost), "file"), lost[0])
    return pairs


def _key(file: PhotoFile) -> str:
    return without_ending(normalised(file.path))


def read_marked(pair: Pair, kinds: Kinds) -> Marked | Skipped:
    try:
        picture = picture_of(pair.photo, OUTLINE_VIEW)
    except UnreadablePhotoError as error:
        return Skipped(pair.photo.path, str(error))
    marks = np.full(picture.shape[:2], UNMARKED, np.uint8)
    for file in filter(None, (pair.mask, pair.strokes)):
        try:
            layer = _marks_in(file, kinds, picture.shape[:2])
        except UnreadablePhotoError as error:
            return Skipped(file.path, str(error))
        marks = np.where(layer == UNMARKED, marks, layer)
    if (marks == UNMARKED).all():
        return Skipped(pair.photo.path, "nothing is painted in its strokes")
    return Marked(pair.photo.path, picture, marks)


def _marks_in(file: PhotoFile, kinds: Kinds, shape: tuple[int, ...]) -> Pixels:
    """Greys between the known ones, as along a soft brush's edge, count as unmarked."""
    greys, opaque = read_greys(file)
    is_mask, known = marks_ending(file.path) == MASK, [BACKGROUND, SOUND, *kinds]
    if abs(np.log(greys.shape[0] * shape[1] / (greys.shape[1] * shape[0]))) > 0.03:
        raise HandlensError(
            f"{file.path} has other proportions than its photo: paint on the whole photo, upright"
        )
    if not is_mask and opaque.all():
        raise HandlensError(
            f"{file.path} has nothing transparent: save the layer of strokes alone or, if it marks "
            f"every pixel, end its name with {MASK}"
        )
    nearest = np.full(256, UNMARKED, np.uint8)
    for grey in known:
        nearest[max(0, grey - TOLERANCE) : grey + TOLERANCE + 1] = grey
    marks = nearest[greys]
    flat = cv2.morphologyEx(greys, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    strange = opaque & flat & (marks == UNMARKED)
    if is_mask and 0 < greys.max() <= TOLERANCE:  # classes that were numbered from 0
        strange = greys > 0
    if np.count_nonzero(strange) > 20:
        raise HandlensError(
            f"{file.path} has the grey {np.bincount(greys[strange]).argmax()}: paint background 0, "
            "sound 128 and damaged 255, or name that grey as a further kind of damage with --kind"
        )
    marks[~opaque] = BACKGROUND if is_mask else UNMARKED
    if is_mask and not _is_solid(marks == SOUND):
        marks[marks == SOUND] = UNMARKED  # the soft edge between 0 and 255
        marks[marks == BACKGROUND] = UNDAMAGED
    return np.asarray(cv2.resize(marks, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT))


def _is_solid(mask: Mask) -> bool:
    return bool(cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8)).any())
