"""The outputs that `train`, `evaluate` and `compare` share."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import handlens
from handlens.cli.findings import audit_document, print_findings
from handlens.cli.scores import print_score, score_document
from handlens.cli.text import print_json, say
from handlens.evaluation.outcome import Outcome
from handlens.evaluation.training import TrainedModel
from handlens.photos.outputs import check_output
from handlens.support.errors import UsageError


@dataclass(frozen=True)
class Outputs:
    report: Path | None = None
    csv: Path | None = None
    figures: Path | None = None

    def check(self, inputs: Sequence[Path], others: Iterable[Path] = ()) -> None:
        """Refuse before the long work what could not be written after it."""
        files = [path for path in (self.report, self.csv) if path is not None]
        named = [path.resolve() for path in (*files, *others, self.figures) if path is not None]
        if len(set(named)) < len(named):
            raise UsageError("two outputs have the same name")
        for path in files + ([self.figures / "figure.svg"] if self.figures else []):
            check_output(path, inputs)

    def write(self, outcome: Outcome, data: Path, jobs: int | None) -> None:
        if self.csv is not None:
            outcome.held_out.save_csv(self.csv)
        if self.figures is not None:
            handlens.write_figures(outcome, self.figures)
        if self.report is not None:
            handlens.write_report(outcome, self.report, title=data.resolve().name, jobs=jobs)
        self.announce()

    def announce(self) -> None:
        for path in filter(None, (self.csv, self.figures, self.report)):
            logging.getLogger("handlens").info("Wrote %s.", path)


def show_outcome(outcome: Outcome, as_json: bool, **more: Any) -> None:
    if as_json:
        about = {"seen": outcome.seen, "independent": outcome.independent, **more}
        print_json(
            score_document(outcome.score, outcome.skipped) | audit_document(outcome.audit) | about
        )
        return
    print_score(outcome.score)
    say()
    print_findings(outcome.audit, most=2)


def show_unscored(model: TrainedModel, /, outputs: Outputs, as_json: bool, **more: Any) -> None:
    if outputs != Outputs():
        logging.getLogger("handlens").warning(
            "Without a score, no report, table or figure is written."
        )
    if as_json:
        absent = {"accuracy": None, "interval": None, "n": 0, "classes": model.classes}
        found = {"skipped": [*map(asdict, model.skipped)], "withheld": model.withheld}
        print_json(absent | audit_document(model.audit) | found | more)
    else:
        say(f"No score: {model.withheld}.", "")
        print_findings(model.audit, most=2)
