"""A sentence a line, with no labels."""

import re
from collections.abc import Iterable, Iterator

from ls_partial_al._formats.files import TextFile
from ls_partial_al._formats.limits import check_length
from ls_partial_al._formats.losses import Losses, count_links, count_trees
from ls_partial_al._formats.reading import Reading
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._records.tokenizer import tokenize

_BREAKS_A_LINE = re.compile(r"[\r\n\0]+")


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    for place, line in file.filled_lines():
        check_length(text := line.strip(), place)
        yield Sentence(text, tokenize(text), place=place)


def write(sentences: Iterable[Sentence], losses: Losses) -> Iterator[str]:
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
