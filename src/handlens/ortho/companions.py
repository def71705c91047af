"""The files that a camera writes beside its photos."""

import os
from collections.abc import Sequence

from handlens.photos.formats import PICTURE_SUFFIXES, RAW_SUFFIXES
from handlens.photos.source import PhotoFile


def without_companions(files: Sequence[PhotoFile]) -> list[PhotoFile]:
    """Leave out a video's .THM picture, and the raw half of a raw and JPEG pair."""
    names = [os.path.splitext(file.path.casefold()) for file in files]
    developed = {stem for stem, suffix in names if suffix in PICTURE_SUFFIXES - RAW_SUFFIXES}
    return [
        file
        for file, (stem, suffix) in zip(files, names, strict=True)
        if suffix != ".thm" and not (suffix in RAW_SUFFIXES and stem in developed)
    ]
