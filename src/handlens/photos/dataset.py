"""Labelled photos, from class folders, a zip of them, or a table."""

import logging
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from handlens.photos.find import SPLITS, Listing, is_zip, list_photos
from handlens.photos.locating import Wanted, locate
from handlens.photos.made import UNFAMILIAR, UNSURE, Parts
from handlens.photos.source import Photo, PhotoFile, Skipped, at_scale
from handlens.photos.table import TABLE_SUFFIXES, NoHeaderError, read_table
from handlens.support.errors import HandlensError, UsageError
from handlens.support.typed import PathLike
from handlens.support.words import plainly

COLUMNS = {
    "path": ("path", "filepath", "imagepath", "file", "filename", "image", "photo"),
    "label": ("label", "class", "category"),
    "group": ("group",),
    "split": ("split",),
}
#: Tried only if no row has the usual headings, since these can also mean something else.
_LOOSER_HEADINGS = {
    "path": (
        "imagefile", "imagefilename", "imagename", "imageid", "imgpath", "imgname", "imgid", "img",
        "photoname", "photoid", "picture", "fileid", "fname", "idcode", "id",
    ),
    "label": ("labels", "classname", "target", "diagnosis"),
}  # fmt: skip


class NoLabelsError(HandlensError):
    """No photo of a data set has a label."""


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
    """`classes` also names class folders that hold no photo.

    The labelling is `unfinished` if other photos wait beside these. If these were picked from
    suggestions, only the paths in `checks` are a fair test. The labels of those in `guesses` are a
    model's own, and may echo any photo that it had seen: no fold learns from them.
    """

    samples: list[Sample]
    classes: list[str]
    skipped: list[Skipped]
    unfinished: bool = False
    checks: frozenset[str] | None = None
    guesses: frozenset[str] = frozenset()

    def at_scale(self, px_per_mm: float | None) -> Dataset:
        samples = [
            replace(sample, photo=at_scale(sample.photo, px_per_mm)) for sample in self.samples
        ]
        return replace(self, samples=samples)


def read_dataset(
    data: PathLike | Dataset,
    known_classes: Collection[str] = (),
    *,
    need_labels: bool | None = True,
) -> Dataset:
    """Find the photos of DATA and their labels, ordered by label and name. None is decoded yet.

    A lone folder is taken for a wrapper around the classes unless it is one of `known_classes`.
    Without `need_labels`, a photo that has no label is kept, with an empty one. If it is None,
    that happens only if no photo has a label, and the one class is then the empty one.
    """
    if isinstance(data, Dataset):
        return data
    if not isinstance(data, str | os.PathLike):
        raise UsageError(
            f"data must be the path of a folder, a zip or a table, not {type(data).__name__}: for "
            "photos and labels in memory, use handlens.ImageClassifier"
        )
    path = Path(data)
    if need_labels is None:
        try:
            return read_dataset(path, known_classes)
        except NoLabelsError, NoHeaderError:
            return replace(read_dataset(path, need_labels=False), classes=[""])
    if path.is_dir() or is_zip(path):
        listing = list_photos(path, labelled=need_labels)
        dataset = _from_folders(listing, None if is_zip(path) else path, known_classes, need_labels)
    elif not path.exists():
        raise HandlensError(f"{path} does not exist")
    elif path.suffix.lower() in TABLE_SUFFIXES:
        dataset = table_dataset(path, need_labels)
    else:
        raise HandlensError(
            f"{path} is not a folder of class folders, a .zip of one, or a .csv or .xlsx table"
        )
    if not dataset.samples:
        first = "".join(f" ({item.path}: {item.reason})" for item in dataset.skipped[:1])
        if not need_labels or [item.path for item in dataset.skipped] == [str(path)]:
            raise HandlensError(f"{path} has no photos{first}")
        raise NoLabelsError(
            f"{path} has no labelled photos{first}: put the photos of each class in a folder "
            "named after the class, or list them in a table with the columns 'path' and 'label' "
            "(`handlens suggest` helps)"
        )
    dataset.samples.sort(key=lambda sample: (sample.label, sample.name))
    return dataset


