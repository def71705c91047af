"""handlens train"""

from pathlib import Path
from typing import Annotated

from typer import Option

from handlens.cli import options
from handlens.cli.text import say


def train(
    data: options.Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    preset: options.Preset = "general",
    method: options.Method = None,
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    folds: options.Folds = 5,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    report: options.Report = None,
    csv: options.AnswersCsv = None,
    figures: options.Figures = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Train a classifier on labelled photos, and score it."""
    from handlens.cli.results import Outputs, show_outcome
    from handlens.evaluation.training import read_for_training, run_training
    from handlens.evaluation.validation import Plan
    from handlens.extraction.workers import Reading
    from handlens.model.file import check_model_output
    from handlens.model.presets import preset_recipe

    recipe = preset_recipe(preset, pretrained=not no_pretrained, method=method)
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, not no_cache)
    outputs = Outputs(report, csv, figures)
    check_model_output(output)
    outputs.check([data], [output])
    labelled = read_for_training(data, recipe.steps, groups, reading)
    outcome = run_training(labelled, recipe, plan, reading, with_curve=bool(report or figures))
    outcome.model.save(output)
    outputs.write(outcome, data, reading)
    photos = len(outcome.model.seen.digests)
    about = {"model": str(output), "recipe": recipe.name, "pretrained": recipe.pretrained}
    show_outcome(outcome, as_json, **about, trained_on=photos)
    if not as_json:
        say("", f"Saved {output}, trained on {photos:,} photos.")
