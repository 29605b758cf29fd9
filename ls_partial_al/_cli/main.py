"""The `ls-partial-al` command: parsing, and the exit status."""

import argparse
import os
import sqlite3
import sys
from collections.abc import Sequence
from typing import NoReturn

from ls_partial_al._cli import (
    campaigns,
    checking,
    ending,
    files,
    labels,
    live,
    models,
    searching,
    shipping,
    simulate,
    study,
    team,
    upkeep,
)
from ls_partial_al._errors import Failure, UserError, is_disk_full, log
from ls_partial_al._process import prepare_process
from ls_partial_al._version import __version__


class _Parser(argparse.ArgumentParser):
    """A parser whose errors are printed like all our others."""

    def error(self, message: str) -> NoReturn:
        """Raises a `UserError`, where argparse would print the usage and exit."""
        raise UserError(f"{message}.", f"See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command. Returns 0 if it is done, 2 for wrong input, and 1 for any other failure."""
    prepare_process()
    parser = _Parser(
        prog="ls-partial-al",
        description="Build a labelled corpus in Label Studio, answering only what a model doubts.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (
        live,
        campaigns,
        labels,
        searching,
        team,
        ending,
        checking,
        upkeep,
        files,
        models,
        shipping,
        simulate,
        study,
    ):
        module.register(commands)
    try:
        arguments = parser.parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except UserError as error:
        log.error("%s", error)
        return 2
    except Failure as error:
        log.error("%s", error)
        return 1
    except KeyboardInterrupt:
        log.error("interrupted.")
        return 1
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python would flush again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (NotADirectoryError, IsADirectoryError, FileExistsError, PermissionError) as error:
        log.error("%s: %s.\nChoose another path.", error.filename, error.strerror)
        return 2
    except (OSError, sqlite3.Error) as error:
        log.error("%s.\nCheck the path, its permissions and the free disk space.", error)
        return 1
    except Exception as error:
        if not is_disk_full(error):
            raise
        log.error("the disk is full.\nFree some space, and run the command again.")
        return 1
    return 0
