"""Labelled photos, from class folders, a zip of them, or a table."""

import logging
import os
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from handlens.photos.find import Parts, is_zip, list_photos, normalised
from handlens.photos.source import Photo, PhotoFile, Skipped, at_scale
from handlens.photos.table import TABLE_SUFFIXES, read_table
from handlens.support.errors import HandlensError
from handlens.support.typed import PathLike

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_COLUMNS = {
    "path": ("path", "filepath", "imagepath", "file", "filename", "image", "photo"),
    "label": ("label", "class", "category"),
    "group": ("group",),
    "split": ("split",),
}


@dataclass(frozen=True)
class Sample:
    """One labelled photo. `name` is its path within the data, with forward slashes.

    `split` is "train", "val", "test" or empty. `notes` holds a table's other columns.
    """

    photo: Photo
    name: str
    label: str
    group: str = ""
    split: str = ""
    notes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """`classes` also names class folders that hold no photo."""

    samples: list[Sample]
    classes: list[str]
    skipped: list[Skipped]

    def at_scale(self, px_per_mm: float | None) -> "Dataset":
        samples = [replace(own, photo=at_scale(own.photo, px_per_mm)) for own in self.samples]
        return replace(self, samples=samples)


def read_dataset(
    data: PathLike | Dataset, known_classes: Collection[str] = (), *, need_labels: bool = True
) -> Dataset:
    """Find the photos of DATA and their labels, ordered by label and name. None is decoded yet.

    A lone folder is taken for a wrapper around the classes unless it is one of `known_classes`.
    Without `need_labels`, a photo that has no label is kept, with an empty one.
    """
    if isinstance(data, Dataset):
        return data
    path = Path(data)
    if path.is_dir() or is_zip(path):
        dataset = _from_folders(path, known_classes, need_labels)
    elif not path.exists():
        raise HandlensError(f"{path} does not exist")
    elif path.suffix.lower() in TABLE_SUFFIXES:
        dataset = _from_table(path, need_labels)
    else:
        raise HandlensError(
            f"{path} is not a folder of class folders, a .zip of one, or a .csv or .xlsx table"
        )
    if not dataset.samples:
        first = "".join(f" ({item.path}: {item.reason})" for item in dataset.skipped[:1])
        if not need_labels:
            raise HandlensError(f"{path} has no photos{first}")
        raise HandlensError(
            f"{path} has no labelled photos{first}: put the photos of each class in a folder "
            "named after the class, or list them in a table with the columns 'path' and 'label'"
        )
    dataset.samples.sort(key=lambda sample: (sample.label, sample.name))
    return dataset


def _from_folders(root: Path, known_classes: Collection[str], need_labels: bool) -> Dataset:
    listing = list_photos(root)

    def children(parts: Parts) -> list[str]:
        return sorted(folder[-1] for folder in listing.folders if folder[:-1] == parts)

    # Zipping and unzipping wrap the data in one more folder.
    top: Parts = ()
    while (
        len(names := children(top)) == 1
        and names[0] not in known_classes
        and children((*top, names[0]))
        and not any(
            parts[:-1] == (*top, names[0]) for parts, _ in listing.photos if not is_zip(root)
        )
    ):
        top = (*top, names[0])
    if top and not is_zip(root):
        logging.getLogger("handlens").info("Taking the classes from %s.", root.joinpath(*top))
    splits = {name: _SPLITS[name.lower()] for name in names if name.lower() in _SPLITS}
    nested = {name for name in names if children((*top, name))}
    if not nested & set(splits) or (len(splits) == 1 and nested - set(splits)):
        splits = {}  # a class may well be called "train"
    depth = len(top) + bool(splits)
    samples, skipped = [], []
    for parts, photo in listing.photos:
        if len(parts) < depth + 2 and not need_labels:
            samples.append(Sample(photo, "/".join(parts), ""))
        elif len(parts) < depth + 2:
            skipped.append(Skipped(photo.path, "not in a class folder"))
        elif splits and parts[len(top)] not in splits:
            skipped.append(Skipped(photo.path, "not under train, val or test"))
        else:
            split = splits.get(parts[len(top)], "")
            samples.append(Sample(photo, "/".join(parts[len(top) :]), parts[depth], split=split))
    if splits:
        names = sorted({name for split in splits for name in children((*top, split))})
    return Dataset(samples, names, skipped)


def _from_table(table: Path, need_labels: bool) -> Dataset:
    rows = read_table(table, _COLUMNS, required=("path", "label") if need_labels else ("path",))
    names = [row.cells.pop("path").replace("\\", "/") for row in rows]
    # A table written by `predict --csv` has paths from where the command ran.
    base = max(
        (table.parent, Path()),
        key=lambda folder: sum(os.path.isfile(folder / name) for name in names),
    )
    samples: dict[str, Sample] = {}
    skipped = []
    spellings: dict[str, str] = {}
    listed: dict[Path, dict[str, list[str]]] = {}
    for row, name in zip(rows, names, strict=True):
        where = f"{table}, row {row.number}"
        label = " ".join(row.cells.pop("label", "").split())
        if not name or (need_labels and not label):
            skipped.append(Skipped(name or where, f"its row has no {'label' if name else 'path'}"))
            continue
        if (usual := spellings.setdefault(label.casefold(), label)) != label:
            raise HandlensError(f"{where}: '{label}' is spelled '{usual}' above: use one spelling")
        split = row.cells.pop("split", "").lower()
        if split and split not in _SPLITS:
            raise HandlensError(f"{where}: the split is '{split}', but must be train, val or test")
        photo = PhotoFile(str(_as_on_disk(base / name, listed)))
        group = row.cells.pop("group", "").casefold()
        sample = Sample(photo, name, label, group, _SPLITS.get(split, ""), row.cells)
        first = samples.setdefault(photo.path, sample)
        if (first.label, first.group, first.split) != (label, group, sample.split):
            raise HandlensError(
                f"{where}: {name} is listed above with another label, group or split: keep one row"
            )
    return Dataset(list(samples.values()), sorted(spellings.values()), skipped)


def _as_on_disk(path: Path, listed: dict[Path, dict[str, list[str]]]) -> Path:
    """Find a file named in another letter case or Unicode form. `listed` keeps folders' names."""
    if os.path.exists(path) or path == path.parent:
        return path
    folder = _as_on_disk(path.parent, listed)
    if folder not in listed:
        listed[folder] = {}
        for name in os.listdir(folder) if os.path.isdir(folder) else []:
            listed[folder].setdefault(normalised(name).casefold(), []).append(name)
    matches = listed[folder].get(path.name.casefold(), [])
    return folder / matches[0] if len(matches) == 1 else path
