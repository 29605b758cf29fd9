"""Role classification: given a predicate's arguments, a role for each, and no core role twice."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.conllu import Columns
from ls_partial_al._research.study.corpora.propositions import Proposition
from ls_partial_al._research.study.examples import UNKNOWN, Examples, Values, agreeing, numbered
from ls_partial_al._structures.assignment import PADDING, Assignment
from ls_partial_al._tasks.base import Allowed

_CORE = re.compile(r"A(?:RG)?[0-5A]")


class Roles:
    """The `Problem` whose parts are a predicate's arguments, and whose values are roles."""

    name, parts_name, score_name = "roles", "arguments", "accuracy"

    def __init__(self, train: Sequence[Proposition], test: Sequence[Proposition]) -> None:
        # Answers from these would contradict the structure. The test set keeps its own.
        if repeating := [each for each in train if _repeats_a_core_role(each)]:
            log.warning(
                "Training predicates left out for a core role given twice: %d (first in %s).",
                *(len(repeating), repeating[0].sentence.place),
            )
        train = [each for each in train if not _repeats_a_core_role(each)]
        roles, self.values = numbered(
            *([role for each in split for role in each.roles.values()] for split in (train, test))
        )
        self._is_core = np.array([bool(_CORE.fullmatch(role)) for role in roles][: self.values])
        self.train, self.test = _examples(train, roles), _examples(test, roles)
        if not self.values or (test and not len(self.test.gold)):
            option = "--test" if self.values else "--train"
            raise UserError(f"no predicate of {option} has an argument.", "Name a gold file.")
        if self._is_core.all() and self.test.sizes.max(initial=0) > self.values:
            cause = "a test predicate has more arguments than the training set has roles."
            raise UserError(cause, "Give --train more predicates.")

    def structure(self, examples: Examples, scores: Tensor) -> Assignment:
        """An assignment that gives each core role at most once."""
        groups = torch.where(examples.padded_places(), 0, PADDING)
        return Assignment(scores, groups, torch.from_numpy(self._is_core))

    def possible(self, examples: Examples, answers: Values) -> Allowed:
        """The roles that each argument can have, given the core roles that are taken."""
        taken = self._core_counts(examples, answers)[examples.owners] > 0
        ruled_out: Allowed = taken & (answers == UNKNOWN)[:, None]
        return agreeing(answers, self.values) & ~ruled_out

    def count_broken(self, examples: Examples, values: Values) -> int:
        """Counts the predicates that have a core role twice."""
        return int((self._core_counts(examples, values) > 1).any(1).sum())

    def score(self, examples: Examples, values: Values) -> float:
        """The percentage of arguments with the right role."""
        return float(100 * (values == examples.gold).mean())

    def _core_counts(self, examples: Examples, values: Values) -> Values:
        """How often each predicate has each core role: [predicate, role]."""
        counts = np.zeros((len(examples.sizes), self.values), dtype=np.intp)
        known = values != UNKNOWN
        np.add.at(counts, (examples.owners[known], values[known]), 1)
        counts[:, ~self._is_core] = 0
        return counts


def _repeats_a_core_role(proposition: Proposition) -> bool:
    core = [role for role in proposition.roles.values() if _CORE.fullmatch(role)]
    return len(set(core)) < len(core)


def _examples(given: Sequence[Proposition], roles: Mapping[str, int]) -> Examples:
    given = [each for each in given if each.roles]
    gold = [[roles[role] for role in each.roles.values()] for each in given]
    return Examples.of((features for each in given for features in _features(each)), gold)


def _features(proposition: Proposition) -> Iterator[list[str]]:
    """Each argument's features: of it, of the predicate, and of the tree between them."""
    sentence, verb = proposition.sentence, proposition.predicate
    words = [Columns(*columns[: len(Columns._fields)]) for columns in sentence.columns or ()]
    heads = [(head or 0) - 1 for head in sentence.heads or [0] * len(words)]
    relations = [relation or "" for relation in sentence.deprels or [""] * len(words)]

    def upwards(word: int) -> list[int]:
        path = [word]
        while heads[path[-1]] >= 0:
            path.append(heads[path[-1]])
        return path

    def below(word: int, *wanted: str) -> list[int]:
        return [n for n, head in enumerate(heads) if head == word and relations[n] in wanted]

    voice = f"{words[verb].xpos} {bool(below(verb, 'aux:pass', 'nsubj:pass'))}"
    frame = " ".join(relations[n] for n in below(verb, "nsubj", "obj", "iobj", "ccomp", "xcomp"))
    above_verb, sense = upwards(verb), proposition.sense
    for argument in proposition.roles:
        above, lemma = upwards(argument), words[argument].lemma.lower()
        rising = [relations[n] for n in above if n not in above_verb]
        falling = [relations[n] for n in above_verb if n not in above]
        path, side = f"{rising} {falling}", argument < verb
        marker = " ".join(words[n].lemma.lower() for n in below(argument, "case", "mark"))
        yield [
            "",
            lemma,
            words[argument].xpos,
            relations[argument],
            sense,
            path,
            marker,
            f"{side} {voice}",
            f"{path} {voice}",
            f"{path} {frame}",
            f"{path} {sense}",
            f"{path} {lemma}",
            f"{path} {words[argument].upos} {side}",
            f"{marker} {relations[argument]}",
            f"{marker} {sense}",
        ]
