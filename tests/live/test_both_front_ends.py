"""One project, opened both ways: a shared queue, each other's answers, and guesses to correct."""

from contextlib import contextmanager

import httpx
import pytest

from ls_partial_al._config.settings import Schema
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._selection.batches import in_mode
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import is_complete
from tests.live.editor import Editor
from tests.support import (
    ROOT,
    arcs,
    asking,
    blank,
    correcting,
    guessed,
    links,
    markup,
    sentence,
    written,
)

pytestmark = pytest.mark.studio
LOGIN = "second@example.com", "a long enough password"


@pytest.fixture(scope="session")
def second_account(demo):
    with httpx.Client(trust_env=False) as web:
        form = f"{demo.url}/user/signup/"
        web.get(form)
        fields = {"email": LOGIN[0], "password": LOGIN[1], "how_find_us": "Other", "elaborate": "x"}
        web.post(form, data=fields | {"csrfmiddlewaretoken": web.cookies["csrftoken"]})
    return LOGIN


@pytest.fixture
def team(project_with, stream_of, new_page, second_account):
    """Gives one person's editor, another's label stream, and the function that exports."""

    @contextmanager
    def opened(task, requests):
        with project_with(task, requests) as (sync, exported):
            editor = Editor(new_page(), sync)
            editor.sign_in(*second_account)
            # The editor holds two tasks by then.
            editor.page.wait_for_timeout(1500)
            with stream_of(sync.connection.project_id, by_button=True) as stream:
                yield editor, stream, exported

    return opened


def reopen(editor, task):
    editor.page.goto(f"{editor.url}?task={task}")
    editor.wait_until_it_says("someone else's answer")


def test_two_people_share_a_queue_and_reopen_each_others_entities(demo, team):
    task = make_task(sample_schema("ner"))
    lines = [f"[Ada|ORG] saw [Oslo|LOC] on day {n}" for n in range(4)]
    requests = [asking(task, sentence(line), ("Ada", ["ORG"])) for line in lines]
    requests[3] = correcting(task, sentence(lines[3]))
    with team(task, requests) as (editor, stream, exported):
        ours, theirs = editor.task, stream.task
        assert stream.styles('[data-label$=":?"]', "content", "::after") == {'"ORG?"'}
        stream.press("Alt+.", "1")
        stream.finish()
        assert stream.says("Correct the grey guesses")
        stream.press("a")
        stream.finish()
        for key in ("3", "Space"):
            editor.press(key)
            editor.send()
        editor.wait_until_it_says("This page goes on by itself")
        editor.wait_until_sent()
        firsts = ["LOC", "ORG", "PER"]
        assert list(map(markup, exported())) == [
            *(f"[Ada|{x}] _saw _Oslo _on _day _{n}" for n, x in enumerate(firsts)),
            lines[3],
        ]
        studio, project = Studio(demo.url, demo.token), stream.project
        stored = [t["annotations"] for t in studio.tasks(project, sorted(studio.stamps(project)))]
        authors = [annotation["completed_by"] for [annotation] in stored]
        assert authors[0] == authors[1] != authors[2] == authors[3]

        reopen(editor, theirs)
        assert editor.tags() == ["PER", "LOC"]
        editor.click(editor.word("Oslo"))
        editor.press("Space")
        editor.send()
        editor.wait_until_sent()
        stream.reopen(ours)
        assert stream.page.locator('[data-label$=":LOC"]').inner_text() == "Ada"
        stream.click_text("Oslo")
        stream.press("2")
        stream.update()
        assert [markup(s)[:25] for s in exported()[::2]] == [
            "[Ada|LOC] _saw [Oslo|ORG]",
            "[Ada|PER] _saw [Oslo|LOC]",
        ]


