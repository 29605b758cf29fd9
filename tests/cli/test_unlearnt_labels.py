"""A campaign gives back the imported labels that its task does not learn."""

from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Link, Span
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._formats import read_sentences, write_sentences
from ls_partial_al._progress import Progress
from ls_partial_al._tasks import schema_of
from tests.support import arcs, links, markup, sentence, written

TEXT = "Acme made Bo hire Cy and Di. Oslo watched.\n"
EVENTS = """\
T1\tORG 0 4\tAcme
T2\tPER 10 12\tBo
T3\tPER 18 20\tCy
T4\tPER 25 27\tDi
T5\tORG 29 33\tOslo
T6\tCause 5 9\tmade
T7\tHire 13 17\thire
E1\tCause:T6 Agent:T1 Theme:E2 Theme2:E3
E2\tHire:T7 Agent:T2 Person:T3
E3\tHire:T7 Agent:T2 Person:T4
R1\tknows Arg1:T3 Arg2:T4
R2\towns Arg1:T1 Arg2:T5
A1\tNegated E3
"""


@pytest.fixture
def campaign_with(tmp_path, settings, cli):
    def make(task, path, text=None):
        schema = schema_of(task, read_sentences(path))
        with Campaign.creating(tmp_path / "c", replace(settings, schema=schema)):
            pass
        if text:
            cli("import", tmp_path / "c", text)
        cli("import", tmp_path / "c", path, "--as=answers")
        return tmp_path / "c"

    return make


@pytest.fixture
def exported(cli, tmp_path):
    def run(*options):
        told = cli("export", tmp_path / "c", "--to=jsonl", "-o", tmp_path / "out", *options).err
        return read_sentences(tmp_path / "out"), told

    return run


def brat_lines(annotation):
    """With each id replaced by what it stands for, since a writer numbers them afresh."""
    lines = dict(line.split("\t", 1) for line in annotation.splitlines())

    def spelled(name):
        parts = (part.rpartition(":") for part in lines[name].split())
        return sorted(
            (role, spelled(end) if end in lines else [("", end)]) for role, _, end in parts
        )

    return sorted(map(repr, map(spelled, lines)))


@pytest.mark.parametrize("task", ["ner", "relations", "events"])
@pytest.mark.parametrize("text_first", [False, True])
def test_brat_events_come_back_whole(campaign_with, cli, tmp_path, task, text_first):
    for name in ("in", "text"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "d.txt").write_text(TEXT)
    (tmp_path / "in/d.ann").write_text(EVENTS)
    folder = campaign_with(task, tmp_path / "in", tmp_path / "text" if text_first else None)
    cli("export", folder, "--to=brat", "-o", tmp_path / "out")
    assert brat_lines((tmp_path / "out/d.ann").read_text()) == brat_lines(EVENTS)


@pytest.mark.parametrize("fill", ["none", "model"])
def test_relations_come_back_from_a_campaign_of_entities(campaign_with, exported, tmp_path, fill):
    write_sentences(gold := sample_sentences("relations")[:30], "jsonl", tmp_path / "in.jsonl")
    with Campaign(campaign_with("ner", tmp_path / "in.jsonl")) as campaign:
        if fill == "model":
            Learner(campaign).teacher(Progress())
    assert exported("--fill", fill)[0] == gold


@pytest.mark.parametrize("task", ["ner", "parse", "relations"])
def test_a_record_with_every_layer_comes_back_from_any_task(
    campaign_with, exported, tmp_path, task
):
    tree = written("parse", "Ada/2/nsubj joined/0/root Acme/2/obj")
    spans = Span(0, 3, "PER", id="a"), Span(11, 15, "ORG", id="b")
    given = replace(tree, spans=spans, links=(Link("a", "b", "works_for"),))
    write_sentences([given], "jsonl", tmp_path / "in.jsonl")
    campaign_with(task, tmp_path / "in.jsonl")
    [back], _ = exported()
    assert (markup(back), links(back), arcs(back)) == (markup(given), links(given), arcs(given))


def test_a_link_whose_end_a_person_removed_is_counted(campaign_with, exported, tmp_path):
    line = "[Ada|PER] joined [Acme|ORG] in [Rome|LOC]\t1 works_for 2; 2 based_in 3"
    write_sentences([written("relations", line)], "jsonl", tmp_path / "in.jsonl")
    with Campaign(campaign_with("ner", tmp_path / "in.jsonl")) as campaign:
        corrected = sentence("[Ada|ORG] [joined|PER] _Acme in Rome")
        campaign.submit(Answer("a person", corrected, given_at=4e9))
    [back], told = exported()
    assert links(back) == ["Ada works_for Acme"] and not back.links_complete
    assert "an end has changed or gone: 1" in told
