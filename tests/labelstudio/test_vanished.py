"""Answers that are deleted in Label Studio, or lost with its database."""

import io
import json
import time
from dataclasses import replace

import pytest

from benchmarks.scripted_spans import region
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._campaign.queue import open_round
from ls_partial_al._data.request import Answer, Request
from ls_partial_al._data.sentence import Span
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import Source
from ls_partial_al._labelstudio.existing_project.follower import Follower
from ls_partial_al._ledger.history import Round
from ls_partial_al._reporting.status import status
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app
from tests.labelstudio.restorable import Restorable, connect_to, now
from tests.support import SCHEMA, markup, sentence

NAME = [region(Span(0, 3, "PER"))]


class Questions:
    """A campaign with the project for its questions. Task N asks about `Ada left at N`."""

    def __init__(self, campaign, studio):
        self.campaign, self.studio, self.folder = campaign, studio, campaign.folder
        self.restart()

    def restart(self):
        self.sync = connect_to(self.studio, self.campaign)

    def ask(self, *numbers):
        requests = [Request(numbered(n), "random", SCHEMA.labels) for n in numbers]
        open_round(self.campaign, Round(len(self.campaign.ledger.rounds.all())), requests)
        self.sync()

    def answer(self, *tasks):
        for task in tasks:
            self.studio.annotate(task, NAME)
        self.sync()

    def exported(self):
        return [int(each.words[-1]) for each in answered_corpus(self.campaign)]


class Documents(Questions):
    """A campaign that follows the user's own project. Task N holds `Ada left at N`."""

    def __init__(self, campaign, studio):
        labels = "".join(f'<Label value="{label}"/>' for label in SCHEMA.labels)
        studio.project["label_config"] = (
            f'<View><Labels name="label" toName="text">{labels}</Labels>'
            '<Text name="text" value="$text"/></View>'
        )
        super().__init__(campaign, studio)

    def restart(self):
        source = self.studio.connection(Source)
        self.sync = Follower(self.campaign, Studio(source.url, source.key), source).run

    def ask(self, *numbers):
        for n in numbers:
            self.studio.add({"text": numbered(n).text})
        self.sync()


def numbered(n):
    return sentence(f"Ada left at {n}").unlabelled()


def up_to(last, first=1):
    return list(range(first, last + 1))


@pytest.fixture
def studio():
    with Restorable().running() as running:
        yield running


@pytest.fixture
def questions(new_campaign, studio):
    campaign = new_campaign(map(numbered, up_to(30)), dev_share=0.0, queue_floor=0)
    return Questions(campaign, studio)


@pytest.fixture
def documents(new_campaign, studio):
    return Documents(new_campaign([], dev_share=0.0), studio)


@pytest.fixture(params=["questions", "documents"])
def project(request):
    """Either kind, with tasks 1 to 12, of which 10 are answered."""
    made = request.getfixturevalue(request.param)
    made.ask(*up_to(12))
    made.answer(*up_to(10))
    return made


def tidy_up(project, tasks):
    project.ask(*tasks)
    project.answer(*tasks)
    project.studio.delete_tasks(*tasks)
    project.sync()


def counts(project):
    facts = status(project.campaign)
    return facts["answers"], facts["unconfirmed"], facts["withdrawn"]


@pytest.mark.parametrize("deletion", ["delete_tasks", "delete_annotations"])
def test_many_deleted_answers_count_until_the_user_confirms_and_can_then_be_brought_back(
    project, studio, cli, deletion
):
    before = answered_corpus(project.campaign)
    getattr(studio, deletion)(*up_to(8))
    project.sync()
    project.restart()
    project.sync()
    assert answered_corpus(project.campaign) == before
    assert counts(project) == (10, 8, 0)

    assert "Add --yes" in cli("withdrawals", project.folder, "--confirm", expect=2).err
    cli("withdrawals", project.folder, "--confirm", "--yes")
    project.sync()
    assert project.exported() == [9, 10] and counts(project) == (2, 0, 8)

    cli("withdrawals", project.folder, "--undo")
    project.sync()
    assert answered_corpus(project.campaign) == before and counts(project) == (10, 0, 0)


