"""Run every check of a GPU, with no network and no compiler, and print one table."""

import argparse
import os
import socket
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from benchmarks.gpu_speed import Row, round_time, shortcuts, speeds, waits
from benchmarks.hardware import describe
from ls_partial_al._config.settings import Settings, TrainingSettings, preset_settings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._encoders.devices import find_device
from ls_partial_al._learning.checkpoint import Checkpoint
from ls_partial_al._learning.recipes import train_student, train_teacher
from ls_partial_al._learning.store import load_model, save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._process import prepare_process
from ls_partial_al._progress import Interrupted, Progress
from ls_partial_al._tasks import TASKS, make_task
from ls_partial_al._tasks.base import Prediction, Task

# A model that has learnt nothing scores about 0.
_LEAST_SCORE = 30
# bfloat16 keeps two or three digits.
_LARGEST_GAP = 0.1


class NetworkUsed(BaseException):
    """No `Exception`, which a library would take for a bad line and carry on."""


@contextmanager
def no_network() -> Iterator[None]:
    def refuse(*arguments: object, **_: object) -> None:
        raise NetworkUsed(*arguments[:2])

    with patch("socket.getaddrinfo", refuse), patch.object(socket.socket, "connect", refuse):
        yield


@contextmanager
def no_compiler(scratch: Path) -> Iterator[None]:
    """Nor anything that one has built, or the hub has sent, before."""
    caches = "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "KERNELS_CACHE"
    with patch.dict(os.environ, {name: str(scratch / name) for name in caches}, PATH=""):
        for name in ("CC", "CXX"):
            os.environ.pop(name, None)
        yield


@dataclass(frozen=True)
class Outcome:
    steps_after_resuming: int
    teacher_score: float
    student_score: float
    # Between the stored student on the GPU and on the CPU, in the probability of a word's label.
    largest_gap: float


def exercise(
    task: Task,
    settings: TrainingSettings,
    answered: Sequence[Sentence],
    unanswered: Sequence[Sentence],
    folder: Path,
) -> Outcome:
    """All that a campaign has its device do. Scores are on the answered sentences."""
    shares: list[float] = []

    def stop_halfway(_: str, done: float) -> None:
        if done >= 0.5:
            raise Interrupted

    run = Run(checkpoints=folder / "checkpoints", progress=Progress(listener=stop_halfway))
    with suppress(Interrupted), patch.object(Checkpoint, "is_due", lambda _: True):
        train_teacher(task, settings, answered, run)
    run = replace(run, progress=Progress(listener=lambda _, done: shares.append(done)))
    teacher = train_teacher(task, settings, answered, run)
    save_model(train_student(teacher, settings, answered, unanswered, Run()), folder / "student")
    student, on_cpu = (load_model(folder / "student", name) for name in (settings.device, "cpu"))
    for model in (teacher, student):
        assert model.encoder.device.type == "cuda"
    gap = max(map(_gap, student.predict(unanswered), on_cpu.predict(unanswered)))
    return Outcome(len(shares), teacher.score(answered), student.score(answered), gap)


def _gap(one: Prediction, other: Prediction) -> float:
    """In the first stage: a later one's pairs depend on the mentions that were found."""
    here, there = (next(iter(each.marginals.values())).max(1) for each in (one, other))
    return float(abs(here - there).max())


def random_encoder(folder: Path) -> str:
    """A small BERT that knows the samples' words, so that the check needs no download."""
    words = {w for name in TASKS for sentence in sample_sentences(name) for w in sentence.words}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    vocabulary = {piece: n for n, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 256, "num_attention_heads": 4}
    config = BertConfig.from_dict({"vocab_size": len(pieces), "num_hidden_layers": 2, **sizes})
    BertModel(config).save_pretrained(folder)
    return str(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", help="one that is on this machine; default: a random one")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument(
        "--conll2003",
        nargs=3,
        type=Path,
        metavar=("TRAIN", "DEV", "TEST"),
        help="also time training, scoring and a round, with the gpu preset",
    )
    arguments = parser.parse_args()
    prepare_process()
    device = find_device(arguments.device)
    print(f"{describe(device)}; transformers {version('transformers')}\n")
    print("| check | found | wanted | |\n| --- | --- | --- | --- |")
    passed = []
    with tempfile.TemporaryDirectory() as scratch, no_compiler(Path(scratch)), no_network():
        encoder = arguments.encoder or random_encoder(Path(scratch, "encoder"))
        given = {"encoder": encoder, "device": arguments.device, "steps": arguments.steps}
        given |= {"learning_rate": None if arguments.encoder else 2e-3, "shared_layers": 1}
        for name in TASKS:
            settings = preset_settings(sample_schema(name), "gpu", **given)
            passed += _print(name, _all_jobs(settings, Path(scratch, name)))
            passed += _print(name, waits(settings))
            if name == "ner":
                passed += _print(name, shortcuts(settings))
        if paths := arguments.conll2003:
            passed += _print("CoNLL-2003", speeds(paths[0], arguments.encoder, device))
            folder = Path(scratch, "campaign")
            passed += _print("CoNLL-2003", round_time(paths, arguments.encoder, device, folder))
    sys.exit(0 if all(passed) else 1)


def _print(name: str, rows: Iterator[Row]) -> list[bool]:
    """Prints the rows of a check, and returns whether each has passed."""
    passed = []
    try:
        for check, found, wanted, is_fine in rows:
            print(f"| {name}: {check} | {found} | {wanted} | {'ok' if is_fine else 'failed'} |")
            passed.append(is_fine)
    except (Exception, NetworkUsed) as error:
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        print(f"| {name} | {cause} | | failed |")
        passed.append(False)
    sys.stdout.flush()
    return passed


def _all_jobs(settings: Settings, folder: Path) -> Iterator[Row]:
    gold, training = sample_sentences(settings.schema.task), settings.training
    unanswered = [sentence.unlabelled() for sentence in gold[100:160]]
    found = exercise(make_task(settings.schema), training, gold[:100], unanswered, folder)
    left, gap = found.steps_after_resuming, found.largest_gap
    scores = found.teacher_score, found.student_score
    yield "steps after resuming", str(left), f"under {training.steps}", left < training.steps
    shown = ", ".join(f"{score:.1f}" for score in scores)
    yield "teacher's and student's score", shown, f"{_LEAST_SCORE}", min(scores) >= _LEAST_SCORE
    yield "gap to the CPU", f"{gap:.3f}", f"at most {_LARGEST_GAP}", gap <= _LARGEST_GAP


if __name__ == "__main__":
    main()
