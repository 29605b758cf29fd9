"""The team's guidelines, as annotators find them in both front ends."""

import pytest

from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._server.exchange import exchange
from ls_partial_al._tasks import make_task
from tests.live.editor import Editor
from tests.support import correcting, sentence

pytestmark = pytest.mark.studio
TAG = "<img src=x onerror='window.ran=1'>"
GUIDELINES = f"""# Names in the news

Mark whole names, and **no ships**. Leave {TAG} alone.

| case | do |
| --- | --- |
| a title before a name | leave it out |

## PER
A <b>person</b>, real or not.

- Ada Holt

## LOC
A place with a name.
"""


def test_annotators_find_the_guidelines_and_hear_of_a_change(
    demo, project_with, new_page, stream_of
):
    task = make_task(sample_schema("ner"))
    requests = [correcting(task, sentence(f"[Ada|PER] left on day {n}")) for n in range(4)]
    with project_with(task, requests) as (sync, _):
        (file := sync.campaign.folder / "guidelines.md").write_text(GUIDELINES)
        exchange(sync)
        editor = Editor(new_page(), sync)
        editor.sign_in(demo.details["username"], demo.details["password"])
        editor.click(editor.tag("PER"))
        editor.wait_until_it_says("PER: A <b>person</b>, real or not. “Ada Holt”")
        editor.page.locator("#answers button", has_text="LOC").hover()
        editor.wait_until_it_says("LOC: A place with a name.")
        editor.press("F1")
        editor.page.get_by_role("button", name="Guidelines ↓").click()
        assert editor.says(f"no ships. Leave {TAG} alone.")
        assert editor.page.locator("#guidelines strong").inner_text() == "no ships"
        editor.photograph("guidelines")
        editor.press("Escape")

        file.write_text(GUIDELINES.replace("no ships", "ships too"))
        exchange(sync)
        editor.wait_until_it_says("The guidelines have changed. F1 shows them.")
        editor.press("F1")
        editor.wait_until_it_says("ships too")
        assert not editor.says("have changed") and not editor.page.evaluate("() => window.ran")

        with stream_of(sync.connection.project_id, by_button=True) as stream:
            stream.page.get_by_role("button", name="instructions").first.click()
            stream.page.get_by_text(f"ships too. Leave {TAG} alone.").wait_for()
            assert stream.page.get_by_text("A <b>person</b>, real or not.").is_visible()
            assert not stream.page.get_by_text("no ships").count()
            stream.photograph("guidelines-in-label-studio")
            assert not stream.page.evaluate("() => window.ran")


def test_the_projects_own_instructions_stay_and_ours_are_written_once(
    demo, project_with, monkeypatch
):
    task = make_task(sample_schema("ner"))
    with project_with(task, [correcting(task, sentence("[Ada|PER] left"))]) as (sync, _):
        studio, project = Studio(demo.url, demo.token), sync.connection.project_id
        studio.update_project(project, expert_instruction="<div>Ask the lead.</div>")
        (file := sync.campaign.folder / "guidelines.md").write_text(GUIDELINES)
        exchange(sync)
        with monkeypatch.context() as patched:
            patched.setattr(Studio, "update_project", lambda *_, **given: pytest.fail(str(given)))
            exchange(sync)
        file.unlink()
        exchange(sync)
        assert studio.project(project).instructions == "<div>Ask the lead.</div>"
