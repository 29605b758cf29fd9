"""Finds the columns of a CoNLL file that hold entities. Nested corpora have one for each depth."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ls_partial_al._data.sentence import Extent, Span, outermost
from ls_partial_al._formats.tags import OUTSIDE, UNKNOWN, parse_tag, spans_from_tags

# A sentence's rows of cells.
Cells = Sequence[Sequence[str]]
# The phrases of the chunk column that CoNLL-2003 has before its entities, in English and German.
_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_CHUNKS |= {"NC", "VC", "PC"}
# A column with more values than this holds no tags.
_MOST_TAGS = 2000


class TagColumns:
    """The values in each of a file's columns, which are counted from the last: 0, 1, 2."""

    def __init__(self) -> None:
        self._values: dict[int, set[str]] = defaultdict(set)
        self._inside_spans = Counter[int]()

    def add(self, rows: Cells) -> None:
        """Takes note of one sentence."""
        for back, column in enumerate(zip(*(cells[:0:-1] for cells in rows), strict=False)):
            self._inside_spans[back] += len(column) - column.count("O")
            if len(self._values[back]) < _MOST_TAGS:
                self._values[back].update(column)

    def is_outermost_last(self, depth: int) -> bool:
        """Whether the last of these columns covers more tokens than the first."""
        return self._inside_spans[0] > self._inside_spans[depth - 1]

    def depth(self) -> int:
        """How many of the last columns look like layers of entities: at least one."""
        depth = 1
        for back, values in sorted(self._values.items()):
            tags = {parse_tag(value) for value in values}
            labels = {tag.label for tag in tags if tag and tag.label}
            if None in tags or UNKNOWN in tags or are_chunks(labels):
                break
            depth = back + 1 if labels else depth
        return depth


def are_chunks(labels: set[str]) -> bool:
    """Whether a column with these labels holds phrases such as NP, and not entities."""
    return bool(labels) and labels <= _CHUNKS


def spans_by_column(rows: Cells, depth: int, tokens: Sequence[Extent]) -> list[tuple[Span, ...]]:
    """The spans of each of the last `depth` columns."""
    columns = ([parse_tag(cells[n]) or OUTSIDE for cells in rows] for n in range(-depth, 0))
    return [spans_from_tags(tags, tokens) for tags in columns]


def repeats_another(sentences: Iterable[Cells], depth: int) -> bool:
    """Whether most of the last column's spans are in another too, as with gold and predictions."""
    counts = Counter[bool]()
    for rows in sentences:
        *others, last = spans_by_column(rows, depth, [(n, n + 1) for n in range(len(rows))])
        counts.update(any(span in other for other in others) for span in last)
    return counts[True] > counts[False]


def inner_layers(spans: Sequence[Span]) -> list[list[Span]]:
    """The spans besides the outermost, in layers that are each flat. The deepest comes last."""
    layers, rest = [], list(spans)
    while rest:
        layers.append(outermost(rest))
        rest = [span for span in rest if span not in layers[-1]]
    return layers[1:]
