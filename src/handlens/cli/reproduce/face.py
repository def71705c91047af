"""handlens reproduce face"""

from dataclasses import asdict
from itertools import groupby
from typing import Annotated

from typer import Option

from handlens.cli import options
from handlens.cli.face import NoCache
from handlens.cli.text import print_json, print_table, say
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
    from handlens.cli.results import Outputs
    from handlens.evaluation.validation import Plan
    from handlens.extraction.workers import Reading
    from handlens.face.paper import PARTS, SHRINKS, TRAINING, read_people, reproduce_faces
    from handlens.report.figures import epochs_figure, write_figures

    plan, reading, outputs = (
        Plan(repeats=repeats, seed=seed),
        Reading(jobs),
        Outputs(figures=figures),
    )
    outputs.check([data])
    people, shrinks = read_people(data, reading), sorted(set(shrink or SHRINKS), reverse=True)
    seeds = range(plan.seed, plan.seed + plan.repeats)
    cells = reproduce_faces(
        people, part or PARTS, shrinks, sorted(set(training or TRAINING)), seeds, reading
    )
    curves = {
        f"1/{times}": [
            own.accuracy for own in cells if (own.part, own.shrink) == ("epochs", times)
        ][1:]
        for times in shrinks
    }
    if figures and all(curves.values()):
        write_figures(figures, {"epochs": epochs_figure("Accuracy", curves)})
        outputs.announce()
    if as_json:
        print_json({"methods": [*map(asdict, cells)], "skipped": [*map(asdict, people.skipped)]})
        return
    say(
        "Recognition in %; in brackets, the paper's on AR (for descriptors, its best training size)"
    )
    for name, found in groupby(
        sorted(cells, key=lambda own: PARTS.index(own.part)), lambda own: own.part
    ):
        rows: dict[tuple[str, str], list[str]] = {}
        for own in found:
            theirs = (
                "" if own.published_accuracy is None else f" ({100 * own.published_accuracy:.1f})"
            )
            rows.setdefault((own.method, str(own.training)), []).append(
                f"{100 * own.accuracy:.1f}{theirs}"
            )
        say("", _TITLES[name])
        heading = ["", "training", *(f"1/{times}" if times > 1 else "full" for times in shrinks)]
        print_table([heading, *([*key, *own] for key, own in rows.items())])
    say(
        "",
        f"{counted(len(people.labels), 'picture')} of {people.labels.max() + 1} people; "
        f"{counted(repeats, 'random split')}, from seed {seed}.",
    )
