"""The steps of docs/tutorial.md that need no Label Studio, against what the page shows."""

import json
import re

from tests.support import ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def step(command):
    """The arguments of a command on the page, and the line that it is shown to print."""
    arguments, printed = re.search(rf"^\$ ls-partial-al ({command} .*)\n(.*)", PAGE, re.M).groups()
    return arguments.split(), printed


def test_the_campaign_is_made_as_the_page_shows(tmp_path, monkeypatch, cli, tiny_encoder):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").symlink_to(ROOT / "docs")

    arguments, printed = step("init")
    made = cli(*arguments, "--preset", "cpu", "--encoder", tiny_encoder)
    assert made.out.splitlines() == [printed]
    arguments, printed = step("import")
    assert cli(*arguments).out.splitlines() == [printed]


def test_the_record_on_the_page_is_a_sentence_of_the_sample(cli):
    shown = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.S)[1])
    lines = cli("convert", ROOT / "docs/tutorial.csv", "--to", "jsonl").out.splitlines()
    record = next(r for r in map(json.loads, lines) if r["id"] == shown["id"])
    assert (record["text"], record["doc_id"]) == (shown["text"], shown["doc_id"])
