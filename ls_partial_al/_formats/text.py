"""A sentence a line, with no labels."""

import re
from collections.abc import Iterator, Sequence

from ls_partial_al._formats.files import TextFile
from ls_partial_al._formats.losses import Losses, count_links, count_trees
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._records.tokenizer import tokenize

_BREAKS_A_LINE = re.compile(r"[\r\n\0]+")


def read(file: TextFile) -> list[Sentence]:
    return [
        Sentence(text := line.strip(), tokenize(text), place=place)
        for place, line in file.filled_lines()
    ]


def write(sentences: Sequence[Sentence], losses: Losses) -> Iterator[str]:
    for sentence in sentences:
        losses["labelled sentences written without labels"] += sentence.spans is not None
        losses["spans left out"] += len(sentence.spans or ())
        count_links(sentence, losses)
        count_trees(sentence, losses)
        line = _BREAKS_A_LINE.sub(" ", sentence.text)
        if line.strip():
            losses["sentences respelled to fit a line"] += line != sentence.text
            yield line
        else:
            losses["empty sentences left out"] += 1
