"""Where a task keeps what Label Studio has no field for."""

from collections.abc import Mapping
from typing import Any

# In a task's and a region's `meta`, which Label Studio stores and exports untouched.
META_KEY = "ls_partial_al"
# The key of `Sentence.extra` for the task's id, and the names of the controls and the text's tag.
KEPT_KEY = "label_studio"
DEFAULT_TAGS = {"from_name": "label", "to_name": "text"}
# The label of a region of which nothing is known.
UNKNOWN_LABEL = "?"
# The keys of a span in `jsonl` that go into its region's `meta`.
SPAN_DETAILS = ("kind", "open", "confidence")


def kept_names(text_tag: str, controls: Mapping[str, str]) -> dict[str, Any]:
    """What to keep of a project's tags, given each label's control. The first is the usual one."""
    usual = next(iter(controls.values()), DEFAULT_TAGS["from_name"])
    others = {label: name for label, name in controls.items() if name != usual}
    return {"from_name": usual, "to_name": text_tag} | ({"controls": others} if others else {})
