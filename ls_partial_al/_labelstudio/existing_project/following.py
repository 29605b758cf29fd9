"""The follower on a thread of its own: a large project must not hold up the questions."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.followed_documents import SOURCE_NOTICE
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import load_source
from ls_partial_al._labelstudio.existing_project.follower import Follower
from ls_partial_al._runtime.job_errors import JobErrors


class Following:
    """Runs the follower's passes, one at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._thread = ThreadPoolExecutor(1, "following")
        self._latest: Future[None] | None = None
        self._follower: Follower | None = None

    def look(self, wait: bool) -> None:
        """Starts a pass unless one is under way. With `wait`, returns after a whole new one."""
        if wait or not self._latest or self._latest.done():
            self._latest = self._thread.submit(self._follow)
        if wait:
            self._latest.result()

    # Made at first use, since a ledger belongs to the thread that opened it.
    @cached_property
    def _campaign(self) -> Campaign:
        return Campaign(self._folder)

    @cached_property
    def _job_errors(self) -> JobErrors:
        return JobErrors(self._campaign.ledger, "following")

    def _follow(self) -> None:
        with self._job_errors.watching():
            if not (source := load_source(self._folder)):
                self._campaign.ledger.notes.set(SOURCE_NOTICE, None)
                return
            if not self._follower or self._follower.source != source:
                studio = Studio(source.url, source.api_key())
                self._follower = Follower(self._campaign, studio, source)
            self._follower.run()
