"""Copies of photos in one folder for each predicted class."""

from collections.abc import Sequence
from pathlib import Path

from handlens.model.model import Prediction
from handlens.photos.copying import copy_into
from handlens.photos.source import Photo, PhotoFile
from handlens.support.files import numbered_names, safe_name


def sort_into(
    folder: Path, photos: Sequence[Photo], rows: Sequence[Prediction], classes: Sequence[str]
) -> int:
    """Copy each readable photo into its class's folder, and return how many that is.

    Photos that need a look go apart, to `_unsure/<class>` and `_unfamiliar`.
    """
    names: dict[str, str] = {}
    for label in classes:  # two labels never share a folder, even where letter case is ignored
        taken = {name.casefold() for name in (*names.values(), "_unsure", "_unfamiliar")}
        candidates = (path.name for path in numbered_names(Path(safe_name(label))))
        names[label] = next(name for name in candidates if name.casefold() not in taken)
    places = {"ok": "{}", "unsure": "_unsure/{}", "unfamiliar": "_unfamiliar"}
    copies = [
        copy_into(photo, folder / places[row.status].format(names[row.label]))
        for photo, row in zip(photos, rows, strict=True)
        if row.label is not None and isinstance(photo, PhotoFile)
    ]
    return len(copies)
