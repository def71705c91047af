"""handlens reproduce"""

import typer

from handlens.cli.reproduce import face, grain, leaf, ortho

app = typer.Typer(
    name="reproduce",
    no_args_is_help=True,
    help="Run a paper's methods as published, beside our default.",
)
for command in (leaf.leaf, grain.grain, ortho.ortho, face.face):
    app.command()(command)
