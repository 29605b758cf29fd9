"""`--nested`, from the commands and from Python."""

import json

import pytest

from ls_partial_al import Campaign, UserError
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.sentence import inner_spans
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._formats import write_sentences
from tests.nesting import nested_sample

SMALL = {"steps": 8, "step_words": 100, "learning_rate": 5e-3, "freeze_embeddings": False}
SMALL |= {"seed_tokens": 150, "batch_tokens": 100, "dev_tokens_per_round": 100, "device": "cpu"}


@pytest.fixture
def corpus(tmp_path):
    write_sentences(nested_sample()[:20], "jsonl", path := tmp_path / "corpus.jsonl")
    return path


@pytest.fixture
def create(tmp_path, tiny_encoder):
    def make(task, **settings):
        names = ("labels", "trigger_labels", "link_labels")
        labels = {name: getattr(sample_schema(task), name) for name in names}
        settings = labels | SMALL | {"encoder": tiny_encoder} | settings
        return Campaign.create(tmp_path / "campaign", task, **settings)

    return make


def test_many_inner_mentions_suggest_the_flag(cli, corpus, tmp_path, tiny_encoder, gold):
    options = "--task=ner", "--encoder", tiny_encoder, "--labels-from"
    assert "Add --nested" in cli("init", tmp_path / "flat", *options, corpus).err
    assert "nested = true" in cli("import", tmp_path / "flat", corpus, "--as=answers").err
    assert "inside" not in cli("init", tmp_path / "nested", "--nested", *options, corpus).err
    assert "nested = true\n" in (tmp_path / "nested/campaign.toml").read_text()
    said = cli("import", tmp_path / "nested", corpus, "--as=answers").err
    assert "inside" not in said and "overlap" not in said
    write_sentences([*nested_sample()[:2], *gold[2:]], "jsonl", corpus)
    assert "--nested" not in cli("init", tmp_path / "few", *options, corpus).err


def test_nested_is_refused_where_it_means_nothing(cli, create, tmp_path):
    refused = cli("init", tmp_path / "x", "--task=parse", "--labels=obj", "--nested", expect=2)
    assert "no mentions that could nest" in refused.err
    path = create("ner", nested=True).folder / "campaign.toml"
    path.write_text(path.read_text().replace("nested = true", 'nested = "yes"'))
    assert "line 4" in cli("status", path.parent, expect=2).err


def test_a_campaign_learns_inner_mentions_and_evaluate_counts_them(cli, create, corpus, tmp_path):
    campaign = create("ner", nested=True, steps=40, self_training="off")
    campaign.add(map(sentence_to_json, nested_sample()[:20]), as_="answers")
    campaign.retrain()
    cli("annotate", campaign.folder, corpus, "--ignore-labels", "-o", out := tmp_path / "out.jsonl")
    scores = json.loads(cli("evaluate", "--task=ner", corpus, out, "--json").out)
    assert scores["score"] > 80 and scores["inner"]["recall"] > 80
    assert "inner mentions" in cli("evaluate", "--task=ner", corpus, out).out
    flat = "init", tmp_path / "flat", "--task=ner", "--labels=PER", "--start-from", campaign.folder
    assert "Add --nested" in cli(*flat, expect=2).err


def test_a_campaign_that_turns_nested_sets_its_flat_model_aside(create):
    campaign, sample = create("ner", self_training="off", steps=2), nested_sample()
    campaign.add(map(sentence_to_json, sample[:20]), as_="answers")
    campaign.add(sentence_to_json(sentence.unlabelled()) for sentence in sample[20:40])
    campaign.retrain()
    path = campaign.folder / "campaign.toml"
    path.write_text("nested = true\n" + path.read_text())
    campaign = Campaign.open(campaign.folder)
    with pytest.raises(UserError, match="before `nested` was changed"):
        list(campaign.export(fill="model"))
    assert campaign.ask() and campaign.status()["model_version"] == 2


@pytest.mark.parametrize(("task", "strategy"), [("ner", "live"), ("events", "pa+st")])
def test_an_experiment_with_nested_mentions_runs_the_loop(
    cli, tmp_path, tiny_encoder, monkeypatch, task, strategy
):
    monkeypatch.setattr("ls_partial_al._research.simulation.report._saved", lambda *_: "")
    sample = nested_sample(task)
    for name, split in (("train", sample[:25]), ("dev", sample[50:58]), ("test", sample[62:66])):
        write_sentences(split, "jsonl", tmp_path / name)
    lines = [
        "format_version = 1",
        "nested = true",
        *(f'{x} = "{x}"' for x in ("train", "dev", "test")),
    ]
    (path := tmp_path / "experiment.toml").write_text("\n".join(lines))
    options = f"--task={task}", f"--strategy={strategy}", "--rounds=1", "--batch-tokens=100"
    cli("simulate", path, *options, "--steps=2", "--encoder", tiny_encoder, "--out", tmp_path / "o")
    first, last = map(json.loads, (tmp_path / "o/results.jsonl").read_text().splitlines())
    assert last["parts_answered"] > first["parts_answered"] and last["predicted_error"] != 0
    [folder] = (path.parent for path in tmp_path.glob("o/runs/*/campaign.toml"))
    assert "nested = true" in (folder / "campaign.toml").read_text()
    answers = [sentence_from_json(record) for record in Campaign.open(folder).export(fill="none")]
    assert any(inner_spans(answer.spans or ()) for answer in answers)
    assert task == "ner" or any(answer.unknown_tokens for answer in answers)
