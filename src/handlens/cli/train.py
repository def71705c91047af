"""handlens train"""

from pathlib import Path
from typing import Annotated

from typer import Option

from handlens.cli import options
from handlens.cli.text import print_json, say


def train(
    data: options.Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    preset: options.Preset = "general",
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    folds: options.Folds = 5,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Train a classifier on labelled photos, and score it."""
    from handlens.cli.scores import print_score, score_document, warn_skipped
    from handlens.evaluation.training import read_for_training, run_training
    from handlens.evaluation.validation import Plan
    from handlens.extraction.workers import Reading
    from handlens.model.file import check_model_output
    from handlens.model.presets import preset_recipe

    recipe = preset_recipe(preset, pretrained=not no_pretrained)
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, not no_cache)
    check_model_output(output)
    labelled = read_for_training(data, recipe, groups, reading)
    warn_skipped(labelled.skipped)
    training = run_training(labelled, recipe, plan, reading)
    training.model.save(output)
    if as_json:
        own = {
            "model": str(output),
            "preset": recipe.name,
            "pretrained": recipe.pretrained,
            "trained_on": len(training.fitted),
            "leaked": labelled.paths(training.leaked),
        }
        print_json(score_document(training.score, labelled.skipped) | own)
        return
    print_score(training.score)
    say("", f"Saved {output}, trained on {len(training.fitted):,} photos.")
