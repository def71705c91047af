"""Learning from a project's strokes, quickly enough to follow each new one."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from handlens.extraction.workers import Reading, in_order
from handlens.outlines.appearance import Appearance, appearance_of
from handlens.outlines.fitting import Lesson, fit_head, is_teachable, lesson_of
from handlens.outlines.greys import UNMARKED
from handlens.outlines.head import PixelHead, outline_of
from handlens.outlines.marked import Marked
from handlens.outlines.outliner import Outliner
from handlens.outlines.shot import read_shot
from handlens.outlines.strokes import Stroke, painted
from handlens.outlines.teaching import patches_for, taught_outliner
from handlens.photos.source import PhotoFile
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.typed import Pixels
from handlens.web.marks import kinds_in, marks_of
from handlens.web.projects import Item, Project

MOST_PAINTED = 30
#: The least sure photo is sought among this many.
_MOST_TRIED = 16
#: One fit keeps the cores busy, and two at once would only slow each other.
_FITTING = threading.Lock()


def painted_photos(project: Project) -> dict[str, tuple[Stroke, ...]]:
    return {
        item.id: strokes
        for item in list(project.saved.photos)
        if (strokes := marks_of(project, item.id).strokes)
    }


def picture_to_paint(project: Project, photo: str) -> Pixels:
    return _picture(project.original(project.item(photo).id))


def appearance_in(project: Project, photo: str) -> Appearance:
    return _appearance(project.original(project.item(photo).id), _patches(project))


def head_so_far(project: Project) -> PixelHead | None:
    """Return None until the strokes show two things to tell apart."""
    if not (strokes := painted_photos(project)):
        return None
    kinds = tuple(kinds_in(project).items())
    by_file = tuple((project.original(photo), lines) for photo, lines in strokes.items())
    with _FITTING:
        return _head(by_file, kinds, _patches(project))


def project_outliner(project: Project) -> Outliner:
    """Return the outliner that the strokes teach, with its score."""
    if not (strokes := painted_photos(project)):
        raise HandlensError("nothing is painted yet: press “Teach the outlines” first")
    pictures = {photo: picture_to_paint(project, photo) for photo in strokes}
    photos = [
        Marked(project.item(photo).name, picture, _marks(picture, strokes[photo]))
        for photo, picture in pictures.items()
    ]
    return taught_outliner(photos, kinds_in(project), Reading(progress=False), _patches(project))


def least_sure(project: Project, passed: Sequence[str]) -> Item | None:
    """Return the photo, neither painted nor `passed`, whose outline is most in doubt.

    Of many photos, it tries some that were last left out of the means, and a spread of the rest.
    """
    done, rows = {*painted_photos(project), *passed}, (project.saved.result or {}).get("rows", [])
    left_out = {row.get("id") for row in rows if row.get("withheld")}
    fresh = [item for item in project.saved.photos if item.id not in done]
    tried = [item for item in fresh if item.id in left_out][: _MOST_TRIED // 2]
    others = sorted((item for item in fresh if item not in tried), key=lambda item: item.id)
    tried += others[: _MOST_TRIED - len(tried)]  # ids are hashes, so these are a random choice
    if not tried or (head := head_so_far(project)) is None:
        return next(iter(tried), None)

    def doubt(item: Item) -> float:
        try:
            return outline_of(head, appearance_in(project, item.id)).doubt
        except UnreadablePhotoError:  # such as one that hides a marker of the sheet
            return -1

    return tried[int(np.argmax([*in_order(doubt, tried, Reading(progress=False))]))]


def _patches(project: Project) -> int:
    """The first painted photo decides, so that later strokes need no other tokens."""
    first = next(iter(painted_photos(project)))
    return patches_for([picture_to_paint(project, first)])


def _marks(picture: Pixels, strokes: Sequence[Stroke]) -> Pixels:
    return painted(np.full(picture.shape[:2], UNMARKED, np.uint8), strokes)


# A stored photo is named by its content, so these never go stale.
@lru_cache(maxsize=4)
def _picture(file: Path) -> Pixels:
    return read_shot(PhotoFile("photo", location=file)).picture


@lru_cache(maxsize=_MOST_TRIED + 2)
def _appearance(file: Path, patches: int) -> Appearance:
    return appearance_of(_picture(file), patches)


@lru_cache(maxsize=MOST_PAINTED + 2)
def _lesson(file: Path, strokes: tuple[Stroke, ...], patches: int) -> Lesson:
    appearance = _appearance(file, patches)
    return lesson_of(appearance, _marks(appearance.picture, strokes))


@lru_cache(maxsize=2)
def _head(
    strokes: tuple[tuple[Path, tuple[Stroke, ...]], ...],
    kinds: tuple[tuple[int, str], ...],
    patches: int,
) -> PixelHead | None:
    lessons = [_lesson(file, lines, patches) for file, lines in strokes]
    return fit_head(lessons, dict(kinds), patches) if is_teachable(lessons, dict(kinds)) else None
