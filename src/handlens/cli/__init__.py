"""The command line: parse, call the library, show.

Commands import the library inside their bodies, which keeps `--help` quick.
"""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from typing import Annotated

import typer

import handlens
from handlens.cli import (
    audit,
    compare,
    demo,
    evaluate,
    explain,
    face,
    features,
    grain,
    leaf,
    ortho,
    predict,
    reproduce,
    serve,
    suggest,
    teach,
    train,
)
from handlens.cli.text import printable
from handlens.support.errors import HandlensError, UsageError
from handlens.support.faults import computer_fault

app = typer.Typer(
    name="handlens",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    serve.serve,
    suggest.suggest,
    train.train,
    predict.predict,
    evaluate.evaluate,
    explain.explain,
    audit.audit,
    compare.compare,
    features.features,
    teach.teach,
    leaf.leaf,
    grain.grain,
    ortho.ortho,
):
    app.command()(command)
app.add_typer(face.app)
app.add_typer(reproduce.app)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"handlens {handlens.__version__}")
        raise typer.Exit


@app.callback()
def _handlens(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Tell look-alike things apart from a few dozen photos per class. Start with: handlens demo"""


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: 0 done, 1 failed or nothing usable, 2 wrong call."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # photos run side by side instead
    # NumPy and SciPy each bring a BLAS; while one's idle threads spin, the other's wait.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    atexit.register(gc.freeze)  # spares a last collection of Numba's many objects
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a damaged photo gets a line of ours
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log = logging.getLogger("handlens")
    log.handlers = [_Notices()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="handlens")
    except HandlensError as error:
        log.error("Error: %s", error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        log.error("Error: %s", computer_fault(error) or f"{place}{error.strerror or error}")
        sys.exit(1)
    except UnicodeEncodeError as error:
        log.error("Error: this computer cannot name a file %a: set PYTHONUTF8=1", error.object)
        sys.exit(1)
    except Exception as error:
        if not (fault := computer_fault(error)):
            raise
        log.error("Error: %s", fault)
        sys.exit(1)
