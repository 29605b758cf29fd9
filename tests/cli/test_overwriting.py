import os
import shutil
from pathlib import Path

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._formats import write_sentences
from ls_partial_al._progress import Progress


@pytest.fixture(scope="module")
def original(tmp_path_factory, settings, gold):
    folder = tmp_path_factory.mktemp("original")
    with Campaign.creating(folder / "c", settings) as campaign:
        import_sentences(campaign, gold[:20], "answers")
        Learner(campaign).teacher(Progress())
    shutil.copytree(folder / "c", folder / "other")
    shutil.copytree(folder / "c/models/1", folder / "model")
    shutil.copytree(settings.training.encoder, folder / "work/encoder")
    for name in ("in.jsonl", "texts/a.jsonl", "out/report.html", "out/gain.png"):
        (folder / name).parent.mkdir(exist_ok=True)
        write_sentences(gold[:20], "jsonl", folder / name)
    write_sentences(gold[20:25], "jsonl", folder / "dev.jsonl")
    write_sentences(gold[:5], "brat", folder / "brat")
    (folder / "project/checkpoints").mkdir(parents=True)
    (folder / "project/checkpoints/mine.pt").write_text("mine")
    return folder


@pytest.fixture
def here(original, tmp_path, monkeypatch):
    """A working folder with campaigns, models and corpora, and links to some of them."""
    folder = Path(shutil.copytree(original, tmp_path / "here"))
    monkeypatch.chdir(folder)
    Path("soft.jsonl").symlink_to("in.jsonl")
    Path("soft.db").symlink_to("c/ledger.sqlite")
    Path("soft.png").symlink_to("c/campaign.toml")
    Path("linked").symlink_to("c")
    Path("carded.jsonl.card.md").symlink_to("c/campaign.toml")
    os.link("in.jsonl", "hard.jsonl")
    os.link("c/campaign.toml", "hard.toml")
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}


TRAIN = "train --task ner --train in.jsonl --dev in.jsonl --steps 1 --encoder work/encoder --out"
SIMULATE = "simulate --task ner --dev dev.jsonl --test dev.jsonl --encoder work/encoder --steps 1"


@pytest.mark.parametrize(
    "command",
    [
        "export c --to jsonl -o c/ledger.sqlite",
        "export c --to jsonl -o c/ledger.sqlite-wal",
        "export c --to jsonl -o c/connection.json",
        "export c --to jsonl -o texts/../c/campaign.toml",
        "export c --to jsonl -o linked/campaign.toml",
        "export c --to jsonl -o soft.db",
        "export c --to jsonl -o hard.toml",
        "export c --to jsonl -o carded.jsonl",
        "export c --to jsonl -o other/ledger.sqlite",
        "export c --to jsonl -o c/models/1/model.json",
        "export c --to brat -o c/checkpoints",
        "convert in.jsonl --to conll -o ./in.jsonl",
        "convert in.jsonl --to conll -o soft.jsonl",
        "convert soft.jsonl --to conll -o in.jsonl",
        "convert in.jsonl --to conll -o hard.jsonl",
        "convert texts --to conll -o texts/a.jsonl",
        "convert texts/*.jsonl --to conll -o texts/a.jsonl",
        "convert brat/000001.ann --to text -o brat/000001.txt",
        "convert brat --to text -o brat/annotation.conf",
        "convert in.jsonl --to conll -o other/campaign.toml",
        "convert in.jsonl --to conll -o model/heads.safetensors",
        "convert in.jsonl --to conll -o work/encoder/config.json",
        "annotate model in.jsonl -o in.jsonl",
        "annotate model in.jsonl -o model/model.json",
        "annotate c in.jsonl -o c/ledger.sqlite",
        f"{TRAIN} c/models/1",
        f"{TRAIN} c/models/2",
        f"{TRAIN} work",
        f"{SIMULATE} --rounds 0 --train out/report.html --out out",
        f"{SIMULATE} --rounds 0 --train in.jsonl --out c/models/1",
        "study espa --task chunking --train out/gain.png --test in.jsonl --seeds 1 --budgets 10 "
        "--out out",
        "study information --structure bio --size 3 --plot soft.png",
        "backup c c/models/2",
        "restore other c/checkpoints",
        "init c/models/2 --task ner --labels PER --encoder work/encoder",
        "init project --task ner --labels PER --encoder work/encoder",
    ],
)
def test_an_output_onto_an_input_or_a_campaigns_own_file_is_refused(here, cli, command):
    before = contents(here)
    told = cli(*command.split(), expect=2).err
    assert "belongs to" in told or "would overwrite" in told
    assert contents(here) == before


def test_the_file_behind_the_standard_input_is_an_input(here, cli, monkeypatch):
    with Path("in.jsonl").open() as piped:
        monkeypatch.setattr("sys.stdin", piped)
        assert "standard input" in cli("convert", "-", "--to=conll", "-o=in.jsonl", expect=2).err


def test_a_campaigns_file_that_lies_on_another_disk_is_still_its_own(here, cli):
    Path("c/ledger.sqlite").rename("moved.db")
    Path("c/ledger.sqlite").symlink_to("../moved.db")
    cli("export", "c", "--to=jsonl", "-o=moved.db", expect=2)
    cli("convert", "in.jsonl", "--to=jsonl", "-o=c/ledger.sqlite", expect=2)


@pytest.mark.parametrize(
    "command",
    [
        "export c --to jsonl -o c/ledger.jsonl",
        "export c --to label-studio -o c/label-studio",
        "convert in.jsonl --to conll -o c/audits/1/auditor.conll",
        "convert texts --to conll -o texts/all.out",
        "annotate model in.jsonl -o model/predicted.jsonl",
        f"{TRAIN} model",
        f"{TRAIN} c/mine",
    ],
)
def test_an_output_beside_them_may_be_written_and_written_again(here, cli, command):
    Path("c/audits/1").mkdir(parents=True)
    for _ in range(2):
        cli(*command.split())
        assert Path(command.split()[-1]).exists()
