"""Where a sentence keeps the parts of CoNLL-U that are not its words and its tree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# The key of `Sentence.extra` for `Kept`. It also says that the columns are `Columns`.
KEPT_KEY = "conllu"
BLANK = "_"
NO_SPACE_AFTER = "SpaceAfter=No"
MODEL_HEAD = "HeadSource=Model"

RANGE_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
EMPTY_NODE_ID = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")


class Columns(NamedTuple):
    """A word's `Sentence.columns`. Any columns after the file's tenth follow these."""

    upos: str = BLANK
    xpos: str = BLANK
    lemma: str = BLANK
    feats: str = BLANK
    deps: str = BLANK
    misc: str = BLANK


class Kept(NamedTuple):
    # How many words the sentence had, since ranges and empty nodes refer to them by number.
    words: int
    comments: list[str]
    # The lines of multiword ranges and empty nodes.
    nodes: list[str]


def comment_value(comments: Sequence[str], key: str) -> str | None:
    for comment in reversed(comments):
        name, equals, value = comment.partition("=")
        if equals and name.strip("# \t") == key:
            return value.strip()
    return None
