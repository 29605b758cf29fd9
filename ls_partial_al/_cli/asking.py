"""Asks the user before a command destroys or queues much."""

import sys

from ls_partial_al._cli import options
from ls_partial_al._errors import UserError


def add_yes(parser: options.Options) -> None:
    """Adds `--yes`."""
    options.add_flag(parser, "--yes", "do not ask first")


def ask_first(question: str, yes: bool) -> None:
    """Goes on only with `--yes`, or with a yes typed on the terminal."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise UserError(f"{question}? There is no terminal to ask on.", "Add --yes.")
    print(f"{question}? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UserError("nothing has changed.", "Answer y to go ahead.")
