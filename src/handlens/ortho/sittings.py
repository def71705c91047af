"""Splitting a card into sittings: the photos of one patient on one occasion."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby, pairwise
from pathlib import Path

from handlens.ortho.naming import Named

UNDATED = "undated"
#: Such as 100CANON, and an iPhone's 202701__ or 202701_a.
CAMERA_FOLDER = re.compile(r"[1-9]\d\d[A-Z_][A-Z\d_]{4}|20\d{4}_[_a-z]|(?i:dcim)")
_DATE = re.compile(r"((?:19|20)\d\d)[-_. ]?(0[1-9]|1[0-2])[-_. ]?(0[1-9]|[12]\d|3[01])(?!\d)")
#: A sequence starts again when this many of its views come again, with few others between.
_REPEATS, _WITHIN = 3, 6
#: In seconds: no patient takes another's place faster.
_CHANGEOVER = 45
#: In seconds: a view that comes again after this pause is as likely the next patient's as a retake.
_LATE = 180


@dataclass(frozen=True)
class Sitting:
    """`date` is like "2027-01-02", or `UNDATED`. `doubts` say, by its digest, why a photo may
    be another patient's.

    `is_on_card` if its photos lie in a camera's own folders. `is_late` if it repeats a view of the
    sitting before it, after a pause that is too short to end that one for certain.
    """

    photos: list[Named]
    folder: Path
    date: str
    doubts: dict[str, str] = field(default_factory=dict)
    is_on_card: bool = False
    is_late: bool = False

    @property
    def views(self) -> set[str]:
        return {view for photo in self.photos if (view := _guess(photo))}


def clock(taken: float | None, form: str) -> str:
    return "" if taken is None else datetime.fromtimestamp(taken, UTC).strftime(form)


def split_sittings(photos: Sequence[Named], gap_minutes: float) -> list[Sitting]:
    """Photos in different folders, or with and without a date, are never one sitting.

    Nor are undated ones from before and after their numbering starts again, in the given order.
    """
    cards = dict(zip(map(id, photos), _cards(photos), strict=True))

    def place(photo: Named) -> tuple[Path, str, int]:
        folder, date = Path(photo.photo.path).parent, clock(photo.taken, "%Y-%m-%d")
        while "dcim" in (folder.name.lower(), folder.parent.name.lower()) and is_cameras(
            folder.name, date
        ):
            folder = folder.parent  # a camera starts a new one at any moment
        return folder, date, cards[id(photo)]

    sittings = []
    ordered = sorted(
        photos, key=lambda photo: (place(photo), photo.taken or 0, natural(photo.photo.path))
    )
    for (folder, date, _), alike in groupby(ordered, place):
        named = _DATE.search(folder.name)
        date = date or ("-".join(named.groups()) if named else UNDATED)
        for run in _without_pauses(list(alike), 60 * gap_minutes):
            parts = Path(run[0].photo.path).parent.parts
            is_on_card = "dcim" in map(str.lower, parts) or is_cameras("".join(parts[-1:]), date)
            sittings += [
                Sitting(part, folder, date, _doubts(part), is_on_card, is_late=at > 0)
                for sequence in _sequences(run)
                for at, part in enumerate(_without_late_repeats(sequence))
            ]
    return sorted(sittings, key=lambda sitting: (sitting.date, sitting.photos[0].taken or 0))


def is_cameras(folder: str, date: str) -> bool:
    """Tell whether a camera named this folder. Some end its number with the day: 10070104."""
    day = date[3:].replace("-", "")
    return bool(
        CAMERA_FOLDER.fullmatch(folder) or (day and re.fullmatch(rf"[1-9]\d\d{day}", folder))
    )


def _cards(photos: Sequence[Named]) -> Iterator[int]:
    """Number the cards of undated photos, which an upload gives one folder. Dated ones get 0."""
    card, seen = 1, set[str]()
    for photo in photos:
        # A phone calls every photo image.jpg.
        if photo.taken is None and re.search(r"\d", Path(photo.photo.path).stem):
            if photo.photo.path in seen:
                card, seen = card + 1, set()
            seen.add(photo.photo.path)
        yield card if photo.taken is None else 0


def _without_late_repeats(photos: list[Named]) -> Iterator[list[Named]]:
    views, start = [_guess(photo) for photo in photos], 0
    for at, pause in enumerate(_pauses(photos)):
        if pause > _LATE and views[at] and views[at] in views[start:at]:
            yield photos[start:at]
            start = at
    yield photos[start:]


def natural(path: str) -> list[str | int]:
    return [
        int(part) if at % 2 else part
        for at, part in enumerate(re.split(r"(\d{1,18})", path.casefold()))
    ]


def _guess(photo: Named) -> str | None:
    """An unsure guess is mostly right, and what it is wrong about, the smile, hardly matters."""
    return None if photo.status == "unfamiliar" else photo.view


def _pauses(photos: Sequence[Named]) -> list[float]:
    """Return the seconds before each photo."""
    return [0, *((after.taken or 0) - (before.taken or 0) for before, after in pairwise(photos))]


def _without_pauses(photos: list[Named], longest: float) -> Iterator[list[Named]]:
    starts = [at for at, pause in enumerate(_pauses(photos)) if pause > longest]
    yield from (photos[start:stop] for start, stop in pairwise([0, *starts, len(photos)]))


def _sequences(photos: list[Named]) -> Iterator[list[Named]]:
    """Cut where the views start to repeat. Retakes in a row, or of two views, are not that."""
    views, pauses, start = [_guess(photo) for photo in photos], _pauses(photos), 0
    slow = max(_CHANGEOVER, 3 * statistics.median_low(pauses[1:] or [0]))
    seen: list[str] = []
    for at, view in enumerate(views):
        if view in seen[:-1] or (view in seen and pauses[at] > slow):
            # The next patient's first views may be ones that the last patient lacked.
            cut = max(
                range(at, max(start, at - 3), -1),
                key=lambda place: pauses[place] * (pauses[place] > slow),
            )
            coming = [view for view, _ in groupby(filter(None, views[at : at + 4 * _WITHIN]))][
                :_WITHIN
            ]
            repeats = len(set(coming) & set(seen))
            if repeats >= (2 if pauses[cut] > slow else _REPEATS):
                yield photos[start:cut]
                start, seen = cut, [earlier for earlier in views[cut:at] if earlier]
        if view:
            seen = [*(other for other in seen if other != view), view]
    yield photos[start:]


def _doubts(photos: list[Named]) -> dict[str, str]:
    views, pauses = [_guess(photo) for photo in photos], _pauses(photos)
    doubts = {}
    last: dict[str, int] = {}
    for at, view in enumerate(views):
        if view is None:
            continue
        name = Path(photos[at].photo.path).name
        between = slice(last.get(view, at) + 1, at + 1)
        if set(views[between]) - {view, None} or max(pauses[between], default=0) > 2 * _CHANGEOVER:
            doubts[photos[at].digest] = f"{name} repeats {view} later on"
        elif pauses[at] > _LATE:
            doubts[photos[at].digest] = f"{name} follows a pause of {pauses[at] / 60:.0f} minutes"
        last[view] = at
    return doubts
