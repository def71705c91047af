"""The errors that handlens raises on purpose. Each message is one line and states the fix."""


class HandlensError(ValueError):
    """The input cannot be used as it is."""


class UsageError(HandlensError):
    """The call itself is wrong, whatever the data."""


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
