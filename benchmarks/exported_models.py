"""An exported model against ours on a labelled file: the labels, the scores and the speed."""

import argparse
import os
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ls_partial_al._data.codec import sentence_to_json
from ls_partial_al._data.sentence import Sentence, count_tokens
from ls_partial_al._formats import read_sentences
from ls_partial_al._process import prepare_process

_T = TypeVar("_T")


def labels_in(record: dict[str, Any]) -> object:
    """A record's tokens and labels, without ids, sources and confidences."""
    spans = [
        (span["start"], span["end"], span.get("kind", "entity"), span["label"])
        for span in record.get("spans", ())
    ]
    by_id = dict(zip((span.get("id") for span in record.get("spans", ())), spans, strict=True))
    links = [(by_id[k["from"]], by_id[k["to"]], k["label"]) for k in record.get("links", ())]
    tree = record.get("heads"), record.get("deprels")
    return record["tokens"], sorted(spans), sorted(links), tree


def _timed(name: str, gold: list[Sentence], work: Callable[[], _T]) -> _T:
    started = time.process_time()
    result = work()
    print(f"{name}: {count_tokens(gold) / (time.process_time() - started):,.0f} words a CPU second")
    return result


def _against_pipeline(folder: Path, task: Any, gold: list[Sentence]) -> None:
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    from ls_partial_al._shipping.to_transformers import tagged

    tagger = AutoModelForTokenClassification.from_pretrained(folder)
    for strategy, found in tagged(tagger, AutoTokenizer.from_pretrained(folder), gold).items():
        print(f"pipeline, {strategy}: score {task.score(gold, found)['score']:.2f}")


def _against_onnx(folder: Path, ours: list[Sentence]) -> None:
    import onnxruntime

    from ls_partial_al._shipping.example import Annotator

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    annotator = Annotator(folder, sess_options=options)
    theirs = _timed("ONNX", ours, lambda: [annotator.annotate(s.text, s.tokens) for s in ours])
    pairs = zip(theirs, map(sentence_to_json, ours), strict=True)
    same = sum(labels_in(one) == labels_in(other) for one, other in pairs)
    spans, links = (sum(len(each.get(key, ())) for each in theirs) for key in ("spans", "links"))
    print(f"same labels on {same} of {len(ours)} sentences, with {spans} spans and {links} links")


def compare(model_folder: Path, export: Path, gold_file: Path, sentences: int | None) -> None:
    from benchmarks.hardware import describe
    from ls_partial_al._learning.store import load_model

    model, gold = load_model(model_folder, "cpu"), read_sentences(gold_file)
    if sentences:
        gold = random.Random(0).sample(gold, min(sentences, len(gold)))
    print(f"{describe(model.encoder.device)}; ours computes in {model.encoder.precision}")
    bare = [sentence.unlabelled() for sentence in gold]
    ours = _timed("ours", gold, lambda: [each.sentence for each in model.predict(bare)])
    print(f"ours: score {model.task.score(gold, ours)['score']:.2f} on {len(gold)} sentences")
    if (export / "encoder.onnx").exists():
        _against_onnx(export, ours)
    else:
        _against_pipeline(export, model.task, gold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("export", type=Path, help="what export-model made of it")
    parser.add_argument("gold", type=Path)
    parser.add_argument("--sentences", type=int, help="a random sample; default: all")
    arguments = parser.parse_args()
    # Before torch is imported. With more threads, their waiting would count as CPU time.
    os.environ["OMP_NUM_THREADS"] = "1"
    prepare_process()
    compare(arguments.model, arguments.export, arguments.gold, arguments.sentences)


if __name__ == "__main__":
    main()
