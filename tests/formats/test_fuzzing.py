"""A damaged file is read, or refused with our own error. FUZZ_RUNS and FUZZ_SEED widen this."""

import json
import logging
import os
import random
import re
import shutil
from contextlib import suppress

import pytest

from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._errors import UserError
from ls_partial_al._formats import WRITABLE_FORMATS, stream_sentences, write_sentences
from ls_partial_al._formats.documents import split_document
from tests.formats import (
    test_ace,
    test_brat,
    test_conll_layouts,
    test_label_studio,
    test_webanno,
    test_workbooks,
)

RUNS, SEED = int(os.environ.get("FUZZ_RUNS", 40)), os.environ.get("FUZZ_SEED", "0")
PIECES = [*"\n\r\t ,;:\"'#-_[]{}<>&=*|\0\ufeff\u2028²😀", "", "\n\n", "\r\n", "\\ud800", "\\u0000"]
PIECES += [
    "null",
    "true",
    "[]",
    "{}",
    '""',
    '" "',
    "-1",
    "0",
    "1",
    "99",
    "1.5",
    "1e999",
    "9" * 5000,
]
_PIECE = re.compile(r'"[^"\n]{0,20}"|\w+|.', re.DOTALL)
GRAPH = {
    "id": "d",
    "text": "Zoë hired Bo. Then 😀 Li left.",
    "spans": [
        {"id": "a", "start": 0, "end": 3, "label": "PER"},
        {"id": "b", "start": 4, "end": 9, "label": "Hire", "kind": "trigger"},
        {"id": "c", "start": 21, "end": 23, "label": "PER", "open": ["end"]},
    ],
    "links": [{"from": "b", "to": "a", "label": "by"}, {"from": "a", "to": "c", "label": "r"}],
    "links_complete": False,
    "no_links": [["b", "c"]],
    "unknown_tokens": [7],
    "page": 3,
}
TREE = {"text": "Go on", "heads": [0, 1], "deprels": ["root", "x"], "columns": [["VERB"], ["X"]]}


def samples():
    """The files of each sample. All but the first are its companions."""
    region, task = test_label_studio.region, test_label_studio.task
    results = [region("Mira", "PER"), region("Bo", "PER"), test_label_studio.relation("Mira", "Bo")]
    reduced = [{"id": 1, "text": test_label_studio.TEXT, "annotation_id": 1}] * 2
    reduced[0] = reduced[0] | {"ner": [results[0]["value"]]}
    return {
        "table": {"a.csv": 'Title\nid;Text;n\n1;"Zoë left.\nBo; too";3\n2;Go;4\n'},
        "tokens": {"a.csv": "sentence,word,tag\n1,Zoë,B-PER\n1,left,O\n2,Go,O\n"},
        "export": {"a.json": json.dumps([task(results, results[:1])])},
        "reduced": {"a.json": json.dumps(reduced, indent=1)},
        "reduced table": {"a.csv": test_label_studio.as_csv(reduced)},
        "brat": {"a.ann": test_brat.ANNOTATION + "*\tEquiv T1 T3\n", "a.txt": test_brat.TEXT},
        "webanno": {"a.tsv": test_webanno.DOCUMENT},
        "numbered": {"a": test_conll_layouts.LAYOUTS["GermEval"]},
        "inline": {"a": test_conll_layouts.LAYOUTS["spaCy's IOB"]},
        "own columns": {"a": test_conll_layouts.LAYOUTS["CoNLL-U Plus"]},
        "workbook": test_workbooks.parts([["id", "text"], [1, "Zoë left. Go"], [2.5, "=1"]]),
        "ace": {"a.sgm": test_ace.SGM, "a.apf.xml": test_ace.APF},
    }


def damaged(text, rng):
    pieces = _PIECE.findall(text)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(pieces))
        new = rng.choice(rng.choice([PIECES, pieces]))
        pieces[at : at + rng.choice([0, 1, 1, 1, 8])] = [new]
    content = "".join(pieces).encode()
    if rng.random() < 0.05:
        at = rng.randrange(len(content) + 1)
        content = content[:at] + rng.randbytes(1) + content[at:] * rng.randrange(2)
    return content


@pytest.mark.parametrize(
    "kind", [*samples(), *(f for f in WRITABLE_FORMATS if f not in ("brat", "spacy"))]
)
def test_damaged_file_gives_sound_sentences_or_a_clear_error(kind, tmp_path, written, caplog):
    caplog.set_level(logging.ERROR, "ls_partial_al")
    graph, tree = sentence_from_json(GRAPH), sentence_from_json(TREE)
    parts = split_document(graph)
    files = samples().get(kind) or {"a": written([*parts, graph, tree, parts[0]], kind)}
    rng = random.Random(f"{SEED}/{kind}")
    read = 0
    for run in range(RUNS):
        # The first run is undamaged, which shows that the sample itself is read.
        target = rng.choice(list(files)) if run else None
        contents = {
            n: damaged(text, rng) if n == target else text.encode() for n, text in files.items()
        }
        if kind == "workbook":
            contents = {"a.xlsx": test_workbooks.zipped(contents)}
        for name, content in contents.items():
            (tmp_path / name).write_bytes(content)
        with suppress(UserError):
            documents = rng.choice([None, None, True, False])
            sentences = list(stream_sentences(tmp_path / next(iter(contents)), documents=documents))
            read += 1
            shutil.rmtree(tmp_path / "brat", ignore_errors=True)
            format = rng.choice([f for f in WRITABLE_FORMATS if f != "spacy" or RUNS > 100])
            write_sentences(sentences, format, tmp_path / format)
            for sentence in sentences:
                assert stored(sentence) == sentence.text
    assert read


def stored(sentence):
    """The ledger must be able to load whatever a reader lets through."""
    try:
        body = json.dumps(sentence_to_json(sentence))
        return sentence_from_json(json.loads(body)).text
    except UserError as error:
        pytest.fail(str(error))
