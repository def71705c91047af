"""Finding the files that a table's rows name, often without their suffix or their folder."""

import filecmp
import logging
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from handlens.photos.find import SPLITS, is_hidden, list_photos, normalised
from handlens.photos.formats import PICTURE_SUFFIXES, RAW_SUFFIXES
from handlens.support.errors import HandlensError
from handlens.support.words import quoted

#: Folders beside a table are searched down to `images/train/class`.
_DEEPEST = 3


@dataclass(frozen=True)
class Wanted:
    """The `name` of a photo in this `row`, and the row's cells that can tell where it lies."""

    row: int
    name: str
    label: str
    split: str


def locate(table: Path, rows: Sequence[Wanted]) -> list[tuple[Path, str]]:
    """Return each row's file, which may not exist, and its name within the data.

    Names start at the table's folder, or at the current one as in a table that `predict` wrote.
    Only if most are in neither are the folders beside the table searched: a few missing photos
    must not be made up for by others of the same name.
    """
    folders = _Folders()
    here, there = (
        [folders.fits(base, row.name) for row in rows] for base in (table.parent, Path())
    )
    base, fits = (Path(), there) if _found(there) > _found(here) else (table.parent, here)
    named = [at for at, row in enumerate(rows) if Path(row.name).name]
    searched: dict[int, list[Path]] = {}
    if 2 * _found(fits) < len(named):
        lost = [at for at in named if not here[at] and not os.path.isabs(rows[at].name)]
        beside = _beside(table, [rows[at] for at in lost]) if lost else []
        if _found(here) + _found(beside) > _found(fits):
            searched = dict(zip(lost, beside, strict=True))
            base, fits = table.parent, [searched.get(at, files) for at, files in enumerate(here)]
    found = []
    for at, (row, files) in enumerate(zip(rows, fits, strict=True)):
        file, name = _only(files, table, row) if files else base / row.name, row.name
        if searched.get(at):
            name = file.relative_to(table.parent).as_posix()
        elif files and _folded(file.name) != _folded(Path(name).name):
            name = Path(name).with_name(file.name).as_posix()
        found.append((file, normalised(name)))
    if homes := sorted({str(found[at][0].parent) for at in searched if searched[at]}):
        logging.getLogger("handlens").info("Taking the photos from %s.", quoted(homes))
    return found


def _found(fits: Iterable[list[Path]]) -> int:
    return sum(map(bool, fits))


class _Names:
    """Files by each of the ways in which a table may name them."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._whole: dict[str, list[Path]] = {}
        self._stems: dict[str, list[Path]] = {}
        self._numbers: dict[str, list[Path]] = {}
        for file in files:
            self._whole.setdefault(_folded(file.name), []).append(file)
            if file.suffix.lower() in PICTURE_SUFFIXES and not is_hidden(file.name):
                self._stems.setdefault(_folded(file.stem), []).append(file)
                self._numbers.setdefault(_as_number(file.stem), []).append(file)

    def called(self, name: str) -> list[Path]:
        return self._whole.get(_folded(name), [])

    def fitting(self, name: str) -> list[list[Path]]:
        """Return the files of this name, of this stem, and of this number: the best fit first."""
        number = _as_number(name)
        by_number = self._numbers.get(number, []) if number else []
        return [self.called(name), self._stems.get(_folded(name), []), by_number]


class _Folders:
    """Finds names in any letter case or Unicode form, and lists each folder only once."""

    def __init__(self) -> None:
        self._listed: dict[Path, _Names] = {}

    def fits(self, base: Path, name: str) -> list[Path]:
        path = base / name
        if not Path(name).name:
            return []
        if os.path.isfile(path):
            return [path]
        for files in self._names_in(path.parent).fitting(path.name):
            if files := [file for file in files if os.path.isfile(file)]:
                return files
        return []

    def _names_in(self, folder: Path) -> _Names:
        if folder not in self._listed:
            real, files = folder, []
            if not os.path.exists(folder) and folder != folder.parent:
                matches = self._names_in(folder.parent).called(folder.name)
                real = matches[0] if len(matches) == 1 else folder
            with suppress(OSError, ValueError):
                files = [real / name for name in sorted(os.listdir(real))]
            self._listed[folder] = _Names(files)
        return self._listed[folder]


def _beside(table: Path, rows: Sequence[Wanted]) -> list[list[Path]]:
    """Search the folders beside a table. Sets often number each split, or each class, from 1."""
    listing = list_photos(table.parent, labelled=True, deepest=_DEEPEST)
    folders = {Path(photo.path): [*map(_folded, parts[:-1])] for parts, photo in listing.photos}
    splits = {file: _split_in("/".join(above)) for file, above in folders.items()}
    names, fits = _Names(folders), []
    for row in rows:
        *above, name = map(_folded, Path(row.name).parts)
        fits.append(
            [
                [file for file in files if not above or folders[file][-len(above) :] == above]
                for files in names.fitting(name)
            ]
        )
    meant = [SPLITS.get(row.split) or _split_in(table.stem) for row in rows]
    # A table of the validation split may well point into the folder of the training photos.
    with_folder = {
        split
        for split, kinds in zip(meant, fits, strict=True)
        if split and any(splits[file] == split for files in kinds for file in files)
    }
    found = []
    for row, split, kinds in zip(rows, meant, fits, strict=True):
        if split in with_folder:
            kinds = [[file for file in files if splits[file] == split] for files in kinds]
        files = next(filter(None, kinds), [])
        found.append([file for file in files if _folded(row.label) in folders[file]] or files)
    return found


def _only(files: list[Path], table: Path, row: Wanted) -> Path:
    """A camera's raw file beside its JPEG, or the same file twice, leaves no doubt."""
    first, *others = [file for file in files if file.suffix.lower() not in RAW_SUFFIXES] or files
    with suppress(OSError):
        others = [file for file in others if not filecmp.cmp(first, file, shallow=False)]
    if others:
        raise HandlensError(
            f"{table}, row {row.row}: '{row.name}' fits both {first} and {others[0]}: write the "
            "photos' whole paths in the table, or move the wrong files away"
        )
    return first


def _split_in(text: str) -> str | None:
    """Return the one split that a name such as `train_images` speaks of."""
    splits = {SPLITS[word] for word in re.findall("[a-z]+", text.lower()) if word in SPLITS}
    return splits.pop() if len(splits) == 1 else None


def _as_number(name: str) -> str:
    """Return 7 for 007 and 7.0, which is what spreadsheets and pandas make of each other."""
    number = re.fullmatch(r"0*([0-9]+)(\.0+)?", name)
    return number[1] if number else ""


def _folded(name: str) -> str:
    return normalised(name).casefold()
