"""Labels sentences with the ONNX model in this file's folder, one sentence a line:

    python example.py < sentences.txt > labels.jsonl

It needs numpy, onnxruntime, scipy and tokenizers. It is yours to copy and change.
"""

import json
import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from scipy.optimize import linear_sum_assignment
from tokenizers import Regex, Tokenizer
from tokenizers.pre_tokenizers import Split

Array = Any
Json = dict[str, Any]
# The start and end of a word, in characters.
Extent = Sequence[int]
BARRED = -1e9
CLUSTERS = Split(Regex(r"\X"), "isolated")
VISIBLE = Split(Regex(r"\p{Default_Ignorable_Code_Point}"), "removed")


class Mention(NamedTuple):
    """The words from `first` up to `stop`: an entity, or an event's trigger."""

    first: int
    stop: int
    kind: str
    label: str


class Annotator:
    """An exported model. `options` are ONNX Runtime's, such as `providers`."""

    def __init__(self, folder: str | Path = Path(__file__).parent, **options: Any) -> None:
        self.task = json.loads(Path(folder, "task.json").read_text(encoding="utf-8"))
        self.tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        self.tokenizer.encode_special_tokens = True  # "<s>" in a text is only text
        self.words = Split(Regex(self.task["word_pattern"]), "isolated")
        self.graphs = {
            name: onnxruntime.InferenceSession(Path(folder, f"{name}.onnx"), **options)
            for name in ["encoder", *(stage["name"] for stage in self.task["stages"])]
        }

    def annotate(self, text: str, tokens: Sequence[Extent] | None = None) -> Json:
        """Labels one sentence. Give `tokens` if it is already split into words."""
        tokens = list(self.tokenize(text)) if tokens is None else tokens
        record: Json = {"text": text, "tokens": [list(token) for token in tokens]}
        if not tokens:
            return record
        vectors = self.encode(text, tokens)
        mentions: list[Mention] = []
        for stage in self.task["stages"]:
            graph, words = self.graphs[stage["name"]], vectors[stage["level"]]
            if stage["decoder"] == "links":
                record["links"] = best_links(stage, graph, words, mentions)
            elif stage["decoder"] == "tree":
                record["heads"], record["deprels"] = best_tree(stage, run(graph, words=words))
            else:
                decode = best_nesting if stage["decoder"] == "nested" else best_tags
                mentions += decode(stage, graph, words)
                mentions.sort(key=lambda mention: (mention.first, -mention.stop))
                record["spans"] = [
                    {"id": f"s{n}", "start": tokens[first][0], "end": tokens[stop - 1][1]}
                    | {"kind": kind, "label": label}
                    for n, (first, stop, kind, label) in enumerate(mentions, 1)
                ]
        return record

    def tokenize(self, text: str) -> Iterator[Extent]:
        """Splits a text into words. A letter with its accents counts as one character."""
        for chunk in re.finditer(r"\S+", text):
            clusters = [cluster for cluster, _ in CLUSTERS.pre_tokenize_str(chunk[0])]
            outline = "".join("\ufffd" if "\u20e3" in each else each[0] for each in clusters)
            offsets = list(accumulate(map(len, clusters), initial=chunk.start()))
            for _, (start, end) in self.words.pre_tokenize_str(outline):
                if VISIBLE.pre_tokenize_str(text[offsets[start] : offsets[end]]):
                    yield offsets[start], offsets[end]

    def encode(self, text: str, tokens: Sequence[Extent]) -> Array:
        """The words' vectors, [level, word, width]. A long sentence is read in windows."""
        runs, places = self.sub_words(text, tokens)
        opening, closing = self.task["opening_ids"], self.task["closing_ids"]
        before = list(accumulate(map(len, runs), initial=0))
        states = []
        for first, stop, keep_from, keep_to in windows(before, self.task["sub_words_a_window"]):
            ids = np.array([[*opening, *chain(*runs[first:stop]), *closing]], np.int64)
            read = run(self.graphs["encoder"], input_ids=ids, attention_mask=np.ones_like(ids))
            shift = len(opening) - before[first]
            states.append(read[:, 0, before[keep_from] + shift : before[keep_to] + shift])
        wanted = [before[n] + min(place, len(runs[n]) - 1) for n, place in places]
        return np.concatenate(states, 1)[:, wanted]

    def sub_words(self, text: str, tokens: Sequence[Extent]) -> tuple[list[Any], list[Any]]:
        """A run of sub-word ids for each word that begins any, and each word's (run, place)."""
        words, most = [text[start:end] for start, end in tokens], self.task["sub_words_a_word"]
        unknown = [self.task["unknown_id"]]
        if not self.task["in_context"]:
            alone = (self.tokenizer.encode([word], None, True, False).ids for word in words)
            return [ids[:most] or unknown for ids in alone], [(n, 0) for n in range(len(words))]
        gaps = [" " * (n > 0 and tokens[n - 1][1] < tokens[n][0]) for n in range(len(words))]
        spaced = [gap + word for gap, word in zip(gaps, words, strict=True)]
        ends = list(accumulate(map(len, spaced)))
        encoded = self.tokenizer.encode("".join(spaced), add_special_tokens=False)
        by_word: list[list[int]] = [[] for _ in words]
        for piece, (start, _) in zip(encoded.ids, encoded.offsets, strict=True):
            by_word[min(bisect_right(ends, start), len(words) - 1)].append(piece)
        runs: list[list[int]] = []
        places = []
        for ids in by_word:
            if ids:
                telling = [n for n, piece in enumerate(ids) if piece not in self.task["space_ids"]]
                places.append((len(runs), telling[0] if telling else 0))
                runs.append(ids[:most])
            else:  # it lies within the sub-word before
                places.append((len(runs) - 1, most) if runs else (0, 0))
        return runs or [unknown], places


