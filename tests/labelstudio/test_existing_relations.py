"""A project of the user's own, with `<Labels>` and `<Relations>` on whole documents."""

import json
from contextlib import ExitStack
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._config.settings import LinkRule, Schema
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._labelstudio.connection import save_connection
from ls_partial_al._labelstudio.existing_project.config import source_config
from ls_partial_al._labelstudio.existing_project.results import ResultWriter
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._runtime.prefiller import Prefiller
from ls_partial_al._server.backend import Backend
from tests.labelstudio.own_project import (
    ID,
    OwnProject,
    arrow,
    as_document,
    config_for,
    drawn,
    region,
)

RELATIONS = Schema("relations", ("PER", "ORG"), link_labels=("works_for", "owns", "knows"))
EVENTS = Schema("events", ("PER", "ORG"), ("Hire",), ("Agent", "Person"))
TEXT = "👩‍🔬 Ada hired Bo for Acme.\r\nCy left."
ENTITIES = [
    region(TEXT, *each) for each in (("Ada", "PER"), ("Bo", "PER"), ("Acme", "ORG"), ("Cy", "PER"))
]
HIRED = region(TEXT, "hired", "Hire", "triggers")


@pytest.fixture
def following(stand_in, settings, tmp_path):
    """Gives a campaign of that schema, and a project whose interface offers it, or another."""
    with ExitStack() as stack:

        def make(schema, offered=None, **training):
            own = replace(settings, schema=schema, training=replace(settings.training, **training))
            campaign = stack.enter_context(Campaign.creating(tmp_path / "c", own))
            return campaign, OwnProject(stand_in, config_for(offered or schema))

        yield make


def taught(campaign):
    """The first sentence's pairs that are held to a link, and those that are left open."""
    [said] = (each for each in campaign.merger.answers().train if "Ada" in each.text)
    stage = campaign.task.stages[-1]
    found = []
    for ends, allowed in zip(stage._rules.pairs(said), stage.allowed(said, said), strict=True):
        labels = [
            x for x, is_allowed in zip(("-", *stage.labels), allowed, strict=True) if is_allowed
        ]
        source, target = (said.text[slice(*end.extent)] for end in ends)
        found.append(f"{source} {'?' if allowed.all() else '|'.join(labels)} {target}")
    return sorted(pair for pair in found if " - " not in pair)


def exported(cli, campaign):
    return json.loads(cli("export", campaign.folder, "--to=label-studio").out)


@pytest.mark.parametrize(
    ("given", "learnt", "back", "told"),
    [
        (arrow("Bo", "Acme", "owns"), ["Bo owns Acme"], "Bo owns Acme", None),
        (arrow("Acme", "Bo", "owns", direction="left"), ["Bo owns Acme"], "Bo owns Acme", None),
        (
            arrow("Ada", "Bo", "knows", direction="bi"),
            ["Ada knows Bo", "Bo knows Ada"],
            "Ada <>knows Bo",
            None,
        ),
        (
            arrow("Bo", "Acme", "owns", "works_for"),
            ["Bo owns Acme"],
            "Bo owns+works_for Acme",
            "several links",
        ),
        (arrow("Bo", "Acme"), ["Bo ? Acme"], "Bo  Acme", "1 arrow(s) of project 2 have no label"),
        (arrow("Cy", "Acme", "owns"), [], "Cy owns Acme", "1 arrow(s) of project 2 run across"),
        (arrow("Bo", "gone", "owns"), [], None, "no labelled region"),
    ],
)
def test_an_arrow_is_learnt_or_named_and_comes_back(following, cli, given, learnt, back, told):
    campaign, theirs = following(RELATIONS)
    theirs.add(TEXT, [given, *ENTITIES])
    theirs.follow(campaign)
    assert taught(campaign) == learnt
    caveats = "\n".join(status(campaign)["caveats"])
    assert told in caveats if told else not caveats
    [task] = exported(cli, campaign)
    [annotation] = task["annotations"]
    assert (task["id"], annotation["completed_by"]) == (100, 1)
    assert drawn(annotation["result"]) == ([back] if back else [])


def test_an_arrow_without_a_label_may_stand_for_a_symmetric_link(following):
    rules = (LinkRule("knows", symmetric=True),)
    campaign, theirs = following(replace(RELATIONS, link_rules=rules))
    theirs.add(TEXT, [*ENTITIES, arrow("Bo", "Ada")])
    theirs.follow(campaign)
    assert taught(campaign) == ["Ada ? Bo", "Bo ? Ada"]


