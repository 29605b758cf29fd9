"""Label Studio's API through its SDK, with every failure turned into a cause and a remedy."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.connection import KEY_FIELD, KEY_VARIABLE
from ls_partial_al._labelstudio.transport import web_client
from ls_partial_al._process import keep_secret, without_secrets

_PAGE = 100
# The end of the path of a project's page, or of their list.
_PROJECT_PAGE = re.compile(r"/projects(/\d+(/(?!projects\b)[\w-]+)*)?/?$")


class Refused(UserError):
    """Label Studio answered, with an error."""

    def __init__(self, cause: str, remedy: str, status: int | None) -> None:
        super().__init__(cause, remedy)
        self.status = status


class Missing(Refused):
    """Label Studio answered that it has no such thing."""


class Unreachable(UserError):
    """Label Studio did not answer."""


@dataclass(frozen=True)
class Project:
    """What we need to know of a Label Studio project."""

    id: int
    created_at: int
    label_config: str
    model_version: str
    shows_predictions: bool
    tasks: int
    description: str = ""
    instructions: str = ""


@dataclass(frozen=True)
class ImportState:
    """How far an import is. Only one that runs in the background has a number."""

    number: int | None = None
    is_running: bool = False
    task_ids: Sequence[int] = ()
    error: str | None = None


def checked_url(url: str, option: str) -> str:
    """Checks a web address, and drops its last slash. `option` is where the user gave it."""
    try:
        parts, host = urlsplit(url), httpx.URL(url).host
        is_web = parts.scheme in ("http", "https") and host.encode("idna") and parts.port != 0
    except (ValueError, httpx.InvalidURL):
        is_web = False
    if not is_web or parts.username or parts.query:
        raise UserError(
            f"{option} is not a plain web address.", "Write it like http://localhost:8080."
        )
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"


def studio_url(url: str, option: str) -> str:
    """Finds Label Studio's address, with any path prefix, in that of one of its pages."""
    parts = urlsplit(checked_url(url.partition("?")[0], option))
    return parts._replace(path=_PROJECT_PAGE.sub("", parts.path)).geturl()


