"""The names of filed views: the paper's 16 labels, with a side or smile where a label has none."""

import re

from handlens.ortho.rules import VIEWS, view_spelling

#: Each view's label and ADA 1100 code. Casts, and a three-quarter view of unknown side, have none.
_FINER = {
    "face-front": ("face-front", "EV15"),
    "face-front-smile": ("face-front-smile", "EV19"),
    "face-profile-right": ("face-profile-right", "EV01"),
    "face-profile-right-smile": ("face-profile-right", "EV05"),
    "face-profile-left": ("face-profile-left", "EV22"),
    "face-profile-left-smile": ("face-profile-left", "EV26"),
    "face-three-quarter-right": ("face-three-quarter", "EV08"),
    "face-three-quarter-smile-right": ("face-three-quarter-smile", "EV12"),
    "face-three-quarter-left": ("face-three-quarter", "EV29"),
    "face-three-quarter-smile-left": ("face-three-quarter-smile", "EV33"),
    "intraoral-front": ("intraoral-front", "IV07"),
    "intraoral-right": ("intraoral-right", "IV01"),
    "intraoral-left": ("intraoral-left", "IV18"),
    "intraoral-upper": ("intraoral-upper", "IV25"),
    "intraoral-lower": ("intraoral-lower", "IV27"),
}
_IN_A_MIRROR = {
    "intraoral-upper": "IV24",
    "intraoral-lower": "IV26",
    "intraoral-right": "IV02",
    "intraoral-left": "IV19",
}
#: The same, once the photo has been flipped to its true side.
_UNMIRRORED = {"intraoral-right": "IV03", "intraoral-left": "IV20"}
LABEL_OF = {view: label for view, (label, _) in _FINER.items()} | {view: view for view in VIEWS}
ARCHES = ("intraoral-upper", "intraoral-lower")
#: Each pose at rest, and smiling.
SMILING = {view.replace("-smile", ""): view for view in _FINER if "smile" in view}
OTHER_SIDE = {"intraoral-left": "intraoral-right", "intraoral-right": "intraoral-left"}
#: The composite sheet, row by row; None is the patient's name.
SHEET = (
    "face-profile-right", "face-front", "face-front-smile",
    "intraoral-upper", None, "intraoral-lower",
    "intraoral-right", "intraoral-front", "intraoral-left",
)  # fmt: skip


def ada_code(view: str, mirrored: bool) -> str | None:
    if mirrored:
        return _IN_A_MIRROR[view]
    return _FINER[view][1] if view in _FINER else None


def finished_code(view: str, mirrored: bool) -> str | None:
    """Return the ADA 1100 code of a photo in which the mirror has been undone."""
    return (_UNMIRRORED.get(view) if mirrored else None) or ada_code(view, False)


def view_named(text: str) -> str | None:
    """Return the view that a cell or a file's stem names, such as "Face front-2"."""
    name = re.sub(r"(-\(?\d+\)?)+$", "", view_spelling(text))
    words = sorted(name.split("-"))
    return next((view for view in LABEL_OF if sorted(view.split("-")) == words), None)


def in_words(view: str) -> str:
    return view.replace("-", " ").replace("three quarter", "three-quarter").capitalize()
