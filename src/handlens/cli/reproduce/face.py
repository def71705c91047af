"""handlens reproduce face"""

from itertools import groupby
from typing import Annotated

from typer import Option

import handlens
from handlens.cli import options
from handlens.cli.face import NoCache
from handlens.cli.reproduce.results import check_figures, print_document, save_figures
from handlens.cli.text import print_table, say
from handlens.support.words import counted

_TITLES = {
    "descriptors": "Descriptors under the HMM",
    "classifiers": "Classifiers on fused Gabor and HOG",
    "epochs": "The HMM after each epoch of Baum-Welch",
    "default": "Our default, enrolled at full size",
}


def face(
    data: options.Data,
    part: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"Only these of: {', '.join(_TITLES)}.")
    ] = None,
    shrink: Annotated[
        list[int] | None,
        Option(metavar="N", min=1, help="Only these.  [default: 32, 16, 8, 4, 2, 1]"),
    ] = None,
    training: Annotated[
        list[int] | None,
        Option(metavar="N", min=1, help="Pictures a person.  [default: 5, 10, 15, 20]"),
    ] = None,
    figures: options.Figures = None,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: NoCache = False,
) -> None:
    """Low-resolution faces: El Meslouhi et al. (2017)."""
    from handlens.face.paper import PARTS, SHRINKS, TRAINING

    check_figures(figures, data)
    result = handlens.reproduce_face(
        data,
        parts=part or PARTS,
        shrinks=shrink or SHRINKS,
        training=training or TRAINING,
        repeats=repeats,
        seed=seed,
        jobs=jobs,
    )
    save_figures(result, figures)
    if as_json:
        print_document(result)
        return
    cells = result.methods
    shrinks = list(dict.fromkeys(cell.shrink for cell in cells))
    say(
        "Recognition in %; in brackets, the paper's on AR (for descriptors, its best training size)"
    )
    for name, found in groupby(
        sorted(cells, key=lambda cell: PARTS.index(cell.part)), lambda cell: cell.part
    ):
        rows: dict[tuple[str, str], list[str]] = {}
        for figure in found:
            theirs = (
                ""
                if figure.published_accuracy is None
                else f" ({100 * figure.published_accuracy:.1f})"
            )
            rows.setdefault((figure.method, str(figure.training)), []).append(
                f"{100 * figure.accuracy:.1f}{theirs}"
            )
        say("", _TITLES[name])
        heading = ["", "training", *(f"1/{times}" if times > 1 else "full" for times in shrinks)]
        print_table([heading, *([*key, *texts] for key, texts in rows.items())])
    say(
        "",
        f"{counted(result.pictures, 'picture')} of {result.people} people; "
        f"{counted(repeats, 'random split')}, from seed {seed}.",
    )
