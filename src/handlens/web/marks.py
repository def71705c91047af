"""What a person has painted on a project's photos, and decided about their outlines."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handlens.grain.corrections import Correction
from handlens.outlines.greys import DAMAGED, Kinds, kinds_of
from handlens.outlines.strokes import Stroke
from handlens.support.files import atomic_write
from handlens.support.schema import NUMBER, TEXT, WHOLE, Form, list_of, record
from handlens.web.projects import Project

#: The greys of the kinds of damage, in the order in which they are named.
_KIND_GREYS = (DAMAGED, 200, 170, 90, 60, 30)


@dataclass(frozen=True)
class Marks:
    """One photo's `strokes` for teaching, a point on each leaf that is `rejected`, and the
    `corrections` of things on a tray."""

    strokes: tuple[Stroke, ...] = ()
    rejected: tuple[tuple[float, float], ...] = ()
    corrections: tuple[Correction, ...] = ()


_POINTS = list_of(list_of(NUMBER, tuple), tuple)
_STROKE = record(Stroke, grey=WHOLE, width=NUMBER, points=_POINTS)
_CORRECTION = record(Correction, across=NUMBER, down=NUMBER, name=TEXT)
#: The forms of a photo's file in the folder of marks, and of kinds.json there.
_MARKS = record(
    Marks,
    strokes=list_of(_STROKE, tuple),
    rejected=_POINTS,
    corrections=list_of(_CORRECTION, tuple),
)
_KIND_NAMES = list_of(TEXT)


def marks_of(project: Project, photo: str) -> Marks:
    marks: Marks = _read(project.marks(photo, ".json"), _MARKS, Marks())
    return marks


def save_marks(project: Project, photo: str, marks: Marks) -> None:
    _write(project, project.marks(photo, ".json"), _MARKS.write(marks))


def kinds_in(project: Project) -> Kinds:
    names = _read(project.marks("kinds", ".json"), _KIND_NAMES, [])
    return kinds_of(dict(zip(names, _KIND_GREYS, strict=False)))


def save_kinds(project: Project, names: list[str]) -> None:
    _write(project, project.marks("kinds", ".json"), _KIND_NAMES.write(names))


def _read(path: Path, form: Form, absent: Any) -> Any:
    return form.read(json.loads(path.read_bytes())) if path.exists() else absent


def _write(project: Project, path: Path, document: Any) -> None:
    with project.changing(), atomic_write(path) as stream:
        stream.write(json.dumps(document).encode())