def test_status_the_page_doctor_the_log_and_export_tell_of_a_mass_deletion(questions, cli, caplog):
    tidy_up(questions, up_to(8))
    told = [
        caplog.text,
        cli("status", questions.folder).out,
        create_app(Backend(questions.folder)).test_client().get("/status").text,
        cli("export", questions.folder, "--to=jsonl").err,
    ]
    for text in told:
        assert "8 answer(s) have vanished" in text
        assert f"ls-partial-al withdrawals {questions.folder} --confirm" in text
    findings = json.loads(cli("doctor", questions.folder, "--json", expect=1).out)
    [finding] = [each for each in findings if each["check"] == "answers"]
    assert finding["result"] == "failed" and "--keep" in finding["remedy"]

    cli("withdrawals", questions.folder, "--keep")
    assert "vanished" not in cli("status", questions.folder).out
    assert questions.exported() == up_to(8)


@pytest.mark.parametrize("deletion", ["delete_tasks", "delete_annotations"])
def test_one_deletion_is_withdrawn_shows_in_status_and_its_undoing_lasts(
    project, studio, cli, tmp_path, deletion
):
    getattr(studio, deletion)(3)
    project.sync()
    assert 3 not in project.exported()
    assert "1 answer(s) are withdrawn" in cli("status", project.folder).out
    [listed] = json.loads(cli("withdrawals", project.folder, "--json").out)
    assert (listed["state"], listed["task"], listed["text"]) == ("withdrawn", 3, "Ada left at 3")

    cli("withdrawals", project.folder, "--undo", listed["number"])
    project.sync()
    cli("backup", project.folder, tmp_path / "backup")
    cli("restore", tmp_path / "backup", tmp_path / "restored")
    with Campaign(tmp_path / "restored") as restored:
        again = type(project)(restored, studio)
        again.sync()
        assert again.exported() == up_to(10) and counts(again) == (10, 0, 0)
        assert numbered(3).text not in [r.sentence.text for r in restored.open_requests()]


def test_a_restored_backup_is_not_emptied_by_a_tidy_up_since(questions, studio, cli, tmp_path):
    questions.ask(*up_to(8))
    questions.answer(*up_to(8))
    cli("backup", questions.folder, tmp_path / "backup")
    studio.delete_tasks(*up_to(8))
    cli("restore", tmp_path / "backup", tmp_path / "restored")
    with Campaign(tmp_path / "restored") as restored:
        again = Questions(restored, studio)
        again.sync()
        assert again.exported() == up_to(8)


def test_small_deletions_close_together_are_a_mass_deletion(project, studio):
    for tasks in ([11], [1, 2], [3], [4, 5], [6]):
        studio.delete_tasks(*tasks)
        if tasks == [3]:
            project.restart()
        project.sync()
    assert project.exported() == up_to(10) and counts(project) == (10, 6, 0)
    assert studio.open_texts() == sorted(
        {numbered(12).text, *(r.sentence.text for r in project.campaign.open_requests())}
    )


def test_deletions_far_apart_or_made_good_at_once_are_each_withdrawn(project, studio, monkeypatch):
    for task in up_to(5):
        studio.delete_annotations(task)
        project.sync()
        project.answer(task)
    clock = time.time()
    for hour, task in enumerate(up_to(10, 6), 1):
        monkeypatch.setattr(time, "time", lambda hour=hour: clock + 3600 * hour)
        studio.delete_tasks(task)
        project.sync()
    assert project.exported() == up_to(5) and counts(project) == (5, 0, 10)


def test_single_deletions_beside_a_mass_deletion_are_still_withdrawn(project, studio):
    for tasks in ([1], up_to(9, 2), [10]):
        studio.delete_tasks(*tasks)
        project.sync()
    assert project.exported() == up_to(9, 2) and counts(project) == (8, 8, 2)


