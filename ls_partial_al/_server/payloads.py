"""The bodies of Label Studio's calls: how large each may be, and the fields that we read."""

import re
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree import ElementTree

from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge
from werkzeug.wrappers import Request

_MB = 2**20
# A project with its labeling interface, which is under 100 kB.
_SMALL_BODY = 4 * _MB
# Label Studio sends all selected tasks to /predict, and 5,000 of an import to a webhook at once.
LARGE_BODY = 128 * _MB
# Parsed, each value takes up to 100 bytes, however short it is. A marked span has about 15.
_MOST_VALUES = 4_000_000
_LONGEST_NAME, _LONGEST_SETTING = 64, 4096
_DEEPEST_TAG = 100
_LEADING_ACTION = re.compile(rb'\s*\{\s*"action"\s*:\s*"(\w{1,64})"')


class SetupCall(NamedTuple):
    """What `/setup` is sent."""

    project: str
    label_config: str
    hostname: str | None
    token: str | None


def check_size(request: Request) -> None:
    """Refuses a body that is too large for its route, by the headers alone."""
    most = LARGE_BODY if request.path in ("/predict", "/webhook") else _SMALL_BODY
    if (request.content_length or 0) > most:
        advice = " Send fewer tasks at once." if most == LARGE_BODY else ""
        raise RequestEntityTooLarge(f"The body is over {most // _MB} MB.{advice}")


def is_large(request: Request) -> bool:
    """Whether a body is larger than any but a bulk call's."""
    return (request.content_length or 0) > _SMALL_BODY


def read_setup(request: Request) -> SetupCall:
    """Reads the body of `/setup`."""
    body = _json_object(request)
    token = _text(body, "access_token", _LONGEST_SETTING)
    if token and not (token.isascii() and token.isprintable()):
        raise BadRequest("`access_token` is not a token.")
    _check_depth(label_config := _text(body, "schema", _SMALL_BODY) or "")
    project, hostname = _project(body.get("project")), _text(body, "hostname", _LONGEST_SETTING)
    return SetupCall(project, label_config, hostname, token)


def read_predict(request: Request) -> tuple[str, list[dict[str, Any]]]:
    """Reads the project's name and the tasks from the body of `/predict`."""
    tasks = (body := _json_object(request)).get("tasks")
    if not isinstance(tasks, list) or not all(isinstance(task, dict) for task in tasks):
        raise BadRequest("`tasks` must be a list of tasks.")
    named = body.get("project") or (tasks[0].get("project") if tasks else None)
    return _project(named), tasks


def read_webhook(request: Request) -> tuple[str | None, str]:
    """Reads a webhook's project and action.

    Of a large body only the start is read, where Label Studio puts `action`. Its project is None.
    """
    if is_large(request) and request.is_json:
        if not (found := _LEADING_ACTION.match(request.stream.read(1024))):
            raise BadRequest(f"A body over {_SMALL_BODY // _MB} MB must start with `action`.")
        return None, found[1].decode()
    return _whole_webhook(request)


def check_body(request: Request) -> None:
    """Checks a whole body, for a server that goes on to parse it by itself."""
    readers = {"/setup": read_setup, "/predict": read_predict, "/webhook": _whole_webhook}
    readers.get(request.path, _json_object)(request)


def _whole_webhook(request: Request) -> tuple[str, str]:
    body = _json_object(request)
    action, project = _text(body, "action", _LONGEST_NAME), body.get("project")
    if not action or not action.isidentifier():
        raise BadRequest("`action` must name an event.")
    named = project.get("id") if isinstance(project, dict) else project
    return _project(named), action


def as_reply(error: HTTPException) -> tuple[dict[str, Any], int, list[tuple[str, str]]]:
    """Turns an HTTP error into a JSON reply, for Flask."""
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    return {"error": error.description}, error.code or 500, headers


def _json_object(request: Request) -> dict[str, Any]:
    if sum(map(request.get_data().count, b",[{")) > _MOST_VALUES:
        cause = f"The body has over {_MOST_VALUES:,} commas and brackets."
        raise RequestEntityTooLarge(f"{cause} Send fewer tasks at once.")
    try:
        body = request.get_json()
    except RecursionError:
        raise BadRequest("The body is nested too deeply.") from None
    if not isinstance(body, dict):
        raise BadRequest("The body must be a JSON object.")
    return body


def _check_depth(label_config: str) -> None:
    """Refuses a deeply nested config: a search of its tags takes longer with each level."""
    # A config that is no XML is refused later, with its remedy.
    with suppress(ElementTree.ParseError):
        level = [ElementTree.fromstring(label_config)]
        for _ in range(_DEEPEST_TAG):
            level = [child for tag in level for child in tag]
        if level:
            raise BadRequest("`schema` is nested too deeply.")


def _project(value: Any) -> str:
    """ID or ID.TIMESTAMP, as text. A call to a sole campaign need not name it."""
    name = str(value) if isinstance(value, str | int | float | None) else None
    if name is None or len(name) > _LONGEST_NAME or not name.isprintable():
        raise BadRequest("`project` must be ID or ID.TIMESTAMP.")
    return name


def _text(body: dict[str, Any], name: str, longest: int) -> str | None:
    if (value := body.get(name)) is None:
        return None
    if not isinstance(value, str) or len(value) > longest:
        raise BadRequest(f"`{name}` must be text of at most {longest:,} characters.")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise BadRequest(f"`{name}` has half of a surrogate pair.") from None
    return value
