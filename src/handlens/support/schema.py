"""Explicit forms for saved JSON, so that a file's layout never follows a class by accident."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from handlens.support.errors import NewerFileError


@dataclass(frozen=True)
class Form:
    """`read` checks a piece of JSON and returns its value; `write` turns the value back.

    `read` raises `NewerFileError` for a field that it does not know, and otherwise whichever of
    `ValueError`, `TypeError` and `KeyError` fits.
    """

    read: Callable[[Any], Any]
    write: Callable[[Any], Any]


def _checked(stored: Any, *types: type) -> Any:
    if type(stored) not in types or (type(stored) is float and not math.isfinite(stored)):
        raise ValueError(f"{stored!r} is not a {types[0].__name__}")
    return stored


TEXT = Form(lambda stored: _checked(stored, str), str)
FLAG = Form(lambda stored: _checked(stored, bool), bool)
WHOLE = Form(lambda stored: _checked(stored, int), int)
NUMBER = Form(
    lambda stored: _checked(stored, float, int),
    lambda value: value if type(value) is int else float(value),
)
ANYTHING = Form(lambda stored: stored, lambda value: value)


def optional(form: Form) -> Form:
    """Return a form that also takes null."""
    return Form(
        lambda stored: None if stored is None else form.read(stored),
        lambda value: None if value is None else form.write(value),
    )


def list_of(form: Form, into: Callable[[Any], Any] = list) -> Form:
    """Return the form of a list, which is read `into` a list or a tuple."""
    return Form(
        lambda stored: into(map(form.read, _checked(stored, list))),
        lambda values: [*map(form.write, values)],
    )


def dict_of(form: Form) -> Form:
    """Return the form of an object whose keys are data, such as the names of classes."""
    return Form(
        lambda stored: {key: form.read(item) for key, item in _checked(stored, dict).items()},
        lambda values: {key: form.write(value) for key, value in values.items()},
    )


def record(
    build: Callable[..., Any], attributes: Mapping[str, str] | None = None, /, **fields: Form
) -> Form:
    """Return the form of an object with exactly these `fields`, which are passed to `build`.

    `attributes` gives a field's name in the code, where that differs from its name in the file.
    """
    names = {field: field for field in fields} | dict(attributes or {})

    def read(stored: Any) -> Any:
        if unknown := _checked(stored, dict).keys() - fields:
            raise NewerFileError(f"the field {min(unknown)!r}")
        return build(**{names[field]: form.read(stored[field]) for field, form in fields.items()})

    def write(value: Any) -> dict[str, Any]:
        return {field: form.write(getattr(value, names[field])) for field, form in fields.items()}

    return Form(read, write)
