"""Makes `format-2` with the code of commit a94e282, and records what that code says of it.

    python tests/stored/make.py CHECKOUT [TASK...]

CHECKOUT is a folder that holds that commit. The sentences are the samples of `demo`, and a
scripted annotator answers from their labels. A task's folder holds:

    inputs/          the files that were imported, and those that `simulate` read
    campaign/        stopped in its third round, with its newest model up to date
    studio.json.xz   its Label Studio at that moment, and the annotations that came afterwards
    simulation/      interrupted after round 1 of 2
    released/        what the release printed, and the commands that it was given

Beside them, `commands.jsonl`, `routes.jsonl` and `fields.jsonl` list the release's interface.
The TASK `fields` makes only the last, from the folders that are there.
"""

# The release, and the place of the encoder, are chosen before anything is imported from them.
# ruff: noqa: E402

import contextlib
import io
import json
import logging
import lzma
import os
import re
import shutil
import sqlite3
import string
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

HERE, WORK = Path(__file__).resolve().parent, Path(tempfile.mkdtemp())
sys.path.insert(0, str(Path(sys.argv[1]).resolve()))
os.environ |= {"HF_HUB_CACHE": str(WORK / "hub"), "HF_HUB_OFFLINE": "1"}
os.environ["LABEL_STUDIO_API_KEY"] = "a-key"

# isort: off
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from interface import commands_of, fields_of, reply_to
from packing import ENCODER, TASKS, pack, put_in_hub_cache
from studio import MemoryStudio

from benchmarks.scripted_annotator import result_for
from benchmarks.scripted_spans import gold_result
from ls_partial_al import load
from ls_partial_al._cli.main import main
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._learning.model import Model
from ls_partial_al._loop.campaign import Campaign
from ls_partial_al._loop.timing import model_is_stale
from ls_partial_al._loop.worker import Worker
from ls_partial_al._records.codec import sentence_to_json
from ls_partial_al._records.tokenizer import tokenize
from ls_partial_al._simulation.results import Results
from ls_partial_al._studio.addresses import free_port
from ls_partial_al._studio.backend import Backend
from ls_partial_al._studio.connection import load_connection
from ls_partial_al._studio.plain.following import Following
from ls_partial_al._studio.sync import Sync
from ls_partial_al._studio.web import create_app
# isort: on

TARGET = HERE / "format-2"
TRAINING = {
    "steps": 100,
    "step_words": 100,
    "learning_rate": 0.006,
    "freeze_embeddings": False,
    "mixed_precision": False,
}
ROUNDS = {
    "seed_tokens": 70,
    "batch_tokens": 70,
    "batch_growth": 1.0,
    "dev_share": 0.15,
    "dev_tokens": 100,
    "dev_tokens_per_round": 10,
    "queue_floor": 2,
    "closing_share": 0.5,
    "most_screens": 0,
    "worse_by": 0.0,
}
# Trees and links are asked about in bulk, so that questions fill several screens.
RATIOS = {"ner": 0.0, "parse": 0.8, "relations": 0.9, "events": 0.9}
PLAIN_CONFIG = """<View><Labels name="label" toName="text">
<Label value="PER"/><Label value="ORG"/><Label value="LOC"/>
</Labels><Text name="text" value="$text"/></View>"""
LIVE_UNITS = 6


