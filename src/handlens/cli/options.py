"""Arguments and options that several commands share."""

import logging
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from handlens import catalog


def _use_weights(folder: Path | None) -> None:
    if folder is not None:
        os.environ["HANDLENS_WEIGHTS"] = str(folder)


def _write_sheet(path: Path | None) -> None:
    if path is not None:
        from handlens.report.marker_sheet import write_marker_sheet

        write_marker_sheet(path)
        logging.getLogger("handlens").info("Wrote %s: print it at 100%%, on matt paper.", path)
        raise Exit


Data = Annotated[
    Path,
    Argument(
        metavar="DATA",
        help="A folder of class folders, a zip of one, or a table with path and label columns.",
    ),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file made by `handlens train`.")]
Groups = Annotated[
    str | None,
    Option(
        metavar="REGEX",
        help="Its match in a file name (in the path, if it has a /) is the person, plant or parent "
        "photo. A group is never split between training and scoring.",
    ),
]
Preset = Annotated[str, Option(metavar="NAME", help=f"The recipe: {', '.join(catalog.PRESETS)}.")]
METHODS = f"{', '.join([*catalog.PRESETS, *catalog.METHODS])}."
Method = Annotated[str | None, Option(metavar="NAME", help=f"In place of the preset: {METHODS}")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a report, as one page.")]
AnswersCsv = Annotated[
    Path | None, Option(metavar="FILE", help="Write each scored photo's fold and probabilities.")
]
Figures = Annotated[Path | None, Option(metavar="DIR", help="Write the figures as SVG files.")]
NoPretrained = Annotated[
    bool, Option("--no-pretrained", help="Use measured descriptors alone: nothing is downloaded.")
]
PxPerMm = Annotated[
    float | None, Option(metavar="N", help="The photos' scale, for sizes in mm: pixels per mm.")
]
MarkerSheet = Annotated[
    Path | None,
    Option(
        metavar="FILE.pdf",
        callback=_write_sheet,
        is_eager=True,
        help="Write the sheet that gives photos their scale, and stop.",
    ),
]
Outlines = Annotated[
    Path | None,
    Option(metavar="OUTLINES.lens", help="Outline as `handlens teach` has learnt to."),
]
Masks = Annotated[
    Path | None, Option(metavar="DIR", help="Write x.mask.png here for each photo x.jpg.")
]
Epochs = Annotated[
    int | None, Option(metavar="N", help="How long a CNN trains.  [default: 30; the paper: 500]")
]
Photos = Annotated[list[Path], Argument(metavar="PHOTOS...", help="Photos, folders or zips.")]
Folds = Annotated[int, Option(metavar="N", help="Folds of the cross-validation.")]
Repeats = Annotated[int, Option(metavar="N", help="Repeat it with other folds, and average.")]
Seed = Annotated[int, Option(metavar="N", help="Decides which photos share a fold.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Photos read at once.  [default: every core]")
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Send the photos to this Dask cluster to be measured."),
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write the feature cache.")]
Weights = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        callback=_use_weights,
        help="A folder with DINOv2-small's model.safetensors, in place of the download.",
    ),
]
