import numpy as np
import pytest

from ls_partial_al._selection.uncertainty import margins
from ls_partial_al._tasks.base import Prediction
from tests.support import TASK, markup, sentence

STAGE = TASK.stages[0]


def passed_on(answers, guess, rival, share=0.2, known=None):
    """The model's guess has a rival reading with that probability."""
    guess, rival = sentence(guess), sentence(rival)
    known = sentence(known) if known else guess.unlabelled()
    best, other = (STAGE.allowed(each, each).argmax(1) for each in (guess, rival))
    marginals = (1 - share) * np.eye(9)[best] + share * np.eye(9)[other]
    prediction = Prediction(STAGE.fill(known, best.tolist(), marginals), {"spans": marginals})
    return TASK.pass_on([sentence(answer) for answer in answers])(known, prediction)


@pytest.mark.parametrize("guess", ["[ACME LABS|PER] won", "ACME LABS won", "[ACME|ORG] LABS won"])
def test_an_answered_name_becomes_the_models_guess_and_no_answer(guess):
    passed = passed_on(["_at [Acme Labs|ORG]"], guess, "[ACME LABS|ORG] won").sentence
    assert markup(passed) == "[ACME LABS|~ORG] won"
    assert TASK.answers_only(passed).spans is None


@pytest.mark.parametrize(
    ("answers", "guess", "share"),
    [
        (["[Jordan|PER] ran"], "in [Jordan|LOC]", 0.01),
        (["[Jordan|PER] ran", "to [Jordan|ORG]"], "in [Jordan|LOC]", 0.2),
        (["[Jordan|PER] ran", "a jordan almond"], "in [Jordan|LOC]", 0.2),
        (["[Jordan|PER] ran"], "[in Jordan|LOC]", 0.2),
    ],
    ids=["an unlike context", "answers that differ", "no name elsewhere", "within a longer guess"],
)
def test_the_model_keeps_its_guess(answers, guess, share):
    passed = passed_on(answers, guess, "in [Jordan|PER]", share).sentence
    assert markup(passed) == guess.replace("|", "|~")


def test_no_answer_is_overruled():
    known = "[New|LOC] _York"
    passed = passed_on(["[New York|ORG]"], "[New|LOC] York", "[New|LOC] [York|ORG]", known=known)
    assert markup(passed.sentence) == "[New|LOC] York"


def test_each_answer_makes_a_name_less_of_a_question():
    def margin(times):
        passed = passed_on(["[Ada|PER] ran"] * times, "[Ada|PER] won", "[Ada|ORG] won", 0.45)
        return margins(passed.marginals["spans"])[0]

    assert margin(0) == pytest.approx(0.1) and 0.5 < margin(1) < margin(2) < 1
