"""`python -m handlens` is the `handlens` command."""

from handlens.cli import main

main()
