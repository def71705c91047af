"""The errors that handlens raises on purpose. Each message is one line and states the fix."""

from collections.abc import Iterable


class HandlensError(ValueError):
    """The input cannot be used as it is."""


class UsageError(HandlensError):
    """The call itself is wrong, whatever the data."""


class UnknownNameError(UsageError):
    """A part is not in the catalog. In a saved file, that `part` is from a later handlens."""

    def __init__(self, kind: str, name: object, choices: Iterable[object]) -> None:
        super().__init__(f"no {kind} {name!r}: choose from {', '.join(map(str, choices))}")
        self.part = f"the {kind} {name!r}"


class UnreadablePhotoError(HandlensError):
    """One photo cannot be read. The message is the reason, without the photo's name."""


class ComputerError(HandlensError):
    """The computer or its installation is at fault, not the input."""


class WeightsError(ComputerError):
    """The pretrained network is not at hand."""


class NewerFileError(HandlensError):
    """A file uses something from a later handlens. The message names that thing."""


def missing_extra(purpose: str, extra: str) -> str:
    """Return the message for a feature whose optional dependency is not installed."""
    command = f'pip install --only-binary :all: ".[{extra}]"'
    return f"{purpose} needs the '{extra}' extra: in the handlens folder, run {command}"
