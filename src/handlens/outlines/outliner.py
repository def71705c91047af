"""The taught outliner, and its file; docs/model-file.md describes that."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import handlens
from handlens.learning.stored import Stored
from handlens.model.archive import is_kind, read_archive, write_archive
from handlens.outlines.appearance import (
    HINTS_A_QUESTION,
    MEASURED,
    MOST_PATCHES,
    SHARED_HINTS,
    TOKEN_WIDTH,
)
from handlens.outlines.greys import kinds_of
from handlens.outlines.head import PixelHead
from handlens.outlines.network import Network
from handlens.outlines.score import OutlineScore
from handlens.photos.outputs import check_output
from handlens.photos.source import Skipped
from handlens.support.errors import HandlensError, UsageError
from handlens.support.files import atomic_write
from handlens.support.public import public
from handlens.support.schema import FLAG, NUMBER, WHOLE, dict_of, list_of, optional, record
from handlens.support.typed import Array, PathLike

FORMAT, FORMAT_VERSION = "handlens-outliner", 1
_FIELDS = ("kinds", "patches", "taught", "caution", "level", "score")
_SCORE = optional(
    record(
        OutlineScore,
        photos=WHOLE,
        subject_iou=optional(NUMBER),
        damage_iou=optional(NUMBER),
        kind_iou=dict_of(NUMBER),
        on_strokes=FLAG,
    )
)


@dataclass(frozen=True, eq=False)
class Outliner:
    """What `handlens.teach` has learnt. Give it to `survey_leaves` or `survey_grains`.

    Attributes
    ----------
    score : OutlineScore or None
        How well it outlined photos that were left out. That needs two marked photos or more.
    skipped : list of Skipped
        The photos that teaching could not use. It is not saved.
    """

    head: PixelHead = field(repr=False)
    score: OutlineScore | None = None
    skipped: list[Skipped] = field(default_factory=list, repr=False)

    @public
    def save(self, path: PathLike) -> None:
        """Write the outliner as one file.

        Parameters
        ----------
        path : path
            The file, best named like "outlines.lens". It replaces only another outliner.

        Returns
        -------
        None

        Examples
        --------
        >>> handlens.teach("marked").save("outlines.lens")
        """
        head, network = self.head, self.head.network
        manifest = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "written_by": handlens.__version__,
            "kinds": {name: grey for grey, name in head.kinds.items()},
            "patches": head.patches,
            "taught": [*map(bool, head.taught)],
            "caution": head.caution,
            "level": head.level,
            "score": _SCORE.write(self.score),
        }
        arrays = {
            "ridge": head.ridge,
            "first": network.first,
            "first_bias": network.first_bias,
            "second": network.second,
            "second_bias": network.second_bias,
        }
        check_outliner_output(Path(path))
        with atomic_write(Path(path)) as stream:
            write_archive(stream, manifest, arrays)


def check_outliner_output(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but an outliner."""
    check_output(path)
    if path.exists() and path.stat().st_size and not is_kind(path, FORMAT):
        raise HandlensError(f"{path} exists and is not a handlens outliner: choose another name")


@public
def load_outliner(path: PathLike) -> Outliner:
    """Open an outliner's file. No code from the file is run.

    Parameters
    ----------
    path : path
        A file that `Outliner.save` or `handlens teach` wrote.

    Returns
    -------
    Outliner

    Examples
    --------
    >>> handlens.teach("marked").save("outlines.lens")
    >>> handlens.load_outliner("outlines.lens").score.photos
    3
    """
    if not Path(path).is_file():
        raise HandlensError(f"there is no outliner file {path}: `handlens teach` makes one")
    return read_archive(Path(path), FORMAT, FORMAT_VERSION, _outliner, _FIELDS)


def as_head(outlines: Outliner | PathLike | None) -> PixelHead | None:
    """Return the head of an outliner that was given as itself, or as its file."""
    if outlines is None or isinstance(outlines, Outliner):
        return outlines.head if outlines else None
    if not isinstance(outlines, str | os.PathLike):
        kind = type(outlines).__name__
        raise UsageError(f"outlines must be a handlens.Outliner or its file, not {kind}")
    return load_outliner(outlines).head


def _outliner(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Outliner:
    kinds, stored = kinds_of(dict_of(WHOLE).read(manifest["kinds"])), Stored(arrays)
    taught, patches = list_of(FLAG, tuple).read(manifest["taught"]), WHOLE.read(manifest["patches"])
    if (questions := len(taught)) != 1 + len(kinds) or not 1 <= patches <= MOST_PATCHES:
        raise ValueError("the parts do not fit")
    first = stored.array(
        "first", "f4", MEASURED + SHARED_HINTS + HINTS_A_QUESTION * questions, None
    )
    network = Network(
        first,
        stored.array("first_bias", "f4", first.shape[1]),
        stored.array("second", "f4", first.shape[1], questions),
        stored.array("second_bias", "f4", questions),
    )
    ridge = stored.array("ridge", "f4", TOKEN_WIDTH + 1, questions)
    caution, level = (NUMBER.read(manifest[name]) for name in ("caution", "level"))
    head = PixelHead(kinds, patches, taught, ridge, network, caution, level)
    return Outliner(head, _SCORE.read(manifest["score"]))
