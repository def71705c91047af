"""Writing a mask for each photo."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from handlens.photos.copying import OutputFolder
from handlens.photos.marks import MASK
from handlens.photos.outputs import check_output_folder
from handlens.photos.source import Photo
from handlens.support.files import safe_name


class MaskFolder:
    """Each mask is named like its photo. Photos with one name keep as many folders as part them."""

    def __init__(self, folder: Path, photos: Sequence[Photo]) -> None:
        check_output_folder(folder)
        self._output = OutputFolder(folder)
        self._names = _distinct_names([photo.path for photo in photos])

    def add(self, photo: Photo, content: bytes) -> str | None:
        """Replace only a mask that handlens wrote and nobody has changed. Returns its path."""
        name = self._names[photo.path] + MASK
        if written := self._output.redraw(name, content):
            return str(written)
        logging.getLogger("handlens").warning(
            "Kept your own %s, and wrote no mask for that photo.", self._output.folder / name
        )
        return None


def _distinct_names(paths: Sequence[str]) -> dict[str, str]:
    parts = {path: [*map(safe_name, Path(path).parts)] for path in paths}
    names = {path: safe_name(Path(path).stem) for path in paths}
    for depth in range(2, 2 + max(map(len, parts.values()), default=0)):
        uses = Counter(name.casefold() for name in names.values())
        for path in [path for path, name in names.items() if uses[name.casefold()] > 1]:
            twin = depth > len(parts[path])  # such as x.jpg beside x.png
            last = parts[path][-1] if twin else safe_name(Path(path).stem)
            names[path] = "/".join([*parts[path][-depth:-1], last])
    return names
