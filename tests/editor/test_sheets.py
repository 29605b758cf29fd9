"""What the page is told of a request."""

from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._editor.sheets import request_json, schema_json
from ls_partial_al._reporting.differences import as_opinion, differences, request_about
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import Prediction
from tests.editor.test_random_edits import on_the_page
from tests.support import TASK, guessed, sentence, written


def test_a_second_look_shows_neither_opinion_as_the_guess():
    task = make_task(sample_schema("relations"))
    corpus, auditors = (written("relations", f"[Ada|{x}] left [Oslo|LOC]") for x in ("PER", "ORG"))
    questions = [each.question for each in differences(task, corpus, as_opinion(task, auditors))]
    request = request_about(task, corpus, questions, "second look", "They differ.")
    job = {"schema": schema_json(task.schema), "item": request_json(task.schema, request)}
    [shown] = on_the_page([job | {"seed": 0, "steps": 0}])
    assert [box["tag"] for box in shown["picture"]["boxes"]] == ["?", "LOC"]


def test_a_piece_of_a_longer_guess_is_not_guessed_to_be_a_mention():
    guess, [stage] = guessed(sentence("[Mira Okafor|PER] left [Oslo|LOC]")), TASK.stages
    prediction = Prediction(guess, {stage.name: stage.allowed(guess, guess).astype(float)})
    guesses = [stage.question(prediction, part, whole_unit=False).guess for part in range(4)]
    assert [each and each.label for each in guesses] == [None, None, None, "LOC"]
    assert [each is None for each in guesses] == [True, True, False, False]
    assert stage.question(prediction, 1, whole_unit=True).guess.label == "PER"
