"""What a clinic says once about how it works."""

import difflib
import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from handlens.ortho.views import ARCHES, LABEL_OF, OTHER_SIDE, SHEET, view_named
from handlens.support.errors import HandlensError
from handlens.support.files import atomic_write, explaining

SETTINGS_FILE = "clinic.toml"
TEMPLATE = b"""\
# Remove the # before a line to use it.

# The views that you shoot in a mirror. Sheets and progress pages flip them to the true side.
# mirror = ["intraoral-upper", "intraoral-lower"]

# The views that every visit should have.
# expect = ["face-front", "intraoral-front", "intraoral-right", "intraoral-left"]

# A longer pause than this, in minutes, starts a new sitting.
# gap_minutes = 10

# A font file for patients' names, in place of the built-in one.
# font = 'C:\\Windows\\Fonts\\msyh.ttc'

# A picture to print on each sheet, above the patient's name.
# logo = 'logo.png'
"""


@dataclass(frozen=True)
class Settings:
    """`mirror` is None until the clinic has said."""

    mirror: tuple[str, ...] | None = None
    expect: tuple[str, ...] = tuple(view for view in SHEET if view)
    gap_minutes: float = 10
    font: str | None = None
    logo: str | None = None

    def flips(self, view: str) -> bool:
        return view in (self.mirror or ())


def read_settings(path: Path) -> Settings:
    try:
        with explaining("read", path):
            given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise HandlensError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise HandlensError(f"{path} has a mistake: {error}") from None
    names = [setting.name for setting in fields(Settings)]
    if strange := [name for name in given if name not in names]:
        raise HandlensError(f"{path}: there is no setting '{strange[0]}', only {', '.join(names)}")
    for name, known in (("mirror", [*ARCHES, *OTHER_SIDE]), ("expect", list(LABEL_OF))):
        if name in given:
            texts = given[name] if isinstance(given[name], list) else [given[name]]
            given[name] = tuple(checked_view(str(text), f"{path}, {name}", known) for text in texts)
    if len(set(given.get("mirror", ())) & set(OTHER_SIDE)) == 1:
        raise HandlensError(
            f"{path}: with one side in a mirror, both sides look alike: list both or neither"
        )
    gap = given.get("gap_minutes", 1)
    if not isinstance(gap, int | float) or not gap > 0:
        raise HandlensError(f"{path}: gap_minutes must be a number above 0")
    for name in {"font", "logo"} & given.keys():
        given[name] = str(path.parent / str(given[name]))
        if not Path(given[name]).is_file():
            raise HandlensError(f"{path}: there is no {name} file {given[name]}")
    return Settings(**given)


def save_setting(path: Path, name: str, value: str | Sequence[str] | None) -> None:
    """Write one setting, or remove it, and keep all else that the file says."""
    if path.exists():
        read_settings(path)  # to refuse a file that cannot be read
    with explaining("read", path):
        text = path.read_text(encoding="utf-8-sig") if path.exists() else TEMPLATE.decode()
    line = "" if value is None else f"{name} = {json.dumps(value)}"
    text, count = re.subn(rf"(?m)^[ \t]*[\"']?{name}[\"']?\s*=\s*(\[[^]]*]|.*)", line, text)
    with atomic_write(path) as stream:
        stream.write((text if count or not line else f"{text}\n{line}\n").encode())


def checked_view(text: str, where: str, known: list[str]) -> str:
    if (view := view_named(text)) in known:
        return str(view)
    nearest = difflib.get_close_matches(text.casefold(), known, 3, 0)
    raise HandlensError(
        f"{where}: '{text}' is not a view here; the nearest are {', '.join(nearest)}"
    )
