"""The commands on trees, relations and events."""

import json
from contextlib import nullcontext

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.retrain_policy import lack_for_training
from ls_partial_al._config.settings import PRESETS, LinkRule
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._formats import read_sentences, write_sentences
from tests.support import arcs, links

FORMATS = {"parse": "conllu", "relations": "spert", "events": "oneie"}


@pytest.fixture
def files(tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(PRESETS, "cpu", (settings.training, settings.rounds))
    monkeypatch.setattr("ls_partial_al._config.settings._BY_TASK", {})
    for name, format in FORMATS.items():
        write_sentences(sample_sentences(name)[:60], format, tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("name", FORMATS)
def test_train_annotate_evaluate(cli, files, name):
    splits = "--train", name, "--dev", name, "--preset", "cpu"
    trained = cli("train", "--task", name, *splits, "--out", "m", "--steps", 60)
    # The tiny encoder knows the words of the entities' sample alone.
    assert "warning" not in trained.err.replace("warning: the encoder", "")
    cli("annotate", "m", name, "--ignore-labels", "-o", "guess")
    score = json.loads(cli("evaluate", "--task", name, name, "guess", "--json").out)["score"]
    assert score > 20 and trained.out == f"dev score: {score:.2f}\n"
    assert cli("evaluate", "--task", name, name, "guess").out.endswith(f"score: {score:.2f}\n")
    assert cli("annotate", "m", name).out == (files / name).read_text(), "labels are constraints"


@pytest.mark.parametrize("name", FORMATS)
def test_simulate(cli, files, name):
    splits = [part for split in ("train", "dev", "test") for part in (f"--{split}", name)]
    write_sentences(sample_sentences(name)[60:], FORMATS[name], files / "pool")
    splits[1] = "pool"
    options = "--strategy", "pa", "--rounds", 1, "--batch-tokens", 300, "--preset", "cpu"
    cli("simulate", "--task", name, *splits, *options, "--out", "out")
    seed, first = map(json.loads, (files / "out" / "results.jsonl").read_text().splitlines())
    assert 300 <= first["tokens_read"] - seed["tokens_read"] < 330
    assert 0 < first["ratio"] <= 1 and first["label_cost"] > seed["label_cost"]


@pytest.mark.parametrize("name", FORMATS)
def test_imported_answers_come_back_as_they_went_in(cli, files, name):
    cli("init", "c", "--task", name, "--labels-from", name, "--preset", "cpu")
    assert "60 new answers" in cli("import", "c", name, "--as", "answers").out
    assert cli("export", "c", "--to", FORMATS[name]).out == (files / name).read_text()
    cli("export", "c", "--to", "jsonl", "-o", "native")
    for back, gold in zip(read_sentences(files / "native"), sample_sentences(name), strict=False):
        assert (links(back), arcs(back)) == (links(gold), arcs(gold))


def test_init_takes_a_schema_and_gives_trees_their_root(cli, files):
    (files / "rules.toml").write_text('[links."knows well"]\nfrom = ["P"]\nsymmetric = true\n')
    labels = "--labels", "P,Q", "--link-labels", "knows well,owns", "--preset", "cpu"
    cli("init", "r", "--task", "relations", *labels, "--schema", "rules.toml")
    cli("init", "t", "--task", "parse", "--labels", "nsubj,obj", "--preset", "cpu")
    with Campaign(files / "r") as relations, Campaign(files / "t") as trees:
        assert relations.task.schema.link_rules == (LinkRule("knows well", ("P",), (), True),)
        assert trees.task.schema.labels == ("nsubj", "obj", "root")


@pytest.mark.parametrize(
    ("command", "rules", "message"),
    [
        ("init c --task relations --labels A", "", "needs link labels"),
        ("init c --task events --labels A --link-labels r", "", "needs trigger labels"),
        ("init c --task ner --labels A --link-labels r", "", "takes no link labels"),
        ("init c --task ner --labels A", "[links.x]", "the task ner has none"),
        ("init c --task relations --labels link:A --link-labels r", "", "are taken"),
        (
            "train --task events --train relations --dev relations --out m",
            "",
            "relations: the file",
        ),
        (
            "train --task parse --train long --dev parse --out m",
            "",
            "line 1: this sentence has 251",
        ),
        (
            "evaluate --task relations relations relations --schema none",
            "",
            "none: the file cannot",
        ),
        ("evaluate --task relations relations relations", "[links.x]", "no such link label"),
        (
            "evaluate --task relations relations relations",
            "[links.x]\nfrm = 1",
            "line 2: there is no",
        ),
        ("evaluate --task relations relations relations", '[links.x]\nto = "A"', "must be a list"),
        ("evaluate --task events events events", "[links.Time]\nsymmetric = true", "be symmetric"),
        (
            "evaluate --task events events events",
            "[links.Time]\nunique = true\n[links.Place]\nunique = 1",
            "line 4: unique cannot be 1",
        ),
        (
            "evaluate --task relations relations relations",
            "[links.married_to]\nsymmetric = true\nunique = true",
            "no source to be unique for",
        ),
    ],
)
def test_mistakes_are_explained(cli, files, command, rules, message):
    (files / "rules.toml").write_text(rules)
    long = {"text": "a " * 251, "deprels": ["dep"] * 251}
    (files / "long").write_text(json.dumps(long))
    schema = ["--schema", "rules.toml"] if rules else []
    assert message in cli(*command.split(), *schema, expect=2).err


def test_a_faulty_rule_is_placed_at_its_own_line(cli, files):
    cli(
        "init", "c", "--task", "relations", "--labels", "A", "--link-labels", "r", "--preset", "cpu"
    )
    toml = files / "c" / "campaign.toml"
    lines = len(toml.read_text().splitlines())
    toml.write_text(toml.read_text() + '[links.r]\n[links."typo"]\n')
    assert f"line {lines + 2}: there is a rule for 'typo'" in cli("status", "c", expect=2).err


@pytest.mark.parametrize("name", ["ner", *FORMATS])
def test_every_demo_can_train_at_once_and_has_text_for_more_rounds(
    tmp_path, name, tiny_encoder, cli, monkeypatch
):
    monkeypatch.setattr("ls_partial_al._demo.local_studio.check_installed", lambda: None)
    monkeypatch.setattr("os.execv", lambda *_: None)
    monkeypatch.setattr("ls_partial_al._demo.run.run_demo", lambda *_: None)
    monkeypatch.setattr("ls_partial_al._runtime.subprocesses.until_stopped", nullcontext)
    cli("demo", "--task", name, "--dir", tmp_path / "d", "--encoder", tiny_encoder)
    with Campaign(tmp_path / "d") as campaign:
        assert lack_for_training(campaign) is None
        pool = count_tokens(campaign.ledger.texts.untaken(["pool"]))
        assert pool > 3 * campaign.settings.rounds.batch_tokens
