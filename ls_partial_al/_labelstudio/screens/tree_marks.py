"""What a person meant by the choices and marks that they made on a tree."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._labelstudio.screens.controls import UNSURE
from ls_partial_al._labelstudio.screens.lines import LineMark, starts_and_ends
from ls_partial_al._labelstudio.screens.reading import Slip, quoted
from ls_partial_al._tasks.trees.arcs import UNKNOWN, Arc
from ls_partial_al._tasks.trees.stage import CANDIDATES, TreeStage


class _Said(NamedTuple):
    """The arcs that one line gives a word. With a `fault` they are no more than candidates."""

    word: int | None
    arcs: list[Arc]
    fault: str | None = None


def read_arcs(
    sentence: Sentence,
    subjects: Sequence[int],
    chosen: Mapping[int, Arc],
    marks: Mapping[int, Sequence[LineMark]],
) -> tuple[dict[int, Arc], list[Slip]]:
    """The arcs of the words that were ruled on, from 0, and the slips. A slip's word is unknown.

    `subjects` are the words that the first lines are about, and `chosen` their rows' choices.
    """
    said = [each for line in marks for each in _of_line(sentence, subjects, line, marks[line])]
    # A head marked in a row overrules its choice, which fades on the screen.
    overruled = {line for line, own in marks.items() if starts_and_ends(own)[1]}
    said += [_Said(subjects[row], [arc]) for row, arc in chosen.items() if row not in overruled]

    arcs: dict[int, Arc] = {}
    slips = [Slip(each.fault) for each in said if each.word is None and each.fault]
    for word in sorted({each.word for each in said if each.word is not None}):
        own = [each for each in said if each.word == word]
        given = [*dict.fromkeys(arc for each in own for arc in each.arcs if arc != UNKNOWN)]
        name = quoted(sentence, sentence.tokens[word])
        fault = next((each.fault for each in own if each.fault), None)
        if len(given) > 1:
            fault = fault or f"{name} was given more than one head or relation."
        elif given and given[0].head == word + 1:
            fault = fault or f"{name} was marked as its own head."
        elif not any(each.arcs for each in own):
            fault = fault or f"{name} was marked as a word to fix, but given no head."
        arcs[word] = given[0] if given and not fault else UNKNOWN
        if fault:
            offered = [Candidate(arc.relation, arc.head) for arc in given if arc.head != word + 1]
            extents = (sentence.tokens[word],)
            question = Question(TreeStage.name, extents, candidates=tuple(offered[:CANDIDATES]))
            slips.append(Slip(fault, (question,)))
    return arcs, slips


def _of_line(
    sentence: Sentence, subjects: Sequence[int], line: int, marks: Sequence[LineMark]
) -> Iterator[_Said]:
    """With ROOT before them, a line's words count as heads do."""
    starts, ends = starts_and_ends(marks)
    arcs = [
        UNKNOWN if end.label == UNSURE else Arc(head, end.label, "human")
        for end in ends
        for head in end.words
    ]
    named = [place - 1 for start in starts for place in start.words if place]
    words = [*dict.fromkeys([*subjects[line : line + 1], *named])]
    if len(words) > 1:
        names = " and ".join(quoted(sentence, sentence.tokens[word]) for word in words)
        yield from (_Said(word, arcs, f"One line was about both {names}.") for word in words)
    elif words:
        yield _Said(words[0], arcs)
    else:
        for end in ends:
            head = quoted(sentence, sentence.tokens[end.words[-1] - 1]) if end.words[-1] else "ROOT"
            label = "can't tell" if end.label == UNSURE else end.label
            yield _Said(
                None, arcs, f"{head} was marked as a head ({label}), but not of which word."
            )
