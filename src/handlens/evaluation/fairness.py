"""Recognising photos that were picked from suggestions, and so are no fair test."""

from dataclasses import replace
from itertools import compress, dropwhile
from pathlib import PurePath

from handlens.evaluation.labelled import held_out_split
from handlens.photos.checks import (
    check_photos,
    crowded_at_the_start,
    draw_of,
    shows_suggestions,
    unlisted_beside,
)
from handlens.photos.dataset import Dataset
from handlens.photos.source import Photo, picture_of
from handlens.photos.view import SQUARE_VIEW
from handlens.support.errors import UnreadablePhotoError


def with_checks(dataset: Dataset) -> Dataset:
    """Return a table's dataset with what the unlisted photos in its folders show."""
    photos = [sample.photo for sample in dataset.samples]
    if held_out_split(dataset.samples) or not (others := unlisted_beside(photos)):
        return dataset
    # A photo that was left without a label, or cannot be read, does not end the check photos.
    passed = {PurePath(item.path).name for item in dataset.skipped}
    waiting = sorted((one for one in others if PurePath(one.path).name not in passed), key=draw_of)
    unlabelled = [*map(draw_of, dropwhile(_is_unreadable, waiting))]
    drawn = check_photos([*map(draw_of, photos)], unlabelled)
    checks = frozenset(photo.path for photo in compress(photos, drawn))
    suggested = shows_suggestions(len(checks), len(photos), len(unlabelled))
    return replace(dataset, unfinished=bool(unlabelled), checks=checks if suggested else None)


def with_moved_checks(dataset: Dataset) -> Dataset:
    """Return a dataset with its check photos, if it was moved or copied out of a larger pool."""
    if dataset.unfinished or held_out_split(dataset.samples):
        return dataset
    photos = [sample.photo for sample in dataset.samples]
    if (drawn := crowded_at_the_start([*map(draw_of, photos)])) is None:
        return dataset
    checks = frozenset(photo.path for photo in compress(photos, drawn))
    return replace(dataset, unfinished=True, checks=checks)


def _is_unreadable(photo: Photo) -> bool:
    try:
        picture_of(photo, SQUARE_VIEW)
    except UnreadablePhotoError:
        return True
    return False
