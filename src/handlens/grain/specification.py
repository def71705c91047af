"""A buyer's own specification, from a small text file; and any standard by its name."""

import math
import tomllib
from pathlib import Path

from handlens.grain.limits import Limit
from handlens.grain.standards import STANDARDS, Standard
from handlens.support.errors import HandlensError, UsageError
from handlens.support.typed import PathLike
from handlens.support.words import quoted

MOST_BYTES = 20_000
_SHARES = {
    "min_head_rice": "head rice by mass",
    "max_broken": "broken by mass",
    "max_large_broken": "large broken by mass",
    "max_medium_broken": "medium broken by mass",
    "max_small_broken": "small broken by mass",
    "max_chalky": "chalky by mass",
    "max_discoloured": "discoloured by mass",
    "max_foreign": "foreign by mass",
    "min_purity": "purity",
}
_EXAMPLE = 'write lines such as max_broken = 5.5 and name = "Our buyer"'


def standard_from(given: Standard | PathLike | None) -> Standard | None:
    """Return a published standard by its name, or the specification in a file."""
    if given is None or isinstance(given, Standard):
        return given
    if isinstance(given, str) and given.casefold() in STANDARDS:
        return STANDARDS[given.casefold()]
    if not Path(given).is_file():
        raise UsageError(
            f"there is no standard or file '{given}': choose from {', '.join(STANDARDS)}, or give "
            "a buyer's specification"
        )
    with Path(given).open("rb") as stream:
        return read_specification(stream.read(MOST_BYTES + 1), str(given))


def read_specification(content: bytes, file: str) -> Standard:
    """Read TOML with limits in %, and perhaps a `name` and a list of what is `not_judged`."""
    if len(content) > MOST_BYTES:
        raise HandlensError(f"{file} is too large for a specification: {_EXAMPLE}")
    try:
        lines = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise HandlensError(f"{file} is not plain text in UTF-8: save it as that") from None
    except tomllib.TOMLDecodeError as error:
        raise HandlensError(f"{file} cannot be read: {error}: {_EXAMPLE}") from None
    name, others = lines.pop("name", Path(file).stem), lines.pop("not_judged", [])
    if not isinstance(others, list) or not all(isinstance(text, str) for text in [name, *others]):
        raise HandlensError(f'{file}: write name = "Our buyer" and not_judged = ["moisture"]')
    if unknown := [key for key in lines if key not in _SHARES]:
        raise HandlensError(
            f"{file}: a photo cannot judge {quoted(unknown, 3)}: list that under not_judged, or "
            f"choose from {', '.join(_SHARES)}"
        )
    for key, percent in lines.items():
        if type(percent) not in (int, float) or math.isnan(percent) or not 0 <= percent <= 100:
            raise HandlensError(f"{file}: {key} must be a number from 0 to 100, without quotes")
    if not lines:
        raise HandlensError(f"{file} has no limit: {_EXAMPLE}")
    limits = {_SHARES[key]: Limit(percent / 100) for key, percent in lines.items()}
    return Standard(name, {name: limits}, others)
