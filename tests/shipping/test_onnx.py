"""The ONNX export, and the example that goes with it."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from itertools import accumulate, product
from types import SimpleNamespace

import numpy as np
import pytest
from tokenizers import Regex
from tokenizers.pre_tokenizers import Split

from benchmarks.exported_models import labels_in
from ls_partial_al import load
from ls_partial_al._data.sentence import Sentence, head_cycles
from ls_partial_al._data.tokenizer import oniguruma_pattern, tokenize
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._encoders.pieces import Pieces
from ls_partial_al._encoders.windows import cut_windows
from ls_partial_al._shipping import example, graphs

AWKWARD = [
    "Ada",
    "I saw (Ada's) e-mail, “twice”:  it cost $3.50!",
    "[SEP] and <s> are\ttext, as are \u200b, \ufffd and Ærø.",
    "\ufffd",
    "王芳在上海的银行工作了12年。",
    "See https://example.org/" + "ab1" * 30 + " then",
]
# Runs the example where neither PyTorch nor this package can be imported.
ALONE = """
import runpy, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "ls_partial_al", "regex", "onnx"]))
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def texts_for(task):
    texts = [sentence.text for sentence in sample_sentences(task)[:8]]
    return [*texts, *AWKWARD, " ".join(texts[:3])]


@pytest.fixture(scope="module")
def encoder_graphs():
    return []


@pytest.fixture
def export(cli, tmp_path, monkeypatch, encoder_graphs):
    """Runs the command. An encoder takes seconds to trace, and so the tasks share its graph."""

    def write_graph(graph, path, write=graphs.write_graph):
        if path.name == "encoder.onnx" and encoder_graphs and not graph.module.private:
            path.write_bytes(encoder_graphs[0])
            return
        write(graph, path)
        if path.name == "encoder.onnx":
            encoder_graphs.append(path.read_bytes())

    def run(folder):
        assert not cli("export-model", folder, "--to", "onnx", "-o", tmp_path / "out").err
        return tmp_path / "out"

    monkeypatch.setattr(graphs, "write_graph", write_graph)
    return run


@pytest.mark.parametrize(
    ("task", "training"),
    [
        ("events", {"shared_layers": 0}),
        ("ner", {"sub_words": "by-word"}),
        ("parse", {}),
        ("relations", {}),
    ],
)
def test_the_example_gives_our_labels(task, training, random_model, export):
    schema, unique = sample_schema(task), ("works_for", "Person", "Time")
    rules = (replace(rule, unique=rule.label in unique) for rule in schema.link_rules)
    schema = replace(schema, link_rules=tuple(rules), nested=task == "relations")
    out = export(folder := random_model(task, schema, window=24, **training)[1])
    ours = load(folder, "cpu").annotate(texts := texts_for(task))
    theirs = list(map(example.Annotator(out).annotate, texts))
    assert list(map(labels_in, theirs)) == list(map(labels_in, ours))
    found = {link["label"] for record in ours for link in record.get("links", ())}
    assert 2 * len(found) >= len(schema.link_labels)
    assert not any(b"site-packages" in file.read_bytes() for file in out.iterdir())
    if task == "events":
        command = [sys.executable, "-c", ALONE, out / "example.py"]
        lines = subprocess.check_output(command, input="\n".join(["", *texts]).encode())
        assert list(map(json.loads, lines.splitlines())) == [{"text": "", "tokens": []}, *theirs]


def test_the_example_finds_our_words():
    annotator = SimpleNamespace(words=Split(Regex(oniguruma_pattern()), "isolated"))
    bits = [
        *"aZs1.,:/-'’&@%+_()[]<\"?!# \n\u00a0\u00ad\u2010\u0301\u200d王のー😀٣",
        "1\ufe0f\u20e3",
    ]
    bits += ["🇳🇴", "http://", "WWW.", "U.S.", "Ph.D", "a@b.org", "..", "क्षि", "x" * 40]
    rng = random.Random(0)
    for text in [*AWKWARD, *("".join(rng.choices(bits, k=10)) for _ in range(1500))]:
        assert tuple(example.Annotator.tokenize(annotator, text)) == tokenize(text), text


@pytest.mark.parametrize("in_context", [True, False])
def test_the_example_finds_our_sub_words(in_context):
    pieces = Pieces("FacebookAI/roberta-base")
    task = pieces.rules(100) | {"in_context": in_context}
    annotator = SimpleNamespace(task=task, tokenizer=pieces.tokenizer.backend_tokenizer)
    for text in AWKWARD:
        [(runs, places)] = pieces.split([Sentence(text, tokenize(text))], in_context, 100)
        own, own_places = example.Annotator.sub_words(annotator, text, tokenize(text))
        assert list(map(tuple, own)) == runs
        assert [(run, min(place, len(own[run]) - 1)) for run, place in own_places] == places


def test_the_example_cuts_our_windows():
    rng = random.Random(0)
    for _ in range(300):
        counts = rng.choices([1, 1, 2, 3, 9], k=rng.randint(1, 40))
        ours = [(r.start, r.stop, o.start, o.stop) for r, o in cut_windows(counts, 9)]
        assert list(example.windows(list(accumulate(counts, initial=0)), 9)) == ours


@pytest.mark.parametrize("words", [1, 2, 3, 4])
def test_the_examples_tree_is_the_best_of_all(words):
    trees = [
        list(heads)
        for heads in product(range(words + 1), repeat=words)
        if heads.count(0) == 1 and not any(head_cycles(heads))
    ]
    for scores in np.random.default_rng(0).normal(size=(40, words, words + 1, 1)):
        best = trees[scores[range(words), trees, 0].sum(1).argmax()]
        assert example.best_tree({"labels": ["dep"], "root": None}, scores)[0] == best