def test_a_tree_is_corrected_in_either_and_reopens_in_the_other(team):
    task = make_task(sample_schema("parse"))
    guesses = [written("parse", f"{x}/2/obj saw/0/root boats/2/obj") for x in ("Ada", "Bo", "Cy")]
    requests = [correcting(task, guess) for guess in guesses]
    requests[1] = blank(task, guesses[1])
    with team(task, requests) as (editor, stream, exported):
        corrected, theirs = editor.task, stream.task
        assert (
            stream.says("Correct the grey guesses")
            and stream.page.locator(".arc:visible").count() == 3
        )
        stream.press("t")
        stream.click(0, "Cy")
        stream.pick("nsubj")
        stream.click(0, "saw")
        stream.press("y")
        stream.photograph("correct-tree")
        stream.finish()
        editor.press("ArrowRight")
        editor.label("nsubj")
        editor.send()
        from_blank = editor.task
        editor.press("2")
        editor.label("nsubj")
        editor.press("0", "?")
        editor.send()
        editor.wait_until_sent()
        whole = [[f"{x}/2/nsubj", "saw/0/root", "boats/2/obj"] for x in ("Ada", "Bo", "Cy")]
        assert list(map(arcs, exported())) == [whole[0], whole[1][:2], whole[2]]

        reopen(editor, theirs)
        assert editor.tags() == ["nsubj", "root", "obj"]
        stream.reopen(from_blank)
        assert stream.page.locator(".step .htx-highlight").all_text_contents() == [
            "saw",
            "ROOT",
            "ROOT",
        ]
        stream.reopen(corrected)
        assert stream.page.locator(".free .htx-highlight").all_text_contents() == ["Ada", "saw"]
        stream.press("t")
        stream.click(1, "boats")
        stream.pick("obl")
        stream.click(1, "saw")
        stream.update()
        assert arcs(exported()[0]) == [*whole[0][:2], "boats/2/obl"]


def test_more_questions_than_rows_are_all_asked_in_the_editor_and_four_in_label_studio(team):
    task = make_task(sample_schema("parse"))
    asked = {"pilot": "nsubj", "boats": "obj", "fog": "obl", "dawn": "obl", "today": "advmod"}
    rest = "pilot/3/nsubj saw/0/root boats/3/obj in/6/case fog/3/obl at/8/case dawn/3/obl"
    rows = [(word, [(relation, 3), ("nmod", 1)]) for word, relation in asked.items()]
    requests = []
    for first in ("The", "A", "One"):
        guess = written("parse", f"{first}/2/det {rest} today/3/advmod")
        questions = asking(task, guess, *rows).questions
        requests.append(in_mode(task, guessed(guess), questions, "questions", on_one_screen=True))
    with team(task, requests) as (editor, stream, exported):
        assert stream.says("Here you may leave it")
        stream.press("q", "a", "z", "h")
        stream.photograph("crowded-tree")
        stream.finish()
        editor.photograph("crowded-tree-editor")
        editor.press(*["Space"] * len(asked))
        editor.send()
        editor.wait_until_sent()
        words = [[arc.partition("/")[0] for arc in arcs(answer)] for answer in exported()]
        assert words == [list(asked), list(asked)[:4]]


