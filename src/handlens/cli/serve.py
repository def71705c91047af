"""handlens serve"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from handlens.cli import options
from handlens.cli.text import say


def serve(
    model: Annotated[
        Path | None, Argument(metavar="[MODEL]", help="Serve only this model, for other programs.")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="0 is any.  [default: 8765 if free]")
    ] = None,
    lan: Annotated[bool, Option("--lan", help="Let phones on this network in too.")] = False,
    folder: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep projects here.  [default: your user data folder]"),
    ] = None,
    weights: options.Weights = None,
) -> None:
    """Open the app in a browser: no commands needed from there on."""
    from handlens.web.server import serve

    def announce(address: str, projects: Path | None) -> None:
        say(f"handlens is at {address}")
        if lan:
            import segno

            segno.make(address, micro=False).terminal(compact=True)
            say(
                "Scan this with a phone on the same network. Traffic is not encrypted: use a "
                "network you trust."
            )
        say(
            f"Projects are kept in {projects}." if projects else "Its API is described at /docs.",
            "Press Ctrl+C to stop.",
        )
        sys.stdout.flush()

    serve(model, folder, port, lan, sys.stdout.isatty(), announce)
