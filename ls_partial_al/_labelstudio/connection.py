"""Which projects a campaign is connected to, and where their API key comes from."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from ls_partial_al._campaign.campaign import CONNECTION_FILE
from ls_partial_al._campaign.followed_documents import SOURCE_FILE
from ls_partial_al._errors import UserError
from ls_partial_al._stored import reading_json, write_json

FORMAT_VERSION = 1
KEY_VARIABLE, URL_VARIABLE = "LABEL_STUDIO_API_KEY", "LABEL_STUDIO_URL"
# One version for ever: Label Studio hides the stored predictions of any other.
MODEL_VERSION = "partial-al"
# The field of a task's data that names its request.
KEY_FIELD = "pal_key"


@dataclass(frozen=True)
class Connection:
    """A Label Studio project that a campaign is connected to."""

    url: str
    project_id: int
    # With the id, it tells this project from one in a Label Studio that was set up anew.
    created_at: int
    # Only when Label Studio itself handed it over. A key from the environment is never stored.
    key: str | None = None

    @property
    def project(self) -> str:
        """The project's name, as ID.TIMESTAMP."""
        return f"{self.project_id}.{self.created_at}"

    def api_key(self) -> str:
        """Gives the stored key, or else the environment's."""
        return self.key or key_from_environment()

    def is_named(self, project: str) -> bool:
        """Whether this names the project: Label Studio sends ID.TIMESTAMP, label-studio-ml ID."""
        return project in (self.project, str(self.project_id))


@dataclass(frozen=True)
class Source(Connection):
    """The user's own project, whose documents and annotations the campaign follows."""

    # As it was when the project last called the backend. None if it never has.
    served_config: str | None = None


_Stored = TypeVar("_Stored", bound=Connection)


def key_from_environment() -> str:
    """Reads the API key from its environment variable."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key or not key.isascii() or not key.isprintable():
        raise UserError(
            f"{KEY_VARIABLE} is {'not a token' if key else 'not set'}.",
            "Set it to a token from Label Studio's Account & Settings page.",
        )
    return key


def backend_credentials() -> tuple[str, str] | None:
    """Reads the backend's user and password from the environment, if they are set."""
    user, password = os.environ.get("BASIC_AUTH_USER"), os.environ.get("BASIC_AUTH_PASS")
    if bool(user) != bool(password):
        raise UserError(
            "only one of BASIC_AUTH_USER and BASIC_AUTH_PASS is set.", "Set both, or neither."
        )
    return (user, password) if user and password else None


def load_connection(folder: Path) -> Connection | None:
    """Loads the project that holds the campaign's questions, if it has one."""
    return _load(folder / CONNECTION_FILE, Connection)


def load_source(folder: Path) -> Source | None:
    """Loads the existing project that the campaign follows, if it has one."""
    return _load(folder / SOURCE_FILE, Source)


def load_projects(folder: Path) -> list[Connection]:
    """Loads those of the two that the campaign has, the one with its questions first."""
    return list(filter(None, [load_connection(folder), load_source(folder)]))


def _load(path: Path, kind: type[_Stored]) -> _Stored | None:
    if not path.exists():
        return None
    remedy = "Delete it, and run `connect` again with --project."
    with reading_json(path, FORMAT_VERSION, remedy) as fields:
        return kind(**fields)


def save_connection(folder: Path, connection: Connection) -> None:
    """Stores a connection in the campaign's folder."""
    name = SOURCE_FILE if isinstance(connection, Source) else CONNECTION_FILE
    write_json(folder / name, FORMAT_VERSION, asdict(connection))
