"""A Label Studio export keeps its task ids, authors and arrows through a campaign."""

import json
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Answer
from tests.labelstudio.own_project import arrow, drawn, region
from tests.support import links, sentence

RELATIONS = Schema("relations", ("PER", "ORG"), link_labels=("works_for", "owns", "knows"))
TEXT = "Ada hired Bo for Acme. Cy left."
PEOPLE = [region(TEXT, name, "PER", "who") for name in ("Ada", "Bo", "Cy")]
MARKS = [*PEOPLE, region(TEXT, "Acme", "ORG", "what")]
ONE = [
    *MARKS,
    arrow("Bo", "Acme", "works_for", "owns"),
    arrow("Ada", "Bo", "knows", direction="bi"),
    arrow("Ada", "Acme"),
    arrow("Cy", "Acme", "owns", "works_for"),
]
OTHER = [*MARKS, arrow("Cy", "Bo", "knows")]
MIRA = {"id": 9, "email": "mira@example.com"}


def task(id, /, *annotations, **data):
    given = [{"completed_by": author, "result": result} for author, result in annotations]
    return {"id": id, "data": {"text": TEXT, **data}, "annotations": given}


def summary(tasks):
    def said(result):
        regions = (x for x in result if x["type"] == "labels")
        return sorted((x["from_name"], *x["value"].items()) for x in regions), drawn(result)

    return [
        (each["id"], [(x.get("completed_by"), said(x["result"])) for x in each["annotations"]])
        for each in tasks
    ]


@pytest.fixture
def through(cli, settings, tmp_path):
    """Imports each export into one campaign. Gives the campaign's export."""

    def run(schema, *exports):
        if not (folder := tmp_path / "c").exists():
            with Campaign.creating(folder, replace(settings, schema=schema)):
                pass
        for tasks in exports:
            (tmp_path / "in.json").write_text(json.dumps(tasks))
            cli("import", folder, tmp_path / "in.json", "--as=answers")
        return json.loads(cli("export", folder, "--to=label-studio").out)

    return run


@pytest.mark.parametrize("schema", [RELATIONS, Schema("ner", RELATIONS.labels)])
def test_every_annotation_comes_back_as_its_author_gave_it(through, cli, tmp_path, schema):
    tasks = [
        task(41, (3, ONE)),
        task(42, (7, OTHER), (3, ONE), (MIRA, ONE), id="their own"),
        task(43, (None, OTHER)),
    ]
    assert summary(through(schema, tasks)) == summary(tasks)
    for via in ("in.json", "between.jsonl"):
        cli("convert", tmp_path / "in.json", "--to=jsonl", "-o", tmp_path / "between.jsonl")
        back = cli("convert", tmp_path / via, "--to=label-studio").out
        assert summary(json.loads(back)) == summary(tasks)
    with Campaign(tmp_path / "c") as campaign:
        answers = campaign.ledger.answers
        last = answers.last_id()
        assert {"3", "7", "9"} <= {answer.author for answer in answers.current(last)}
        assert summary(through(schema, tasks)) == summary(tasks) and answers.last_id() == last


def test_a_second_file_adds_its_author_and_the_first_again_changes_nothing(through):
    first, second = [task(1, (3, ONE))], [task(1, (7, OTHER))]
    expected = summary([task(1, (3, ONE), (7, OTHER))])
    assert summary(through(RELATIONS, first, second)) == expected
    assert summary(through(RELATIONS, first)) == expected


def test_an_excluded_authors_annotation_is_left_out(through, cli, tmp_path):
    through(RELATIONS, [task(1, (3, ONE), (7, OTHER))])
    cli("annotators", tmp_path / "c", "--exclude", 7, "--yes")
    assert summary(through(RELATIONS)) == summary([task(1, (3, ONE))])


def test_a_corrected_annotation_keeps_its_author_and_its_arrows(through, tmp_path):
    through(RELATIONS, [task(1, (3, ONE))])
    with Campaign(tmp_path / "c") as campaign:
        campaign.submit(Answer("a review", sentence("[Cy|ORG] left."), given_at=4e9))
    corrected = [region(TEXT, "Cy", "ORG", "what") if x is PEOPLE[2] else x for x in ONE]
    assert summary(through(RELATIONS)) == summary([task(1, (3, corrected))])


def test_a_campaign_of_events_knows_an_exports_triggers_by_their_labels(through, tmp_path):
    roles = arrow("Ada", "hired", "Agent"), arrow("hired", "Bo", "Person")
    result = [*MARKS, region(TEXT, "hired", "Hire", "events"), *roles]
    through(
        Schema("events", ("PER", "ORG"), ("Hire",), ("Agent", "Person")), [task(1, (3, result))]
    )
    with Campaign(tmp_path / "c") as campaign:
        assert links(campaign.merger.answers().train[0]) == ["hired Agent Ada", "hired Person Bo"]


def test_a_reduced_export_keeps_its_ids_and_authors_too(cli, tmp_path):
    marks = json.dumps([PEOPLE[0]["value"]]).replace('"', '""')
    rows = (f'5,{n},{who},{TEXT},"{marks}"' for n, who in ((2, "bo@example.com"), (1, 3)))
    (tmp_path / "a.csv").write_text("\n".join(["id,annotation_id,annotator,text,label", *rows]))
    [back] = json.loads(cli("convert", tmp_path / "a.csv", "--to=label-studio").out)
    assert back["id"] == 5
    assert [x["completed_by"] for x in back["annotations"]] == [3, {"email": "bo@example.com"}]
