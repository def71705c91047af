"""Writing the finished photos for another program, as JPEG or DICOM."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from handlens.extraction.workers import Reading, in_order
from handlens.ortho.archive import digest_of
from handlens.ortho.finishing import basis_of, finished, look_of
from handlens.ortho.ledger import Entry, Patient
from handlens.ortho.views import finished_code
from handlens.ortho.visits import Visit
from handlens.photos.copying import OutputFolder
from handlens.photos.made import PRIVATE
from handlens.photos.outputs import check_output_folder
from handlens.photos.preview import jpeg_of
from handlens.support.errors import HandlensError, UnreadablePhotoError, UsageError
from handlens.support.files import atomic_write, explaining, safe_name

SUFFIXES = {"jpeg": ".jpg", "dicom": ".dcm"}
USUAL_NAMES = "{patient}/{visit}/{view}"
_FIELDS = ("patient", "id", "visit", "view", "code")
_QUALITY = 95


@dataclass(frozen=True)
class Export:
    """One photo to write, and its `name` below the folder of exports."""

    visit: Visit
    entry: Entry
    patient: Patient
    name: str

    @property
    def basis(self) -> str:
        facts = self.name, self.visit.name, self.entry.view, astuple(self.patient)
        return basis_of([*facts, look_of(self.entry)])

    def content(self, records: Path) -> bytes:
        path = records / self.entry.file
        try:
            jpeg = jpeg_of(finished(path, self.entry.framing, self.entry.in_mirror), _QUALITY)
        except UnreadablePhotoError as error:
            raise HandlensError(f"cannot export {path}: {error}") from None
        if self.name.endswith(SUFFIXES["jpeg"]):
            return jpeg
        from handlens.ortho.dicom import dicom_of

        return dicom_of(jpeg, self.entry, self.visit, self.patient)


def check_export(records: Path, folder: Path, form: str, names: str) -> None:
    if form not in SUFFIXES:
        raise UsageError(f"the format must be {' or '.join(SUFFIXES)}, not '{form}'")
    fields = set(re.findall(r"{(.*?)}", names))
    if fields - {*_FIELDS} or re.search("[{}]", re.sub(r"{.*?}", "", names)):
        raise UsageError(f"names may use only {', '.join(f'{{{field}}}' for field in _FIELDS)}")
    if not fields & {"patient", "id"} or not fields & {"view", "code"}:
        raise UsageError("names need {patient} or {id}, and {view} or {code}")
    if folder.resolve().is_relative_to(records.resolve()):
        raise UsageError(f"{folder} is inside {records}: export to a folder of its own")
    check_output_folder(folder)


def exports_of(visits: Sequence[Visit], form: str, names: str = USUAL_NAMES) -> Iterator[Export]:
    """Yield the photo that stands for each view, where its view and its patient are certain."""
    for visit in visits:
        for view, entry in visit.shown.items():
            if (patient := visit.details) and not entry.doubt:
                code = finished_code(view, entry.in_mirror) or view
                values = visit.folder, patient.number or patient.name, visit.name, view, code
                fields = dict(zip(_FIELDS, values, strict=True))
                parts = re.findall(r"[^/\\]+", re.sub(r"(?i)\.(jpe?g|dcm)$", "", names))
                name = "/".join(safe_name(part.format_map(fields)) for part in parts)
                yield Export(visit, entry, patient, name + SUFFIXES[form])


def export_visits(
    records: Path,
    visits: Sequence[Visit],
    wanted: Sequence[Visit],
    folder: Path,
    form: str,
    names: str,
    reading: Reading,
) -> list[Path]:
    """Export the `wanted` visits, and return their files.

    An earlier export of any of the `visits` goes if it has become wrong, unless it was edited.
    """
    memory, key = records / PRIVATE / "exports.json", f"{form} {names} {os.path.realpath(folder)}"
    remembered: dict[str, dict[str, list[str]]] = {}
    with suppress(FileNotFoundError, ValueError):
        remembered = json.loads(memory.read_bytes())
    made = remembered.setdefault(key, {})
    right = {export.basis for export in exports_of(visits, form, names)}
    for basis, (name, digest) in list(made.items()):
        path = folder / name
        with explaining("write", path):
            if basis not in right and path.is_file() and digest_of(path) == digest:
                path.unlink()
                with suppress(OSError):
                    for parent in list(Path(name).parents)[:-1]:
                        (folder / parent).rmdir()
        if basis not in right or not path.is_file():
            del made[basis]
    exports, output = list(exports_of(wanted, form, names)), OutputFolder(folder)
    new = [export for export in exports if export.basis not in made]
    try:
        contents = in_order(lambda export: export.content(records), new, reading)
        for export, content in zip(new, contents, strict=True):
            path = output.add_drawing(export.name, content)
            made[export.basis] = [path.relative_to(folder).as_posix(), digest_of(path)]
    finally:
        with atomic_write(memory) as stream:
            stream.write(json.dumps(remembered).encode())
    return [folder / made[export.basis][0] for export in exports]
