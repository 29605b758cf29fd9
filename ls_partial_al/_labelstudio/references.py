"""Text that a task holds by reference. Only the configured Label Studio is asked for it."""

import re
from urllib.parse import unquote, urlsplit

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.client import Studio

_REFERENCE = re.compile(
    r"(\w+://|/data/|/storage-data/|upload/\d+/)\S+|/data/(upload|local-files)/.+"
)
# Where Label Studio serves uploaded files, and those of a local storage.
_SERVED = ("/data/upload/", "/data/local-files/")
_MOST_BYTES = 20 * 2**20
_REMEDY = "Give the text itself to `ls-partial-al import`."


def is_reference(text: str) -> bool:
    """Whether a task's text is really the address of a file."""
    return bool(_REFERENCE.fullmatch(text.strip()))


def referenced_text(studio: Studio, address: str) -> str:
    """Fetches a file's text, decoded as a browser does it, so that the annotator's offsets hold."""
    path = address.removeprefix(studio.url)
    if path == address and not address.startswith(_SERVED):
        path = address.removeprefix(urlsplit(studio.url).path)
    # Where its uploads go to cloud storage, Label Studio notes them without the route.
    path = f"/data/{path}" if path.startswith("upload/") else path
    steps = re.split(r"[/\\]", unquote(path.partition("?")[0]))
    if not path.startswith(_SERVED) or ".." in steps or not path.isprintable():
        raise UserError(
            # A query can hold a signature.
            f"its text is at {address.partition('?')[0][:200]!r}, and only files that Label "
            "Studio itself holds are read.",
            _REMEDY,
        )
    content = studio.file(path, _MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise UserError(f"its text is over {_MOST_BYTES // 2**20} MB.", "Split the file.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(
            "its file is not UTF-8, so Label Studio shows it garbled.", _REMEDY
        ) from None
