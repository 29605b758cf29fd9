"""What a pass over a project finds missing, and whether to believe it.

A few deletions are withdrawn at once. Many, or any that a restored database explains, keep counting
until the user confirms.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from ls_partial_al._campaign import withdrawals
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.origins import KEPT, annotation_of, task_prefix
from ls_partial_al._errors import log
from ls_partial_al._ledger.answers import Row
from ls_partial_al._ledger.bodies import digest

# Answers are many if they are those of this many tasks, in one pass or in a run of smaller steps.
_MANY_TASKS = 5
_RUN_SECONDS = 600
# The note with the steps of the run. The 1 is its format version.
_RUN = "deletions-1"
# A time further ahead than this comes from a wrong clock, and proves nothing.
_CLOCK_SLACK_SECONDS = 300


@dataclass(frozen=True)
class _Step:
    """The deletions that one pass found."""

    at: float
    last_answer: int
    # By task, the rows of its answers.
    answers: dict[str, list[int]]
    # The requests whose tasks went, and whether each was open.
    requests: dict[str, bool]


class Vanished:
    """Collects what one pass finds missing, and settles it at the end."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._ledger = campaign, campaign.ledger
        self._clear()

    def _clear(self) -> None:
        # By task. They stand until the pass is over, so that nobody sees half of a mass deletion.
        self._lost: dict[str, list[Row]] = {}
        self._without_task: set[str] = set()
        self._unreadable: set[str] = set()
        # Whether the project shows something that only a restored database explains.
        self.is_restored = False

    def compare(self, prefix: str, task: Mapping[str, Any], present: Collection[str]) -> None:
        """Notes the task's answers whose annotations are not among those present."""
        rows = self._ledger.answers.standing(prefix)
        self._lost[prefix] = [row for row in rows if annotation_of(row.origin) not in present]
        # To delete an annotation touches its task.
        touched_at = _seconds(task["updated_at"])
        self.is_restored |= any(_is_after(row, touched_at) for row in self._lost[prefix])

    def task_is_gone(self, prefix: str) -> None:
        """Notes that all of a task's answers have lost their annotations."""
        self._lost[prefix] = self._ledger.answers.standing(prefix)

    def request_lost_its_task(self, key: str) -> None:
        """Notes that the task which showed a request is gone."""
        self._without_task.add(key)

    def is_unreadable(self, origin: str, key: str) -> None:
        """Notes an annotation that can no longer be read."""
        if row := self._ledger.answers.last_word(origin):
            self._lost.setdefault(task_prefix(origin), []).append(row)
        self._unreadable.add(key)

    def displace(self, rows: Sequence[Row]) -> None:
        """Holds answers whose ids a restored Label Studio has given to other annotations."""
        self.is_restored = True
        self._hold(rows)

    def admit(self, name: str, annotation: Mapping[str, Any], texts: Iterable[str]) -> bool:
        """Makes way for an annotation. False if the ledger has a newer version, which stays."""
        made_at, changed_at = _times(annotation)
        rows = [r for r in self._ledger.answers.standing(name) if annotation_of(r.origin) == name]
        is_another = bool(rows) and all(row.given_at < made_at for row in rows)
        if is_another or any(_is_after(row, changed_at) for row in rows):
            self.displace(rows)
        return not any(_is_after(row, changed_at) for row in self._copies(name, made_at, texts))

    def is_back(self, name: str, annotation: Mapping[str, Any], texts: Iterable[str]) -> None:
        """Drops the copies that stood in for an annotation which is stored again."""
        if not annotation.get("was_cancelled"):
            for copy in self._copies(name, _times(annotation)[0], texts):
                self._campaign.retract(copy.origin, "replaced")

    def _copies(self, name: str, made_at: float, texts: Iterable[str]) -> list[Row]:
        if not (copies := self._ledger.answers.standing(KEPT + name)):
            return []
        about = set(map(digest, texts))
        return [
            copy
            for copy in copies
            if annotation_of(copy.origin) == name and copy.text in about
            if copy.given_at >= made_at
        ]

    def settle(self) -> bool:
        """Withdraws or holds what the pass found missing. True if there was any answer."""
        ledger = self._ledger
        rows = [
            row
            for lost in self._lost.values()
            for row in lost
            if ledger.answers.last_word(row.origin) == row
        ]
        keys = self._without_task & {row.request_key for row in rows}
        keys |= {key for key in self._without_task if ledger.requests.state_of(key) == "open"}
        if rows or keys or self.is_restored:
            with ledger.transaction():
                self._decide(rows, keys)
        for key in self._unreadable:
            ledger.requests.withdraw(key)
        self._clear()
        return bool(rows)

    def _decide(self, rows: Sequence[Row], keys: Collection[str]) -> None:
        ledger, by_task = self._ledger, defaultdict(list)
        for row in rows:
            if row.kind == "answer":
                by_task[task_prefix(row.origin)].append(row.id)
        was_open = {key: ledger.requests.state_of(key) == "open" for key in keys}
        step = _Step(time.time(), ledger.answers.last_id(), dict(by_task), was_open)
        # A mass deletion is an event of its own: a deliberate one just before it stays withdrawn.
        is_mass = len(by_task) >= _MANY_TASKS
        run = [step] if is_mass and not self.is_restored else [*self._recent_steps(), step]
        if not is_mass:
            ledger.notes.set(_RUN, [asdict(each) for each in run])
        # To delete an annotation and make it anew is an annotator's everyday work.
        unanswered = [
            (task, ids)
            for each in run
            for task, ids in each.answers.items()
            if ledger.answers.last_under(task) <= each.last_answer
        ]
        if self.is_restored or len(dict(unanswered)) >= _MANY_TASKS:
            self._hold_run(rows, {row for _, ids in unanswered for row in ids}, run)
        else:
            self._withdraw(rows, step)

    def _recent_steps(self) -> list[_Step]:
        notes = self._ledger.notes
        since = max(time.time() - _RUN_SECONDS, notes.get(withdrawals.DECIDED_AT) or 0)
        return [_Step(**fields) for fields in notes.get(_RUN) or () if fields["at"] > since]

    def _withdraw(self, rows: Sequence[Row], step: _Step) -> None:
        for row in rows:
            self._campaign.retract(row.origin)
        for key in step.requests:
            self._ledger.requests.withdraw(key)
        if count := sum(map(len, step.answers.values())):
            log.warning("%s", withdrawals.withdrawn_notice(self._campaign.folder, count))
        if count := sum(step.requests.values()):
            log.warning(
                "%d open task(s) were deleted. `%s --ask-again` brings them back.",
                count,
                withdrawals.withdrawals_command(self._campaign.folder),
            )

    def _hold_run(self, rows: Sequence[Row], earlier: set[int], run: Sequence[_Step]) -> None:
        campaign, ledger = self._campaign, self._ledger
        withdrawn = (w.answer for w in withdrawals.withdrawals(ledger) if w.state == "withdrawn")
        self._hold([*(row for row in withdrawn if row.id in earlier), *rows])
        for step in run:
            # Those of an earlier step may have been delivered again already.
            keys = [
                key
                for key in step.requests
                if step is run[-1] or ledger.requests.state_of(key) == "withdrawn"
            ]
            ledger.deliveries.lose(keys)
            for key in keys:
                if step.requests[key]:
                    ledger.requests.reopen(key)
                else:
                    # A skipped one is open now that its skip is gone, and not to be asked again.
                    ledger.requests.withdraw(key)
        if self.is_restored:
            log.warning("Label Studio's database seems to have been restored to an earlier state.")
        if count := sum(run[-1].requests.values()):
            log.warning("%d open task(s) have vanished, and are sent again.", count)
        withdrawals.warn_of_unconfirmed(campaign)

    def _hold(self, rows: Sequence[Row]) -> None:
        withdrawals.hold(self._campaign, [row for row in rows if row.kind == "answer"])
        for row in rows:
            if row.kind == "skip":
                self._campaign.retract(row.origin)


def _seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def _times(annotation: Mapping[str, Any]) -> tuple[float, float]:
    """When it was made, and when last changed."""
    made_at = annotation["created_at"]
    return _seconds(made_at), _seconds(annotation.get("updated_at") or made_at)


def _is_after(row: Row, moment: float) -> bool:
    return moment < row.given_at < time.time() + _CLOCK_SLACK_SECONDS