def test_arrows_without_labels_are_learnt_where_the_campaign_says_so(following):
    untyped = replace(RELATIONS, link_labels=("Untyped",))
    campaign, theirs = following(untyped, replace(RELATIONS, link_labels=()))
    theirs.add(TEXT, [*ENTITIES, arrow("Bo", "Ada")])
    theirs.follow(campaign)
    assert taught(campaign) == ["Bo Untyped Ada"] and not status(campaign)["caveats"]


def test_annotations_rule_out_only_the_relations_that_were_on_offer(following):
    campaign, theirs = following(RELATIONS, replace(RELATIONS, link_labels=()))
    task = theirs.add(TEXT, ENTITIES)
    theirs.follow(campaign)
    theirs.config = config_for(replace(RELATIONS, link_labels=("works_for", "owns")))
    theirs.follow(campaign)
    assert [pair.split()[1] for pair in taught(campaign)] == ["?"] * 6
    assert "No annotation of project 2 has an arrow" in status(campaign)["caveats"][0]
    theirs.update(task, [*ENTITIES, arrow("Bo", "Acme", "owns")])
    theirs.follow(campaign)
    assert sorted(pair.split()[1] for pair in taught(campaign)) == ["-|knows"] * 5 + ["owns"]


def test_each_annotators_arrows_follow_their_edits_and_deletions(following, cli):
    def annotations():
        theirs.follow(campaign)
        given = [each for task in exported(cli, campaign) for each in task["annotations"]]
        return [(each["completed_by"], drawn(each["result"])) for each in given]

    campaign, theirs = following(RELATIONS)
    first = [*ENTITIES, arrow("Cy", "Bo", "knows"), arrow("Ada", "Acme", "owns")]
    task = theirs.add(TEXT, first, [*ENTITIES, arrow("Cy", "Acme", "owns")])
    assert annotations() == [(1, drawn(first)), (2, ["Cy owns Acme"])]
    assert taught(campaign) == [] and len(status(campaign)["clashes"]) == 1
    theirs.update(task, [*ENTITIES, arrow("Bo", "Acme", "owns")])
    assert annotations() == [(1, drawn(first)), (2, ["Bo owns Acme"])]
    for expected in ([(1, drawn(first))], []):
        task["annotations"].pop()
        theirs.touch(task)
        assert annotations() == expected


def test_a_campaign_of_entities_keeps_the_arrows_for_the_export(following, cli):
    campaign, theirs = following(Schema("ner", RELATIONS.labels), RELATIONS)
    theirs.add(TEXT, result := [*ENTITIES, arrow("Cy", "Bo", "knows"), arrow("Bo", "Acme", "owns")])
    theirs.connect(cli, campaign.folder)
    assert drawn(exported(cli, campaign)[0]["annotations"][0]["result"]) == drawn(result)


def test_a_role_is_read_whichever_way_its_arrow_points(following, cli):
    campaign, theirs = following(EVENTS)
    roles = arrow("Ada", "hired", "Agent"), arrow("hired", "Bo", "Person", direction="bi")
    theirs.add(TEXT, [*ENTITIES, HIRED, *roles, arrow("Bo", "Acme", "Agent")])
    theirs.follow(campaign)
    assert taught(campaign) == ["hired Agent Ada", "hired Person Bo"]
    assert "1 arrow(s) of project 2 do not join a trigger" in status(campaign)["caveats"][0]
    result = exported(cli, campaign)[0]["annotations"][0]["result"]
    assert drawn(result) == ["Bo Agent Acme", "hired Agent Ada", "hired Person Bo"]
    assert [x["id"] for x in result if x.get("from_name") == "triggers"] == ["hired"]


def test_a_name_that_is_both_an_entitys_and_an_events_goes_by_its_control(following):
    campaign, theirs = following(Schema("events", ("PER", "Sale"), ("Hire", "Sale"), ("Agent",)))
    sales = region(TEXT, "hired", "Sale", "triggers"), region(TEXT, "Acme", "Sale")
    theirs.add(TEXT, [*sales, arrow("hired", "Acme", "Agent")])
    theirs.follow(campaign)
    assert taught(campaign) == ["hired Agent Acme"]