class Studio:
    """A client of one Label Studio, signed in with an API key."""

    def __init__(self, url: str, key: str, timeout: float = 120, is_ours: bool = True) -> None:
        """Our own key is blanked in the log. One that a visitor has typed is not remembered."""
        self.url, self._web = url, web_client(url, timeout)
        if is_ours:
            keep_secret(key)
        with self.calling("log in"):
            self.api: Any = LabelStudio(
                # Without the slash, a personal token would be renewed outside the path prefix.
                base_url=f"{url}/",
                api_key=key,
                timeout=timeout,
                # A repeated import would make duplicates, so the callers decide what to repeat.
                max_retries=0,
                httpx_client=self._web,
            )

    @contextmanager
    def calling(self, purpose: str) -> Iterator[None]:
        """Turns the block's failures into `Refused` or `Unreachable`. `purpose` follows "to"."""
        try:
            yield
        except ApiError as error:
            raise self._refusal(purpose, error.status_code, error.body) from error
        except json.JSONDecodeError as error:
            raise self._refusal(purpose, None, "its reply is not JSON") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unreachable(
                f"Label Studio does not answer at {self.url} ({error or type(error).__name__}).",
                "Check the address, and that Label Studio is running.",
            ) from error

    def log_in(self) -> None:
        """Checks that Label Studio answers, and accepts the key."""
        with self.calling("log in"):
            if not getattr(self.api.users.whoami(), "email", None):
                raise self._refusal("log in", None, "its reply names no user")

    def project(self, project_id: int) -> Project:
        """Reads a project."""
        try:
            with self.calling(f"read project {project_id}"):
                found = self.api.projects.get(project_id)
        except Missing as error:
            raise Missing(
                f"Label Studio at {self.url} has no project {project_id}.",
                "Run `connect` with the right --project, or without it to make a new one.",
                error.status,
            ) from error
        if not isinstance(getattr(found, "created_at", None), datetime):
            raise self._refusal("log in", None, "its reply is no project")
        return Project(
            found.id,
            int(found.created_at.timestamp()),
            found.label_config or "",
            found.model_version or "",
            bool(found.show_collab_predictions),
            found.task_number or 0,
            found.description or "",
            found.expert_instruction or "",
        )

    def update_project(self, project_id: int, **fields: Any) -> None:
        """Changes these fields of a project."""
        with self.calling("change the project"):
            self.api.projects.update(project_id, **fields)

    def delete_task(self, task: int) -> None:
        """Deletes a task with its annotations, if it is there."""
        with suppress(Missing), self.calling("delete a task"):
            self.api.tasks.delete(str(task))

    def import_tasks(self, project_id: int, tasks: Sequence[dict[str, Any]]) -> ImportState:
        """Imports tasks, or starts to if Label Studio does it in the background."""
        with self.calling("import tasks"):
            reply = self.api.projects.import_tasks(project_id, request=tasks, return_task_ids=True)
        if reply.import_ is not None:
            return ImportState(reply.import_, is_running=True)
        return ImportState(task_ids=sorted(getattr(reply, "task_ids", None) or ()))

    def import_state(self, project_id: int, number: int) -> ImportState:
        """Asks how far an import in the background is."""
        try:
            with self.calling(f"report on import {number}"):
                # The SDK's name for GET api/projects/ID/imports/NUMBER.
                found = self.api.tasks.create_many_status(project_id, number)
        except Missing:
            return ImportState(number, error="it no longer knows the import")
        if found.status == "failed":
            return ImportState(number, error=_detail(found.error or "it gives no reason"))
        return ImportState(number, found.status != "completed", sorted(found.task_ids or ()))

    def imports_in_background(self) -> bool:
        """Whether this edition of Label Studio imports in the background."""
        with self.calling("name its edition"):
            return getattr(self.api.versions.get(), "edition", None) != "Community"

    def stamps(self, project_id: int, since: datetime | None = None) -> dict[int, datetime]:
        """Lists when each task was last touched, also by a change to its annotations."""
        query = {}
        if since:
            moment = since.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
            query = _where("updated_at", "greater", "Datetime", moment)
        listed = self._list(project_id, query, "id,updated_at", page_size=1000)
        return {task.id: task.updated_at for task in listed}

    def tasks(self, project_id: int, ids: Sequence[int]) -> Iterator[dict[str, Any]]:
        """Reads the tasks that still exist, with annotations. To open one would call /predict."""
        for first in range(0, len(ids), _PAGE):
            query = {"selectedItems": {"all": False, "included": ids[first : first + _PAGE]}}
            for task in self._list(project_id, query, include=None):
                yield task.model_dump(mode="json", warnings=False)

    def headers(self) -> dict[str, str]:
        """The headers for a call that the SDK lacks. It knows them for each kind of token."""
        return dict(self.api._client_wrapper.get_headers())

    def file(self, path: str, most_bytes: int) -> bytes:
        """Fetches the start of a file that Label Studio serves. A redirect is a refusal."""
        with self.calling(f"send {path}"):
            headers = self.headers()
            with self._web.stream(
                "GET", self.url + path, headers=headers, follow_redirects=False
            ) as reply:
                if reply.status_code != 200:
                    raise self._refusal(f"send {path}", reply.status_code, reply.reason_phrase)
                content = bytearray()
                for piece in reply.iter_bytes():
                    content += piece
                    if len(content) >= most_bytes:
                        break
        return bytes(content[:most_bytes])

    def find_task(self, project_id: int, key: str) -> int | None:
        """Finds the task that has this request's key, if there is one."""
        query = _where(f"data.{KEY_FIELD}", "equal", "String", key)
        found = self._list(project_id, query, "id,data")
        # Until a task has the field, Label Studio may ignore the filter.
        return next((task.id for task in found if task.data.get(KEY_FIELD) == key), None)

    def _list(
        self, project_id: int, query: dict[str, Any], include: str | None, page_size: int = _PAGE
    ) -> list[Any]:
        """Lists tasks, from all pages. Only with `include` None do annotations come whole."""
        found: list[Any] = []
        for number in count(1):
            try:
                with self.calling("list the tasks"):
                    page = self.api.tasks.with_raw_response.list(
                        project=project_id,
                        query=json.dumps(query | {"ordering": ["tasks:id"]}),
                        page=number,
                        page_size=page_size,
                        resolve_uri=False,
                        include=include,
                        fields="task_only" if include else "all",
                    )
            except Missing:
                # Tasks were deleted meanwhile, and this page is now past the end.
                if number > 1:
                    break
                raise
            found += page.items
            # A short page need not be the last: TASK_API_PAGE_SIZE_MAX caps them all.
            if not page.items or len(found) >= page.response.total:
                break
        return found

    def _refusal(self, purpose: str, status: int | None, body: Any) -> Refused:
        studio, detail = f"Label Studio at {self.url}", _detail(body)
        if status == 401:
            cause = f"{studio} does not accept the API key ({detail})."
            remedy = (
                f"Set {KEY_VARIABLE} to a current token from its Account & Settings page, and "
                "start the command again."
            )
        elif status == 429:
            cause = f"{studio} limits the rate of calls ({detail})."
            remedy = (
                "Try again later; `serve` does so by itself. Other scripts may be using this key."
            )
        elif purpose == "log in" and (status or 0) < 500:
            cause = f"what answers at {self.url} is not Label Studio's API ({detail})."
            remedy = "Give the address of Label Studio's start page, like http://localhost:8080."
        else:
            cause = f"{studio} refused to {purpose} (HTTP {status}: {detail})."
            remedy = "See its log."
        return (Missing if status == 404 else Refused)(cause, remedy, status)


def quietly(action: Callable[..., object], *arguments: object, **options: object) -> None:
    """Undoes a step and ignores its failure: the error that led here is the one to report."""
    with suppress(Exception):
        action(*arguments, **options)


def _where(field: str, operator: str, kind: str, value: str) -> dict[str, Any]:
    item = {"filter": f"filter:tasks:{field}", "operator": operator, "type": kind, "value": value}
    return {"filters": {"conjunction": "and", "items": [item]}}


def _detail(body: Any) -> str:
    if isinstance(body, dict):
        body = body.get("validation_errors") or body.get("detail") or body
    text = " ".join(without_secrets(str(body)).split())
    return "it sent a web page" if text.startswith("<") else text[:400].rstrip(".")
