"""Importing, loading, predicting and training change nothing else in the caller's process."""

import json
import subprocess
import sys

from tests.support import ROOT

_PROGRAM = """
import gc, json, logging, os, random, signal, sys

import ls_partial_al
heavy = sorted({"numpy", "torch", "transformers"} & set(sys.modules))

# What the libraries do to themselves on import is not ours. So we are imported again after them.
for name in [name for name in sys.modules if name.startswith("ls_partial_al")]:
    del sys.modules[name]
import huggingface_hub.utils as hub, numpy, sklearn.linear_model, torch, transformers
from transformers import BertModel

hub.disable_progress_bars()
torch.set_grad_enabled(False)


def state():
    loggers = logging.getLogger(), logging.getLogger("ls_partial_al")
    return {
        "torch's generator": torch.get_rng_state().tolist(),
        "numpy's generator": [numpy.asarray(part).tolist() for part in numpy.random.get_state()],
        "random's generator": random.getstate(),
        "frozen objects": gc.get_freeze_count(),
        "threads": torch.get_num_threads(),
        "grad mode": torch.is_grad_enabled(),
        "default dtype": torch.get_default_dtype(),
        "verbosity": transformers.logging.get_verbosity(),
        "progress bars": transformers.logging.is_progress_bar_enabled(),
        "the hub's progress bars": hub.are_progress_bars_disabled(),
        "loggers": [(list(each.handlers), each.level, each.propagate) for each in loggers],
        "signal handlers": [signal.getsignal(number) for number in signal.valid_signals()],
        "environment": dict(os.environ),
    }


before = state()
from ls_partial_al import Campaign, load
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._formats.jsonl import record_of

encoder, folder = sys.argv[1:]
gold = {sentence.text: record_of(sentence) for sentence in sample_sentences()[:60]}
small = {"steps": 2, "seed_tokens": 80, "batch_tokens": 80, "device": "cpu"}
labels = sample_schema("ner").labels
with Campaign.create(folder, labels=labels, encoder=encoder, acquisition="bald", **small) as ours:
    ours.show_progress = False
    ours.add(list(gold.values()))
    for _ in range(2):
        for request in ours.ask():
            ours.answer(request, gold[request.record["text"]])
        version = ours.retrain(self_train=True)["version"]
    assert version > 2 and len(ours.export(fill="model")) == len(gold)
load(folder, "cpu").annotate(["Ada left."])
changed = [name for name, value in state().items() if value != before[name]]
print(json.dumps({"imported with us": heavy, "changed": changed}))
"""


def test_the_callers_process_is_left_as_it_was_and_nothing_is_printed(tiny_encoder, tmp_path):
    # Another test's command may have quietened the libraries through the environment.
    bare = {"HOME": str(tmp_path), "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "PASSIVE"}
    command = [sys.executable, "-c", _PROGRAM, tiny_encoder, tmp_path / "campaign"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=bare)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"imported with us": [], "changed": []}
    assert not done.stderr