def cli(command, expect=0):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(command.split()) == expect, command
    return printed.getvalue()


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def write_records(path, records):
    write(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def make_encoder(folder):
    """A BERT with random weights. It knows the commonest words, and spells the others."""
    common = "the a an and of in at for to from is was has have on with by her his".split()  # noqa: SIM905
    signs = [*string.ascii_letters, *string.digits, *".,'$-?"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *common, *signs]
    pieces = dict.fromkeys(pieces + [f"##{letter}" for letter in string.ascii_lowercase])
    vocabulary = {piece: n for n, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 12, "intermediate_size": 12, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)


@contextlib.contextmanager
def thin_heads():
    """Starts most units of the heads for trees and links at zero, where training leaves them.

    Those heads take megabytes whatever the encoder. Their zeros take no room in an archive.
    """
    widths = {100: 100, 101: 100, 300: 300, 301: 300, 900: 300, 500: 500, 501: 500}
    original = Model.__init__

    def thinned(model, *arguments, **options):
        original(model, *arguments, **options)
        for weights in model.heads.parameters():
            for axis, size in enumerate(weights.shape):
                if size in widths:
                    dead = (torch.arange(size) % widths[size] >= LIVE_UNITS).nonzero()[:, 0]
                    weights.data.index_fill_(axis, dead, 0)

    with patch.object(Model, "__init__", thinned):
        yield


def mislabelled(gold):
    """As a second annotator might see it: with one label that differs."""
    if gold.deprels:
        other = "obj" if gold.deprels[0] != "obj" else "nsubj"
        return replace(gold, deprels=(other, *gold.deprels[1:]))
    first = next(span for span in gold.spans if span.kind != "trigger")
    changed = replace(first, label="ORG" if first.label != "ORG" else "PER")
    return replace(gold, spans=tuple(changed if s is first else s for s in gold.spans))


def partial(gold):
    """With its first word or mention answered, and no more."""
    if gold.heads:
        rest = (None,) * (len(gold.heads) - 1)
        return replace(gold, heads=(gold.heads[0], *rest), deprels=(gold.deprels[0], *rest))
    unknown = set(range(len(gold.tokens))) - set(gold.tokens_in(gold.spans[0].extent))
    return replace(gold, spans=gold.spans[:1], links=None, unknown_tokens=frozenset(unknown))


def usable_samples(task):
    """Short sentences that come out of a document with the tokens that they have in the sample."""
    return [
        each
        for each in sample_sentences(task)
        if each.tokens == tokenize(each.text)
        and re.fullmatch(r"[A-Z][^.!?:\"]*[a-z]\.", each.text)
        and len(each.tokens) <= 14
        and (each.heads or any(span.kind != "trigger" for span in each.spans))
    ]


class Story:
    """One campaign, from `init` to its third round, with all that can happen on the way."""

    def __init__(self, task, studio):
        self.task, self.studio, self.gold = task, studio, usable_samples(task)
        self.by_text = {each.text: each for each in self.gold}
        self.texts = list(self.by_text)
        self.imports = []

    def play(self):
        self.begin()
        with Campaign(Path("campaign")) as self.campaign:
            self.project = (connection := load_connection(Path("campaign"))).project_id
            self.sync, self.worker = Sync(self.campaign, connection), Worker(self.campaign)
            self.seed_round()
            self.first_round()
            self.checks()
            self.record()

    def begin(self):
        texts = self.texts
        write_records("inputs/labels.jsonl", map(sentence_to_json, self.gold[:60]))
        options = f"--task {self.task} --encoder {ENCODER} --preset cpu --device cpu"
        if self.task == "ner":
            terms = {s.text[p.start : p.end]: p.label for s in self.gold[:50:2] for p in s.spans}
            write("inputs/terms.csv", "".join(f"{t},{label}\n" for t, label in terms.items()))
            options += " --terms inputs/terms.csv"
        if self.task == "events":
            files = "--train inputs/labels.jsonl --dev inputs/labels.jsonl"
            cli(f"train {options} {files} --steps 2 --out {WORK}/start")
            options += f" --start-from {WORK}/start"
        cli(f"init campaign {options} --labels-from inputs/labels.jsonl")
        Path("inputs/labels.jsonl").unlink()
        settings = Path("campaign/campaign.toml").read_text()
        changes = TRAINING | ROUNDS | {"ratio": RATIOS[self.task], "skip_seed": False}
        for name, value in changes.items():
            line = f"{name} = {json.dumps(value)}"
            settings = re.sub(rf"^(# )?{name} = .*", line, settings, flags=re.M)
        write("campaign/campaign.toml", settings)

        # Text 0 is in two documents, 1 has two ids, and 2 is there twice with none.
        documents = {"minutes": (3, 0, 4, 5), "letter": (6, 7, 0), "notice": (8, 9, 10)}
        self.add(
            "documents.jsonl --documents",
            [
                {"id": name, "text": " ".join(texts[n] for n in own), "shelf": name[0]}
                for name, own in documents.items()
            ],
        )
        numbered = enumerate([texts[1], *texts[11:27], texts[1]])
        self.add("pool.jsonl", [{"id": n, "text": text, "page": n // 4} for n, text in numbered])
        self.add("more.jsonl", [{"text": text} for text in (texts[2], *texts[27:38], texts[2])])
        self.connect()

    def add(self, arguments, records):
        write_records(f"inputs/{arguments.split()[0]}", records)
        self.imports.append(command := f"import campaign inputs/{arguments}")
        cli(command)

    def connect(self, options=""):
        backend = f"http://127.0.0.1:{free_port()}"
        cli(f"connect campaign --url {self.studio.url} --backend-url {backend} {options}")

    def seed_round(self):
        self.work()
        for text in self.texts[:3]:
            assert main(["queue", "campaign", text]) == 0
        self.sync.run()
        tasks = self.open_tasks()
        skipped = next(t for t in tasks if t["data"]["text"] not in self.texts[:3])
        self.studio.annotate(skipped, {"result": [], "was_cancelled": True, "lead_time": 2.5})
        for task in self.open_tasks():
            self.answer(task)
        self.seed = [task for task in tasks if task is not skipped]
        self.sync.run()

        # Text 11 is in the pool already. Text 38 is in no other file.
        answers = [*self.gold[38:46], self.gold[11], partial(self.gold[46])]
        self.add("answers.jsonl --as answers", map(sentence_to_json, answers))
        self.add("disputed.jsonl --as answers", [sentence_to_json(mislabelled(self.gold[38]))])
        self.add("dev.jsonl --as dev", map(sentence_to_json, self.gold[47:52]))
        if self.task == "ner":
            self.follow()
        self.work()

    def follow(self):
        """A project of the user's own, with an annotation and a text that change later."""
        project = self.studio.add_project({"title": "Own", "label_config": PLAIN_CONFIG})["id"]
        tasks = []
        for numbers in ((52, 53, 0), (54, 55), (56, 57)):
            text, spans = "", []
            for each in (self.gold[n] for n in numbers):
                shift = len(text)
                spans += [replace(s, start=s.start + shift, end=s.end + shift) for s in each.spans]
                text += each.text + " "
            tasks.append(task := self.studio.add_task(project, {"data": {"text": text.strip()}}))
            if len(tasks) < 3:
                offered = tuple(span for span in spans if span.label != "EVENT")
                result = gold_result(replace(self.gold[0], spans=offered), [])
                self.studio.annotate(task, {"result": result, "lead_time": 31.5})
        self.studio.add_task(project, {"data": {"title": "It has no text."}})
        self.connect(f"--project {project}")
        tasks[1]["annotations"][0]["result"].pop()
        tasks[2]["data"]["text"] = f"{self.texts[56]} {self.texts[58]}"
        self.studio.touch(tasks[1], tasks[1]["annotations"][0], tasks[2])
        Following(Path("campaign")).look(wait=True)

    def first_round(self):
        studio = self.studio
        *asked, deleted, _left_open = self.open_tasks()
        studio.state["tasks"].remove(deleted)
        for task in asked:
            self.answer(task)
        others = [task for task in self.seed if task["data"]["text"] not in self.texts[:3]]
        edited, retracted, disputed = others[:3]
        edited["annotations"][0]["result"] = self.annotation(edited, mislabelled)["result"]
        retracted["annotations"].clear()
        studio.touch(edited, edited["annotations"][0], retracted)
        studio.annotate(disputed, self.annotation(disputed, mislabelled) | {"completed_by": 2})
        if self.task == "parse":
            # Two words that head each other are asked about again.
            def cycle(gold):
                return replace(gold, heads=(2, 1, *gold.heads[2:]))

            studio.annotate(others[3], self.annotation(others[3], cycle) | {"completed_by": 2})
        self.sync.run()
        self.work()
        if self.task == "parse":
            cli("rollback campaign")
            self.work()

    def checks(self):
        cli("review campaign --no-model --send --limit 1")
        self.sync.run()
        before = len(self.open_tasks())
        cli("audit campaign --size 10")
        self.sync.run()
        drawn = self.open_tasks()[before:]
        for task in drawn if self.task == "relations" else drawn[:4]:
            self.answer(task)
        self.sync.run()
        if self.task == "relations":
            cli("audit campaign --adjudicate")
        self.sync.run()

    def work(self):
        while self.worker.step():
            pass
        self.sync.run()

    def open_tasks(self):
        return [task for task in self.studio.tasks(self.project) if not task["annotations"]]

    def annotation(self, task, view=lambda gold: gold):
        [shown], gold = task["predictions"], view(self.by_text[task["data"]["text"]])
        result = result_for(self.task, gold, task["data"], shown["result"])
        seconds = 4.5 + len(gold.tokens) + task["id"] % 5
        return {"result": result, "parent_prediction": shown["id"], "lead_time": seconds}

    def answer(self, task):
        self.studio.annotate(task, self.annotation(task))

    def record(self):
        printed = {
            "status.json": "status campaign --json",
            "audit.json": "audit campaign --json",
            "review.json": "review campaign --no-model --json",
            "answers.jsonl": "export campaign --to jsonl",
            "completed.jsonl": "export campaign --to jsonl --fill model",
        }
        for name, command in printed.items():
            write(f"released/{name}", cli(command))
        assert not model_is_stale(self.campaign, self.campaign.knowledge())
        write("released/imports.txt", "".join(f"{command}\n" for command in self.imports))
        folders = ["campaign", *sorted(str(p.parent) for p in Path().rglob("model.json"))]
        annotated = {folder: load(folder).annotate(self.texts[59:61]) for folder in folders}
        write("released/annotated.json", json.dumps(annotated) + "\n")
        if self.task == "ner":
            self.record_interface()

        shutil.copytree("campaign", "kept", ignore=shutil.ignore_patterns("ledger.*", "run"))
        with (
            contextlib.closing(sqlite3.connect("campaign/ledger.sqlite")) as ledger,
            contextlib.closing(sqlite3.connect("kept/ledger.sqlite")) as copy,
        ):
            ledger.backup(copy)
        later = [(task["id"], self.annotation(task)) for task in self.open_tasks()]
        state = json.dumps(self.studio.state | {"later": later})
        Path("studio.json.xz").write_bytes(lzma.compress(state.encode()))
        for task in self.open_tasks():
            self.answer(task)
        self.sync.run()
        write("released/later-answers.jsonl", cli("export campaign --to jsonl"))
        write("released/later-audit.json", cli("audit campaign --json"))

    def record_interface(self):
        [project] = [each for each in self.studio.state["projects"] if each["id"] == self.project]
        name, task = load_connection(Path("campaign")).project, self.open_tasks()[0]
        posted = {
            "/setup": {"project": name, "schema": project["label_config"]},
            "/predict": {"project": name, "tasks": [{"id": task["id"], "data": task["data"]}]},
            "/webhook": {"action": "ANNOTATION_CREATED", "project": {"id": self.project}},
        }
        calls = [{"path": p} for p in ("/", "/health", "/status", "/status/campaign", "/metrics")]
        calls.append({"path": "/metrics", "headers": {"Accept": "text/plain"}})
        calls += [{"path": path, "method": "POST", "json": body} for path, body in posted.items()]
        app = create_app(Backend(Path("campaign")))
        rules = {rule.rule for rule in app.url_map.iter_rules() if rule.endpoint != "static"}
        assert {rule.replace("<name>", "campaign") for rule in rules} == {c["path"] for c in calls}
        routes = [{"call": call, "reply": reply_to(app.test_client(), call)} for call in calls]
        write_records(TARGET / "routes.jsonl", routes)
        commands = commands_of(main).items()
        write_records(TARGET / "commands.jsonl", [{"name": n, "arguments": a} for n, a in commands])


def simulate(task):
    """The pool has documents, a text in two of them, and a text whose two copies disagree."""
    gold = usable_samples(task)
    pool = [*gold[:28], gold[0], gold[1], mislabelled(gold[2])]
    pool = [replace(each, id=n, extra={"doc_id": f"d{n // 4}"}) for n, each in enumerate(pool)]
    for name, split in (("train", pool), ("dev", gold[28:36]), ("test", gold[36:44])):
        write_records(f"inputs/gold-{name}.jsonl", map(sentence_to_json, split))
    settings = {
        "format_version": 1,
        "task": task,
        **{name: f"gold-{name}.jsonl" for name in ("train", "dev", "test")},
        "preset": "cpu" if task == "relations" else "paper",
        "encoder": ENCODER,
        "device": "cpu",
        "rounds": 2,
        "seed_tokens": 90,
        "batch_tokens": 70,
        **TRAINING,
        **{"steps": 8, "check_every": 4, "learning_rate": 0.01, "step_words": 50},
    }
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    write("inputs/experiment.toml", "".join(lines))
    command, add = "simulate inputs/experiment.toml --out", Results.add

    def add_and_stop(results, job, row):
        add(results, job, row)
        if row["round"] == 1:
            raise KeyboardInterrupt

    with thin_heads(), patch.object(Results, "add", add_and_stop):
        cli(f"{command} simulation", expect=1)
    Path("simulation/runs/lock").unlink(missing_ok=True)
    resumed = shutil.copytree("simulation", WORK / f"resumed-{task}")
    cli(f"{command} {resumed}")
    shutil.copyfile(resumed / "results.jsonl", "released/resumed.jsonl")
    [run] = resumed.glob("runs/*/ledger.sqlite")
    write("released/resumed-answers.jsonl", cli(f"export {run.parent} --to jsonl"))


def make(task):
    (folder := WORK / task).mkdir()
    with contextlib.chdir(folder):
        with MemoryStudio().running() as studio, thin_heads():
            Story(task, studio).play()
        shutil.rmtree("campaign")
        Path("kept").rename("campaign")
        for path in Path("campaign").glob("*.json"):
            write(path, path.read_text().replace(studio.url, "http://label-studio.invalid"))
        simulate(task)
    for path in filter(Path.is_file, folder.rglob("*")):
        assert str(WORK).encode() not in path.read_bytes(), path
    pack(folder)
    shutil.rmtree(TARGET / task, ignore_errors=True)
    shutil.copytree(folder, TARGET / task)


def record_fields():
    """The JSON of the commands that a task's `released` folder does not have."""
    shutil.copytree(TARGET, WORK / "fields")
    gold = {task: f"{task}/inputs/gold-dev.jsonl" for task in TASKS}
    commands = [f"evaluate --task {t} {path} {path} --intervals --json" for t, path in gold.items()]
    commands.append("study information --structure bio --size 3 --json")
    listed = []
    with contextlib.chdir(WORK / "fields"):
        for command in commands:
            fields = sorted(fields_of(json.loads(cli(command))))
            listed.append({"before": [], "command": command, "status": 0, "fields": fields})
        init = f"init new --task ner --labels PER --encoder {ENCODER} --preset cpu"
        cli(init)
        fields = sorted(fields_of(json.loads(cli(command := "doctor new --json", expect=1))))
        listed.append({"before": [init], "command": command, "status": 1, "fields": fields})
    write_records(TARGET / "fields.jsonl", listed)


if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        if not (TARGET / "encoder").exists():
            make_encoder(TARGET / "encoder")
        put_in_hub_cache(TARGET / "encoder", WORK / "hub")
        for name in sys.argv[2:] or (*TASKS, "fields"):
            record_fields() if name == "fields" else make(name)
    finally:
        shutil.rmtree(WORK)
