"""The export to transformers, and what a model's own folder is to transformers."""

import re
import shutil
from contextlib import chdir
from dataclasses import replace

import pytest
import torch
from huggingface_hub import ModelCard
from transformers import AutoModel, AutoModelForTokenClassification, pipeline

from ls_partial_al import load
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._config.settings import PRESETS
from ls_partial_al._encoders.pretrained import check_encoder
from ls_partial_al._formats import write_sentences
from ls_partial_al._shipping.tagger import sub_word_tags
from tests.campaign.driving import next_round
from tests.support import ROOT, SCHEMA, sentence

EXPORT = "export-model", "--to", "transformers", "-o", "out"


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def readmes_tagger():
    """Runs the code in the exported README."""
    code = re.search(r"```python\n(.*?)```", ModelCard.load("out/README.md").text, re.S)[1]
    with chdir("out"):
        exec(code, names := {})
    return names["tag"]


def test_the_readmes_call_finds_what_the_model_finds(cli, gold, settings, monkeypatch, tmp_path):
    monkeypatch.setitem(PRESETS, "cpu", (settings.training, settings.rounds))
    write_sentences(gold[:100], "conll", tmp_path / "a.conll")
    files = "--train", "a.conll", "--dev", "a.conll"
    cli("train", "--task=ner", *files, "--preset=cpu", "--steps=40", "--out", "model")
    texts = [" ".join(each.words) for each in gold[:60]]
    records = load("model").annotate(texts)
    ours = {(r["text"], s["start"], s["end"], s["label"]) for r in records for s in r["spans"]}

    def agreement(tag):
        theirs = {(t, e["start"], e["end"], e["entity_group"]) for t in texts for e in tag(t)}
        return 2 * len(ours & theirs) / (len(ours) + len(theirs))

    (tmp_path / "a.conll").rename("moved.conll")
    assert "--text" in cli(*EXPORT, "model").err
    untaught = agreement(readmes_tagger())
    shutil.rmtree("out")
    (tmp_path / "moved.conll").rename("a.conll")
    told = cli(*EXPORT, "model", "--steps", 100).err
    assert "a.conll" in told and "agrees with the model to F1" in told
    assert agreement(tag := readmes_tagger()) > max(0.8, untaught + 0.1)
    long = " ".join(texts[:20])
    assert tag(long)[-1]["end"] > len(long) / 2, "past the encoder's 64 positions"

    card = ModelCard.load("out/README.md").data
    assert (card.pipeline_tag, card.base_model) == ("token-classification", None)
    assert len({file.stat().st_mode for file in (tmp_path / "out").iterdir()}) == 1


def test_a_campaign_exports_its_best_model_and_teaches_it_its_text(new_campaign, gold, cli):
    campaign = new_campaign(gold[:60])
    assert "no model yet" in cli(*EXPORT, campaign.folder, expect=2).err
    import_sentences(campaign, gold[:40], "answers")
    next_round(campaign)
    best = campaign.model_folder(campaign.ledger.models.best().version)
    told = cli(*EXPORT, campaign.folder, "--steps", 1)
    assert str(best) in told.out and "distilling" in told.err and "warning" not in told.err
    shutil.rmtree("out")
    cli("labels", campaign.folder, "add", "DATE")
    told = cli(*EXPORT, best, "--steps", 1)
    assert "distilling" in told.err and "labels or rules have changed" in told.err


def test_a_first_release_model_with_no_text_keeps_its_weights_and_warns(cli, tmp_path):
    shutil.copytree(ROOT / "tests/stored/format-1/campaign/models/1", "model")
    assert "--text" in cli(*EXPORT, "model").err
    assert "worse than the model" in (tmp_path / "out/README.md").read_text()
    tagger, model = AutoModelForTokenClassification.from_pretrained("out"), load("model")._model
    assert torch.equal(tagger.classifier.weight, model.heads["spans"].emit[1].weight)
    ids = torch.tensor([[2, 7, 8, 3]])
    assert torch.allclose(tagger.base_model(ids)[0], model.encoder.transformer(ids)[0])


def test_a_words_later_sub_words_continue_its_mention():
    offsets = [(0, 0), (0, 2), (2, 3), (4, 6), (7, 8), (8, 10), (10, 11), (10, 15), (0, 0)]
    tags = sub_word_tags(sentence("[Ada Bo|PER] saw [Oslo|LOC]"), offsets)
    assert list(tags) == [None, "B-PER", "I-PER", "I-PER", "O", "O", None, "B-LOC", None]


def test_transformers_refuses_a_models_own_folder(random_model):
    model, folder = random_model("ner")
    for path in (folder, folder / "encoder"):
        with pytest.raises((OSError, ValueError)):
            AutoModelForTokenClassification.from_pretrained(path)
        with pytest.raises((OSError, ValueError)):
            pipeline("token-classification", str(path))
    assert check_encoder(str(folder / "encoder")) == 1, "it still serves as --encoder"
    alone = AutoModel.from_pretrained(folder / "encoder", variant="headless")
    assert torch.equal(
        *(m.embeddings.word_embeddings.weight for m in (alone, model.encoder.transformer))
    )


def test_wrong_uses_are_refused_and_leave_nothing(random_model, cli, tmp_path, monkeypatch):
    random_model("ner", replace(SCHEMA, nested=True))[1].rename("nested")
    random_model("parse"), random_model("ner")
    (tmp_path / "empty.txt").write_text("\n")
    before = set(tmp_path.rglob("*"))
    monkeypatch.setattr("ls_partial_al._cli.shipping.find_spec", lambda name: name == "onnx")
    for command, told in [
        ("parse --to transformers -o out", "Use --to onnx"),
        ("nested --to transformers -o out", "nested entities"),
        (". --to transformers -o out", "not a model"),
        ("ner --to transformers -o parse", "exists already"),
        ("ner --to transformers -o empty.txt", "exists already"),
        ("ner --to transformers -o ner/encoder/out", "belongs to the model"),
        ("ner --to transformers -o gone/out", "a folder that exists"),
        ("ner --to transformers -o out --text empty.txt", "empty.txt"),
        ("ner --to onnx -o out --steps 3", "are for transformers"),
        ("ner --to onnx -o out", "pip install '.[onnx]'"),
    ]:
        assert told in cli("export-model", *command.split(), expect=2).err
    assert set(tmp_path.rglob("*")) == before
