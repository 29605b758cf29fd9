"""Reads Universal Propositions 1.0: CoNLL-U, then senses, then a column for each predicate."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import read_sentences
from ls_partial_al._formats.conllu import BLANK, Columns
from ls_partial_al._formats.io.sources import name_of

_SENSE = len(Columns._fields)
# The predicate itself, and its continuation, are no arguments.
_NO_ROLE = ("", BLANK, "V", "C-V")


@dataclass(frozen=True)
class Proposition:
    """A predicate, and the roles of its arguments."""

    sentence: Sentence
    # Words count from 0.
    predicate: int
    sense: str
    # By each argument's head word.
    roles: Mapping[int, str]


def read_propositions(path: Path, encoding: str | None = None) -> list[Proposition]:
    """Each predicate of each sentence in the file."""
    sentences = read_sentences(path, "conllu", encoding)
    if not (found := [each for sentence in sentences for each in _propositions(sentence)]):
        cause = "no word has a predicate's sense in column 11."
        raise UserError(cause, "Give a Universal Propositions 1.0 file.", place=name_of(path))
    return found


def _propositions(sentence: Sentence) -> Iterator[Proposition]:
    rows = [[cell.strip() for cell in columns[_SENSE:]] for columns in sentence.columns or ()]
    predicates = [word for word, row in enumerate(rows) if row and row[0] not in ("", BLANK)]
    for word, row in enumerate(rows, 1):
        own, spare = row[1 : len(predicates) + 1], row[len(predicates) + 1 :]
        if len(own) < len(predicates) or "" in own or set(spare) - {"", BLANK}:
            raise UserError(
                f"this sentence has {len(predicates)} predicate(s), but its word {word} has "
                f"{sum(map(bool, row[1:]))} role cell(s).",
                "Give each predicate a sense in column 11 and one column after it, with _ for "
                "no role.",
                place=sentence.place,
            )
    for column, predicate in enumerate(predicates, 1):
        roles = {word: row[column] for word, row in enumerate(rows) if row[column] not in _NO_ROLE}
        yield Proposition(sentence, predicate, rows[predicate][0], roles)
