"""The model file; docs/model-file.md describes it."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import handlens
from handlens.extraction.steps import are_biometric, columns_of
from handlens.model.archive import is_kind, read_archive, write_archive
from handlens.model.head_file import Stored, arrays_of, judge_from
from handlens.model.model import Model
from handlens.model.recipe import recipe_from
from handlens.model.score import ClassScore, CurvePoint, Score, Steadiness
from handlens.photos.outputs import check_output
from handlens.splits.seen import Seen
from handlens.support.errors import HandlensError, UsageError
from handlens.support.files import atomic_write
from handlens.support.typed import Array, PathLike

FORMAT, FORMAT_VERSION = "handlens-model", 2
#: Other programs would take a file with such a name for their own, and fail on it.
_OTHER_FORMATS = (
    ".ckpt .csv .gallery .h5 .htm .html .joblib .json .keras .mlmodel .mlpackage .npy .npz .onnx "
    ".pb .pdf .pickle .pkl .pt .pth .safetensors .tflite .xlsx"
)
_FIELDS = ("classes", "recipe", "needs_same_rig", "score", "learning_curve")


def check_model_output(path: Path) -> None:
    """Refuse a path that cannot be written, holds anything but a model, or names another format."""
    check_output(path)
    if path.exists() and path.stat().st_size and not is_kind(path, FORMAT):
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
        "recipe": asdict(model.recipe),
        "needs_same_rig": model.recipe.needs_same_rig,
        "score": asdict(model.score) if model.score else None,
        "learning_curve": [asdict(point) for point in model.curve],
    }
    arrays = (
        arrays_of(model.judge, "judge") | arrays_of(model.seen, "seen") | {"ranges": model.ranges}
    )
    check_model_output(path)
    with atomic_write(path, private=are_biometric(model.recipe.steps)) as stream:
        write_archive(stream, manifest, arrays)


def load(path: PathLike) -> Model:
    """Open a model file. No code from the file is run."""
    path = Path(path)
    if not path.is_file():
        raise HandlensError(f"there is no model file {path}: `handlens train` makes one")
    return read_archive(path, FORMAT, FORMAT_VERSION, _model, _FIELDS)


def _model(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Model:
    classes, stored = list(manifest["classes"]), Stored(arrays)
    if len({name for name in classes if isinstance(name, str)}) != max(len(classes), 2):
        raise ValueError("classes")
    recipe = recipe_from(manifest["recipe"])
    columns = columns_of(recipe.steps)
    judge = judge_from(stored, recipe.head, len(columns.names), len(classes))
    radii = stored.array("seen/radii", "u1", None)
    digests, looks = (
        stored.array("seen/digests", "u1", len(radii), 16),
        stored.array("seen/looks", "u1", len(radii), 32),
    )
    related = "seen/relatives" in arrays
    relatives = stored.array("seen/relatives", "u1", None, 16) if related else None
    ranges = stored.array("ranges", "f4", len(classes), 3, int(recipe.measured(columns).sum()))
    curve = [CurvePoint(**_with_interval(point)) for point in manifest["learning_curve"]]
    return Model(
        classes,
        _score(manifest["score"]),
        recipe,
        judge,
        Seen(digests, looks, radii, relatives),
        ranges,
        curve,
    )


def _score(stored: Mapping[str, Any] | None) -> Score | None:
    if stored is None:
        return None
    per_class = {name: ClassScore(**own) for name, own in stored["per_class"].items()}
    steadiness = None
    if figures := stored.get("steadiness"):
        shares = {name: _number(value) for name, value in figures.items() if name != "n"}
        steadiness = Steadiness(int(figures["n"]), **shares)
    return Score(**{**_with_interval(stored), "per_class": per_class, "steadiness": steadiness})


def _with_interval(stored: Mapping[str, Any]) -> dict[str, Any]:
    low, high = map(_number, stored["interval"])
    return {**stored, "accuracy": _number(stored["accuracy"]), "interval": (low, high)}


def _number(stored: Any) -> float:
    if not math.isfinite(stored):
        raise ValueError("not a finite number")
    return float(stored)
