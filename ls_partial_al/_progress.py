"""Progress bars on standard error, which can also report elsewhere and cut a job short."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tqdm import tqdm


class Interrupted(BaseException):
    """Raised by a listener to end a job that is no longer wanted. Like Ctrl+C, it is no error."""


@dataclass(frozen=True)
class Progress:
    """Where a job reports its progress: to a bar, to a listener, to both or nowhere."""

    shown: bool = False
    # Told the job's name and the share done, after each piece of work.
    listener: Callable[[str, float], None] | None = None

    @contextmanager
    def bar(
        self, name: str, total: int, unit: str, done: int = 0
    ) -> Iterator[Callable[[int], None]]:
        """Opens a bar for a job, and gives the function that advances it by so many units."""
        terminal = sys.stderr.isatty()
        # In a log file every redraw stays, so there are few, each on a line of its own.
        as_log = {"mininterval": 30, "bar_format": "{l_bar} {r_bar}\n"}
        with tqdm(
            desc=name,
            total=total,
            initial=done,
            unit=unit,
            disable=not self.shown or not total,
            leave=not terminal,
            maxinterval=60,
            **({} if terminal else as_log),
        ) as bar:

            def advance(amount: int) -> None:
                nonlocal done
                done += amount
                bar.update(amount)
                if self.listener:
                    self.listener(name, done / total)

            yield advance
