"""Copies of photos in one folder for each predicted class."""

from collections.abc import Sequence
from pathlib import Path

from handlens.model.prediction import Prediction
from handlens.photos.copying import OutputFolder
from handlens.photos.made import UNFAMILIAR, UNSURE
from handlens.photos.outputs import check_output_folder
from handlens.photos.source import Photo, PhotoFile
from handlens.support.errors import HandlensError, UnreadablePhotoError
from handlens.support.files import numbered_names, safe_name


def check_sorting_folder(folder: Path) -> None:
    if folder.is_file():
        raise HandlensError(f"{folder} is a file: give --sort-into a folder")
    check_output_folder(folder)


def sorted_into(
    folder: Path, photos: Sequence[Photo], rows: Sequence[Prediction], classes: Sequence[str]
) -> list[Prediction]:
    """Copy each readable photo into its class's folder, and return the rows.

    Photos that need a look go apart, to `_unsure/<class>` and `_unfamiliar`. One that has
    gone since it was judged comes back as unreadable.
    """
    names: dict[str, str] = {}
    for label in classes:  # two labels never share a folder, even where letter case is ignored
        taken = {name.casefold() for name in (*names.values(), UNSURE, UNFAMILIAR)}
        candidates = (path.name for path in numbered_names(Path(safe_name(label))))
        names[label] = next(name for name in candidates if name.casefold() not in taken)
    places = {"ok": "{}", "unsure": f"{UNSURE}/{{}}", "unfamiliar": UNFAMILIAR}
    target, results = OutputFolder(folder), list(rows)
    for at, (photo, row) in enumerate(zip(photos, rows, strict=True)):
        if row.label is not None and isinstance(photo, PhotoFile):
            try:
                target.add_copy(photo, places[row.status].format(names[row.label]))
            except UnreadablePhotoError as error:
                results[at] = Prediction(row.path, None, None, "unreadable", str(error))
    return results