def test_open_tasks_lost_in_a_mass_deletion_are_sent_again_and_finished_ones_are_not(
    questions, studio, cli
):
    questions.ask(*up_to(9))
    studio.annotate(7, skip=True)
    questions.answer(*up_to(6))
    studio.delete_tasks(*up_to(9))
    questions.sync()
    assert studio.open_texts() == ["Ada left at 8", "Ada left at 9"]
    cli("withdrawals", questions.folder, "--confirm", "--yes")
    questions.sync()
    assert len(studio.tasks) == len(questions.campaign.open_requests()) == 2


def test_open_tasks_deleted_on_purpose_stay_away_until_they_are_asked_for(questions, studio, cli):
    questions.ask(*up_to(8))
    studio.delete_tasks(*up_to(8))
    questions.sync()
    assert not studio.tasks and not questions.campaign.open_requests()
    cli("withdrawals", questions.folder, "--ask-again", "--yes")
    questions.sync()
    assert studio.open_texts() == [numbered(n).text for n in up_to(8)]


@pytest.mark.parametrize("is_running", [True, False])
def test_a_restored_database_costs_no_answer_though_its_ids_are_used_again(
    project, studio, cli, caplog, is_running
):
    saved = studio.save()
    project.ask(13, 14, 15)
    project.answer(11, 13, 14)
    studio.restore(saved)
    if is_running:
        project.sync()
    # Someone else's tasks get the ids 13 to 15, and their annotations 11 to 13, with like results.
    for text in ("Ada left at 21", "Ada left at 22", "Ada left at 23"):
        studio.annotate(studio.add({"text": text}), NAME)
    project.restart()
    project.sync()
    assert sorted(project.exported()) == [*up_to(11), 13, 14, 21, 22, 23]
    assert counts(project) == (16, 3, 0) and "restored" in caplog.text
    assert "Ada left at 15" in [copy.text for copy in project.campaign.ledger.sentences.all()]
    if type(project) is Questions:
        assert studio.open_texts() == [numbered(n).text for n in (11, 12, 15)]

    cli("withdrawals", project.folder, "--confirm", "--yes")
    project.sync()
    assert sorted(project.exported()) == [*up_to(10), 21, 22, 23]


def test_an_annotation_that_a_restore_reverts_counts_as_it_was_until_the_user_confirms(
    project, studio, cli
):
    def first():
        return markup(answered_corpus(project.campaign)[0])

    saved = studio.save()
    studio.edit(1, [region(Span(0, 3, "ORG"))])
    project.sync()
    studio.restore(saved)
    project.sync()
    assert first() == "[Ada|ORG] left at 1" and counts(project) == (10, 1, 0)
    for option, label in (("--confirm", "PER"), ("--undo", "ORG")):
        cli("withdrawals", project.folder, option, "--yes")
        project.sync()
        assert first() == f"[Ada|{label}] left at 1" and counts(project)[0] == 10

    studio.edit(1, [region(Span(0, 3, "LOC"))])
    project.sync()
    assert first() == "[Ada|LOC] left at 1" and counts(project) == (10, 0, 0)


def test_a_restore_is_noticed_at_once_though_the_number_of_tasks_is_the_same(project, studio):
    for task in studio.tasks.values():
        task["updated_at"] = now(days=-1)
    saved = studio.save()
    project.restart()
    project.answer(11, 12)
    studio.restore(saved)
    project.sync()
    assert project.exported() == up_to(12) and counts(project) == (12, 2, 0)


def test_open_tasks_that_a_restore_lost_are_sent_again_once_their_ids_are_reused(questions, studio):
    questions.ask(1)
    saved = studio.save()
    questions.ask(2, 3)
    studio.restore(saved)
    questions.sync()
    questions.ask(4)
    questions.sync()
    assert studio.open_texts() == [numbered(n).text for n in up_to(4)]


