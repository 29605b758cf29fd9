"""The tree screen: a request as rows and arcs, and choices and marks as edits."""

import html
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._edits.base import Arrow, Edits, shows_whole_guess
from ls_partial_al._edits.trees import tree_rows, word_of
from ls_partial_al._labelstudio.screens import row_config, rows
from ls_partial_al._labelstudio.screens.base import Screen
from ls_partial_al._labelstudio.screens.controls import ALL_RIGHT, Result, choice, is_chosen
from ls_partial_al._labelstudio.screens.diagram import Diagram
from ls_partial_al._labelstudio.screens.lines import (
    TARGET,
    Line,
    Lines,
    free_lines,
    own_relations,
    tag,
)
from ls_partial_al._tasks.trees.arcs import arcs_of

_ROOT = "ROOT"
_OTHER_HINT = "Another head or relation: pick the relation below, then click the head in that row."
_FIX_HINT = (
    "To fix an arc: press T and click its word here, then pick a relation and click the head."
)
_NO_ROW_HINT = "A marked word without a row is asked in the editor. Here you may leave it."
_CORRECT_HINT = "Fix arcs in the pale line below the relations. Without Y, only your fixes count."
_STEP_HINTS = (
    "The next word then turns yellow. For the root, click ROOT. Ctrl+Z takes back the last arc.",
    "Wrong relation: pick the right one, then click the wrong one in the picture. "
    "Wrong head: click that relation, then press Backspace.",
)


class TreeScreen(Screen):
    """The screen for trees: the guess is drawn, and each question is a row below it."""

    def label_config(self) -> str:
        """Makes the config with rows, and a key for each relation."""
        return row_config.tree_config(self._schema.labels)

    def is_own(self, label_config: str) -> bool:
        """Whether a config has our rows."""
        return row_config.has_rows(label_config)

    def missing_labels(self, label_config: str) -> list[str]:
        """Lists the relations that a config does not offer."""
        return row_config.missing_labels(label_config, self._schema.labels)

    def data(self, request: Request) -> dict[str, Any]:
        """Gives the banner, the drawing with its lines, and each row's choices."""
        request, sentence = replace(request, questions=tuple(tree_rows(request))), request.sentence
        heading, lines = _from_blank(request) if request.mode == "blank" else _guessed(request)
        choices = rows.row_fields([_options(sentence, q) for q in request.questions])
        return {"text": sentence.text, "heading": heading, "lines": lines} | choices

    def result(self, request: Request) -> Result:
        """Gives no result: the guesses are drawn, and so cannot pass for answers."""
        return []

    def had_questions(self, result: Result) -> bool:
        """Whether a choice was made in any row."""
        return rows.any_row_chosen(result)

    def edits(self, result: Result, request: Request, from_prediction: bool) -> Edits:
        """Gives the choices, and each line's marks as an arrow."""
        asked, lines, arrows = tree_rows(request), Lines(request.sentence, _ROOT), []
        for line, arrow in lines.arrows(result).items():
            if request.mode == "blank" and line < len(request.sentence.tokens):
                # A whole tree has a line for each word.
                arrow = arrow._replace(starts=[range(line + 1, line + 2), *arrow.starts])
            arrows.append(arrow._replace(row=line) if line < len(asked) else arrow)
        return Edits(
            choices=rows.choices(result, asked),
            arrows=arrows,
            all_right=is_chosen(result, *ALL_RIGHT),
            has_unplaced_arrow=lines.has_unplaced_mark(result),
            unread=own_relations(result),
        )

    def written(self, edits: Edits, request: Request) -> Result:
        """Makes the choices, and each arrow's marks."""
        arrows = edits.arrows
        if request.mode == "blank":
            arrows = [Arrow((), arrow.ends, row=arrow.starts[0][0] - 1) for arrow in arrows]
        marks = Lines(request.sentence, _ROOT).written(arrows, len(tree_rows(request)))
        result = [*rows.choices_written(edits.choices), *marks]
        return [*result, choice(*ALL_RIGHT, TARGET)] if edits.all_right else result


def _options(sentence: Sentence, question: Question) -> list[rows.Option]:
    words = [_ROOT, *sentence.words]
    return [
        (rows.value_of(c), f"{_head_caption(words, c.head or 0)} {html.escape(c.label or '')}")
        for c in question.candidates
    ]


def _head_caption(words: Sequence[str], head: int) -> str:
    """The word, and which one it is if the sentence has it more than once."""
    caption, times = f"<b>{html.escape(words[head])}</b>", words.count(words[head])
    if times > 1:
        caption += f" ({words[: head + 1].count(words[head])} of {times})"
    return caption


def _from_blank(request: Request) -> tuple[str, str]:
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


def _guessed(request: Request) -> tuple[str, str]:
    sentence, arcs = request.sentence, arcs_of(request.sentence)
    asked = {word_of(sentence, question): question for question in request.questions}
    diagram = Diagram(sentence.words, [arc.relation or "" for arc in arcs])
    kinds = {word: f"asked asked-{row}" for row, word in enumerate(asked)}
    kinds |= {n: f"asked of-{n}" for n in (word_of(sentence, q) for q in request.uncertain)}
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
    most = len(arcs) if request.in_full else row_config.FREE_LINES
    lines += free_lines(min(len(arcs), most), _FIX_HINT, {})
    title, hints = "Which word is the head of each yellow word? One key a row.", [_OTHER_HINT]
    if request.in_full:
        title, hints = rows.CORRECT_TITLE, [_CORRECT_HINT]
    elif request.uncertain:
        title = "Which word is the head of each row's yellow word? One key a row."
        hints = [_OTHER_HINT, _NO_ROW_HINT]
    elif not asked:
        title, hints = "Fix any wrong arc in the line below the relations. Ctrl+Enter submits.", []
    heading = rows.banner(request, title, hints, shows_whole_guess(request))
    content = diagram.framed("".join(drawing)) + "".join(map(Lines(sentence, _ROOT).html, lines))
    return heading + diagram.fading(n for n, arc in enumerate(arcs) if arc.source), content