def test_a_models_arrows_are_prefilled_and_sent_back_once(following, cli):
    campaign, theirs = following(sample_schema("events"), steps=40, self_training="off")
    gold = sample_sentences("events")[:12]
    text, result = as_document(gold, lambda s: "triggers" if s.kind == "trigger" else "label")
    # This team draws from the argument to its trigger.
    result = [
        x | {"from_id": x["to_id"], "to_id": x["from_id"]} if "to_id" in x else x for x in result
    ]
    across = arrow("0s1", "1s1", campaign.task.schema.link_labels[0])
    done, unread = (
        theirs.add(text, [*result, across]),
        theirs.add("👩‍🔬 " + text.replace(".", " .")),
    )
    save_connection(campaign.folder, theirs.follow(campaign))
    assert "no model yet" in cli("send-predictions", campaign.folder, expect=2).err
    (learner := Learner(campaign)).teacher(Progress())
    Prefiller(campaign, learner).keep_ahead()
    [prefill] = Backend(campaign.folder).predict([unread | {"project": ID}])
    guessed = set(drawn(prefill["result"]))
    assert len(guessed & set(drawn(result))) > len(guessed) / 2
    for item in (item for item in prefill["result"] if item["type"] == "labels"):
        value = item["value"]
        assert unread["data"]["text"][value["start"] : value["end"]] == value["text"]
        is_trigger = value["labels"][0] in campaign.task.schema.trigger_labels
        assert item["from_name"] == ("triggers" if is_trigger else "label")

    def send():
        return cli("send-predictions", campaign.folder).out.removeprefix("Project 2: ")

    theirs.add("This one is new.")
    assert send() == "2 predictions added, 0 updated, 0 as they were; 1 tasks left out.\n"
    assert drawn(done["predictions"][0]["result"]) == drawn([*result, across])
    assert set(drawn(unread["predictions"][0]["result"])) & set(drawn(result))
    theirs.update(done, result)
    theirs.follow(campaign)
    assert send() == "1 predictions added, 1 updated, 1 as they were; 0 tasks left out.\n"
    assert [len(each["predictions"]) for each in theirs.tasks] == [1, 1, 1]
    assert drawn(done["predictions"][0]["result"]) == drawn(result)
    assert len(theirs.writes) == 3 and all("predictions" in call for call in theirs.writes)


def test_a_project_keeps_its_own_names_through_changes_of_labels(following, cli):
    campaign, theirs = following(replace(EVENTS, link_labels=("Agent", "Boss", "Person", "For")))
    roles = [arrow("hired", *x) for x in (("Ada", "Boss"), ("Bo", "Person"), ("Acme", "For"))]
    task = theirs.add(TEXT, [*ENTITIES, HIRED, *roles, arrow("hired", "Cy", "Person")])
    save_connection(campaign.folder, theirs.follow(campaign))
    rows = campaign.ledger.answers.last_id()
    for change in (
        "PER Human",
        "Hire Employ",
        "Person Employee",
        "Agent Employer",
        "Boss Employer",
    ):
        cli("labels", campaign.folder, "rename", *change.split(), "--yes")
    cli("labels", campaign.folder, "remove", "For", "--yes")
    theirs.connect(cli, campaign.folder)
    with Campaign(campaign.folder) as campaign:
        assert campaign.ledger.answers.last_id() == rows
        [result] = (x["result"] for x in exported(cli, campaign)[0]["annotations"])
        assert drawn(result) == ["hired Employee Bo", "hired Employee Cy", "hired Employer Ada"]
        assert labels_in(result) == {"label Human", "label ORG", "triggers Employ"}
        theirs.update(task, [*ENTITIES, HIRED, arrow("Acme", "hired", "Agent"), *roles[1:2]])
        theirs.follow(campaign)
        assert taught(campaign) == ["hired Employee Bo", "hired Employer Acme"]
        config = source_config(theirs.config, Backend(campaign.folder).schema_with_retired)
        writer = ResultWriter(config, campaign.ledger)
    # The second of each is from a pre-fill that was stored before.
    names = "trigger:Employ", "trigger:Hire", "Human", "PER"
    spans = [(n, n + 1, "abcd"[n], name, None) for n, name in enumerate(names)]
    result = writer.result(spans, [(0, 2, "Employer"), (1, 3, "Person"), (0, 3, "For")])
    assert drawn(result) == ["a Agent c", "b Person d"]
    assert labels_in(result) == {"label PER", "triggers Hire"}


def labels_in(result):
    return {f"{x['from_name']} {x['value']['labels'][0]}" for x in result if "value" in x}


