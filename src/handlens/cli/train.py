"""handlens train"""

from pathlib import Path
from typing import Annotated

from typer import Option

from handlens.cli import options
from handlens.cli.text import say
from handlens.support.errors import UsageError
from handlens.support.words import counted, percent


def train(
    data: options.Data,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="MODEL",
            help="The file to write: .lens, or .onnx for other programs.",
        ),
    ],
    preset: options.Preset = "general",
    method: options.Method = None,
    groups: options.Groups = None,
    no_pretrained: options.NoPretrained = False,
    px_per_mm: options.PxPerMm = None,
    epochs: options.Epochs = None,
    catch: Annotated[
        list[str] | None,
        Option(metavar="CLASS", help="A class that must not be missed, such as a defect."),
    ] = None,
    recall: Annotated[
        str | None, Option(metavar="PERCENT", help="The share of it to catch.  [default: 99]")
    ] = None,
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
    from handlens.evaluation.training import train_recipe, with_learning_curve
    from handlens.evaluation.validation import Plan
    from handlens.extraction.workers import Reading
    from handlens.model.file import check_model_output, is_onnx
    from handlens.model.general import depth_of
    from handlens.model.presets import catching, preset_recipe

    recipe = preset_recipe(preset, pretrained=not no_pretrained, method=method, epochs=epochs)
    recipe = catching(recipe, catch or (), None if recall is None else _share(recall))
    plan, reading = Plan(folds, repeats, seed), Reading(jobs, not no_cache, scheduler=scheduler)
    outputs, portable = Outputs(report, csv, figures), is_onnx(output)
    if portable and no_pretrained:
        raise UsageError(
            "an ONNX file is made of the pretrained network: leave out --no-pretrained"
        )
    check_model_output(output)
    outputs.check([data], [output])
    model = full = train_recipe(
        data,
        recipe,
        plan,
        reading,
        groups=groups,
        px_per_mm=px_per_mm,
        full_depth=portable,
    )
    if portable:
        model = full.portable()
    if report or figures:
        model = with_learning_curve(model)
    model.save(output)
    count, same_rig = len(model.seen.digests), model.recipe.needs_same_rig
    about = {
        "model": str(output),
        "recipe": model.recipe.name,
        "pretrained": model.recipe.pretrained,
        "depth": depth_of(model.recipe),
        "detail": model.detail,
        "needs_same_rig": same_rig,
        "trained_on": count,
    }
    if portable and full.score:
        about["full_model"] = {"accuracy": full.score.accuracy, "interval": full.score.interval}
    if model.outcome:
        outputs.write(model.outcome, data, jobs)
        show_outcome(model.outcome, as_json, **about)
    else:
        show_unscored(model, outputs, as_json, **about)
    if as_json:
        return
    division = model.audit.data.division
    say("", f"Saved {output}, trained on {counted(count, division.noun if division else 'photo')}.")
    if model.detail:
        say(model.detail)
    if portable and model.score and full.score:
        say(
            f"It uses the pretrained network alone, on the whole photo, and scored "
            f"{percent(model.score.accuracy)}. The full model, which a .lens file holds, scored "
            f"{percent(full.score.accuracy)}."
        )
    if same_rig:
        say("It knows sizes in pixels: use it with the same camera, distance and zoom.")


def _share(text: str) -> float:
    """Read 99, 99%, 99,5 or 0.99."""
    try:
        number = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise UsageError(f"--recall must be a percentage, such as 99, not '{text}'") from None
    return number if number < 1 and "%" not in text else round(number / 100, 12)
