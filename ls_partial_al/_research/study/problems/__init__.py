"""The three tasks of the study: features, constraints and score."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ls_partial_al._formats import read_sentences
from ls_partial_al._research.study.corpora.matres import read_matres
from ls_partial_al._research.study.corpora.propositions import read_propositions
from ls_partial_al._research.study.examples import Problem
from ls_partial_al._research.study.problems.chunking import Chunking
from ls_partial_al._research.study.problems.roles import Roles
from ls_partial_al._research.study.problems.temporal import Temporal

_Item = TypeVar("_Item")


def load_problem(
    task: str,
    train: Sequence[Path],
    test: Sequence[Path],
    timeml: Sequence[Path],
    encoding: str | None,
) -> Problem:
    """Reads a task's training files, and its test files if there are any."""

    def splits(read: Callable[[Path], list[_Item]]) -> list[list[_Item]]:
        return [[item for path in paths for item in read(path)] for paths in (train, test)]

    if task == "chunking":
        return Chunking(*splits(lambda path: read_sentences(path, encoding=encoding)))
    if task == "roles":
        return Roles(*splits(lambda path: read_propositions(path, encoding)))
    return Temporal(*splits(lambda path: read_matres(path, timeml, encoding)))
