"""What the reproductions' commands share."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import handlens
from handlens.cli.text import print_json

if TYPE_CHECKING:
    from handlens.report.reproduction import Reproduction


def check_figures(folder: Path | None, data: Path) -> None:
    from handlens.cli.results import Outputs

    Outputs(figures=folder).check([data])


def save_figures(result: Reproduction[Any], folder: Path | None) -> None:
    from handlens.cli.results import Outputs

    if folder and result.figures:
        handlens.write_figures(result, folder)
        Outputs(figures=folder).announce()


def print_document(result: Reproduction[Any], **more: Any) -> None:
    """Print the methods as JSON, each with the fields of its score among its own."""
    methods = [*map(asdict, result.methods)]
    for method in methods:
        method |= method.pop("score", {})
    print_json({"methods": methods, **more, "skipped": [*map(asdict, result.skipped)]})
