"""Print a table of our speed beside each baseline's, with the preset that suits the device."""

import argparse
from pathlib import Path

import torch

from benchmarks.hardware import describe
from benchmarks.speed.comparison import against_transformers, trained
from benchmarks.speed.structures import chain_speeds, structure_seconds, tree_speeds
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._encoders.devices import find_device
from ls_partial_al._formats import read_sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entities", type=Path, help="a labelled corpus, such as CoNLL-2003")
    parser.add_argument("trees", type=Path, help="a treebank, such as EWT")
    parser.add_argument("--encoder")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    device = find_device(arguments.device)
    print(f"{describe(device)}; {torch.get_num_threads()} threads\n")
    print("| words a second | baseline | its | ours | ratio |\n| --- | --- | --- | --- | --- |")

    gold = read_sentences(arguments.entities)
    model, batches, spent = trained("ner", gold, arguments.encoder, device)
    for row in against_transformers(model, gold, sum(map(count_tokens, batches)) / spent):
        _row(*row)
    tags = 2 * len(model.task.schema.labels) + 1
    _row("chain, loss and gradient", "pytorch-crf", *chain_speeds(batches, tags, device))
    shares = {"chain": [part / spent for part in structure_seconds(model, batches)]}

    trees = read_sentences(arguments.trees)
    model, batches, spent = trained("parse", trees, arguments.encoder, device)
    _row("tree, partition and gradient", "torch-struct", *tree_speeds(batches, device))
    shares["tree"] = [part / spent for part in structure_seconds(model, batches)]

    print(
        "\n| share of a step on answers | structure layer | with its scorer |\n| --- | --- | --- |"
    )
    for name, (alone, with_scorer) in shares.items():
        print(f"| {name} | {alone:.1%} | {with_scorer:.1%} |")


def _row(job: str, baseline: str, ours: float, theirs: float) -> None:
    print(f"| {job} | {baseline} | {theirs:,.0f} | {ours:,.0f} | {ours / theirs:.2f} |", flush=True)