def run(graph: Any, **inputs: Array) -> Array:
    """The graph's one output."""
    return graph.run(None, inputs)[0]


def windows(before: list[int], room: int) -> Iterator[tuple[int, int, int, int]]:
    """Cuts runs into windows that overlap by half: the runs read, and those whose vectors count.

    `before` has the number of sub-words before each run, and then their total.
    """
    first, keep_from, stop = 0, 0, bisect_right(before, room) - 1
    while stop < len(before) - 1:
        following = max((first + stop + 1) // 2, bisect_left(before, before[stop + 1] - room))
        yield first, stop, keep_from, (keep_from := (stop + following) // 2)
        first, stop = following, bisect_right(before, before[following] + room) - 1
    yield first, stop, keep_from, stop


def best_tags(stage: Json, graph: Any, words: Array) -> list[Mention]:
    """The mentions of the best sequence of BIO tags, by the Viterbi algorithm."""
    scores = run(graph, words=words)
    transitions, came_from = np.array(stage["transitions"]), []
    best = scores[0] + np.array(stage["starts"])
    for row in scores[1:]:
        paths = best[:, None] + transitions
        came_from.append(paths.argmax(0))
        best = paths.max(0) + row
    tags = [best.argmax()]
    for previous in reversed(came_from):
        tags.append(previous[tags[-1]])
    mentions = []
    for word, tag in enumerate(stage["tags"][tag] for tag in reversed(tags)):
        if tag.startswith("B-"):
            mentions.append(Mention(word, word + 1, stage["kind"], tag[2:]))
        elif tag.startswith("I-"):
            mentions[-1] = mentions[-1]._replace(stop=word + 1)
    return mentions


def best_nesting(stage: Json, graph: Any, words: Array) -> list[Mention]:
    """The best set of mentions that may lie in each other, but do not cross."""
    stops, widest = range(1, len(words) + 1), stage["widest"]
    spans = [(stop - n, stop) for stop in stops for n in range(1, min(stop, widest) + 1)]
    scores = run(graph, words=words, spans=np.array(spans, np.int64)).astype(float)
    # By its stop, each span worth having: its first word, gain and mentions, inner ones included.
    ending: dict[int, list[Any]] = {stop: [] for stop in stops}

    def best_within(start: int, stop: int) -> Any:
        best: dict[int, Any] = {start: (0.0, [])}
        for end in range(start + 1, stop + 1):
            ways = [(best[n][0] + g, best[n][1] + own) for n, g, own in ending[end] if n >= start]
            best[end] = max([best[end - 1], *ways], key=lambda way: way[0])
        return best[stop]

    for (first, stop), row in zip(spans, scores, strict=True):  # each after all that lie in it
        if row.max() > 0:
            mention = Mention(first, stop, stage["kind"], stage["labels"][row.argmax()])
            gain, inner = best_within(first, stop)
            ending[stop].append((first, gain + row.max(), [mention, *inner]))
    return list(best_within(0, len(words))[1])


def best_tree(stage: Json, scores: Array) -> tuple[list[int], list[str]]:
    """Heads and relations from scores [word, head, relation]. Head 0 is the root."""
    scores = scores.astype(float)
    if stage["root"]:
        is_root = np.array(stage["labels"]) == stage["root"]
        scores[:, 0, ~is_root] = scores[:, 1:, is_root] = BARRED
    arcs = np.pad(scores.max(2), ((1, 0), (0, 0)))
    arcs[:, 0] -= 1e6  # so that just one word takes the root
    heads = best_heads(arcs)[1:].tolist()
    return heads, [stage["labels"][scores[n, head].argmax()] for n, head in enumerate(heads)]


def best_heads(arcs: Array) -> Array:
    """Chu-Liu/Edmonds on [node, head]: each node's head in the best tree under node 0."""
    np.fill_diagonal(arcs[1:, 1:], -np.inf)
    heads = arcs.argmax(1)
    heads[0] = 0
    ancestors = heads
    for _ in range(len(arcs).bit_length()):
        ancestors = ancestors[ancestors]
    if not ancestors.any():
        return heads
    # Far enough up, a node that never comes to the root is on a cycle. That becomes one node.
    cycle = [ancestors.max()]
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(heads[cycle[-1]])
    rest = np.delete(np.arange(len(arcs)), cycle)
    gains, hanging = arcs[cycle][:, rest] - arcs[cycle].max(1)[:, None], arcs[rest][:, cycle]
    smaller = np.block([[arcs[rest][:, rest], hanging.max(1)[:, None]], [gains.max(0), 0]])
    *of_rest, of_cycle = best_heads(smaller)
    for node, head, row in zip(rest, of_rest, hanging, strict=True):
        heads[node] = rest[head] if head < len(rest) else cycle[row.argmax()]
    heads[cycle[gains[:, of_cycle].argmax()]] = rest[of_cycle]
    return heads


def best_links(stage: Json, graph: Any, words: Array, mentions: list[Mention]) -> list[Json]:
    """Scores the pairs of mentions that the rules allow, and picks each pair's link or none."""
    rules, pairs, allowed = stage["rules"], [], []
    for (one, source), (other, target) in permutations(enumerate(mentions), 2):
        fits = [may_link(rule, source, target) for rule in rules]
        if (source.kind, target.kind) == (stage["source_kind"], "entity") and any(fits):
            pairs.append((one, other))
            allowed.append([True, *fits])
    if not pairs:
        return []
    table = [pair_features(stage, mentions, mentions[one], mentions[other]) for one, other in pairs]
    scores = run(graph, words=words, pairs=np.array(table, np.int64))
    scores = np.where(allowed, scores.astype(float), BARRED)
    # A source's pairs compete for its unique links. One that gets none takes its best other value.
    unique = np.flatnonzero([False, *(rule["unique"] for rule in rules)])
    free = scores.copy()
    free[:, unique] = BARRED
    best, gains = free.argmax(1), (scores[:, unique] - free.max(1)[:, None]).clip(min=0)
    for number in range(len(mentions)) if len(unique) else ():
        own = np.flatnonzero([one == number for one, _ in pairs])
        for row, column in zip(*linear_sum_assignment(gains[own], maximize=True), strict=True):
            if gains[own[row], column] > 0:
                best[own[row]] = unique[column]
    return [
        {"from": f"s{one + 1}", "to": f"s{other + 1}", "label": rules[value - 1]["label"]}
        for (one, other), value in zip(pairs, best, strict=True)
        if value
    ]


def may_link(rule: Json, source: Mention, target: Mention) -> bool:
    """Whether a rule allows the pair. A symmetric link runs from the earlier mention."""
    forwards, backwards = (
        one in (rule["sources"] or [one]) and other in (rule["targets"] or [other])
        for one, other in permutations((source.label, target.label))
    )
    return (forwards or backwards) and source[:2] < target[:2] if rule["symmetric"] else forwards


def pair_features(
    stage: Json, mentions: list[Mention], source: Mention, target: Mention
) -> list[int]:
    """The words of both mentions and of the gap, their types, and two measures of the gap."""
    start = min(source.stop, target.stop)
    stop = max(source.first, target.first, start)
    passed = sum(start <= mention.first and mention.stop <= stop for mention in mentions)
    side, farthest = 1 if source.first <= target.first else -1, stage["farthest"]
    gaps = [farthest + side * min(1 + n, farthest) for n in ((stop - start).bit_length(), passed)]
    types = [stage["types"].index([end.kind, end.label]) for end in (source, target)]
    return [*source[:2], *target[:2], start, stop, *types, *gaps]


if __name__ == "__main__":
    annotator = Annotator()
    for line in sys.stdin.buffer:
        print(json.dumps(annotator.annotate(line.decode().rstrip("\r\n"))))
