"""Whatever is marked on a screen with rows, the answer can be stored and its slips be asked."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.scripted_rows import Page
from benchmarks.scripted_spans import region
from ls_partial_al._data.sentence import Span
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._ledger.bodies import dump_request, dump_sentence, load_request, load_sentence
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import answered_parts
from tests.support import blank, request_on, written

# By task: a guess, the questions on it, and the labels of its mentions and of its lines.
SCREENS = {
    "parse": (
        "Birds/2/nsubj sing/0/root old/4/amod songs/2/obj",
        [("Birds", [("nsubj", 2)]), ("songs", [("obj", 2)])],
        [],
        ["obj", "root"],
    ),
    "relations": (
        "[Ada Lund|PER] wed [Bo|PER] of [Acme|ORG]-[Oslo|LOC]\t3 based_in 4; 1 married_to 2",
        [("Oslo", []), ("Bo", "Acme", ["works_for", None]), ("Acme", "Oslo", ["based_in", None])],
        ["PER", "ORG", "LOC"],
        ["works_for", "married_to", "?none"],
    ),
    "events": (
        "[Ada|PER] {flew|Travel} to [New York|LOC] {talks|Meet}\t2 Person 1",
        [("Ada", []), ("flew", "New York", ["Origin", None])],
        ["PER", "LOC", "trigger:Travel"],
        ["Person", "Origin", "?none"],
    ),
}
SCHEMAS = {name: sample_schema(name) for name in SCREENS}
ALL_RIGHT = {"from_name": "sentence", "type": "choices", "value": {"choices": ["all_right"]}}


@st.composite
def annotations(draw, screen, request, types, labels):
    def some(options, most):
        return draw(st.lists(st.sampled_from(options), max_size=most)) if options else []

    data, text = screen.data(request), request.sentence.text
    page, result = Page(data), list(screen.result(request))
    boxes, types = [item for item in result if item["type"] == "labels"], [*types, "O", "unsure"]
    for box in some(boxes, 2):
        box["value"]["labels"] = [draw(st.sampled_from(types))]
    result = [item for item in result if item not in some(boxes, 1)]
    borders = sorted({offset for token in request.sentence.tokens for offset in token} | {1})
    extents = [(start, end) for start in borders for end in borders if 0 < end - start < 10]
    for n, extent in enumerate(some(extents if "Birds" not in text else [], 4)):
        result.append(region(Span(*extent, draw(st.sampled_from(types)))) | {"id": f"x{n}"})
    for row in range(2):
        result += [page.choose(row, each["value"]) for each in some(data[f"row_{row}"], 1)]
    for line in page.lines[:4]:
        for label in some(["?from", "?from", "unsure", *labels], 3):
            result.append(line.click(label, draw(st.integers(0, len(line.words) - 1))))
    return result + some([ALL_RIGHT], 1)


@pytest.mark.parametrize("name", SCREENS)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(data=st.data(), in_full=st.booleans())
def test_any_marks_give_an_answer_and_a_screen_for_their_slips(name, data, in_full):
    task, screen = make_task(SCHEMAS[name]), make_screen(SCHEMAS[name])
    line, questions, *labels = SCREENS[name]
    guess, known = written(name, line), None
    request = blank(task, guess) if in_full else request_on(task, guess, *questions)
    for _ in range(2):
        reading = screen.reading(data.draw(annotations(screen, request, *labels)), request, True)
        answer = load_sentence(dump_sentence(reading.answer))
        assert answer == reading.answer
        known = task.merge(known, answer)[0] if known else answer
        assert load_sentence(dump_sentence(known)) == known
        if not reading.again:
            break
        first_page = task.pages(reading.again.questions)[0]
        request = load_request(dump_request(replace(reading.again, questions=tuple(first_page))))
        untouched = screen.reading(screen.result(request), request, True)
        assert not untouched.again and not answered_parts(task, untouched.answer)
