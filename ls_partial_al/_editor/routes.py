"""The editor's routes: the page, its files, and the calls that it makes."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from flask import Blueprint, Response, jsonify, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, NotFound, ServiceUnavailable, Unauthorized

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.guidelines import Guidelines
from ls_partial_al._config.settings import Schema
from ls_partial_al._editor import MOST_CALLS, PATH
from ls_partial_al._editor.accounts import SESSION_SECONDS, Account, Sessions
from ls_partial_al._editor.desk import Desk
from ls_partial_al._editor.sheets import schema_json
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.connection import Connection, load_connection
from ls_partial_al._ledger.bodies import digest
from ls_partial_al._reporting.status import state_of

_PAGE = Path(__file__).parent / "page"
_TYPES = {".mjs": "text/javascript", ".css": "text/css"}
_POLICY = (
    "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class _SomeoneElse(Unauthorized):
    """The page is one person's, and the session is another's."""


class Served(Protocol):
    """A campaign that the server has."""

    folder: Path

    @property
    def schema(self) -> Schema:
        """Its schema as of now."""


def editor_routes(campaigns: Mapping[str, Served]) -> Blueprint:
    """Makes the routes for some campaigns, given by name. `/annotate` alone is the first."""
    routes = Blueprint("editor", __name__, url_prefix=PATH)
    sessions, calls = Sessions(), threading.BoundedSemaphore(MOST_CALLS)
    first = next(iter(campaigns))

    def campaign_named(name: object) -> tuple[Path, Schema]:
        if not isinstance(name, str) or (name or first) not in campaigns:
            raise NotFound("No campaign of that name is served here.")
        return campaigns[name or first].folder, campaigns[name or first].schema

    def cookie(connection: Connection) -> str:
        # Cookies ignore ports, so each backend of a machine needs a name of its own.
        return f"pal_{digest(f'{campaigns[first].folder.resolve()} {connection.url}').hex()[:12]}"

    @contextmanager
    def calling() -> Iterator[tuple[Path, Schema, Connection]]:
        folder, schema = campaign_named(_field("campaign", str))
        if not (connection := load_connection(folder)):
            raise ServiceUnavailable("The campaign has no project in Label Studio yet.")
        if not calls.acquire(blocking=False):
            raise ServiceUnavailable("Label Studio is slow to answer.")
        try:
            yield folder, schema, connection
        except _SomeoneElse:
            raise
        except Unauthorized:
            sessions.end(request.cookies.get(cookie(connection), ""))
            raise
        finally:
            calls.release()

    def signed_in(connection: Connection) -> Account:
        return sessions.account(request.cookies.get(cookie(connection), ""), connection.url)

    def account_at(connection: Connection) -> Account:
        account = signed_in(connection)
        # A browser's tabs share the cookie, and one may still hold the last person's answers.
        if _field("owner", str) != _owner(connection, account):
            raise _SomeoneElse("Someone else has signed in in this browser.")
        return account

    @contextmanager
    def at_desk() -> Iterator[Desk]:
        with calling() as (folder, schema, connection):
            yield Desk(folder, schema, connection, account_at(connection))

    @routes.after_request
    def guard(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-store" if request.method == "POST" else "no-cache"
        return response

    @routes.get("")
    @routes.get("/")
    @routes.get("/<name>")
    def page(name: str = "") -> ResponseReturnValue:
        campaign_named(name)
        # Relative, so that it works under any prefix that a proxy gives it.
        base = "annotate/-/" if request.path == PATH else "-/"
        return (_PAGE / "index.html").read_text(encoding="utf-8").replace("{base}", base)

    @routes.get("/-/<file>")
    def page_file(file: str) -> ResponseReturnValue:
        if not (kind := _TYPES.get(Path(file).suffix)):
            raise NotFound
        return send_from_directory(_PAGE, file, mimetype=kind)

    @routes.post("/-/api/sign-in")
    def sign_in() -> ResponseReturnValue:
        with calling() as (folder, schema, connection):
            if token := _field("token", str).strip():
                account = Account.by_token(connection.url, token)
            else:
                email, password = _field("email", str).strip(), _field("password", str)
                account = Account.by_password(connection.url, email, password)
            Desk(folder, schema, connection, account).project()
        sessions.end(request.cookies.get(cookie(connection), ""))
        response = jsonify({})
        response.set_cookie(
            cookie(connection),
            sessions.begin(account),
            max_age=SESSION_SECONDS,
            # Without a path it goes to this folder of routes alone, wherever a proxy puts that.
            path=None,
            secure=request.headers.get("Origin", "").startswith("https:"),
            httponly=True,
            samesite="Strict",
        )
        return response

    @routes.post("/-/api/sign-out")
    def sign_out() -> ResponseReturnValue:
        folder, _ = campaign_named(_field("campaign", str))
        if connection := load_connection(folder):
            sessions.end(request.cookies.get(cookie(connection), ""))
        return {}

    @routes.post("/-/api/session")
    def session() -> ResponseReturnValue:
        with calling() as (folder, schema, connection):
            account = signed_in(connection)
            return Desk(folder, schema, connection, account).project() | {
                "email": account.email,
                "owner": _owner(connection, account),
                "schema": schema_json(schema, _guidelines(folder)),
            }

    @routes.post("/-/api/next")
    def next_item() -> ResponseReturnValue:
        with at_desk() as desk:
            held = _field("held", list)
            if not all(type(task) is int for task in held):
                raise BadRequest("`held` must be a list of task ids.")
            return {"item": desk.next_item(held)}

    @routes.post("/-/api/item")
    def item() -> ResponseReturnValue:
        with at_desk() as desk:
            return {"item": desk.item(_field("task", int))}

    @routes.post("/-/api/answer")
    def answer() -> ResponseReturnValue:
        with at_desk() as desk:
            drawing = _field("drawing", dict | None)
            desk.store(_field("task", int), _field("stamp", str), drawing, _number("seconds"))
        return {}

    @routes.post("/-/api/progress")
    def progress() -> ResponseReturnValue:
        with calling() as (folder, schema, connection):
            annotator = str(account_at(connection).id)
            with Campaign(folder) as campaign:
                ledger = campaign.ledger
                return {
                    "today": ledger.answers.count_by(annotator, _number("since")),
                    "state": state_of(campaign)[0],
                    "percent": (ledger.notes.get("activity") or {}).get("percent"),
                    "open": ledger.requests.count("open"),
                    "guidelines": digest(_guidelines(folder).markdown).hex(),
                    "labels": digest(repr(schema)).hex(),
                }

    return routes


def _guidelines(folder: Path) -> Guidelines:
    """A file that cannot be read stops no annotator. The sync reports it."""
    try:
        return Guidelines.of(folder)
    except UserError:
        return Guidelines()


def _owner(connection: Connection, account: Account) -> str:
    """Names a person in a project. The browser keeps their unsent answers under it."""
    return f"{connection.project}/{account.id}"


def _field(name: str, kind: Any) -> Any:
    """A field of the call's JSON. No other site's form can send JSON, so this is a guard too."""
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict) or name not in body or not isinstance(body[name], kind):
        raise BadRequest(f"`{name}` is missing, or of the wrong kind.")
    if isinstance(value := body[name], str) and value.encode(errors="replace").decode() != value:
        raise BadRequest(f"`{name}` has half of a surrogate pair.")
    return value


def _number(name: str) -> float:
    if not 0 <= (value := _field(name, int | float)) < 1e12:
        raise BadRequest(f"`{name}` must be a number of seconds.")
    return float(value)
