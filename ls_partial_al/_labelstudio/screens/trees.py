"""The tree screen: a request as rows and arcs, and choices and marks as an answer."""

import html
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._labelstudio.screens import row_config, rows
from ls_partial_al._labelstudio.screens.base import Screen
from ls_partial_al._labelstudio.screens.controls import ALL_RIGHT, UNSURE, Result, is_chosen
from ls_partial_al._labelstudio.screens.diagram import Diagram
from ls_partial_al._labelstudio.screens.lines import Line, Lines, arrows_in, free_lines, tag
from ls_partial_al._labelstudio.screens.reading import UNPLACED, Reading, Slip, quoted, with_slips
from ls_partial_al._labelstudio.screens.tree_marks import read_arcs
from ls_partial_al._tasks.trees.arcs import UNKNOWN, Arc, arcs_of, with_arcs
from ls_partial_al._tasks.trees.stage import TreeStage

_ROOT = "ROOT"
_OTHER_HINT = "Another head or relation: pick the relation below, then click the head in that row."
_FIX_HINT = (
    "To fix an arc: press T and click its word here, then pick a relation and click the head."
)
_STEP_HINTS = (
    "The next word then turns yellow. For the root, click ROOT. Ctrl+Z takes back the last arc.",
    "Wrong relation: pick the right one, then click the wrong one in the picture. "
    "Wrong head: click that relation, then press Backspace.",
)
_ARROW = Slip("Label Studio's own arrows are not read here.")


class TreeScreen(Screen):
    goes_by_text = False

    def __init__(self, schema: Schema) -> None:
        self._relations = schema.labels

    def label_config(self) -> str:
        return row_config.tree_config(self._relations)

    def is_own(self, label_config: str) -> bool:
        return row_config.has_rows(label_config)

    def lack(self, label_config: str) -> str | None:
        return row_config.lacking(label_config, self._relations)

    def data(self, request: Request) -> dict[str, Any]:
        request, sentence = _with_question(request), request.sentence
        heading, lines = _in_full(request) if request.in_full else _in_part(request)
        choices = rows.row_fields([_options(sentence, q) for q in request.questions])
        return {"text": sentence.text, "heading": heading, "lines": lines} | choices

    def result(self, request: Request) -> Result:
        """Nothing is pre-selected: the guesses are drawn, and so cannot pass for answers."""
        return []

    def had_questions(self, result: Result) -> bool:
        return rows.any_row_chosen(result)

    def reading(self, result: Result, request: Request, from_prediction: bool) -> Reading:
        request = _with_question(request)
        sentence, questions = request.sentence, request.questions
        shown, lines = arcs_of(sentence), Lines(sentence, _ROOT)
        chosen, slips = _choices(result, request)
        subjects = range(len(shown)) if request.in_full else [_word(sentence, q) for q in questions]
        said, unread = read_arcs(sentence, subjects, chosen, lines.marks(result))
        slips += unread + [UNPLACED] * lines.has_unplaced_mark(result)
        slips += [_ARROW] * bool(arrows_in(result))
        # A slip that names no word may have been about any of the arcs that were vouched for.
        is_vouched_for = _can_vouch(request) and is_chosen(result, *ALL_RIGHT)
        if is_vouched_for and all(slip.questions for slip in slips):
            vouched = {n: Arc(*arc[:2], "human") for n, arc in enumerate(shown) if arc.source}
            said = vouched | said
        words = range(len(shown))
        answer = with_arcs(sentence.unlabelled(), [said.get(n, UNKNOWN) for n in words])
        now = with_arcs(sentence.unlabelled(), [said.get(n, shown[n]) for n in words])
        return with_slips(answer, request, now, slips)


def _with_question(request: Request) -> Request:
    """Asks about the word of a one-word tree, which the model cannot doubt."""
    sentence = request.sentence
    if request.in_full or request.questions or len(sentence.tokens) > 1:
        return request
    guesses = tuple(Candidate(arc.relation, arc.head) for arc in arcs_of(sentence) if arc.source)
    question = Question(TreeStage.name, sentence.tokens, candidates=guesses)
    return replace(request, questions=(question,))