def classes_by_folder(names: Sequence[str], known_classes: Collection[str] = ()) -> list[str]:
    """Return the class that each of these paths would have in a zip of them all, or else ""."""
    places = [tuple(name.split("/")) for name in names]
    listing = Listing(
        photos=[(parts, PhotoFile(name)) for parts, name in zip(places, names, strict=True)],
        folders={parts[:depth] for parts in places for depth in range(1, len(parts))},
    )
    samples = _from_folders(listing, None, known_classes, need_labels=False).samples
    labels = {sample.photo.path: sample.label for sample in samples}
    return [labels.get(name, "") for name in names]


def _from_folders(
    listing: Listing, root: Path | None, known_classes: Collection[str], need_labels: bool
) -> Dataset:
    """`root` is None for a zip."""
    no_classes = {UNSURE, UNFAMILIAR} - {*known_classes}

    def children(parts: Parts) -> list[str]:
        names = (folder[-1] for folder in listing.folders if folder[:-1] == parts)
        return sorted(name for name in names if name not in no_classes)

    # Zipping and unzipping wrap the data in one more folder.
    top: Parts = ()
    while (
        len(names := children(top)) == 1
        and names[0] not in known_classes
        and children((*top, names[0]))
        and not any(parts[:-1] == (*top, names[0]) for parts, _ in listing.photos if root)
    ):
        top = (*top, names[0])
    if top and root:
        logging.getLogger("handlens").info("Taking the classes from %s.", root.joinpath(*top))
    splits = {name: SPLITS[name.lower()] for name in names if name.lower() in SPLITS}
    nested = {name for name in names if children((*top, name))}
    if not nested & set(splits) or (len(splits) == 1 and nested - set(splits)):
        splits = {}  # a class may well be called "train"
    depth = len(top) + bool(splits)
    samples, skipped = [], [Skipped(shut.path, shut.refusal or "") for _, shut in listing.closed]
    for parts, photo in listing.photos:
        apart = [name for name in parts[: depth + 1] if name in no_classes]
        if (apart or len(parts) < depth + 2) and not need_labels:
            samples.append(Sample(photo, "/".join(parts), ""))
        elif apart:
            skipped.append(Skipped(photo.path, f"still in {apart[0]}: move it to its class"))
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


def table_dataset(table: Path, need_labels: bool, *, needs_column: bool = False) -> Dataset:
    """With `needs_column`, there must be a column of labels even if they may be empty."""
    required = ("path", "label") if need_labels or needs_column else ("path",)
    rows = read_table(table, COLUMNS, required, {name: _LOOSER_HEADINGS[name] for name in required})
    wanted = [
        Wanted(
            row.number,
            row.cells.pop("path").replace("\\", "/"),
            " ".join(row.cells.pop("label", "").split()),
            row.cells.pop("split", "").lower(),
        )
        for row in rows
    ]
    samples: dict[str, Sample] = {}
    skipped = []
    spellings: dict[str, str] = {}
    for row, cells, (file, name) in zip(rows, wanted, locate(table, wanted), strict=True):
        where, label, split = f"{table}, row {row.number}", cells.label, cells.split
        if not name or (need_labels and not label):
            skipped.append(Skipped(name or where, f"its row has no {'label' if name else 'path'}"))
            continue
        if (usual := spellings.setdefault(plainly(label), label)) != label:
            raise HandlensError(f"{where}: '{label}' is spelled '{usual}' above: use one spelling")
        if split and split not in SPLITS:
            raise HandlensError(f"{where}: the split is '{split}', but must be train, val or test")
        photo = PhotoFile(str(file))
        group = row.cells.pop("group", "").casefold()
        sample = Sample(photo, name, label, group, SPLITS.get(split, ""), row.cells)
        first = samples.setdefault(photo.path, sample)
        if (first.label, first.group, first.split) != (label, group, sample.split):
            raise HandlensError(
                f"{where}: {name} is listed above with another label, group or split: keep one row"
            )
    return Dataset(list(samples.values()), sorted(spellings.values()), skipped)
