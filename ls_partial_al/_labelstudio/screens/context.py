"""A sentence's neighbours in its document, as quiet text around it."""

from collections.abc import Mapping

_BEFORE, _AFTER = "pal_before", "pal_after"
# A Header is never read as HTML. And without a name, Label Studio lets a task lack its field.
BEFORE_TAG = f'<View className="context before"><Header value="${_BEFORE}"/></View>'
AFTER_TAG = f'<View className="context after"><Header value="${_AFTER}"/></View>'
STYLE = (
    ".pal .context * { margin: 0 !important; font-size: 14px !important; line-height: 1.4; "
    "font-weight: 400 !important; letter-spacing: 0; opacity: 0.6; user-select: none; }"
)
# About two lines, so that the questions stay on the screen.
_MOST_LETTERS = 240


def context_fields(before: str | None, after: str | None) -> dict[str, str]:
    """Makes the task's fields for the neighbours. Of a long one, the nearer end is kept."""
    fields = {}
    if before:
        fields[_BEFORE] = ("…" if len(before) > _MOST_LETTERS else "") + before[-_MOST_LETTERS:]
    if after:
        fields[_AFTER] = after[:_MOST_LETTERS] + ("…" if len(after) > _MOST_LETTERS else "")
    return fields


def context_in(data: Mapping[str, object]) -> tuple[str, str]:
    """Finds the neighbours in a task's fields. One that is not there is empty."""
    return str(data.get(_BEFORE) or ""), str(data.get(_AFTER) or "")


def without_context(data: Mapping[str, object]) -> dict[str, object]:
    """A task's fields, with its neighbours blank."""
    return {**data, _BEFORE: "", _AFTER: ""}
