import csv
import io
import json

import pytest

from tests.formats.test_label_studio import TEXT, region, task


@pytest.fixture
def campaign(new_campaign, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return new_campaign([]).folder


def test_import_ends_with_counts_and_is_safe_to_repeat(cli, campaign, tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,Mira left. Thanks.\n2,\n3,Bo wept. Thanks.\n")
    first, second = (cli("import", campaign, "*.csv").out for _ in range(2))
    assert first == "a.csv: 4 sentences added (1 repeat another), 0 already there, 1 left out.\n"
    assert second == "a.csv: 0 sentences added, 4 already there, 1 left out.\n"


def test_long_import_shows_progress_and_a_late_fault_adds_nothing(
    cli, campaign, tmp_path, monkeypatch
):
    monkeypatch.setattr("ls_partial_al._cli.importing._QUIET_SENTENCES", 5)
    (tmp_path / "a.jsonl").write_text("".join(f'{{"text": "{n}"}}\n' for n in range(20)) + "{")
    error = cli("import", campaign, "a.jsonl", expect=2).err
    assert "reading: 6 sentences" in error and "line 21" in error
    assert json.loads(cli("status", campaign, "--json").out)["state"] == "empty"


def test_documents_come_out_of_a_campaign_as_they_went_in(cli, campaign, tmp_path):
    for id, words in enumerate(["Mira", "Bo"]):
        (tmp_path / f"{id}.json").write_text(json.dumps([task([region(words, "PER")], id=id)]))
        cli("import", campaign, f"{id}.json", "--as=answers")
    rows = list(csv.DictReader(io.StringIO(cli("export", campaign, "--to=csv").out, newline="")))
    assert [(row["id"], row["story"], row["title"]) for row in rows] == [
        (id, TEXT, "News") for id in "01"
    ]
    [span] = json.loads(rows[1]["spans"])
    assert TEXT[span["start"] : span["end"]] == "Bo"


def test_annotators_who_differ_are_both_kept_and_the_clash_is_listed(cli, campaign, tmp_path):
    truth = {"result": [region("Mira", "PER")], "ground_truth": True}
    for annotations in ([truth], [truth, [region("Mira", "ORG")]]):
        (tmp_path / "a.json").write_text(json.dumps([task(*annotations)]))
        cli("import", campaign, "a.json", "--as=answers")
    assert json.loads(cli("status", campaign, "--json").out)["clashes"]
    assert "Mira\tB-PER" in cli("export", campaign, "--to=conll").out
    assert " 0 new answers" in cli("import", campaign, "a.json", "--as=answers").out


def test_nested_spans_are_kept_and_told_once(cli, campaign, tmp_path):
    spans = [{"start": 0, "end": 12, "label": "ORG"}, {"start": 8, "end": 12, "label": "LOC"}]
    lines = (json.dumps({"text": f"Bank of Oslo {n}", "spans": spans}) for n in range(3))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    [warning] = cli("import", campaign, "a.jsonl", "--as=answers").err.splitlines()
    assert "3 sentence(s) have spans that overlap" in warning and "line 1" in warning
    assert cli("export", campaign, "--to=jsonl").out.count('"LOC"') == 3


def test_half_an_emoji_in_a_field_is_named(cli, campaign, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Go", "title": "\\ud83d"}')
    assert "line 1: a field holds \\ud83d" in cli("import", campaign, "a.jsonl", expect=2).err
