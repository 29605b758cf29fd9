"""The errors that are printed without a traceback, and the one channel for warnings."""

import logging

log = logging.getLogger("ls_partial_al")


class UserError(Exception):
    """Wrong input or usage. Printed as it is, without a traceback."""

    def __init__(self, cause: str, remedy: str, *, place: str | None = None) -> None:
        self.cause, self.remedy, self.place = cause, remedy, place
        super().__init__(f"{place}: {cause}\n{remedy}" if place else f"{cause}\n{remedy}")


class Failure(Exception):
    """Not the user's fault, but understood: printed as it is, too."""


def is_disk_full(error: BaseException) -> bool:
    """Python, SQLite and the libraries in Rust each raise their own kind."""
    return any(words in str(error) for words in ("No space left", "disk is full", "quota exceeded"))
