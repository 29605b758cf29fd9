import random
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.sentence import head_cycles
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._effort import PROFILES
from ls_partial_al._research.simulation.curves import Curve, Point
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._research.simulation.oversights import overlooked
from ls_partial_al._research.simulation.run import _Simulation
from ls_partial_al._research.simulation.savings import needed, worst_share
from ls_partial_al._tasks import TASKS, make_task
from tests.support import TASK, asking, correcting, markup, sentence

LIVE = "--strategy=live", "--strategy=correct", "--update-tokens=0"


def test_live_and_correct_share_a_start_and_are_priced_and_plotted(simulate, tmp_path):
    _, rows = simulate("out", *LIVE, "--strategy=fa", "--rounds=1", "--steps=25", "--final-model")
    by = {(row["strategy"], row["round"]): row for row in rows}
    assert by["live", 0]["annotator_seconds"] == by["correct", 0]["annotator_seconds"]
    for row in rows:
        assert row["annotator_seconds"] == pytest.approx(
            PROFILES["editor"].price(row["actions"]), abs=0.1
        )
        assert row["actions"]["word"] == row["tokens_read_with_dev"]
        assert row["screens"] == sum(row["modes"].values())
        assert ("final_corpus_score" in row) == (row["round"] == 1)
    assert by["fa", 0]["corpus_score"] < by["fa", 1]["corpus_score"] < 100
    assert set(by["fa", 1]["modes"]) == {"blank"}
    assert set(by["correct", 1]["modes"]) == {"blank", "correct"}
    assert "of correcting" in (tmp_path / "out/report.html").read_text()
    assert (tmp_path / "out/hours.png").exists()

    # A live campaign's own settings, and the paper's beside them.
    def rounds_of(strategy):
        with Campaign(next((tmp_path / "out/runs").glob(f"{strategy}-*"))) as campaign:
            own = campaign.settings.rounds
            return own.strategy, own.spot_check_share, own.dev_tokens, own.pass_on_names

    assert rounds_of("live") == ("roi", 0.05, 1000, True)
    assert rounds_of("correct") == ("correct", 0.05, 1000, False)
    assert rounds_of("fa") == ("fa", 0, 4000, False)


def test_a_run_ends_within_a_sentence_of_its_hours_and_stays_ended(simulate, no_figures):
    options = "--strategy=live", "--update-tokens=60", "--rounds=9", "--hours=0.25"
    _, rows = simulate("out", *options, "--front-end=label-studio")
    assert 900 <= rows[-1]["annotator_seconds"] < 950 and rows[-1]["corpus_score"] is not None
    assert [row["budget_spent"] for row in rows] == [False] * (len(rows) - 1) + [True]
    assert rows[0]["annotator_seconds"] > PROFILES["editor"].price(rows[0]["actions"])
    assert "all there already" in simulate("out", *options, "--front-end=label-studio")[0].err
    assert "other data or settings" in simulate("out", *options, expect=2)[0].err


def test_a_run_that_is_killed_after_its_last_answer_still_gets_its_score(
    simulate, no_figures, monkeypatch
):
    options = "--strategy=live", "--update-tokens=0", "--rounds=9", "--hours=0.2"
    measure = _Simulation._measure

    def killed_at_the_end(self, *arguments):
        if self._seconds_left() <= 0:
            raise KeyboardInterrupt
        return measure(self, *arguments)

    with monkeypatch.context() as patched:
        patched.setattr(_Simulation, "_measure", killed_at_the_end)
        _, before = simulate("out", *options, expect=1)
    *earlier, last = simulate("out", *options)[1]
    assert earlier == before and last["budget_spent"] and last["corpus_score"] is not None


@pytest.mark.parametrize("name", TASKS)
def test_a_corrector_leaves_about_its_share_of_the_errors(name):
    task, gold = make_task(sample_schema(name)), sample_sentences(name)
    guesses = [mistaken(s, task.schema, 0.3, random.Random(n)) for n, s in enumerate(gold)]

    def errors(sentences):
        counts = task.score(gold, sentences)
        return counts["gold"] + counts["predicted"] - 2 * counts["correct"]

    def left(rate):
        pairs, rng = zip(gold, guesses, strict=True), random.Random(0)
        said = [overlooked(truth, correcting(task, guess), rate, rng) for truth, guess in pairs]
        assert not any(any(head_cycles(each.heads or ())) for each in said)
        return errors(said) / errors(guesses)

    assert left(0) == 0 and 0.2 < left(0.3) < 0.45 and 0.9 < left(1) <= 1


def test_an_error_that_is_marked_as_doubtful_is_not_overlooked():
    gold, guess = sentence("[Ada|PER] saw [Bo|PER]"), sentence("[Ada|ORG] saw [Bo|ORG]")
    marked = asking(TASK, guess, ("Ada", ["ORG"])).questions
    request = replace(correcting(TASK, guess), uncertain=marked)
    assert markup(overlooked(gold, request, 1, random.Random(0))) == "[Ada|PER] saw [Bo|ORG]"


def test_the_seconds_to_a_score_are_interpolated_and_priced_again():
    def curve(*points):
        rows = ({"actions": {"word": w, "key": k}, "corpus_score": s} for w, k, s in points)
        return Curve("", "", "", [Point(n, [row]) for n, row in enumerate(rows)])

    ours, prices = curve((10, 0, 50), (30, 40, 90)), {"word": 1, "key": 1}
    assert needed(ours, 70, prices, {}) == (40, True)
    assert needed(ours, 95, prices, {}) == (70, False)
    assert worst_share(ours, curve((80, 0, 70)), prices)[0] == 0.75