def _can_vouch(request: Request) -> bool:
    return request.mode == "questions" and request.page[1] == 1


def _choices(result: Result, request: Request) -> tuple[dict[int, Arc], list[Slip]]:
    """By row, the arc that was chosen; and a slip for each choice that was not on offer."""
    chosen, slips = {}, []
    for row, question in enumerate(request.questions):
        offered = {_value(c): Arc(c.head, c.label, "human") for c in question.candidates}
        offered[UNSURE] = UNKNOWN
        if (choice := rows.row_choice(result, row)) in offered:
            chosen[row] = offered[choice]
        elif choice is not None:
            word = quoted(request.sentence, question.extents[0])
            slips.append(Slip(f"The answer for {word} was none of its candidates.", (question,)))
    return chosen, slips


def _word(sentence: Sentence, question: Question) -> int:
    return sentence.tokens_in(question.extents[0])[0]


def _value(candidate: Candidate) -> str:
    return f"{candidate.head}:{candidate.label}"


def _options(sentence: Sentence, question: Question) -> list[rows.Option]:
    words = [_ROOT, *sentence.words]
    return [
        (_value(each), f"{_head_caption(words, each.head or 0)} {html.escape(each.label or '')}")
        for each in question.candidates
    ]


def _head_caption(words: Sequence[str], head: int) -> str:
    """The word, and which one it is if the sentence has it more than once."""
    caption, times = f"<b>{html.escape(words[head])}</b>", words.count(words[head])
    if times > 1:
        caption += f" ({words[: head + 1].count(words[head])} of {times})"
    return caption


def _in_full(request: Request) -> tuple[str, str]:
    words, lines = request.sentence.words, Lines(request.sentence, _ROOT)
    diagram = Diagram(words, ["advmod"] * len(words))
    content = [*map(diagram.node, range(len(words)))]
    for word, place in enumerate(diagram.places):
        step = Line({"class": "line step", "style": f"--d:{place}"}, {word + 1: {"class": "from"}})
        content += [lines.html(step), diagram.spotlight(word)]
    content.append(tag("div", {"class": "finished", "data-text": "That was the last word."}))
    title = "Give the whole tree. For the yellow word: pick its relation, then click its head."
    heading = rows.banner(request, title, _STEP_HINTS, can_vouch=False) + diagram.head_places()
    return heading, diagram.framed("".join(content))


def _in_part(request: Request) -> tuple[str, str]:
    sentence, arcs = request.sentence, arcs_of(request.sentence)
    asked = {_word(sentence, question): question for question in request.questions}
    diagram = Diagram(sentence.words, [arc.relation or "" for arc in arcs])
    kinds = {word: f"asked asked-{row}" for row, word in enumerate(asked)}
    drawing = [
        diagram.node(n, arc.relation or "?", kinds.get(n, f"of-{n}")) for n, arc in enumerate(arcs)
    ]
    drawing += [
        diagram.arc(word, arc.head, f"{'given' if arc.source == 'human' else 'guess'} of-{word}")
        for word, arc in enumerate(arcs)
        if arc.head is not None
    ]
    lines = []
    for row, (word, question) in enumerate(asked.items()):
        keys: dict[int, list[str]] = defaultdict(list)
        for n, candidate in enumerate(question.candidates):
            keys[candidate.head or 0].append(rows.KEYS[row][n])
            drawing.append(diagram.arc(word, candidate.head or 0, f"candidate candidate-{row}-{n}"))
        heads = {head: {"data-keys": " ".join(own)} for head, own in keys.items()}
        lines.append(Line(rows.row_attributes(row), heads | {word + 1: {"class": "from"}}))
    lines += free_lines(min(len(arcs), row_config.FREE_LINES), _FIX_HINT, {})
    title, hints = "Which word is the head of each yellow word? One key a row.", [_OTHER_HINT]
    if not asked:
        title, hints = "Fix any wrong arc in the line below the relations. Ctrl+Enter submits.", []
    heading = rows.banner(request, title, hints, _can_vouch(request))
    content = diagram.framed("".join(drawing)) + "".join(map(Lines(sentence, _ROOT).html, lines))
    return heading + diagram.fading(n for n, arc in enumerate(arcs) if arc.source), content
