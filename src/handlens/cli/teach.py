"""handlens teach"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.errors import UsageError
from handlens.support.words import counted

if TYPE_CHECKING:
    from handlens.outlines.score import OutlineScore


def teach(
    marked: Annotated[
        Path,
        Argument(
            metavar="MARKED",
            help="A folder or zip in which x.jpg has x.mask.png or x.strokes.png: 0 is "
            "background, 128 sound and 255 damaged.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUTLINES.lens", help="The file to write.")
    ],
    kind: Annotated[
        list[str] | None,
        Option(metavar="NAME=GREY", help="Name a kind of damage, as halo=200. May be repeated."),
    ] = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    weights: options.Weights = None,
) -> None:
    """Learn to outline leaves or grains from a few marked photos."""
    from handlens.outlines.outliner import check_outliner_output

    pairs = [text.rpartition("=") for text in kind or []]
    if not all(grey.strip().isdecimal() and len(grey) < 9 for _, _, grey in pairs):
        raise UsageError("give --kind a name and a grey, such as halo=200")
    check_outliner_output(output)
    kinds = {name: int(grey) for name, _, grey in pairs}
    if len(kinds) < len(pairs):
        raise UsageError("give each --kind a name of its own")
    outliner = handlens.teach(marked, kinds=kinds, jobs=jobs)
    outliner.save(output)
    if as_json:
        score, skipped = outliner.score and asdict(outliner.score), [*map(asdict, outliner.skipped)]
        print_json({"outlines": str(output), "score": score, "skipped": skipped})
        return
    if outliner.score:
        _print_score(outliner.score)
    else:
        say("There is no score: that needs each thing marked in at least two photos.")
    say("", f"Saved {output}. Give it to `handlens leaf` or `handlens grain` after --outlines.")


def _print_score(score: OutlineScore) -> None:
    overlaps = [("leaf or grain", score.subject_iou), ("damage", score.damage_iou)]
    overlaps += [(f"  {name}", iou) for name, iou in score.kind_iou.items()]
    say(f"With each of {counted(score.photos, 'photo')} left out of the teaching in turn:", "")
    lines = [[name, "not taught" if iou is None else f"{iou:.2f}"] for name, iou in overlaps]
    print_table([["outline", "overlap with your marks (IoU)"], *lines], left=[0, 1])
    say("", f"It was most often wrong in {score.worst}: mark another photo like that one.")
    if score.on_strokes:
        say("Only painted pixels are scored. Edges are harder, so look at the overlays too.")