def test_annotations_that_come_back_are_not_counted_twice(project, studio):
    saved = studio.save()
    studio.delete_tasks(*up_to(10))
    project.sync()
    assert project.exported() == up_to(10)
    studio.restore(saved)
    project.sync()
    assert counts(project) == (10, 0, 0)


def test_many_tasks_that_can_no_longer_be_read_keep_their_answers(project, studio):
    def rename(old, new):
        for task in studio.tasks.values():
            task["data"][new] = task["data"].pop(old)
            task["updated_at"] = now()

    rename("text", "body")
    if type(project) is Questions:
        with pytest.raises(UserError, match="cannot be read"):
            project.sync()
    else:
        project.sync()
    assert project.exported() == up_to(10) and counts(project) == (10, 10, 0)
    rename("body", "text")
    project.sync()
    assert counts(project) == (10, 0, 0)


def test_a_long_document_is_one_deletion_and_splitting_it_anew_is_none(documents, studio, cli):
    text = " ".join(f"Ada left at {n}." for n in up_to(8))
    documents.answer(studio.add({"text": text}))
    studio.edit(1, [region(Span(12, 18, "ORG"))])
    documents.sync()
    assert counts(documents) == (7, 0, 0)
    studio.delete_annotations(1)
    documents.sync()
    assert counts(documents) == (0, 0, 7)
    cli("withdrawals", documents.folder, "--undo", "--task=1")
    exported = [markup(each) for each in answered_corpus(documents.campaign)]
    assert len(exported) == 7 and "Ada left at [1 . Ada|ORG] left at 2 ." in exported


def test_answers_that_the_first_release_overwrote_after_a_restore_can_be_brought_back(
    questions, cli
):
    campaign = questions.campaign
    old, new = sentence("[Ada|PER] left at 1"), sentence("[Ada|ORG] left at 1")
    for origin, answer, given_at in (
        ("1.1/1/1", old, 1),
        ("1.1/1/1", new, 2),
        ("1.1/1/1", old, 1),
        ("1.1/2/2", sentence("[Ada|PER] left at 2"), 3),
        ("1.1/2/2", sentence("[Ada|PER] left at 3"), 4),
    ):
        campaign.submit(Answer(origin, answer, given_at=given_at))
    assert "2 answer(s) are withdrawn" in cli("status", campaign.folder).out
    cli("withdrawals", campaign.folder, "--undo")
    assert questions.exported() == [1, 2, 3] and counts(questions) == (3, 0, 0)
    assert replace(answered_corpus(campaign)[0], id=None) == new


def test_confirming_asks_on_a_terminal_and_a_wrong_number_is_refused(questions, cli, monkeypatch):
    tidy_up(questions, up_to(5))
    assert "no answer 99" in cli("withdrawals", questions.folder, "--confirm=99", expect=2).err
    for reply, expect, left in (("\n", 2, 5), ("y\n", 0, 4)):
        terminal = io.StringIO(reply)
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)
        told = cli("withdrawals", questions.folder, "--confirm", "--task=2", expect=expect)
        assert "Withdraw 1 answer(s)? [y/N]" in told.err and len(questions.exported()) == left


def test_a_task_stamped_in_the_future_delays_no_other_answer(project, studio):
    studio.tasks[1]["updated_at"] = now(hours=1)
    project.sync()
    project.answer(11)
    assert project.exported() == up_to(11)


def test_an_annotation_stamped_in_the_future_can_still_be_edited(project, studio):
    studio.edit(1, [])
    studio.tasks[1]["annotations"][0]["updated_at"] = now(hours=1)
    project.sync()
    studio.edit(1, [region(Span(0, 3, "LOC"))])
    project.sync()
    assert markup(answered_corpus(project.campaign)[0]) == "[Ada|LOC] left at 1"
    assert counts(project)[:2] == (10, 0)