def test_a_forgotten_document_is_neither_followed_nor_prefilled_again(following, cli):
    campaign, theirs = following(RELATIONS, steps=1, self_training="off")
    task = theirs.add("Quentin sang. " + TEXT, [])
    theirs.follow(campaign)
    task["data"]["text"] = secret = TEXT + " Zebulon wept."
    theirs.update(task, ENTITIES)
    theirs.add(TEXT, [*ENTITIES, arrow("Bo", "Acme", "owns")])
    save_connection(campaign.folder, theirs.follow(campaign))
    cli("forget", campaign.folder, "--doc", task["id"], "--yes")
    copy = theirs.add("Di came. Zebulon wept.", [])
    theirs.follow(campaign)
    (learner := Learner(campaign)).teacher(Progress())
    asked = [{"project": ID, "data": {"text": text}} for text in (secret, "Di came.")]
    for expected in ([False, False], [False, True]):
        assert list(map(bool, Backend(campaign.folder).predict(asked))) == expected
        Prefiller(campaign, learner).keep_ahead()
    assert [each["id"] for each in exported(cli, campaign)] == [101, copy["id"]]
    assert "Task 102: it repeats sentences" in status(campaign)["caveats"][0]
    stored = b"".join(path.read_bytes() for path in campaign.folder.rglob("*") if path.is_file())
    assert b"Acme" in stored and b"Zebulon" not in stored and b"Quentin" not in stored


def test_predictions_need_a_project_to_go_to(new_campaign, cli):
    assert "follows no project" in cli("send-predictions", new_campaign([]).folder, expect=2).err


@pytest.mark.parametrize(
    ("offered", "options", "expected"),
    [
        (RELATIONS, [], RELATIONS),
        (RELATIONS, ["--task=ner"], Schema("ner", RELATIONS.labels)),
        (Schema("ner", ("PER", "O", "ORG")), [], Schema("ner", RELATIONS.labels)),
        (EVENTS, ["--task=events"], EVENTS),
        (
            replace(EVENTS, labels=("PER", "Hire", "ORG"), trigger_labels=()),
            ["--trigger-labels=Hire"],
            EVENTS,
        ),
    ],
)
def test_one_command_starts_a_campaign_from_a_project(
    stand_in, cli, tmp_path, tiny_encoder, offered, options, expected
):
    theirs, folder = OwnProject(stand_in, config_for(offered)), tmp_path / "new"
    theirs.add(TEXT, ENTITIES)
    options = *options, "--encoder", tiny_encoder, "--device=cpu"
    first = theirs.connect(cli, folder, *options)
    assert ", ".join(expected.all_labels) in first.err
    assert theirs.connect(cli, folder, *options).out == first.out
    with Campaign(folder) as campaign:
        assert campaign.settings.schema == expected and status(campaign)["answers"] == 2
    assert "<p>No ships.</p>" in stand_in.project["expert_instruction"] and not theirs.writes
    assert "not 'parse'" in theirs.connect(cli, folder, "--task=parse", expect=2).err


@pytest.mark.parametrize(
    ("config", "options", "cause"),
    [
        ("<View/>", [], "with `init` first"),
        (config_for(RELATIONS), ["--task=parse"], "campaign of trees"),
        (config_for(RELATIONS), ["--task=nre"], "no task 'nre'"),
        (config_for(RELATIONS), ["--task=events"], "--trigger-labels, from: PER, ORG"),
        (config_for(RELATIONS), ["--trigger-labels=Hire"], "no label 'Hire'"),
        (config_for(EVENTS), ["--task=ner", "--trigger-labels=Hire"], "the task is ner"),
        (config_for(Schema("ner", ("PER",))), ["--task=relations"], "has no <Relations>"),
        (config_for(RELATIONS).replace("$text", "$body"), [], "no task of project 2 can be read"),
    ],
)
def test_a_project_that_starts_no_campaign_leaves_no_folder(
    stand_in, cli, tmp_path, tiny_encoder, config, options, cause
):
    (theirs := OwnProject(stand_in, config)).add(TEXT)
    options = *options, "--encoder", tiny_encoder, "--device=cpu"
    assert cause in theirs.connect(cli, tmp_path / "new", *options, expect=2).err
    assert not (tmp_path / "new").exists()


def test_a_folder_that_was_empty_can_be_used_again_after_a_failure(
    stand_in, cli, tmp_path, tiny_encoder
):
    theirs = OwnProject(stand_in, config_for(RELATIONS).replace("$text", "$body"))
    theirs.add(TEXT, ENTITIES)
    theirs.connect(cli, tmp_path, "--encoder", tiny_encoder, expect=2)
    theirs.config = config_for(RELATIONS)
    assert "Made" in theirs.connect(cli, tmp_path, "--encoder", tiny_encoder).err


def test_a_relation_that_the_campaign_lacks_is_named(following, cli):
    campaign, theirs = following(replace(RELATIONS, link_labels=("owns",)), RELATIONS)
    told = theirs.connect(cli, campaign.folder, expect=2).err
    assert "link:works_for, link:knows" in told and "labels DIR add link:works_for" in told
