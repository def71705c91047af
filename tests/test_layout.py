"""The folders' order is a contract in pyproject.toml, which import-linter checks."""

import shutil

import pytest

from handlens import catalog
from tests.helpers import ROOT, python

LINT = """
import os, sys
from importlinter.cli import lint_imports
os.chdir(sys.argv[1])
sys.exit(lint_imports(sys.argv[2], no_cache=True))
"""


def lint(source):
    return python(LINT, source, ROOT / "pyproject.toml", PYTHONPATH=source)


def test_the_layers_hold():
    result = lint(ROOT / "src")
    assert result.returncode == 0, result.stdout


def test_each_kind_of_wrong_import_is_caught(tmp_path):
    wrong = {
        "support": ("from handlens import web", "web"),
        "model": ("import handlens.grain.tray", "grain"),
        "leaf": ("def late():\n    from ..face import head", "face"),
    }
    skipped = shutil.ignore_patterns("*.lens", "__pycache__")
    source = shutil.copytree(ROOT / "src", tmp_path / "src", ignore=skipped)
    for folder, (line, _) in wrong.items():
        (source / "handlens" / folder / "wrong.py").write_text(line)
    output = lint(source).stdout
    for folder, (_, other) in wrong.items():
        assert f"handlens.{folder} is not allowed to import handlens.{other}" in output


def test_a_general_model_loads_no_application(model_file, new_seeds):
    code = """
import sys, handlens
handlens.load(sys.argv[1]).predict(sys.argv[2])
print({f"handlens.{name}" for name in ("leaf", "grain", "ortho", "face")} & set(sys.modules))
"""
    assert python(code, model_file, new_seeds).stdout == "set()\n"


@pytest.mark.parametrize(
    "table",
    [table for table in vars(catalog).values() if isinstance(table, catalog.Catalog)],
    ids=lambda table: table.kind,
)
def test_every_line_of_the_catalog_leads_to_a_part_of_that_name(table):
    for name, part in table.items():
        assert getattr(part, "name", name) == name
        assert getattr(getattr(part, "function", None), "__name__", name) == name
