"""The model file; docs/model-file.md describes it."""

import io
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import handlens
from handlens.catalog import HEADS
from handlens.extraction.extract import remembered_columns
from handlens.extraction.steps import are_private
from handlens.extraction.workers import Reading
from handlens.learning.judge import Judge
from handlens.learning.stored import Stored, flattened
from handlens.model.archive import is_kind, read_archive, write_archive
from handlens.model.migrations import up_to_date
from handlens.model.model import Model
from handlens.model.recipe import measurements_of
from handlens.model.schema import CURVE, RECIPE, SCORE
from handlens.photos.outputs import check_output
from handlens.splits.seen import Seen
from handlens.support.errors import HandlensError, UsageError
from handlens.support.files import atomic_write
from handlens.support.public import public
from handlens.support.schema import TEXT, list_of
from handlens.support.typed import Array, PathLike

FORMAT, FORMAT_VERSION = "handlens-model", 3
#: Other programs would take a file with such a name for their own, and fail on it.
_OTHER_FORMATS = (
    ".ckpt .csv .gallery .h5 .htm .html .joblib .json .keras .mlmodel .mlpackage .npy .npz "
    ".pb .pdf .pickle .pkl .pt .pth .safetensors .tflite .xlsx"
)
_FIELDS = ("classes", "recipe", "needs_same_rig", "score", "learning_curve")


def check_model_output(path: Path) -> None:
    """Refuse a path that cannot be written, holds anything but a model, or names another format."""
    check_output(path)
    if path.exists() and path.stat().st_size and not _is_model(path):
        raise HandlensError(f"{path} exists and is not a handlens model: choose another name")
    if path.suffix.lower() in _OTHER_FORMATS.split():
        raise UsageError(
            f"handlens cannot save a model in the {path.suffix} format: name it "
            f"{path.with_suffix('.lens')}"
        )


def save(model: Model, path: Path) -> None:
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": handlens.__version__,
        "classes": model.classes,
        "recipe": RECIPE.write(model.recipe),
        "needs_same_rig": model.recipe.needs_same_rig,
        "score": SCORE.write(model.score),
        "learning_curve": CURVE.write(model.curve),
    }
    seen = model.seen
    hashes = {
        "digests": seen.digests,
        "looks": seen.looks,
        "radii": seen.radii,
        "relatives": seen.relatives,
    }
    arrays = flattened({"judge": model.judge.saved(), "seen": hashes, "ranges": model.ranges})
    check_model_output(path)
    with atomic_write(path, private=are_private(model.recipe.steps)) as stream:
        if is_onnx(path):
            from handlens.model.portable import portable_file

            write_archive(archive := io.BytesIO(), manifest, arrays)
            stream.write(portable_file(model, archive.getvalue()))
        else:
            write_archive(stream, manifest, arrays)


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def _archive_in(path: Path) -> Path | io.BytesIO:
    """Return a model's archive: the file itself, or the copy that an ONNX file carries."""
    if not is_onnx(path):
        return path
    from handlens.model.portable import carried_archive

    return io.BytesIO(carried_archive(path))


def _is_model(path: Path) -> bool:
    return is_kind(_archive_in(path), FORMAT)


@public
def load(path: PathLike) -> Model:
    """Open a model file. No code from the file is run.

    Parameters
    ----------
    path : path
        A file that `Model.save` or `handlens train` wrote, in this or an earlier version.

    Returns
    -------
    Model

    Examples
    --------
    >>> handlens.load("my.lens").classes
    ['plain', 'ridged', 'speckled']
    """
    return _load(Path(path), cache=False)


def as_model(model: Model | PathLike, *, cache: bool = False) -> Model:
    """Return a model that was given as itself, or as its file.

    With `cache`, opening a file starts no network if the feature cache knows its recipe.
    """
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise UsageError(f"model must be a handlens.Model or its file, not {type(model).__name__}")
    return _load(Path(model), cache=cache)


def _load(path: Path, *, cache: bool) -> Model:
    if not path.is_file():
        raise HandlensError(f"there is no model file {path}: `handlens train` makes one")
    build = partial(_model, Reading(cache=cache))
    return read_archive(path, FORMAT, FORMAT_VERSION, build, _FIELDS, _archive_in(path))


def _model(reading: Reading, manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Model:
    manifest, stored = up_to_date(manifest), Stored(arrays)
    classes, recipe = list_of(TEXT).read(manifest["classes"]), RECIPE.read(manifest["recipe"])
    if len(set(classes)) != max(len(classes), 2):
        raise ValueError("classes")
    columns = remembered_columns(recipe.steps, reading)
    measurements = int(measurements_of(recipe, columns).sum())
    return Model(
        classes,
        SCORE.read(manifest["score"]),
        recipe,
        Judge.load(stored / "judge", HEADS[recipe.head], len(columns.names), len(classes)),
        _seen(stored / "seen"),
        stored.array("ranges", "f4", len(classes), 3, measurements),
        CURVE.read(manifest["learning_curve"]),
    )


def _seen(stored: Stored) -> Seen:
    radii = stored.array("radii", "u1", None)
    return Seen(
        stored.array("digests", "u1", len(radii), 16),
        stored.array("looks", "u1", len(radii), 32),
        radii,
        stored.array("relatives", "u1", None, 16) if "relatives" in stored else None,
    )
