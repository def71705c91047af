"""A project's measured leaves: as files, as the page shows them, and read back from that."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from handlens.leaf.diagnosis import shipped_model
from handlens.leaf.files import write_trial
from handlens.leaf.grades import chosen_scale
from handlens.leaf.listing import Listed
from handlens.leaf.measuring import Asked
from handlens.leaf.plots import finding, summarise_plots
from handlens.leaf.rows import Diagnosis, LeafRow, LeafRows
from handlens.model.file import load
from handlens.outlines.outliner import as_head
from handlens.support.errors import HandlensError
from handlens.web.projects import Project
from handlens.web.surveys import OUTLINER, below

MODEL = "model.lens"


def written_result(
    project: Project, rows: LeafRows, listed: Mapping[str, Listed]
) -> dict[str, Any]:
    """Write the tables and the report, and return what the page shows."""
    folder = project.folder / "results"
    write_trial(rows, folder, title=project.saved.name)
    shown = LeafRows(replace(row, overlay=below(folder, row.overlay)) for row in rows)
    shown.save_csv(folder / "leaves.csv")  # again, without this computer's folders
    about = {
        entry.photo.path: {
            "id": photo,
            "accepted": entry.review.mask is not None,
            "reviewed": bool(entry.review.mask or entry.review.rejected),
        }
        for photo, entry in listed.items()
    }
    return {
        "rows": [asdict(row) | {"finding": finding(row)} | about[row.path] for row in shown],
        "plots": [*map(asdict, summarise_plots(rows))],
        "signs": {guess.name: guess.look_for for row in rows for guess in row.candidates},
        "report": "trial.html",
    }


def last_run(project: Project) -> tuple[Asked, list[tuple[str, LeafRow]]]:
    """Return how the leaves were last measured, and each row with its photo's id."""
    result, folder = project.saved.result or {}, project.folder / "results"
    if "asked" not in result or project.saved.stale:
        raise HandlensError("the photos, plots or strokes have changed: press Measure first")
    options, rows = result["asked"], []
    asked = Asked(
        load(folder / MODEL) if result["model"] else shipped_model(),
        as_head(folder / OUTLINER if result["outlines"] else None),
        chosen_scale(options["disease"], options["grades"]),
        options["px_per_mm"],
    )
    for shown in result["rows"]:
        row = LeafRow(**{field.name: shown[field.name] for field in fields(LeafRow)})
        candidates = [Diagnosis(**candidate) for candidate in shown["candidates"]]
        overlay = row.overlay and str(folder / row.overlay)
        rows.append((shown["id"], replace(row, candidates=candidates, overlay=overlay)))
    return asked, rows
