import json
import subprocess
import sys

import pytest

from ls_partial_al._config.settings import PRESETS
from ls_partial_al._formats import read_sentences, write_sentences
from tests.support import ROOT, markup, sentence


@pytest.fixture
def files(tmp_path, gold, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sentences(gold[:40], "conll", tmp_path / "gold.conll")
    write_sentences(gold[:60], "text", tmp_path / "text.txt")
    (tmp_path / "broken.jsonl").write_text('{"text": "Fine."}\n{"text": 3}\n')
    return tmp_path


@pytest.fixture
def init(cli, tiny_encoder):
    return lambda *options, **how: cli(
        "init", "c", "--task", "ner", "--encoder", tiny_encoder, *options, **how
    )


def test_labels_go_into_a_campaign_and_come_out_the_same(cli, files, init):
    init("--labels-from", "gold.conll")
    assert "only its text was taken" in cli("import", "c", "gold.conll").err
    assert cli("export", "c", "--to", "conll").out == ""
    assert (
        "40 already there, 40 new answers" in cli("import", "c", "gold.conll", "--as=answers").out
    )
    assert cli("export", "c", "--to", "conll").out == (files / "gold.conll").read_text()
    status = json.loads(cli("status", "c", "--json").out)
    promised = "round state open_questions answers tokens_read ratio dev_score model_version"
    assert {*promised.split(), "last_error"} <= status.keys()
    assert (status["answers"], status["state"]) == (40, "stopped")
    assert "Too few examples of EVENT" in cli("status", "c").out


def test_a_bad_file_keeps_the_good_ones_out_too(cli, files, init):
    init("--labels", "PER, ORG")
    assert "broken.jsonl, line 2" in cli("import", "c", "text.txt", "broken.jsonl", expect=2).err
    assert "the label 'LOC'" in cli("import", "c", "gold.conll", "--as=answers", expect=2).err
    assert "--as pool" in cli("import", "c", "text.txt", "--as=dev", expect=2).err
    assert json.loads(cli("status", "c", "--json").out)["state"] == "empty"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("init c --task ner --labels PER --encoder .", "cannot be loaded"),
        ("init c --task ner --labels PER,PER", "named twice"),
        ("init c --task ner --labels O", "reserved"),
        ("init c --task ner --labels ,", "no labels"),
        ("init c --task trees --labels PER", "Use one of: ner"),
        ("init c --task ner --labels-from text.txt", "has no labels"),
        ("init c --task ner --labels PER --device tpu", "no device"),
        ("init text.txt --task ner --labels PER", "this is a file"),
        ("init c --task ner", "--labels"),
        ("status c", "not a campaign"),
        ("serve c", "not a campaign"),
        ("serve c --host 0.0.0.0", "BASIC_AUTH_USER"),
        ("serve c --port 70000", "from 1 to 65535"),
        ("convert nowhere.txt --to jsonl", "nowhere.txt"),
        ("annotate . text.txt", "not a model"),
        ("train --task ner --train text.txt --dev gold.conll --out m", "no example of any label"),
        ("evaluate --task ner gold.conll text.txt", "same sentences"),
        ("evaluate --task ner text.txt text.txt", "neither file has a label"),
        ("simulate --task ner --train a --dev b --test c --out d --ratio 2", "neither auto"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(cli, files, command, message):
    before = sorted(files.iterdir())
    result = cli(*command.split(), expect=2)
    assert message in result.err and len(result.err.splitlines()) == 2 and not result.out
    assert sorted(files.iterdir()) == before


def test_init_never_overwrites_a_campaign(files, init):
    init("--labels", "PER")
    assert "a campaign here already" in init("--labels", "ORG", expect=2).err
    assert 'labels = ["PER"]' in (files / "c" / "campaign.toml").read_text()


def test_train_annotate_evaluate(cli, files, tiny_encoder, settings, monkeypatch):
    monkeypatch.setitem(PRESETS, "cpu", (settings.training, settings.rounds))
    train = f"train --task ner --train gold.conll --dev gold.conll --encoder {tiny_encoder}".split()
    assert "is not a model" in cli(*train, "--out", ".", expect=2).err
    dev_score = cli(*train, "--out", "m", "--steps=40", "--preset=cpu", "--self-train").out.split()[
        -1
    ]
    unlabelled = [s.unlabelled() for s in read_sentences(files / "gold.conll")]
    write_sentences(unlabelled, "conll", files / "blank.conll")
    cli("annotate", "m", "blank.conll", "-o", "predicted.conll")
    scores = json.loads(
        cli("evaluate", "--task=ner", "gold.conll", "predicted.conll", "--json").out
    )
    assert 0 < scores["score"] == pytest.approx(float(dev_score), abs=0.005)

    write_sentences([sentence("[the|EVENT] _rest")], "jsonl", files / "part.jsonl")
    assert "add --to csv" in cli("annotate", "m", "part.jsonl", "-o", "whole.csv").err
    assert "--to" not in cli("annotate", "m", "part.jsonl", "-o", "whole.jsonl").err
    (whole,) = read_sentences(files / "whole.jsonl")
    assert markup(whole).startswith("[the|EVENT] ") and not whole.unknown_tokens


def test_the_bulk_import_script_imports(files, init):
    init("--labels", "PER")
    command = [sys.executable, ROOT / "scripts" / "bulk_import.py", "c", "text.txt"]
    assert "60 sentences added" in subprocess.check_output(command, text=True)
