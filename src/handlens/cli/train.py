"""handlens train"""

from pathlib import Path
from typing import Annotated

from typer import Option

from handlens.cli import options
from handlens.cli.text import say
from handlens.support.words import counted


def train(
    data: options.Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    preset: options.Preset = "general",
    method: options.Method = None,
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    px_per_mm: options.PxPerMm = None,
    epochs: options.Epochs = None,
    folds: options.Folds = 5,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    report: options.Report = None,
    csv: options.AnswersCsv = None,
    figures: options.Figures = None,
    as_json: options.AsJson = False,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Train a classifier on labelled photos, and score it."""
    from handlens.cli.results import Outputs, show_outcome, show_unscored
    from handlens.evaluation.training import train_recipe
    from handlens.evaluation.validation import Plan
    from handlens.extraction.workers import Reading
    from handlens.model.file import check_model_output
    from handlens.model.presets import preset_recipe

    recipe = preset_recipe(preset, pretrained=not no_pretrained, method=method, epochs=epochs)
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, not no_cache, scheduler=scheduler)
    outputs = Outputs(report, csv, figures)
    check_model_output(output)
    outputs.check([data], [output])
    curve = bool(report or figures)
    model = train_recipe(
        data, recipe, plan, reading, groups=groups, px_per_mm=px_per_mm, with_curve=curve
    )
    model.save(output)
    count, same_rig = len(model.seen.digests), model.recipe.needs_same_rig
    about = {
        "model": str(output),
        "recipe": recipe.name,
        "pretrained": recipe.pretrained,
        "needs_same_rig": same_rig,
        "trained_on": count,
    }
    if model.outcome:
        outputs.write(model.outcome, data, jobs)
        show_outcome(model.outcome, as_json, **about)
    else:
        show_unscored(model, outputs, as_json, **about)
    if not as_json:
        division = model.audit.data.division
        say(
            "",
            f"Saved {output}, trained on {counted(count, division.noun if division else 'photo')}.",
        )
        if same_rig:
            say("It knows sizes in pixels: use it with the same camera, distance and zoom.")
