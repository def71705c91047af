"""What the engine must know about a descriptor, beside its function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from handlens.descriptors.features import Features

#: The families whose values are not measurements that a person could read.
EMBEDDING, PIXELS = "embedding", "pixels"
Options = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Descriptor:
    """A function that recipes may name.

    Attributes
    ----------
    versions
        The function of version 1, of version 2, and so on. A step names its version, so the values
        of a released one must never change: add a function here instead.
    transformer
        The name of its scikit-learn transformer.
    family
        The family of a step that names none.
    description
        Completes "Each image was described by ..." in a report.
    in_words
        Turns a value's name and the step's options into words, with "{}" for the region.
    dimensions
        1 for each value that is a length, and 2 for each that is an area.
    """

    versions: tuple[Callable[..., Features], ...]
    transformer: str
    family: str
    description: str
    in_words: Callable[[str, Options], str] | None = None
    dimensions: Mapping[str, int] = field(default_factory=dict)

    @property
    def function(self) -> Callable[..., Features]:
        """The latest version."""
        return self.versions[-1]
