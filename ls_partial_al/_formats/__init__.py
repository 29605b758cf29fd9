"""Files of sentences: reading, writing, and telling their formats apart."""

from pathlib import Path

from ls_partial_al._formats import conll
from ls_partial_al._formats.files import read_file
from ls_partial_al._records.sentence import Sentence


def read_sentences(
    path: Path, format: str | None = None, encoding: str | None = None
) -> list[Sentence]:
    return conll.read(read_file(path, encoding))
