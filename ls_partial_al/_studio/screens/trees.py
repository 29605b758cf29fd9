"""The tree screen: a request as rows and arcs, and choices and marks as an answer."""

import html
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._records.request import Candidate, Question, Request
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._settings import Schema
from ls_partial_al._studio.screens import row_config, rows
from ls_partial_al._studio.screens.controls import ALL_RIGHT, UNSURE, Result, is_chosen
from ls_partial_al._studio.screens.diagram import Diagram
from ls_partial_al._studio.screens.lines import Line, LineMark, Lines, free_lines, tag, with_starts
from ls_partial_al._tasks.trees.arcs import UNKNOWN, Arc, arcs_of, root_relation, with_arcs

_ROOT = "ROOT"
_MOST_FIXES = 12
_OTHER_HINT = "Another head or relation: pick the relation below, then click the head in that row."
_FIX_HINT = (
    "To fix a grey arc: press T and click its word here, then pick a relation and click the head."
)
_STEP_HINTS = (
    "The next word then turns yellow. For the root, click ROOT.",
    "Ctrl+Z takes back the last arc. To redo any arc, click its relation and press Backspace.",
)


class TreeScreen:
    goes_by_text = False

    def __init__(self, schema: Schema) -> None:
        self._relations, self._root = schema.labels, root_relation(schema.labels)

    def label_config(self) -> str:
        return row_config.tree_config(self._relations)

    def is_own(self, label_config: str) -> bool:
        return row_config.has_rows(label_config)

    def lack(self, label_config: str) -> str | None:
        return row_config.lacking(label_config, self._relations)

    def data(self, request: Request) -> dict[str, Any]:
        sentence = request.sentence
        heading, lines = _in_full(request) if request.questions is None else _in_part(request)
        options = [
            [_option(sentence, candidate) for candidate in question.candidates]
            for question in request.questions or ()
        ]
        return {"text": sentence.text, "heading": heading, "lines": lines} | rows.row_fields(
            options
        )

    def result(self, request: Request) -> Result:
        """Nothing is pre-selected: the guesses are drawn, and so cannot pass for answers."""
        return []

    def had_questions(self, result: Result) -> bool:
        return rows.any_row_chosen(result)

    def read(self, result: Result, request: Request, from_prediction: bool) -> Sentence:
        sentence, questions = request.sentence, request.questions
        arcs = [UNKNOWN] * len(sentence.tokens)
        if questions is not None and request.page[1] == 1 and is_chosen(result, *ALL_RIGHT):
            arcs = [Arc(*arc[:2], "human") if arc.source else arc for arc in arcs_of(sentence)]
        for row, question in enumerate(questions or ()):
            options = [_option(sentence, candidate) for candidate in question.candidates]
            for candidate, (value, _) in zip(question.candidates, options, strict=True):
                if value == rows.row_choice(result, row, options):
                    arcs[_word(sentence, question)] = Arc(candidate.head, candidate.label, "human")

        marks = Lines(sentence, _ROOT).marks(result)
        subjects = (
            range(len(arcs)) if questions is None else [_word(sentence, q) for q in questions]
        )
        for mark, named in with_starts(marks, len(subjects)):
            for word in _about(mark, named, subjects):
                arcs[word] = self._arc(word, mark)
        return with_arcs(sentence.unlabelled(), arcs)

    def _arc(self, word: int, mark: LineMark) -> Arc:
        """With ROOT before them, a line's words count as heads do."""
        if mark.label == UNSURE:
            return UNKNOWN
        heads = [head for head in mark.words if head != word + 1]
        if not heads and mark.label == self._root:
            heads = [0]
        # A mark on the word itself, or on several words, tells the relation alone.
        return Arc(heads[0] if len(heads) == 1 else None, mark.label, "human")


def _about(mark: LineMark, named: Sequence[LineMark], subjects: Sequence[int]) -> list[int]:
    """The words whose head the mark is."""
    if words := [place - 1 for m in named for place in m.words if place]:
        return words
    if mark.line < len(subjects):
        return [subjects[mark.line]]
    raise UserError(
        f"a head is marked as {mark.label}, but not the word that it is the head of.",
        "Open the task, press T and click that word in the same line; or delete the mark.",
    )


def _word(sentence: Sentence, question: Question) -> int:
    return sentence.tokens_in(question.extents[0])[0]


def _option(sentence: Sentence, candidate: Candidate) -> rows.Option:
    head = [_ROOT, *sentence.words][candidate.head or 0]
    caption = f"<b>{html.escape(head)}</b> {html.escape(candidate.label or '')}"
    return f"{candidate.head}:{candidate.label}", caption


def _in_full(request: Request) -> tuple[str, str]:
    words, lines = request.sentence.words, Lines(request.sentence, _ROOT)
    diagram = Diagram(words, ["advmod"] * len(words))
    steps = (
        Line({"class": "line step", "style": f"--d:{place}"}, {word + 1: {"class": "from"}})
        for word, place in enumerate(diagram.places)
    )
    finished = {"class": "finished", "data-text": "Every word has a head. Ctrl+Enter submits."}
    content = [*map(diagram.node, range(len(words))), *map(lines.html, steps), tag("div", finished)]
    title = "Give the whole tree. For the yellow word: pick its relation, then click its head."
    heading = rows.banner(request, title, [" ".join(_STEP_HINTS)]) + diagram.head_places()
    return heading, diagram.framed("".join(content))


def _in_part(request: Request) -> tuple[str, str]:
    sentence, arcs = request.sentence, arcs_of(request.sentence)
    asked = {_word(sentence, question): question for question in request.questions or ()}
    diagram = Diagram(sentence.words, [arc.relation or "" for arc in arcs])
    drawing = [diagram.node(n, arc.relation or "?", n in asked) for n, arc in enumerate(arcs)]
    drawing += [
        diagram.arc(word, arc.head, "given" if arc.source == "human" else "guess")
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
    lines += free_lines(min(len(arcs), _MOST_FIXES), _FIX_HINT, {})
    title = "Which word is the head of each yellow word? One key a row."
    content = diagram.framed("".join(drawing)) + "".join(map(Lines(sentence, _ROOT).html, lines))
    return rows.banner(request, title, [_OTHER_HINT]), content
