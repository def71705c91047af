"""Keeping each visit's sheets and each patient's progress page up to date."""

import contextlib
import hashlib
import logging
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import groupby
from pathlib import Path

from handlens.extraction.workers import Reading, in_order
from handlens.ortho.archive import Archive, digest_of
from handlens.ortho.finishing import basis_of, finished, look_of
from handlens.ortho.ledger import Entry
from handlens.ortho.lettering import can_write
from handlens.ortho.settings import Settings
from handlens.ortho.sheet import Heading, sheets
from handlens.ortho.views import LABEL_OF, in_words
from handlens.ortho.visits import SHOWN_VIEW, Visit
from handlens.photos.made import MARK, PRIVATE
from handlens.photos.preview import data_uri, jpeg_of
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import View
from handlens.regions.resizing import within
from handlens.report.pages import rendered
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.files import atomic_write, explaining, numbered_names
from handlens.support.typed import Pixels

SHEETS, PROGRESS = ("sheet.jpg", "sheet.pdf"), "progress.html"


def update_pages(
    archive: Archive, visits: Sequence[Visit], settings: Settings, reading: Reading
) -> None:
    """Only what has changed is made again, and only files that are still ours are replaced."""
    wanted: set[str] = set()
    for folder, of_patient in groupby(
        (visit for visit in visits if visit.on_sheet), lambda visit: visit.folder
    ):
        patients_visits = list(of_patient)
        if any(archive.is_closed(f"{folder}/{visit.name}") for visit in patients_visits):
            wanted |= {name for name in archive.made if name.startswith(f"{folder}/")}
        else:
            wanted |= _update_patient(archive, folder, patients_visits, settings, reading)
    for name in set(archive.made) - wanted:
        path = archive.folder / name
        if _is_ours(archive, path):
            with explaining("write", path):
                path.unlink()
        del archive.made[name]
    kept = {_preview_name(entry) for visit in visits for entry in visit.on_sheet.values()}
    for path in (archive.folder / PRIVATE).glob("*.jpg"):
        if path.name not in kept:
            path.unlink()


def remove_if_empty(folder: Path) -> None:
    for inner, _, _ in os.walk(folder, topdown=False):
        with contextlib.suppress(OSError):
            os.rmdir(inner)


def _update_patient(
    archive: Archive, folder: str, visits: list[Visit], settings: Settings, reading: Reading
) -> set[str]:
    patient = visits[0].patient

    @cache
    def pictures(visit: Visit) -> dict[str, Pixels]:
        found = in_order(
            lambda entry: _preview(archive, entry),
            [*visit.on_sheet.values()],
            Reading(reading.jobs, progress=False),
        )
        pairs = zip(visit.on_sheet, found, strict=True)
        return {view: picture for view, picture in pairs if picture is not None}

    @cache
    def drawn(visit: Visit) -> tuple[bytes, bytes]:
        if not can_write(patient or "", settings.font):
            logging.getLogger("handlens").warning(
                "This computer's fonts lack letters of %s: name a font in the settings.", patient
            )
        logo = _logo(settings.logo) if settings.logo else None
        heading = Heading(patient or "Unnamed", visit.name, settings.font, logo)
        return sheets(pictures(visit), _marks(visit), heading)

    def progress() -> bytes:
        sure = {
            visit.name: {
                view: picture
                for view, picture in pictures(visit).items()
                if view not in _marks(visit)
            }
            for visit in visits
        }
        return _progress(str(patient), sure)

    names, facts = set(), []
    style = settings.font, settings.logo and digest_of(Path(settings.logo))
    for visit in visits:
        shown = [(view, look_of(entry)) for view, entry in sorted(visit.on_sheet.items())]
        facts.append([patient, visit.name, shown, _marks(visit), style])
        for at, name in enumerate(SHEETS):
            make = partial(lambda visit, kind: drawn(visit)[kind], visit, at)
            names.add(_update(archive, f"{folder}/{visit.name}/{name}", facts[-1], make))
    if patient:
        names.add(_update(archive, f"{folder}/{PROGRESS}", facts, progress))
    return names


def _marks(visit: Visit) -> dict[str, str]:
    marks = dict.fromkeys(visit.stand_ins, "Check the view")
    return marks | {view: "Check the patient" for view, own in visit.on_sheet.items() if own.doubt}


def _logo(path: str) -> Pixels:
    try:
        return picture_of(PhotoFile(path), SHOWN_VIEW)
    except UnreadablePhotoError as error:
        raise HandlensError(f"cannot use the logo {path}: {error}") from None


def _update(archive: Archive, wanted: str, facts: object, make: Callable[[], bytes]) -> str:
    """Write under this name, or a numbered one if the user has changed or taken it."""
    basis = basis_of(facts)
    for name in (path.as_posix() for path in numbered_names(Path(wanted))):
        path = archive.folder / name
        if path.exists() and archive.made.get(name) == basis:
            break
        if not os.path.lexists(path) or _is_ours(archive, path):
            content = make()
            _mark(archive, hashlib.sha256(content).hexdigest()).touch()  # first, in case of a kill
            with atomic_write(path) as stream:
                stream.write(content)
            archive.made[name] = basis
            break
    return name


def _is_ours(archive: Archive, path: Path) -> bool:
    with explaining("read", path):
        return os.path.isfile(path) and _mark(archive, digest_of(path)).exists()


def _mark(archive: Archive, digest: str) -> Path:
    """An empty file vouches for each page that we wrote, wherever its folder has gone since."""
    return archive.folder / PRIVATE / f"{digest}{MARK}"


def _preview_name(entry: Entry) -> str:
    return f"{basis_of(look_of(entry))}.jpg"


def _preview(archive: Archive, entry: Entry) -> Pixels | None:
    """A small copy is kept, so that a new visit does not decode all the earlier ones."""
    kept = archive.folder / PRIVATE / _preview_name(entry)
    with contextlib.suppress(UnreadablePhotoError):
        return picture_of(PhotoFile(str(kept)), View())
    try:
        picture = finished(
            archive.folder / entry.file, entry.framing, entry.in_mirror, SHOWN_VIEW.side
        )
    except UnreadablePhotoError as error:
        logging.getLogger("handlens").warning("Left off the sheet: %s: %s", entry.file, error)
        return None
    with atomic_write(kept, one_of_many=True) as stream:
        stream.write(jpeg_of(picture, 93))
    return picture


def _progress(patient: str, visits: dict[str, dict[str, Pixels]]) -> bytes:
    views = {
        in_words(view): {
            name: data_uri(within(pictures[view], 800), 82)
            for name, pictures in visits.items()
            if view in pictures
        }
        for view in LABEL_OF
    }
    shown = {view: by_visit for view, by_visit in views.items() if by_visit}
    return rendered(
        "progress.html", "handlens.ortho", title=patient, visits=list(visits), views=shown
    ).encode()
