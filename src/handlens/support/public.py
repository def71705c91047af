"""The boundary of the Python interface: an argument means, and is checked, alike everywhere."""

import functools
import inspect
import os
import re
from annotationlib import Format
from collections.abc import Callable
from numbers import Integral, Real
from typing import NamedTuple

from handlens.support.errors import UsageError


class _Kind(NamedTuple):
    """The `types` of an argument, as documentation `names` them and as an error `wants` them."""

    types: tuple[type, ...]
    name: str
    wanted: str


_FLAG = _Kind((Integral,), "bool", "True or False")
_WHOLE = _Kind((Integral,), "int", "a whole number")
_NUMBER = _Kind((Real,), "float", "a number")
_TEXT = _Kind((str,), "str", "text")
_PATH = _Kind((str, os.PathLike), "path", "a path")
_PATTERN = _Kind(
    (str,),
    "regular expression",
    'a regular expression such as "^[^_]+" (to list groups, give a table with a group column)',
)


def _checked_on_reading(name: str) -> _Kind:
    return _Kind((object,), name, "")


#: Arguments by name. One without a meaning here is described by each function that has it.
_ARGUMENTS: dict[str, tuple[_Kind, str]] = {
    "data": (
        _checked_on_reading("path"),
        "A folder with a folder of photos for each class, a zip of one, or a table with path and\n"
        "label columns.",
    ),
    "photos": (
        _checked_on_reading("path, array or Pillow image, or a sequence of them"),
        "Folders and zips are searched at every depth. An array is RGB, of shape\n"
        "(rows, columns, 3), or grey.",
    ),
    "model": (_checked_on_reading("Model or path"), "A model, or its file."),
    "pretrained": (
        _FLAG,
        "False leaves out the pretrained network, so that nothing is downloaded.",
    ),
    "groups": (
        _PATTERN,
        "Its match in a file name is the person, plant or parent photo. A group is never split\n"
        "between training and scoring.",
    ),
    "px_per_mm": (_NUMBER, "The photos' scale in pixels per mm, for sizes in mm."),
    "epochs": (_WHOLE, "How long a CNN trains; 30 by default."),
    "folds": (_WHOLE, "The number of folds of the cross-validation."),
    "repeats": (_WHOLE, "How often to measure with other folds. The figures are the means."),
    "seed": (_WHOLE, "Decides which photos are learnt from together. It changes no saved model."),
    "overlays": (_PATH, "A folder in which to write a picture of what was measured in each photo."),
    "masks": (_PATH, "A folder in which to write x.mask.png for each photo x.jpg."),
    "outlines": (
        _checked_on_reading("Outliner or path"),
        "Outlines that `teach` has learnt, in place of the built-in ones.",
    ),
    "lab": (_TEXT, "The laboratory that issues the certificate."),
    "operator": (_TEXT, "The person who took the photos."),
    "crops": (_FLAG, "Take each picture for a face crop, and search for no face."),
    "scheduler": (_TEXT, "The address of a Dask scheduler, whose workers then measure the photos."),
    "jobs": (_WHOLE, "How many photos are read at once; by default, one for each core."),
    "cache": (_FLAG, "False neither reads nor writes the cache of measurements."),
    "progress": (_FLAG, "False hides the progress bar."),
    **dict.fromkeys(("path", "marked", "folder", "gallery", "settings", "sort_into"), (_PATH, "")),
    **dict.fromkeys(
        ("preset", "name", "new_name", "title", "disease", "grades", "expect", "patient"),
        (_TEXT, ""),
    ),
    **dict.fromkeys(("whole_length", "whole_length_px", "recall"), (_NUMBER, "")),
    **dict.fromkeys(("dry_run", "learning_curve", "cnn"), (_FLAG, "")),
    **dict.fromkeys(("patient_id", "born", "format", "names"), (_TEXT, "")),
    **dict.fromkeys(("appointments", "export", "labels"), (_PATH, "")),
    **dict.fromkeys(("candidates", "count"), (_WHOLE, "")),
}


def public[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Check a function's arguments by their names, and add the shared ones to its docstring."""
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)

    @functools.wraps(function)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        for name, value in [*zip(signature.parameters, arguments, strict=False), *options.items()]:
            parameter = signature.parameters.get(name)
            if parameter and not (value is None and parameter.default is None):
                check_argument(name, value)
        return function(*arguments, **options)

    checked.__doc__ = _completed(inspect.cleandoc(function.__doc__ or ""), signature)
    return checked


def check_argument(name: str, value: object) -> None:
    """Refuse a value of the wrong type for the argument of this name."""
    if name not in _ARGUMENTS:
        return
    kind = _ARGUMENTS[name][0]
    is_flag = type(value).__name__ == "bool"  # NumPy's too
    if not (kind is _FLAG if is_flag and kind.wanted else isinstance(value, kind.types)):
        raise UsageError(f"{name} must be {kind.wanted}, not {type(value).__name__}")


def require(value: object, kind: type | tuple[type, ...], wanted: str) -> None:
    """Refuse a result of another call than the one that is `wanted`."""
    if not isinstance(value, kind):
        raise UsageError(f"give {wanted}, not {type(value).__name__}")


def _completed(docstring: str, signature: inspect.Signature) -> str:
    """Return the docstring with an entry for each parameter, in the signature's order."""
    heading = "Parameters\n----------\n"
    before, returns, after = docstring.partition("Returns\n-------\n")
    summary, _, written = before.partition(heading)
    entries = {
        entry.split()[0]: entry.rstrip() for entry in re.findall(r"(?m)^\S.*(?:\n .*)*", written)
    }
    for name, parameter in signature.parameters.items():
        if name not in entries and name in _ARGUMENTS and (meaning := _ARGUMENTS[name][1]):
            optional = ", optional" if parameter.default is None else ""
            entries[name] = f"{name} : {_ARGUMENTS[name][0].name}{optional}\n{meaning}".replace(
                "\n", "\n    "
            )
    listed = "\n".join(entries[name] for name in signature.parameters if name in entries)
    return f"{summary}{heading}{listed}\n\n{returns}{after}" if listed else docstring
