"""Replacing a project's results only once the new ones are whole, even if the app is killed."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from handlens.support.files import atomic_write

if TYPE_CHECKING:
    from handlens.web.projects import Project, Saved

#: While this folder exists, it holds the results that count, and `_RECORD` there describes them.
ASIDE, _RECORD, _SPENT = ".results", ".result.json", ".spent"


@contextmanager
def replacing_results(project: Project) -> Iterator[None]:
    """Give the block an empty folder `results`. Unless it ends well, the last ones are put back."""
    folder = project.folder
    with project.changing() as saved:
        with atomic_write(folder / "results" / _RECORD) as stream:
            stream.write(json.dumps(saved.result).encode())
        (folder / "results").rename(folder / ASIDE)
        (folder / "results").mkdir()
    try:
        yield
    except Exception:
        with project.changing():
            _put_back(folder)
        raise
    shutil.rmtree((folder / ASIDE).rename(folder / _SPENT))


def restore_results(folder: Path, saved: Saved) -> None:
    """Undo what a killed job had done to a project's results."""
    shutil.rmtree(folder / _SPENT, ignore_errors=True)
    if (record := folder / ASIDE / _RECORD).exists():
        saved.result = json.loads(record.read_bytes())
        _put_back(folder)


def _put_back(folder: Path) -> None:
    shutil.rmtree(folder / "results", ignore_errors=True)
    (folder / ASIDE).rename(folder / "results")
    (folder / "results" / _RECORD).unlink()