def test_links_from_nine_sources_reopen_in_label_studio_and_the_reverse(team):
    task = make_task(sample_schema("relations"))
    names = "Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"
    crowd = written("relations", " ".join(f"[{x}|PER]" for x in names) + " left [Acme|ORG]\t")
    small = [
        written("relations", f"[{x}|PER] left [Acme|ORG] in [Oslo|LOC]\t1 works_for 2")
        for x in ("Kim", "Lu")
    ]
    requests = [asking(task, crowd, ("Ada", "Acme", ["works_for", None]))]
    requests += [correcting(task, guess) for guess in small]
    with team(task, requests) as (editor, stream, exported):
        ours, theirs = editor.task, stream.task
        assert stream.says("Correct the grey guesses")
        stream.press("t")
        stream.click(0, "Acme")
        stream.pick("based_in")
        stream.click(0, "Oslo")
        stream.press("y")
        stream.photograph("correct-links")
        stream.finish()
        editor.press("Space")
        for name in names[1:]:
            editor.drag(editor.word(name), editor.word("Acme"))
            editor.press("1")
        editor.send()
        editor.wait_until_sent()
        many, corrected = exported()
        assert links(many) == [f"{name} works_for Acme" for name in names]
        assert links(corrected) == ["Acme based_in Oslo", "Lu works_for Acme"]
        assert is_complete(task, corrected)

        reopen(editor, theirs)
        drawn = editor.picture(corrected.text)["arrows"]
        assert {(a["label"], "answer" in a["looks"]) for a in drawn} == {
            ("works_for", True),
            ("based_in", True),
        }
        stream.reopen(ours)
        marks = stream.page.locator(".free .htx-highlight:visible").all_text_contents()
        assert marks == [word for name in names[1:] for word in (name, "Acme")]
        stream.press("e")
        stream.update()
        assert links(exported()[0]) == ["Ada - Acme", *links(many)[1:]]


def test_a_guess_can_be_confirmed_under_the_first_releases_interface(demo, project_with, stream_of):
    task = make_task(Schema("parse", ("root", "PER")))
    guess = written("parse", "Ada/2/PER sings/0/root")
    with project_with(task, [correcting(task, guess)]) as (sync, _):
        released = (ROOT / "tests/stored/released-configs/parse.xml").read_text(encoding="utf-8")
        project = sync.connection.project_id
        Studio(demo.url, demo.token).update_project(project, label_config=released)
        with stream_of(project) as stream:
            assert stream.says("Correct the grey guesses")
            stream.page.locator(".all-right input").click()
            stream.finish()
        sync.read_answers()
        assert arcs(*sync.campaign.merger.answers().train) == arcs(guess)


def test_to_look_at_a_guess_that_was_not_confirmed_does_not_confirm_it(editing, annotator_for):
    task = make_task(sample_schema("ner"))
    with editing(task, [correcting(task, sentence("[Ada|PER] left"))]) as (editor, exported):
        script = annotator_for(editor.sync.connection.project_id)
        [shown] = script.open_tasks()
        script.submit(shown, result=shown["predictions"][0]["result"])
        editor.page.goto(f"{editor.url}?task={shown['id']}")
        editor.wait_until_it_says("Enter leaves it as it is")
        editor.send()
        editor.wait_until_sent()
        assert list(map(markup, exported())) == ["_Ada left"]


def test_connect_gives_both_addresses_and_keeps_the_projects_own_instructions(
    demo, project_with, new_page, cli
):
    task = make_task(sample_schema("ner"))
    with project_with(task, [blank(task, sentence("Ada left"))]) as (sync, _):
        studio, project = Studio(demo.url, demo.token), sync.connection.project_id
        own = "<p>No <b>ships</b> <img src=x onerror='window.ran=1'></p>"
        studio.update_project(project, expert_instruction=own)
        command = (
            "connect",
            sync.campaign.folder,
            "--url",
            demo.url,
            "--backend-url",
            sync.backend_url,
        )
        told = cli(*command)
        assert told.out == f"{demo.url}/projects/{project}/data\n"
        assert f"{sync.backend_url}/annotate/ner" in told.err
        cli(*command, "--editor-url", "https://label.example/team/")
        assert "https://label.example/team/annotate/ner" in cli(*command).err
        instructions = studio.api.projects.get(project).expert_instruction
        assert (
            instructions.startswith("<p>No <b>ships</b>") and sync.backend_url not in instructions
        )
        assert "label.example/team/annotate/ner" in instructions
        assert f"/projects/{project}/data" in instructions

        editor = Editor(new_page(), sync)
        editor.sign_in(demo.details["username"], demo.details["password"])
        editor.press("F1")
        assert editor.says("No ships") and not editor.page.evaluate("() => window.ran")
