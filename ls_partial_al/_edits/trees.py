"""What the choices and arrows that an annotator left on a tree say of its arcs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._edits.base import UNSURE, Arrow, Edits, shows_whole_guess
from ls_partial_al._edits.reading import UNPLACED, Reading, Slip, in_words, quoted, with_slips
from ls_partial_al._tasks.trees.arcs import UNKNOWN, Arc, arcs_of, with_arcs
from ls_partial_al._tasks.trees.stage import CANDIDATES, TreeStage


class _Said(NamedTuple):
    """The arcs that an arrow or a choice gives a word. With a `fault` they are only candidates."""

    word: int | None
    arcs: list[Arc]
    fault: str | None = None


def tree_rows(request: Request) -> Sequence[Question]:
    """Lists the questions to show. A model is sure of a one-word tree, but its word is asked."""
    sentence = request.sentence
    if request.in_full or request.questions or len(sentence.tokens) > 1:
        return request.questions
    guesses = tuple(Candidate(arc.relation, arc.head) for arc in arcs_of(sentence) if arc.source)
    return [Question(TreeStage.name, sentence.tokens, candidates=guesses)]


def word_of(sentence: Sentence, question: Question) -> int:
    """The word that a question is about, from 0."""
    return sentence.tokens_in(question.extents[0])[0]


def read_tree(request: Request, edits: Edits) -> Reading:
    """Reads the edits of a request for a tree. The word of a slip stays unknown."""
    sentence, rows, shown = request.sentence, tree_rows(request), arcs_of(request.sentence)
    said = [each for arrow in edits.arrows for each in _of_arrow(sentence, rows, arrow)]
    # A head given in a row overrules its choice.
    overruled = {arrow.row for arrow in edits.arrows if arrow.ends}
    slips = []
    for row, choice in sorted(edits.choices.items()):
        if choice not in (*rows[row].candidates, Candidate(UNSURE)):
            word = quoted(sentence, rows[row].extents[0])
            slips.append(Slip(f"The answer for {word} was none of its candidates.", (rows[row],)))
        elif row not in overruled:
            said.append(_Said(word_of(sentence, rows[row]), [_arc(choice.head, choice.label)]))
    arcs, unclear = _agreed(sentence, said)
    slips += unclear + ([UNPLACED] if edits.has_unplaced_arrow else [])
    slips += [Slip(each.reason) for each in edits.unread]
    # A slip that names no word may have been about any of the arcs that were vouched for.
    if edits.all_right and shows_whole_guess(request) and all(slip.questions for slip in slips):
        arcs = {n: Arc(*arc[:2], "human") for n, arc in enumerate(shown) if arc.source} | arcs
    words = range(len(shown))
    answer = with_arcs(sentence.unlabelled(), [arcs.get(n, UNKNOWN) for n in words])
    now = with_arcs(sentence.unlabelled(), [arcs.get(n, shown[n]) for n in words])
    return with_slips(answer, request, now, slips)


def _arc(head: int | None, label: str | None) -> Arc:
    return UNKNOWN if label == UNSURE else Arc(head, label, "human")


def _agreed(sentence: Sentence, said: Sequence[_Said]) -> tuple[dict[int, Arc], list[Slip]]:
    """Settles the arc of each word that was ruled on. One without a clear arc is a slip."""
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


def _of_arrow(sentence: Sentence, rows: Sequence[Question], arrow: Arrow) -> Iterator[_Said]:
    arcs = [_arc(head, end.label) for end in arrow.ends for head in end.tokens]
    asked = [] if arrow.row is None else [word_of(sentence, rows[arrow.row])]
    named = [place - 1 for start in arrow.starts for place in start if place]
    words = [*dict.fromkeys([*asked, *named])]
    if len(words) > 1:
        names = " and ".join(quoted(sentence, sentence.tokens[word]) for word in words)
        yield from (_Said(word, arcs, f"One line was about both {names}.") for word in words)
    elif words:
        yield _Said(words[0], arcs)
    else:
        for tokens, label in arrow.ends:
            head = quoted(sentence, sentence.tokens[tokens[-1] - 1]) if tokens[-1] else "ROOT"
            fault = f"{head} was marked as a head ({in_words(label)}), but not of which word."
            yield _Said(None, arcs, fault)
